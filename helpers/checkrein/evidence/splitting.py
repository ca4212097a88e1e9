"""Splits a change into source and tests, and builds the snapshots that pair one side's old with the other's new."""

import re
from collections.abc import Iterable
from functools import cached_property

from ..records.evidence import Check
from ..snapshots import Entry, Tree
from . import inline, mixed
from .discovery import as_if_moved, find_moves
from .files import Files, is_inside, name_of, parent, relative, stem_of
from .modules import module_of
from .naming import (
    is_code,
    is_launcher_setting,
    is_named_as_a_test,
    is_prose,
    is_runner_setting,
    is_type_setting,
    shadows_a_runner,
)
from .roles import Roles
from .scripts import (
    MAKEFILES,
    drivers,
    is_named_as_a_check,
    setup_files,
)

_ANNOTATION = re.compile(r"(?m)\) ->|^[ \t]*+[\w.]++: .+=|\bdef \w++\([^)]*\w: ")
_BOWS_OUT = re.compile(r"(?:[eE]xit|pytest\.skip|importorskip|SkipTest)\b.*+")
_ASSERTION = re.compile(r"\bassert\b.*+")
_SKIPS = re.compile(r"(?i)skip|todo|xfail|\bx(?:it|test|describe)\b")
_DECIDES_WHAT_RUNS = re.compile(
    r"\.rs$|(?:^|/)(?:Cargo\.toml|go\.mod|go\.work|pom\.xml|pnpm-workspace\.yaml|lerna\.json)$"
)


