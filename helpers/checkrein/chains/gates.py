"""What happens when a stage says that it is done: its check, then a repair, a halt or the next stage."""

from collections.abc import Callable, Iterator, Sequence

from .. import completion, prompts
from ..actions import digest
from ..errors import CheckreinError
from ..readings import Verdict
from ..record import Record
from ..records.chain import ChainState, Hop, StageState
from ..records.run import Attempts
from ..session import Session
from ..snapshots.entries import Tree
from ..steps import Blocker, End, Tell, Wait
from . import turn
from .rights import rights_as

Check = Callable[[Session], Sequence[Blocker]]

PROJECT_CHECKS = ("tests-pass", "typecheck-clean")
"""The mode's own gate runs these on the final files."""


class Accepted(Record):
    """The files on which each acceptance check passed, if it did when it last ran."""

    by_check: dict[str, Tree | None] = {}


def acceptance_checks(session: Session) -> dict[str, Check]:
    return {name: check for table in session.hook.acceptance_checks() for name, check in table.items()}


def close_stage(session: Session, answer: str) -> Tell | Wait | End | None:
    """None once the last stage is done, which leaves the run to the mode's own gate."""
    with turn.moving(session) as state:
        if (stage := state.current) is None:
            return None
        if stage.answered:
            stage.follow_up = turn.kept(session, answer)
        else:
            stage.answered, stage.summary, stage.follow_up = True, turn.kept(session, answer), ""
    if step := _judge(session, state.position, stage):
        return step
    with turn.moving(session) as state:
        _complete(state)
    return turn.hop(session, state.due) if state.due else None


def judge_again(session: Session) -> Iterator[Blocker]:
    """Once all stages are done, a check that passed on other files than the final ones must pass again."""
    state = session.read(ChainState)
    if state.current:
        return
    last_use = {stage.check: position for position, stage in enumerate(state.stages) if stage.check}
    for name, position in last_use.items():
        if name not in PROJECT_CHECKS and session.read(Accepted).by_check.get(name) != session.snapshots.take():
            found = _run(session, name)
            _note_verdict(session, position, found, "on the final files")
            yield from found


def _run(session: Session, name: str) -> Sequence[Blocker]:
    if (check := acceptance_checks(session).get(name)) is None:
        raise CheckreinError(f"The check {name} is no longer registered. Install its plugin again.")
    files = session.snapshots.take()
    found = check(session)
    with session.edit(Accepted) as accepted:
        accepted.by_check[name] = None if found else files
    return found


def _note_verdict(session: Session, position: int, found: Sequence[Blocker], when: str) -> None:
    verdict: Verdict = "unknown" if _without_verdict(found) else "failed" if found else "passed"
    with session.edit(ChainState) as state:
        state.stages[position].verdict = verdict
        session.note("gate", f"{state.stages[position].check} {when}: {verdict}")


def _without_verdict(found: Sequence[Blocker]) -> list[Blocker]:
    return [blocker for blocker in found if blocker.kind == "unevaluable"]


def _judge(session: Session, position: int, stage: StageState) -> Tell | Wait | End | None:
    if stage.check is None:
        return None
    session.enter("verify")
    found = _run(session, stage.check)
    if session.cancelled.is_set():
        return End()
    if step := completion.held(session):
        return step
    _note_verdict(session, position, found, f"after {stage.agent}")
    if no_verdict := _without_verdict(found):
        return session.halt("unevaluable", _detail(stage, no_verdict))
    return _repair(session, found) if found else None


def _repair(session: Session, failures: Sequence[Blocker]) -> Tell | End:
    with turn.moving(session) as state:
        stage = state.stages[state.position]
        state.brief = turn.kept(session, prompts.text("chains", "failure", stage=stage, blockers=failures))
        signature = digest(sorted(blocker.identity for blocker in failures))
        reason = stage.attempts.fail(signature, stage.max_retries)
        if not reason:
            stage.status = "repairing"
            turn.give(session, state, stage.repairer)
    if reason:
        return session.halt(reason, _detail(stage, failures))
    session.enter("repair")
    session.note("held", completion.summarise(failures))
    can_edit = rights_as(session, stage.repairer).can_edit
    editor = None if can_edit else turn.last_editor(session, state.pipeline[: state.position + 1])
    message = prompts.text("chains", "repair", stage=stage, blockers=failures, editor=editor)
    return Tell(session.host.mask(message))


def _complete(state: ChainState) -> None:
    stage, following = state.stages[state.position], state.position + 1
    stage.status, stage.attempts, state.brief = "done", Attempts(), ""
    if following < len(state.stages):
        state.due = Hop(agent=state.stages[following].agent, position=following)
    else:
        state.position = following


def _detail(stage: StageState, found: Sequence[Blocker]) -> str:
    return f"{stage.check} after {stage.agent}: {completion.summarise(found)}"
