"""How each kind of project is checked. A finder looks at one folder."""

import re
from collections.abc import Iterator, Sequence

from ..files import join, lineage
from ..scripts import MAKEFILES, TYPE_SCRIPTS, files_behind, make_recipe, package_scripts
from . import python
from .site import Found, Site

MANIFESTS = {
    "python": python.MANIFESTS,
    "node": ("package.json",),
    "cargo": ("Cargo.toml",),
    "go": ("go.mod",),
    "maven": ("pom.xml",),
    "gradle": ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
}
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_FANS_OUT = re.compile(r"--workspaces|--recursive| -(?:ws|r)\b(?<!mocha -r)|\b(?:turbo|lerna|nx|workspaces)\b")
_KNOWN_RUNNER = re.compile(r"\b(?:py\.?test|unittest|tox|nox|npm|yarn|pnpm|cargo|go|mvnw?|gradlew?)\b", re.IGNORECASE)


def find(site: Site) -> list[Found]:
    found = [*_node(site), *python.checks(site), *_compiled(site)]
    beside_others = any(each.kind == "test" for each in found)
    target, recipe = _make_target(site, ("test", "tests") if beside_others else ("test", "tests", "check"))
    make = Found("test", f"make {target}", "make", True)
    if beside_others and _KNOWN_RUNNER.search(recipe):
        if "PYTHONPATH=" in recipe:  # Without it, the tests would not find their source.
            return [*(each for each in found if (each.kind, each.family) != ("test", "python")), make]
        if not _runs_scripts(site, recipe):  # It would only run the same tests twice.
            return found
    return [*found, make] if target else found


def _node(site: Site) -> Iterator[Found]:
    scripts, manager = package_scripts(site.files, site.folder), _package_manager(site)
    test = scripts.get("test", "").strip()
    if test and "no test specified" not in test:
        command = "bun run test" if manager == "bun" else f"{manager} test"
        yield Found("test", command, "node", bool(_FANS_OUT.search(test)))
    if name := next((name for name in TYPE_SCRIPTS if name in scripts), None):
        program = re.match(r"(?:vue-)?tsc\b", scripts[name])
        lacks = program[0] if program and not site.can_run(program[0]) else ""
        yield Found("typecheck", f"{manager} run {name}", "node", bool(_FANS_OUT.search(scripts[name])), lacks)
    elif site.has("tsconfig.json"):
        yield site.checker("tsc", _tsc_options(site.text("tsconfig.json")), "node")


def _tsc_options(tsconfig: str) -> str:
    """Some versions of tsc refuse `--noEmit` together with `emitDeclarationOnly`."""
    if _needs_building(tsconfig):
        return "--build"
    return "--noEmit --emitDeclarationOnly false" if '"emitDeclarationOnly"' in tsconfig else "--noEmit"


def _needs_building(tsconfig: str) -> bool:
    """It has no files of its own, or needs other folders' output. Elsewhere `--build` would litter the project."""
    paths = re.findall(r'"path"\s*+:\s*+"([^"]*+)"', tsconfig.partition('"references"')[2])
    is_empty = re.search(r'"(?:files|include)"\s*+:\s*+\[\s*+\]', tsconfig)
    return any(is_empty or not re.fullmatch(r"(?:\./)?[^/]+\.json", path) for path in paths)


def _package_manager(site: Site) -> str:
    """npm runs any manager's scripts, so it stands in for one that is not installed."""
    for folder in lineage(site.folder):
        for lock_file, manager in _LOCK_FILES.items():
            if join(folder, lock_file) in site.files and site.can_run(manager):
                return manager
    return "npm"


def _compiled(site: Site) -> Iterator[Found]:
    """With the options by which every test runs, and is named, even after a failure."""
    if site.has("Cargo.toml"):
        is_workspace = bool(re.search(r"(?m)^\[workspace[\].]", site.text("Cargo.toml")))
        yield Found("test", f"cargo test{' --workspace' * is_workspace} --no-fail-fast", "cargo", is_workspace)
    if site.has("go.mod") and any(path.endswith("_test.go") for path in site.files.under(site.folder)):
        yield Found("test", "go test -v -count=1 ./...", "go")
    if site.has("pom.xml"):
        maven = "./mvnw" if site.has("mvnw") else "mvn"
        yield Found("test", f"{maven} -B test", "maven", "<modules>" in site.text("pom.xml"))
    if site.has(*MANIFESTS["gradle"]):
        yield Found("test", f"{'./gradlew' if site.has('gradlew') else 'gradle'} test --continue", "gradle", True)


def _make_target(site: Site, targets: Sequence[str]) -> tuple[str, str]:
    """The first of them that exists, and its recipe."""
    makefile = next(filter(None, map(site.text, MAKEFILES)), "")
    recipes = ((target, make_recipe(makefile, target)) for target in targets)
    return next(((target, recipe) for target, recipe in recipes if recipe is not None), ("", ""))


def _runs_scripts(site: Site, recipe: str) -> bool:
    """Whether some line starts a file of the project, and no runner."""
    lines = (line for line in recipe.splitlines() if not _KNOWN_RUNNER.search(line))
    return any(not path.endswith(MAKEFILES) for path in files_behind("\n".join(lines), site.files, site.folder))
