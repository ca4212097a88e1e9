"""Which of a check's failures were there before the run, and which of them the user allows."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ..record import Record
from ..records.evidence import Check, Evidence, Result
from ..session import Session
from .bench import Bench
from .files import ROOT
from .trials import Trial


class Accepted(Record):
    """Kept for the project, by the check's folder."""

    tests: dict[str, set[str]] = {}


@dataclass
class Standing:
    """A check's run on the project, weighed against the past."""

    check: Check
    trial: Trial
    predating: list[str] = field(default_factory=list)
    allowed: list[str] = field(default_factory=list)
    is_old_news: bool = False
    """It fails in no way that it did not before, as far as its output tells."""

    @property
    def passes(self) -> bool:
        return self.trial.passes_but_for(self.allowed)

    @property
    def result(self) -> Result:
        trial = self.trial
        return Result(
            **dict(trial.seen),
            check=self.check,
            predating=self.predating,
            accepted=self.allowed,
            tolerated=self.passes and not trial.passed,
            seconds=trial.seconds,
            at=trial.at,
            excerpt=trial.excerpt,
        )


def expects_failures(session: Session) -> bool:
    return session.run.kind == "ambient" or bool(session.config.known_failures or _accepted(session).tests)


def weigh(bench: Bench, check: Check, trial: Trial) -> Standing:
    session, standing = bench.session, Standing(check, trial)
    if not trial.failed or check.origin == "proposed":
        return standing
    standing.allowed = listed_in_config(session, check, trial.failing)
    if standing.passes or check.origin == "written":
        return standing
    is_untouched = bench.files.tree == bench.base.tree
    before = trial if is_untouched else bench.before(check)
    shared = set(before.failing).intersection(trial.failing)
    if before.failed and (shared or not trial.failing) and _copies_fail_alike(bench, check, trial, before):
        standing.predating = [test for test in trial.failing if test in shared]
        standing.is_old_news = len(shared) == len(trial.failing) if shared else before.signature == trial.signature
    # An accepted test that has been mended since must not break again.
    allowed = {*standing.allowed, *_allowed_if_old(session, check, standing.predating)}
    standing.allowed = [test for test in trial.failing if test in allowed]
    return standing


def excused(bench: Bench, standing: Standing, tests: Collection[str]) -> set[str]:
    """Of some old tests that fail, those that may."""
    session, check = bench.session, standing.check
    allowed = {*standing.allowed, *listed_in_config(session, check, tests)}
    if accepted := _accepted(session).tests.get(check.folder, set()).intersection(tests) - allowed:
        allowed |= accepted.intersection(bench.before(check).failing)
    return allowed


def listed_in_config(session: Session, check: Check, tests: Collection[str]) -> list[str]:
    """An entry may leave out the start of an id (its package or file), or its end (a parameter or a subtest)."""
    known = set(session.config.known_failures)
    place = "" if check.folder == ROOT else f"{check.folder}/"
    return [test for test in tests if not known.isdisjoint(_spellings(place, test))] if known else []


def accept(session: Session) -> list[str]:
    """Stores the failures that predate the run, and returns them."""
    added: list[str] = []
    with session.edit(Evidence, "accepted") as evidence, session.store.edit(_owner(session), Accepted) as accepted:
        for result in (result for result in evidence.results if result.predating):
            accepted.tests.setdefault(result.check.folder, set()).update(result.predating)
            result.accepted = list(dict.fromkeys([*result.accepted, *result.predating]))
            added += result.predating
    return added


def _allowed_if_old(session: Session, check: Check, predating: list[str]) -> set[str]:
    if session.run.kind == "ambient" or (check.kind == "typecheck" and "typecheck" in session.config.known_failures):
        return set(predating)
    return _accepted(session).tests.get(check.folder, set()).intersection(predating)


def _copies_fail_alike(bench: Bench, check: Check, trial: Trial, before: Trial) -> bool:
    """A test that fails in any copy, for want of `.git` or a build, would make a new failure look old."""
    if before.complaints == trial.complaints or (trial.complaints and trial.complaints < before.complaints):
        return True
    control = bench.control(check)
    return control.failed and trial.complaints <= control.complaints


def _spellings(place: str, test: str) -> set[str]:
    name = test.rpartition("::")[2]
    dotted = test.partition(" (")[2].partition(")")[0]  # unittest prints `name (module.Class.name)`
    whole = {test, place + test, test.partition("::")[2], name, dotted, name.partition("/")[0]}
    return (whole | {spelling.partition("[")[0] for spelling in whole}) - {""}


def _accepted(session: Session) -> Accepted:
    return session.store.read(_owner(session), Accepted)


def _owner(session: Session) -> str:
    return f"project:{session.root}"
