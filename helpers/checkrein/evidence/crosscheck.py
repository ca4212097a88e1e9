"""The second half of the gate: whether passing checks mean anything for this change."""

from .. import prompts
from ..modes import at_least
from ..phrasing import listed
from ..records.evidence import NAMES_SHOWN, Cell, CrossCheck, Evidence
from ..steps import Blocker
from . import consent
from .bench import Bench
from .files import Files
from .known import Standing
from .old_tests import Audit, OldTests
from .proof import Prover
from .splitting import Split

NO_PROOF = "No test fails without the change."


def table_of(bench: Bench, standing: Standing) -> CrossCheck:
    is_untouched = bench.files.tree == bench.base.tree
    known = standing.trial if is_untouched else bench.recall_before(standing.check)
    before = Cell(seen=known.seen) if known.passed or known.failed else Cell()
    return CrossCheck(check=standing.check, before=before, gate=Cell(seen=standing.trial.seen))


class CrossChecker:
    """Writes what it finds into `evidence`."""

    def __init__(self, bench: Bench, standings: list[Standing], evidence: Evidence) -> None:
        self._bench, self._session, self._evidence = bench, bench.session, evidence
        self._rows = [(standing, table_of(bench, standing)) for standing in standings]
        evidence.cross_checks = [table for standing, table in self._rows if standing.check.kind == "test"]
        self._audits: dict[str, Audit] = {}

    def judge_tests(self, *, approved: bool) -> Blocker | None:
        """`approved` is the user's word, given beforehand. `verify` has nobody to ask."""
        if not at_least(self._session.run.mode, "standard"):
            return None
        last_approved = consent.approved_tests(self._session)
        old = Files(self._session.snapshots, last_approved) if last_approved else self._bench.base
        changed, suspect = self._audit_all(old)
        evidence = self._evidence
        silenced = [test for audit in self._audits.values() for test in audit.silenced]
        doubts = [audit.doubt for audit in self._audits.values() if audit.doubt]
        evidence.changed_tests = sorted({*changed, *(evidence.changed_tests if last_approved else ())})
        evidence.silenced = silenced or (evidence.silenced if last_approved else [])
        evidence.not_shown += [remark for audit in self._audits.values() for remark in audit.remarks]
        evidence.test_changes_approved = approved if silenced or doubts else bool(last_approved)
        if approved or not (silenced or doubts):
            return None
        return self._question(old, suspect, silenced, doubts)

    def judge_proof(self) -> Blocker | None:
        """A proposed check counts only if it is proof, whatever the mode."""
        wanted = at_least(self._session.run.mode, "pro")
        changes_source, doubt = False, ""
        for standing, table in self._rows:
            is_proposed = standing.check.origin == "proposed"
            if standing.check.kind == "test" and (is_proposed or (wanted and self._evidence.proof != "shown")):
                split = Split(standing.check, self._bench.base, self._bench.files)
                prover = Prover(self._bench, standing, split, table)
                audit = self._audits.get(standing.check.title, Audit())
                if proof := prover.prove(audit.trial):
                    self._evidence.proof, self._evidence.proof_tests = "shown", proof.tests
                    self._evidence.proof_on_import = proof.on_import
                changes_source, doubt = changes_source or bool(split.source), prover.doubt or doubt
        return self._without_proof(wanted, changes_source, doubt) if self._evidence.proof != "shown" else None

    def _audit_all(self, old: Files) -> tuple[set[str], set[str]]:
        """The changed test files, and the files to show the user."""
        changed: set[str] = set()
        suspect: set[str] = set()
        for standing, table in self._rows:
            check = standing.check
            if old is self._bench.base and check.origin in ("written", "proposed"):
                table.before = table.old_tests = Cell(remark="the check is new")
                continue
            split = Split(check, old, self._bench.files)
            old_check = check.as_before if old is self._bench.base else check
            audit = self._audits[check.title] = OldTests(self._bench, standing, split, table, old_check).audit()
            changed.update(split.tests)
            if audit.silenced or audit.doubt:
                suspect.update(split.tests if audit.excerpt or audit.doubt else split.tests + split.source)
        return changed, suspect

    def _question(self, old: Files, paths: set[str], silenced: list[str], doubts: list[str]) -> Blocker:
        names, strays = listed(silenced, NAMES_SHOWN), self._bench.strays
        ignored = f"Ignored files that the checks can load: {listed(strays)}." if strays else ""
        if self._session.run.kind == "verify":
            if not silenced:
                return Blocker("unevaluable", _sentences(*doubts, ignored))
            own = sorted(paths.intersection(self._session.ledger.changed))  # and not a lock file that a check wrote
            return Blocker("request", _sentences(f"Look at the changes to {listed(own)}." if own else "", ignored))
        reason = _sentences(f"The changes silence {names}." if silenced else "", *doubts, ignored)
        excerpt = next(filter(None, (audit.excerpt for audit in self._audits.values())), "")
        denied = listed(sorted({*paths, *strays}))
        advice = prompts.text("evidence", "tests_denied", paths=denied, names=names, excerpt=excerpt)
        now = self._bench.files.tree
        changes = [change for change in self._session.snapshots.changes(old.tree, now) if change.path in paths]
        return consent.ask_about_tests(self._session, now, changes, strays, reason, advice)

    def _without_proof(self, wanted: bool, changes_source: bool, doubt: str) -> Blocker | None:
        origins = {standing.check.origin for standing, _ in self._rows}
        if origins == {"proposed"}:
            why = doubt or "it passes without the change too"
            return Blocker("unevaluable", f"The agent's own check does not count: {why}.")
        if not wanted:
            return None
        self._evidence.proof = "not-shown"
        if self._evidence.cross_checks and not changes_source:
            what = "files only moved, or tests changed" if self._bench.moves else "only tests changed"
            self._evidence.not_shown.append(f"No proof: {what}.")
            return None
        self._evidence.not_shown.append(f"No proof: {doubt or 'no test fails without the change'}.")
        return Blocker("request", NO_PROOF, prompts.text("evidence", "proof_wanted", doubt=doubt))


def _sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