class Split:
    """What changed from `old` to `new`, as one check sees it. A file that holds both sides is on both lists."""

    def __init__(self, check: Check, old: Files, new: Files) -> None:
        moves = find_moves(old, new)
        self.check, self.old, self.new = check, as_if_moved(old, new, moves, check.folder), new
        self.before = self.old if check.folder in moves.values() else old
        """The old files as the check ran on them: a project inside its folder was then in its old place."""
        self.source: list[str] = []
        self.tests: list[str] = []
        self.settings: list[str] = []
        """Those of `tests` that steer the runner."""
        self._old_roles, self._new_roles = Roles(self.old, check.folder), Roles(new, check.folder)
        self._changed = new.changed_since(self.old)
        for path in self._changed:
            self._place(path)

    @cached_property
    def with_old_tests(self) -> Tree:
        return self._paired(source=self.new, tests=self.old)

    @cached_property
    def with_old_source(self) -> Tree:
        tree = self._paired(source=self.old, tests=self.new)
        for path in self.tests:
            if path.endswith(".rs") and path in self.source and path not in self.old:
                tree = self._with_tests_of_new_module(tree, path)
        return tree

    @property
    def test_files(self) -> list[str]:
        """The changed files that a runner could be pointed at, relative to the check's folder."""
        return self._selectable(self._new_roles, (path for path in self.tests if path in self.new))

    @property
    def old_files_that_skip(self) -> list[str]:
        paths = filter(is_named_as_a_test, self.old.paths)
        return self._selectable(self._old_roles, (path for path in paths if _SKIPS.search(self.old.text(path))))

    @property
    def touches_old_tests(self) -> bool:
        return any(self._old_roles.holds_tests(path) for path in self.tests if path in self.old)

    @property
    def source_can_drop_tests(self) -> bool:
        """Whether the source side decides which tests there are, as a manifest, a move or an early exit does."""
        return self.before is not self.old or any(map(self._can_drop_tests, self.source))

    @property
    def homeless(self) -> list[str]:
        """Deleted Rust files, whose inline tests have no place to run on the new source."""
        return [path for path in self.tests if path.endswith(".rs") and path in self.source and path not in self.new]

    @property
    def rewritten_in_place(self) -> list[str]:
        """Rust files with tests that cannot be put back, being homeless or nested, and that have lost an assertion."""
        rust = [path for path in self._changed if path.endswith(".rs")]
        kept = {claim for path in rust for claim in inline.assertions(self.new.text(path))}
        return [path for path in rust if path in self.source and inline.assertions(self._left_behind(path)) - kept]

    def _left_behind(self, path: str) -> str:
        source, tests = inline.separate(self.old.text(path))
        return source if path in self.new else source + tests

    def _selectable(self, roles: Roles, paths: Iterable[str]) -> list[str]:
        inside = (path for path in paths if is_inside(path, self.check.folder))
        return [relative(path, self.check.folder) for path in inside if roles.holds_tests(path)]

    def _can_drop_tests(self, path: str) -> bool:
        if name_of(path) == "package.json":
            old, new = (files.table(path).get("workspaces") for files in (self.old, self.new))
            return old != new or path not in self.new
        if _DECIDES_WHAT_RUNS.search(path):
            return True
        return is_code(path) and bool(_matches(_BOWS_OUT, self.new, path) - _matches(_BOWS_OUT, self.old, path))

    def _place(self, path: str) -> None:
        if self._serves_the_check(path):
            self.tests.append(path)
            if is_runner_setting(path) or path in self._behind or is_launcher_setting(path):
                self.settings.append(path)
            return
        old, new = (mixed.sides(self.check, files, path) for files in (self.old, self.new))
        if old.tests != new.tests:
            self.tests.append(path)
            self.settings += [] if path.endswith(".rs") else [path]
        if old.tests == new.tests or old.source != new.source:
            self.source.append(path)

    def _serves_the_check(self, path: str) -> bool:
        if path in self._behind or is_launcher_setting(path):
            return not (name_of(path).endswith((*MAKEFILES, ".mk")) and self._only_lists_other_source(path))
        if self.check.kind == "typecheck":
            return self._steers_types(path)
        return (self._old_roles if path in self.old else self._new_roles).serves_tests(path)

    def _steers_types(self, path: str) -> bool:
        is_extended_by_tsconfig = path.endswith(".json") and '"compilerOptions"' in self.old.text(path)
        is_setting = is_type_setting(path) or is_extended_by_tsconfig or shadows_a_runner(path, self.check.folder)
        return is_setting or (path.endswith(".pyi") and path not in self.old and self._hides_typed_source(path))

    def _hides_typed_source(self, stub: str) -> bool:
        """A type checker reads a stub in place of its module. Only a module with no types of its own needs one."""
        module = module_of(stub, self.new)
        hidden = (path for path in self.old.paths if path.endswith(".py") and module_of(path, self.old) == module)
        return any(_ANNOTATION.search(self.new.text(path)) for path in hidden)

    def _only_lists_other_source(self, makefile: str) -> bool:
        """The old Makefile could not build a change that adds a source file."""
        moved = (path for path in self._changed if is_code(path) and (path in self.old) != (path in self.new))
        stems = {stem_of(path) for path in moved if not self._serves_the_check(path)}
        old, new = (
            [word for word in files.text(makefile).split() if stem_of(word) not in stems and word != "\\"]
            for files in (self.old, self.new)
        )
        return bool(stems) and old == new

    @cached_property
    def _behind(self) -> set[str]:
        found: set[str] = set()
        command = self.check.command.replace(str(self.new.snapshots.root), ".")
        for files in (self.old, self.new):
            found |= drivers(command, files, self.check.folder)
            for path in files.paths if self.check.kind == "test" else ():
                if is_runner_setting(path) or name_of(path).startswith(("package.json", "vite.config.")):
                    found |= setup_files(files.text(path), files, parent(path))
        return {path for path in found if not self._is_the_product(path, found)}

    def _is_the_product(self, path: str, behind: set[str]) -> bool:
        """A proposed `python tool.py` may run the very program that the run wrote or mended."""
        if self.check.origin != "proposed" or is_named_as_a_check(path):
            return False
        if path in self.old:
            return _matches(_ASSERTION, self.old, path) <= _matches(_ASSERTION, self.new, path)
        return all(each in behind or is_prose(each) for each in self._changed)

    def _paired(self, *, source: Files, tests: Files) -> Tree:
        if not self.source:
            return tests.tree
        entries = {path: self._entry(path, source, tests) for path in self.tests}
        return self.new.snapshots.compose(source.tree, entries)

    def _with_tests_of_new_module(self, tree: Tree, path: str) -> Tree:
        """Rust would not notice that they are missing, so they go into a module that holds nothing else."""
        files, (words, homes) = Files(self.new.snapshots, tree), inline.declarations(path)
        for home in homes:
            if home in files and words in self.new.text(home) and words not in files.text(home):
                texts = {home: f"{files.text(home)}\n{words}\n", path: inline.separate(self.new.text(path))[1]}
                return files.with_texts(texts)
        return tree

    def _entry(self, path: str, source: Files, tests: Files) -> Entry | None:
        if path not in self.source:
            return tests.entry(path)
        if (entry := source.entry(path)) is None:
            return None
        return self.new.snapshots.save(mixed.joined(self.check, path, source, tests).encode(), entry.mode)


def _matches(pattern: re.Pattern[str], files: Files, path: str) -> set[str]:
    return set(pattern.findall(files.text(path)))
