"""Runs checks, on the project or in a scratch copy, and binds each result to the files that it was got from."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from .. import processes
from ..actions import digest
from ..phrasing import listed
from ..record import Record
from ..records.evidence import Check
from ..session import Session
from ..snapshots import Copy, Tree, native
from .consent import unapproved_since
from .discovery import as_if_moved, find_moves
from .environment import check_env, drop_bytecode, renew_backdated, with_own_source
from .files import Files
from .naming import is_code
from .parsing import RUNNERS, Runner
from .roles import Roles
from .selection import to_the_end
from .strays import find_strays, withhold
from .trials import Trial
from .writes import Watch

ROUNDS = 3
BEFORE = "Old source, old tests"
CONTROL = "Control on the final files"


class Passes(Record):
    """The checks that passed on `tree`, and the stored trial of each."""

    tree: Tree = ""
    trials: dict[str, str] = {}


class Generated(Record):
    """The files that a check was seen to write in a copy, where nobody else writes."""

    paths: set[str] = set()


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
        self._disturbed = False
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

    def run_all(self, checks: Sequence[Check]) -> list[Trial]:
        """On the project's own files, and all on the same ones: an edit during one check voids those before it."""
        for _ in range(ROUNDS):
            self._disturbed = False
            trials = list(map(self._run, checks))
            if not self._disturbed or len(checks) == 1:
                return trials
        return [Trial.without_verdict("files kept changing while the checks ran") for _ in checks]

    def _run(self, check: Check) -> Trial:
        """Only a pass is reused: an install may have mended anything else."""
        passes, name = self.session.read(Passes), digest(check.folder, check.command, *self.strays)
        if passes.tree == self.files.tree and name in passes.trials:
            return self.session.store.read(passes.trials[name], Trial)
        trial = self._run_undisturbed(check)
        if trial.passed:
            owner = f"{self.session.id}/passes/{name}"
            with self.session.edit(Passes) as passes:
                kept = passes.trials if passes.tree == self.files.tree else {}
                passes.tree, passes.trials = self.files.tree, kept | {name: owner}
                self.session.store.write(owner, trial)
        return trial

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
        with self._copy(check, tree, without) as copy:
            return self._execute(check, Files(self._snapshots, tree), copy, command)

    def has_drifted(self) -> bool:
        return self._snapshots.take() != self.files.tree

    def _run_undisturbed(self, check: Check) -> Trial:
        """A write during the run may be the check's own, such as a lock file, or someone's edit. A second run tells."""
        trial, first = self._watched(check)
        if not first:
            return trial
        trial, second = self._watched(check)
        own = self._writes_in_a_copy(check, self.files) if second else set()
        if rewritten := self._newly_rewritten(check, own):
            return Trial.without_verdict(
                f"it now rewrites {listed(rewritten)}, so it may test other code than is there"
            )
        with self.session.edit(Generated) as generated:
            generated.paths |= own
        self._disturbed |= bool(first - own)
        if foreign := sorted(second - own):
            return Trial.without_verdict(f"files kept changing while it ran: {listed(foreign)}")
        return trial

    def _watched(self, check: Check) -> tuple[Trial, set[str]]:
        root, before = self.session.root, self.files
        drop_bytecode(root, before)
        owned = set(self.session.ledger.owned)
        renew_backdated(root, {*before.changed_since(self.base), *owned})
        watch = Watch(self._snapshots, before)
        self.session.note("progress", f"Running {check.title}")
        trial = self._execute(check, before)
        self.session.note("check", f"{check.title}: {trial.seen.text} ({trial.seconds:.1f} s)")
        self.files, written = watch.end()
        # A proposed command is the agent's own code, so only its reports and the like are excused.
        edits = written if check.origin == "proposed" else set()
        changes = self._snapshots.changes(before.tree, self.files.tree)
        self.session.hook.check_wrote(session=self.session, changes=[one for one in changes if one.path not in edits])
        written -= self.session.read(Generated).paths - owned
        with self.session.edit(Passes) as passes:
            if not written and passes.tree == before.tree:
                passes.tree = self.files.tree
        return trial, written

    def _writes_in_a_copy(self, check: Check, files: Files) -> set[str]:
        self.session.note("progress", f"Looking at what it writes, in a copy: {check.title}")
        with self._copy(check, files.tree) as copy:
            watch = Watch(copy.snapshots, files)
            self._execute(check, files, copy)
            return watch.end()[1]

    def _newly_rewritten(self, check: Check, written: set[str]) -> list[str]:
        """Code that was there before the run, and that the check left alone then. A generator wrote it then too."""
        base = self.base_of(check)
        roles = Roles(base, check.folder)
        code = {path for path in written if path in base and is_code(path) and not roles.is_material(path)}
        return sorted(code - self._writes_in_a_copy(check.as_before, base)) if code else []

    def _execute(self, check: Check, files: Files, copy: Copy | None = None, command: str | None = None) -> Trial:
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
    def _copy(self, check: Check, tree: Tree, without: Sequence[str] = ()) -> Iterator[Copy]:
        """A fresh one, so that no run leaves anything for the next. But Cargo builds slowly and rebuilds exactly."""
        if without or not check.command.startswith("cargo "):
            with self._snapshots.copy(tree, "check") as copy:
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
