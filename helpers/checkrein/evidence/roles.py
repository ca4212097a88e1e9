"""Tells tests from source by a file's name, place, content and use."""

import re
from fnmatch import fnmatchcase
from functools import cached_property

from . import inline
from .files import ROOT, Files, is_inside, join, lineage, name_of, parent
from .naming import is_code, is_named_as_a_test, is_runner_setting, shadows_a_runner
from .usage import Usage

_JS_TEST = re.compile(
    r"""(?:\bfrom |\brequire\()["'](?:node:test|vitest|@jest/globals|ava|tape?)["']|^(?:describe|it|test)\(["'`]""",
    re.MULTILINE,
)
_PYTHON_DEFINITION = re.compile(r"(?m)^(?:(?:async )?def|class) (?!_)(.*+)")
_PYTHON_TEST = re.compile(r"test_|Test[A-Z_]|\w++\([\w.]*TestCase\)")
_HELPER = re.compile(r"(?i)_?test(?:ing)?[_-]?(?:utils?|helpers?|lib|support|tools)(?:\.\w+)?")
_EXPECTATION = re.compile(
    r"(?i)(?:^|[._-])(?:expected|golden|approved|fixtures?|snapshots?|test[_-]?(?:data|cases))[._-]|\.expected$"
)
_ALWAYS_TESTS = frozenset({"tests", "__tests__", "__mocks__", "__snapshots__", "__fixtures__", "testdata"})
_USUALLY_TESTS = frozenset({"test", "spec", "specs", "e2e"})
_SOMETIMES_TESTS = frozenset({"testing", "fixtures", "snapshots", "golden", "expected", "test-data", "test_data"})
_PACKAGES = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod")


class Roles:
    """For one project in one snapshot. What a project calls `test` or `testing` may be part of its product."""

    def __init__(self, files: Files, folder: str) -> None:
        self._files, self._folder = files, folder
        self._usage = Usage(files, self._looks_like_tests)

    def holds_tests(self, path: str) -> bool:
        """Whether a runner would find tests in this file."""
        name = name_of(path)
        if is_named_as_a_test(path) or any(fnmatchcase(name, pattern) for pattern in self._python_files):
            return not self._usage.only_looks_like_a_test(path)
        if name.endswith(".py"):  # A product may well have one `test_connection`.
            definitions = _PYTHON_DEFINITION.findall(self._files.text(path))
            return 2 * sum(bool(_PYTHON_TEST.match(each)) for each in definitions) > len(definitions)
        return name.endswith(("js", "ts", "jsx", "tsx")) and bool(_JS_TEST.search(self._files.text(path)))

    def serves_tests(self, path: str) -> bool:
        if is_runner_setting(path) or shadows_a_runner(path, self._folder) or self.holds_tests(path):
            return True
        if path.endswith(".rs") and self._is_rust_test_module(path):
            return True
        return self._is_marked_as_material(path) or self._usage.is_test_material(path)

    def is_material(self, path: str) -> bool:
        """A fixture or the like, as opposed to both source and tests."""
        return self._is_marked_as_material(path) and not self.holds_tests(path)

    def _looks_like_tests(self, path: str) -> bool:
        """By name and place alone, so that no file is read."""
        return is_named_as_a_test(path) or is_runner_setting(path) or self._is_marked_as_material(path)

    def _is_marked_as_material(self, path: str) -> bool:
        if _HELPER.fullmatch(name_of(path)) or (_EXPECTATION.search(name_of(path)) and not is_code(path)):
            return True
        own = self._folder if is_inside(path, self._folder) else ROOT
        return any(self._is_for_tests(each, path) for each in lineage(parent(path)) if is_inside(each, own))

    def _is_rust_test_module(self, path: str) -> bool:
        words, homes = inline.declarations(path)
        return any(words in inline.separate(self._files.text(home))[1] for home in homes)

    def _is_for_tests(self, folder: str, path: str) -> bool:
        name, above = name_of(folder).lower(), parent(folder)
        if name in _ALWAYS_TESTS or _HELPER.fullmatch(name):
            return True
        if name in _USUALLY_TESTS:
            on_top = above == self._folder or name_of(above) == "src" or self._files.has(above, *_PACKAGES)
            return on_top or folder in self._folders_with_tests
        is_near_tests = parent(path) in self._folders_with_tests and not self._files.has(above, "__init__.py")
        return name in _SOMETIMES_TESTS and (not is_code(path) or (name == "testing" and is_near_tests))

    @cached_property
    def _folders_with_tests(self) -> set[str]:
        homes = {parent(path) for path in self._files.paths if is_named_as_a_test(path)}
        return {folder for home in homes for folder in lineage(home)}

    @cached_property
    def _python_files(self) -> list[str]:
        """pytest's own setting, unless it names every module."""
        names = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
        settings = "\n".join(self._files.text(join(self._folder, name)) for name in names)
        values = " ".join(re.findall(r"(?m)^python_files\s*+=\s*+(\[[^\]]*+|.*+(?:\n[ \t]++.*+)*+)", settings))
        return [pattern for pattern in re.findall(r"[\w*?.-]+\.py", values) if pattern != "*.py"]
