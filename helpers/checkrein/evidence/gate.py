"""The evidence as a feature of the harness."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from .. import prompts
from ..actions import Actor, Call, RunCode
from ..completion import summarise
from ..errors import CheckreinError
from ..hookspecs import hookimpl
from ..phrasing import listed
from ..record import Record
from ..records.changes import Tracking
from ..records.evidence import Evidence, Sighting
from ..session import Session
from ..snapshots import Tree, sweep
from ..steps import Blocker
from ..tools import RunArguments
from . import judgement, known, verification
from .bench import runners_of
from .crosscheck import NO_PROOF
from .parsing import parse

COMMAND_LENGTH = 200
FAILURES_KEPT = 20


class Surveyed(Record):
    done: bool = False


class Gate:
    @hookimpl
    def tool_starting(self, session: Session, call: Call) -> None:
        """Discovery waits for the first call that may write, so that the baseline is not in the model's way."""
        if call.effects.read_only or session.read(Surveyed).done or session.run.kind != "started":
            return
        session.store.write(session.id, Surveyed(done=True))
        with suppress(CheckreinError), judgement.inspecting(session) as inspection:  # The gate will report an error.
            inspection.discover()

    @hookimpl
    def reminder(self, session: Session, actor: Actor) -> str | None:
        if actor.kind != "main":
            return None
        return prompts.text("evidence", "reminder", evidence=session.read(Evidence), run=session.run) or None

    @hookimpl
    def run_action(self, session: Session, call: Call, arguments: RunArguments) -> str | None:
        is_mine = arguments.action == "verification"
        return verification.run_checks(session, call, arguments.command.strip()) if is_mine else None

    @hookimpl(trylast=True)  # after the call's own changes have made the last sighting stale
    def after_tool(self, session: Session, call: Call, output: str, ran: bool) -> None:
        in_terminal = ran and call.effects.runs_code and call.tool != "harness_run" and call.actor.root == session.root
        if in_terminal and isinstance(call.action, RunCode) and call.action.language == "shell":
            _note_sighting(session, call.action.code, output)

    @hookimpl
    def files_changed(self, session: Session, call: Call) -> None:
        if call.actor.root == session.root:
            _expire(session)

    @hookimpl
    def files_written(self, session: Session) -> None:
        _expire(session)

    @hookimpl
    def blockers(self, session: Session) -> list[Blocker]:
        if session.run.kind == "ambient" and not (session.config.ambient_assist_enabled and _has_changes(session)):
            return []
        return judgement.judge(session)

    @hookimpl
    def verified(self, session: Session) -> bool:
        return judgement.vouches(session)

    @hookimpl
    def acceptance_checks(self) -> dict[str, Callable[[Session], Sequence[Blocker]]]:
        return {
            "tests-pass": partial(judgement.stage_check, kind="test"),
            "typecheck-clean": partial(judgement.stage_check, kind="typecheck"),
        }

    @hookimpl
    def accept_failures(self, session: Session) -> str:
        if not (accepted := known.accept(session)):
            return "Nothing to accept: the latest run names no failure that was there before it."
        return f"Accepted for this project, for as long as they fail: {listed(accepted)}."

    @hookimpl
    def verify(self, session: Session, base: Tree, accept_test_changes: bool) -> None:
        sweep(session.chat.snapshot_storage)
        session.store.write(session.id, Tracking(baseline=base, tracked=True))
        session.ledger.own(session.snapshots.changes(base, session.snapshots.take()))
        session.enter("verify")
        _conclude(session, judgement.judge(session, approved=accept_test_changes))


def _conclude(session: Session, found: list[Blocker]) -> None:
    """With no agent to send back and no user to ask, each kind of blocker is an ending."""
    kinds = {blocker.kind for blocker in found if blocker.summary != NO_PROOF}
    if "unevaluable" in kinds:
        session.halt("unevaluable", summarise(found))
    elif not _has_changes(session):
        session.end("unchanged")
    elif kinds:
        session.halt("checks-failed" if "failure" in kinds else "tests-changed", summarise(found))
    elif judgement.vouches(session):
        session.end("verified")
    else:
        session.halt("unevaluable", "The files changed after they were checked. Run this again.")


def _has_changes(session: Session) -> bool:
    return session.ledger.count > 0


def _note_sighting(session: Session, command: str, output: str) -> None:
    reading, mask = parse(command, output, runners=runners_of(session)), session.host.mask
    if reading.verdict != "unknown":
        with session.edit(Evidence, "evidence") as evidence:
            evidence.sighting = Sighting(
                command=mask(command)[:COMMAND_LENGTH],
                verdict=reading.verdict,
                counts=reading.counts,
                failing=list(map(mask, reading.failing_ids[:FAILURES_KEPT])),
            )


def _expire(session: Session) -> None:
    evidence = session.read(Evidence)
    if evidence.sighting and evidence.sighting.fresh:
        with session.edit(Evidence) as stored:
            stored.sighting = evidence.sighting.model_copy(update={"fresh": False})
    if any(result.fresh for result in evidence.results):
        judgement.expire(session, session.snapshots.take())
