"""Runs checks on the project's own files, and binds each result to the files that it was got from."""

from collections.abc import Sequence

from ..actions import digest
from ..phrasing import listed
from ..record import Record
from ..records.evidence import Check
from ..snapshots import Tree
from .bench import Bench
from .environment import drop_bytecode, renew_backdated
from .files import Files
from .naming import is_code
from .roles import Roles
from .trials import Trial
from .writes import Watch

ROUNDS = 3


class Passes(Record):
    """The checks that passed on `tree`, and the stored trial of each."""

    tree: Tree = ""
    trials: dict[str, str] = {}


class Generated(Record):
    """The files that a check was seen to write in a copy, where nobody else writes."""

    paths: set[str] = set()


class WatchedRuns:
    """Brings the bench's `files` up to date after each run."""

    def __init__(self, bench: Bench) -> None:
        self._bench, self._session = bench, bench.session
        self._disturbed = False

    def run_all(self, checks: Sequence[Check]) -> list[Trial]:
        """All on the same files: an edit during one check voids those before it."""
        for _ in range(ROUNDS):
            self._disturbed = False
            trials = list(map(self._run, checks))
            if not self._disturbed or len(checks) == 1:
                return trials
        return [Trial.without_verdict("files kept changing while the checks ran") for _ in checks]

    def _run(self, check: Check) -> Trial:
        """Only a pass is reused: an install may have mended anything else."""
        passes, name = self._session.read(Passes), digest(check.folder, check.command, *self._bench.strays)
        if passes.tree == self._bench.files.tree and name in passes.trials:
            return self._session.store.read(passes.trials[name], Trial)
        trial = self._run_undisturbed(check)
        if trial.passed:
            owner = f"{self._session.id}/passes/{name}"
            with self._session.edit(Passes) as passes:
                kept = passes.trials if passes.tree == self._bench.files.tree else {}
                passes.tree, passes.trials = self._bench.files.tree, kept | {name: owner}
                self._session.store.write(owner, trial)
        return trial

    def _run_undisturbed(self, check: Check) -> Trial:
        """A write during the run may be the check's own, such as a lock file, or someone's edit. A second run tells."""
        trial, first = self._watched(check)
        if not first:
            return trial
        trial, second = self._watched(check)
        own = self._writes_in_a_copy(check, self._bench.files) if second else set()
        if rewritten := self._newly_rewritten(check, own):
            return Trial.without_verdict(f"it now rewrites {listed(rewritten)} each time that it runs")
        with self._session.edit(Generated) as generated:
            generated.paths |= own
        self._disturbed |= bool(first - own)
        if foreign := sorted(second - own):
            return Trial.without_verdict(f"files kept changing while it ran: {listed(foreign)}")
        return trial

    def _watched(self, check: Check) -> tuple[Trial, set[str]]:
        root, before = self._session.root, self._bench.files
        drop_bytecode(root, before)
        owned = set(self._session.ledger.owned)
        renew_backdated(root, {*before.changed_since(self._bench.base), *owned})
        watch = Watch(self._session.snapshots, before)
        self._session.note("progress", f"Running {check.title}")
        trial = self._bench.execute(check, before)
        self._session.note("check", f"{check.title}: {trial.seen.text} ({trial.seconds:.1f} s)")
        self._bench.files, written = watch.end()
        # A proposed command is the agent's own code, so only its reports and the like are excused.
        edits = written if check.origin == "proposed" else set()
        changes = self._session.snapshots.changes(before.tree, self._bench.files.tree)
        self._session.hook.check_wrote(session=self._session, changes=[one for one in changes if one.path not in edits])
        written -= self._session.read(Generated).paths - owned
        with self._session.edit(Passes) as passes:
            if not written and passes.tree == before.tree:
                passes.tree = self._bench.files.tree
        return trial, written

    def _writes_in_a_copy(self, check: Check, files: Files) -> set[str]:
        self._session.note("progress", f"Looking at what it writes, in a copy: {check.title}")
        with self._bench.copy(check, files.tree) as copy:
            watch = Watch(copy.snapshots, files)
            self._bench.execute(check, files, copy)
            return watch.end()[1]

    def _newly_rewritten(self, check: Check, written: set[str]) -> list[str]:
        """Code that was there before the run, and that the check left alone then. A generator wrote it then too."""
        base = self._bench.base_of(check)
        roles = Roles(base, check.folder)
        code = {path for path in written if path in base and is_code(path) and not roles.is_material(path)}
        return sorted(code - self._writes_in_a_copy(check.as_before, base)) if code else []
