"""Works out which projects a change concerns, and gathers their checks."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain
from pathlib import Path

from ...config.model import AUTO
from ...records.evidence import Check, CheckKind
from ...session import Session
from ...snapshots import native
from ..environment import check_env
from ..files import ROOT, Files, lineage, name_of, parent, relative
from ..naming import is_prose
from . import finders, python
from .dependants import members, with_dependants
from .site import Found, Site

KINDS: tuple[CheckKind, ...] = ("test", "typecheck")
_ASIDES = frozenset(
    {
        "test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__", "example", "examples", "doc", "docs",
        "bench", "benches", "benchmark", "benchmarks", "fuzz", "template", "templates", "vendor", "third_party",
    }
)  # fmt: skip
"""A manifest in one of these, inside a project with checks, is material of that project and not one of its own."""


class Survey:
    """The checks of one snapshot. `on_disk` lends its files to plugins, which look at real folders."""

    def __init__(self, session: Session, files: Files, on_disk: Callable[[], AbstractContextManager[Path]]) -> None:
        self._session, self._files, self._on_disk = session, files, on_disk
        self._found: dict[str, list[Found]] = {}
        self.left_out: list[str] = []
        """Type checkers that are configured, and not installed."""

    def checks(self, changed: Collection[str]) -> list[Check]:
        """With nothing changed, those of the top folder."""
        folders = sorted({ROOT, *chain.from_iterable(map(lineage, self._projects(changed)))})
        found = [*chain.from_iterable(map(self._own_checks, folders)), *self._from_plugins(folders)]
        checks: list[Check] = []
        for kind in KINDS:
            if (setting := getattr(self._session.config.checks, kind)) == AUTO:
                checks += [check for check in found if check.kind == kind]
            elif setting:
                checks.append(Check(kind=kind, command=setting, origin="configured"))
        return checks

    def uncovered(self, changed: Collection[str], checks: Collection[Check]) -> list[str]:
        """The files that belong to no project with a check."""
        checked = {check.folder for check in checks}
        if any(check.origin in ("configured", "proposed") for check in checks):
            return []
        return [path for path in changed if not self._is_covered(parent(path), checked)]

    def _is_covered(self, folder: str, checked: set[str]) -> bool:
        """A Python suite says nothing about the Node project that lies inside it."""
        owner = next((each for each in lineage(folder) if each in checked), None)
        if owner is None or self._is_aside(folder, owner):
            return owner is not None
        inner, outer = self._families(self._project_of(folder)), self._families(owner)
        return not inner or not outer or bool(inner & outer)

    def _projects(self, changed: Collection[str]) -> set[str]:
        folders = {parent(path) for path in changed}
        # A package that only the other snapshot has is no change to the workspace around it.
        absent = {parent(path) for path in changed if name_of(path) == "package.json"} - {ROOT}
        absent = {folder for folder in absent if not self._families(folder)}
        touched = {parent(path) for path in changed if not is_prose(path)}
        shared = {self._project_of(folder) for folder in touched if absent.isdisjoint(lineage(folder))}
        return folders | with_dependants(self._files, chain(shared, *(members(self._files, one) for one in shared)))

    def _project_of(self, folder: str) -> str:
        return next(filter(self._families, lineage(folder)), ROOT)

    def _families(self, folder: str) -> set[str]:
        return {family for family, names in finders.MANIFESTS.items() if self._files.has(folder, *names)}

    def _own_checks(self, folder: str) -> Iterator[Check]:
        for found in self._find(folder):
            if self._is_left_to_an_outer_project(found, folder):
                continue
            if not found.lacks:
                yield Check(kind=found.kind, command=found.command, folder=folder)
            elif self._session.config.checks.typecheck == AUTO and found.lacks not in self.left_out:
                self.left_out.append(found.lacks)

    def _is_left_to_an_outer_project(self, found: Found, folder: str) -> bool:
        for above in list(lineage(folder))[1:]:
            for outer in self._find(above):
                includes = outer.includes_nested and (outer.kind, outer.family) == (found.kind, found.family)
                if includes or self._is_aside(folder, above):
                    return True
        return False

    @staticmethod
    def _is_aside(folder: str, project: str) -> bool:
        return folder != project and not _ASIDES.isdisjoint(relative(folder, project).split("/"))

    def _find(self, folder: str) -> list[Found]:
        if folder not in self._found:
            env = check_env(self._session, folder)
            self._found[folder] = finders.find(Site(self._files, folder, env, self._python_tests.get(folder, [])))
        return self._found[folder]

    @cached_property
    def _python_tests(self) -> dict[str, list[str]]:
        return python.tests_by_project(self._files)

    def _from_plugins(self, folders: list[str]) -> Iterator[Check]:
        hook = self._session.hook.find_checks
        if hook.get_hookimpls():
            with self._on_disk() as root:
                for folder in (folder for folder in folders if (root / native(folder)).is_dir()):
                    for check in chain(*hook(folder=root / native(folder), config=self._session.config)):
                        yield check.model_copy(update={"folder": folder})
