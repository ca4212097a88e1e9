"""Python's checks: pytest, unittest, mypy and pyright."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ..files import ROOT, Files, join, lineage, name_of, parent, relative
from ..modules import module_of
from ..roles import Roles
from .site import Found, Site

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt", "manage.py")
_TEST_FILE = re.compile(r"(?:test_.*|.*_test|tests?)\.py")
_TOOLING = ("setup.py", "conftest.py", "noxfile.py")
_BUILT = "^(build|dist|v?env)/|/build/lib"
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|testing)/")
_PYTEST_SECTION = re.compile(r"(?m)^\[(?:tool[.:])?pytest[\].]")
_PYTEST_STYLE = re.compile(r"(?m)^(?:(?:async )?def test|class Test\w*(?:\((?:object)?\))?:|(?:import|from) pytest)")
_UNITTEST_STYLE = re.compile(r"(?m)^[ \t]++(?:async )?def test")
_FILES_READ = 200


def tests_by_project(files: Files) -> dict[str, list[str]]:
    found, roles = defaultdict(list), Roles(files, ROOT)
    for path in files.paths:
        if _TEST_FILE.fullmatch(name_of(path)) and (not path.endswith("_test.py") or roles.holds_tests(path)):
            found[_project_of(files, path)].append(path)
    return found


def checks(site: Site) -> Iterator[Found]:
    if arguments := _test_arguments(site):
        python = "python" if site.can_run("python") else "python3"
        yield Found("test", f"{python} {arguments}", "python")
    if settings := _mypy_settings(site):
        names_its_files = re.search(r"(?m)^\s*(?:files|packages|modules)\s*=", settings)
        yield site.checker("mypy", "" if names_its_files else _mypy_arguments(site), "python")
    if site.has("pyrightconfig.json") or "[tool.pyright]" in site.text("pyproject.toml"):
        yield site.checker("pyright", "", "python")


def _project_of(files: Files, test: str) -> str:
    """The nearest folder with a manifest, or else the one from which the test's imports work."""
    inside_tests = _TEST_FOLDER.search(test)
    above = lineage(test[: inside_tests.start()] or ROOT if inside_tests else parent(test))
    folders = list(above)
    with_manifest = (folder for folder in folders if files.has(folder, *MANIFESTS))
    outside_packages = (folder for folder in folders if not files.has(folder, "__init__.py"))
    return next(with_manifest, None) or next(outside_packages, ROOT)


def _test_arguments(site: Site) -> str | None:
    settings = "\n".join(map(site.text, ("pyproject.toml", "setup.cfg", "tox.ini")))
    is_configured = site.has("pytest.ini", ".pytest.ini", "pytest.toml") or _PYTEST_SECTION.search(settings)
    texts = [site.files.text(path) for path in site.python_tests[:_FILES_READ]]
    if is_configured:
        finds_others = re.search("python_files|doctest", settings + site.text("pytest.ini") + site.text("pytest.toml"))
        has_tests = finds_others or any(text.strip() for text in texts)
        return _pytest(site) if has_tests else None
    if any(map(_PYTEST_STYLE.search, texts)):
        return _pytest(site)
    if not any(map(_UNITTEST_STYLE.search, texts)):
        return None
    return "manage.py test" if site.has("manage.py") else _unittest(site) or _pytest(site)


def _pytest(site: Site) -> str:
    """Verbose, because the cross-check compares tests by name."""
    names = [relative(path, site.folder) for path in site.python_tests]
    if names and all(name_of(name) in ("test.py", "tests.py") for name in names):
        return f"-m pytest -v {shlex.join(names)}"  # pytest collects these only when they are named
    return "-m pytest -v"


def _unittest(site: Site) -> str | None:
    """None where unittest's own discovery would miss a file, since it enters only packages."""
    if not all(fnmatchcase(name_of(path), "test*.py") for path in site.python_tests):
        return None
    starts = set()
    for path in site.python_tests:
        folders = lineage(parent(path))
        starts.add(next(one for one in folders if one == site.folder or not site.files.has(one, "__init__.py")))
    if len(starts) > 1:
        return None
    [start] = starts
    where = "" if start == site.folder else f" discover -s {shlex.quote(relative(start, site.folder))}"
    return f"-m unittest{where} -v"


def _mypy_settings(site: Site) -> str:
    for name in ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"):
        if section := re.search(r"(?m)^\[(?:tool\.)?mypy\].*+(?:\n(?!\[).*+)*+", site.text(name)):
            return section[0]
    return ""


def _mypy_arguments(site: Site) -> str:
    """mypy stops at two modules of one name, as build output has, and `conftest.py` files outside packages."""
    inside = [relative(path, site.folder) for path in site.files.under(site.folder) if path.endswith(".py")]
    targets = _own_code(site, inside)
    seen = [path for path in inside if not targets or path.partition("/")[0] in targets]
    for_tests = [path for path in seen if name_of(path) == "conftest.py" or _TEST_FILE.fullmatch(name_of(path))]
    modules = {path: module_of(join(site.folder, path), site.files) for path in for_tests}
    counts = Counter(modules.values())
    clashing = sorted({f"(^|/){re.escape(name_of(path))}$" for path in for_tests if counts[modules[path]] > 1})
    excluded = clashing if targets else [_BUILT, *clashing]
    return shlex.join([*(targets or ["."]), *(["--exclude", "|".join(excluded)] if excluded else [])])


def _own_code(site: Site, inside: list[str]) -> list[str]:
    """The project's packages and the modules beside them, without its docs and examples. Empty if it has no package."""
    tops = {path.partition("/")[0] for path in inside} - {"test", "tests", "docs", "examples", *_TOOLING}
    if "src" in tops:
        return ["src"]
    packages = sorted(top for top in tops if site.has(join(top, "__init__.py")))
    modules = sorted(top for top in tops if top.endswith(".py") and join(site.folder, top) not in site.python_tests)
    return packages + modules if packages else []
