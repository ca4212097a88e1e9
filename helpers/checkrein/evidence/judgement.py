"""The gate from end to end, for a run and for `verify` alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from .. import prompts
from ..errors import CheckreinError
from ..record import Record
from ..records.evidence import Check, CheckKind, Evidence
from ..session import Session
from ..snapshots import Tree
from ..steps import Blocker
from . import known
from .bench import Bench
from .consent import approved_tests
from .crosscheck import NO_PROOF, CrossChecker, table_of
from .inspection import Inspection
from .watched import Passes

ROUNDS = 2
NO_CHECKS = "No check was found for the changed files. Add tests, or set `checks.test` in the config."


class Voucher(Record):
    """The snapshot that the whole gate has passed on, and in which mode."""

    tree: Tree = ""
    mode: str = ""
    request: str = ""
    """The words that asked for proof, if it was not shown."""

    def covers(self, tree: Tree, mode: str) -> bool:
        return (self.tree, self.mode) == (tree, mode)


@contextmanager
def inspecting(session: Session) -> Iterator[Inspection]:
    base = session.ledger.baseline or session.hook.baseline(session=session)
    if base is None:
        raise CheckreinError("There is no snapshot of the files as they were, so the change cannot be judged.")
    with Bench(session, base, thorough=known.expects_failures(session)) as bench:
        expire(session, bench.files.tree)
        yield Inspection(bench)


def judge(session: Session, *, approved: bool = False) -> list[Blocker]:
    """Every reason that the evidence gives against finishing. If the files move meanwhile, it starts again."""
    for _ in range(ROUNDS):
        with inspecting(session) as inspection:
            found = _judge(inspection, approved)
            if any(blocker.summary != NO_PROOF for blocker in found) or not inspection.bench.has_drifted():
                return found
    return [Blocker("unevaluable", "The files kept changing while they were checked. Stop whatever writes to them.")]


def stage_check(session: Session, kind: CheckKind) -> list[Blocker]:
    with inspecting(session) as inspection:
        checks = _of_kind(inspection.discover(), kind)
        if not checks and not inspection.changed:
            checks = _of_kind(inspection.discover(inspection.bench.files.paths), kind)
        if not checks:
            return [Blocker("unevaluable", f"No {kind} check was found. Set `checks.{kind}` in the config.")]
        return inspection.run(checks)


def vouches(session: Session) -> bool:
    return session.read(Voucher).covers(session.snapshots.take(), session.run.mode)


def expire(session: Session, tree: Tree) -> None:
    """Marks the results as stale, unless they were got from this snapshot."""
    if session.read(Passes).tree != tree and any(result.fresh for result in session.read(Evidence).results):
        with session.edit(Evidence, "evidence") as evidence:
            for result in evidence.results:
                result.fresh = False
            evidence.cross_checks, evidence.proof, evidence.proof_tests = [], "not-run", []


def _judge(inspection: Inspection, approved: bool) -> list[Blocker]:
    session, checks = inspection.session, inspection.discover()
    if session.run.kind == "ambient" and len(inspection.uncovered(checks)) == len(inspection.changed):
        return []
    earlier, has_changes = session.read(Voucher), bool(session.ledger.changed)
    session.store.write(session.id, Voucher())
    found = inspection.run(checks, scripts_approved=approved)
    if has_changes and not checks:
        found = found or [Blocker("unevaluable", NO_CHECKS)]
    if found or not has_changes or not all(standing.passes for standing in inspection.standings):
        _store(session, _opening(inspection, checks))
        return found if has_changes else _once_only(found)
    tree, mode = inspection.bench.files.tree, session.run.mode
    if earlier.covers(tree, mode) and session.read(Evidence).cross_checks:
        found = [Blocker("request", NO_PROOF, earlier.request)] if earlier.request else []
    else:
        found = _cross_check(inspection, checks, approved)
    if all(blocker.summary == NO_PROOF for blocker in found):
        session.store.write(session.id, Voucher(tree=tree, mode=mode, request=found[0].message if found else ""))
    return found


def _cross_check(inspection: Inspection, checks: list[Check], approved: bool) -> list[Blocker]:
    evidence = _opening(inspection, checks)
    checker = CrossChecker(inspection.bench, inspection.standings, evidence)
    blocker = checker.judge_tests(approved=approved) or checker.judge_proof()
    _store(inspection.session, evidence)
    return [blocker] if blocker else []


def _opening(inspection: Inspection, checks: list[Check]) -> Evidence:
    """The evidence with nothing left of an earlier cross-check, but for what the user approved."""
    evidence = inspection.session.read(Evidence)
    evidence.not_shown, evidence.proof, evidence.proof_tests = list(inspection.gaps(checks)), "not-run", []
    tests = [standing for standing in inspection.standings if standing.check.kind == "test"]
    evidence.cross_checks = [table_of(inspection.bench, each) for each in tests]
    if not approved_tests(inspection.session):
        evidence.silenced, evidence.changed_tests = [], []
    return evidence


def _store(session: Session, evidence: Evidence) -> None:
    with session.store.transaction():
        session.store.write(session.id, evidence)
        session.note("evidence")


def _once_only(found: list[Blocker]) -> list[Blocker]:
    """A run that changed nothing may have been a question, so a failing check costs it no repair."""
    failures = [blocker for blocker in found if blocker.kind == "failure"]
    if len(failures) < len(found) or not found:
        return found
    advice = prompts.text("evidence", "nothing_changed", blockers=failures)
    return [replace(failures[0], kind="request", message=advice, signature="nothing changed")]


def _of_kind(checks: list[Check], kind: CheckKind) -> list[Check]:
    return [check for check in checks if check.kind == kind]
