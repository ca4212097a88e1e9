"""The files as they were and as they are, and the means to run a check on any snapshot in a scratch copy."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from .. import processes
from ..actions import digest
from ..records.evidence import Check
from ..session import Session
from ..snapshots import Copy, Tree, native
from .consent import unapproved_since
from .discovery import as_if_moved, find_moves
from .environment import check_env, with_own_source
from .files import Files
from .parsing import RUNNERS, Runner
from .selection import to_the_end
from .strays import find_strays, supply, withhold
from .trials import Trial

BEFORE = "Old source, old tests"
CONTROL = "Control on the final files"


def runners_of(session: Session) -> tuple[Runner, ...]:
    return (*chain(*session.hook.runners()), *RUNNERS)


class Bench(ExitStack):
    """`files` follows the project. `thorough` asks runners to go on past a failure, so that all are named."""

    def __init__(self, session: Session, base: Tree, *, thorough: bool) -> None:
        super().__init__()
        self.session = session
        self._snapshots = session.snapshots
        self.base = Files(self._snapshots, base)
        self.files = Files(self._snapshots, self._snapshots.take())
        self._thorough = thorough
        self._warm: Copy | None = None

    @cached_property
    def strays(self) -> list[str]:
        """They count as new tests, so a copy for the old tests is made `without` them."""
        return find_strays(self.files, unapproved_since(self.session))

    @cached_property
    def moves(self) -> dict[str, str]:
        return find_moves(self.base, self.files)

    def base_of(self, check: Check) -> Files:
        """The files as they were, but with the check's project where it is now."""
        has_moved = check.folder in self.moves.values()
        return as_if_moved(self.base, self.files, self.moves, check.folder) if has_moved else self.base

    def before(self, check: Check) -> Trial:
        return self.once(check.as_before, self.base_of(check).tree, BEFORE, without=self.strays)

    def recall_before(self, check: Check) -> Trial:
        """What `before` last found. It has no verdict if there was no such run."""
        return self.session.store.read(self._owner(check.as_before, self.base_of(check).tree, self.strays), Trial)

    def control(self, check: Check) -> Trial:
        return self.once(check, self.files.tree, CONTROL)

    def once(self, check: Check, tree: Tree, purpose: str, *, without: Sequence[str] = ()) -> Trial:
        """The whole check in a copy, unless it has passed there, or has had a verdict on the baseline."""
        owner = self._owner(check, tree, without)
        trial = self.session.store.read(owner, Trial)
        if not trial.passed and not (trial.failed and tree == self.base_of(check).tree):
            trial = self.in_copy(check, tree, purpose, without=without)
            self.session.store.write(owner, trial)
        return trial

    def _owner(self, check: Check, tree: Tree, without: Sequence[str]) -> str:
        return f"{self.session.id}/copies/{digest(tree, check.folder, check.command, self._thorough, *without)}"

    def in_copy(
        self, check: Check, tree: Tree, purpose: str, command: str | None = None, *, without: Sequence[str] = ()
    ) -> Trial:
        self.session.note("progress", f"{purpose}, in a copy: {check.title}")
        with self.copy(check, tree, without) as copy:
            return self.execute(check, Files(self._snapshots, tree), copy, command)

    def has_drifted(self) -> bool:
        return self._snapshots.take() != self.files.tree

    def execute(self, check: Check, files: Files, copy: Copy | None = None, command: str | None = None) -> Trial:
        session, command = self.session, command or check.command
        root = copy.root if copy else session.root
        if not (folder := root / native(check.folder)).is_dir():
            return Trial.without_verdict("its folder is missing")
        command = to_the_end(command) if self._thorough else command
        command = re.sub(rf"{re.escape(str(session.root))}(?![\w.-])", lambda _: str(root), command)  # stay in the copy
        env = with_own_source(check_env(session, check.folder, copy), root, files, check.folder)
        done = processes.run(command, folder, env, session.config.checks.timeout, session.cancelled)
        done = replace(done, output=done.output.replace(f"{root}/", ""))  # so that names agree between copies
        return Trial.of(command, done, runners_of(session), session.host.mask)

    @contextmanager
    def copy(self, check: Check, tree: Tree, without: Sequence[str] = ()) -> Iterator[Copy]:
        """A fresh one, so that no run leaves anything for the next. But Cargo builds slowly and rebuilds exactly."""
        if without or not check.command.startswith("cargo "):
            with self._snapshots.copy(tree, "check") as copy:
                supply(self.strays, self.session.root, copy.root)
                withhold(without, copy.root)
                yield copy
            return
        self._warm = self._warm or self.enter_context(self._snapshots.copy(tree, "check"))
        self._warm.switch(tree)
        yield self._warm

    @contextmanager
    def on_disk(self, files: Files) -> Iterator[Path]:
        if files.tree == self.files.tree:
            yield self.session.root
        else:
            with self._snapshots.copy(files.tree, "survey") as copy:
                yield copy.root
