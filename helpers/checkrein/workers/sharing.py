"""Workers that share the project's folder. With no merge to hold a stray write back, it is undone at the task's end."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from ..actions import Actor, Call
from ..keeping import keep
from ..record import now
from ..records.changes import Claim
from ..records.tasks import Plan, Task
from ..session import Session
from ..snapshots import Change
from . import jobs, merging
from .boundary import Boundary
from .jobs import Job, Jobs

UNTIL_FURTHER_NOTICE = datetime.max.replace(tzinfo=UTC)


def concerns(session: Session, call: Call) -> bool:
    return session.config.worker_isolation == "shared" and not call.effects.read_only and session.run.mode == "ultra"


def call_starting(session: Session, actor: Actor) -> None:
    with session.edit(Jobs) as by_task:
        if actor.kind != "worker":
            by_task.main_writes_until = UNTIL_FURTHER_NOTICE
        elif task := session.read(Plan).of_worker(actor.id):
            by_task.of(task).call_started_at = now()


def main_call_ended(session: Session) -> None:
    with session.edit(Jobs) as by_task:
        by_task.main_writes_until = now()


def credit(session: Session, worker: str, changes: Sequence[Change]) -> list[str]:
    """A call's changes include its neighbours'. Gives each to its task, and returns the paths that belong to none."""
    with session.edit(Plan) as plan, session.edit(Jobs) as by_task:
        if (task := plan.of_worker(worker)) is None:
            return []
        job, reversals = by_task.of(task), set(by_task.reversals)
        _disown_echoes(session, reversals.intersection(changes))
        rest = [change for change in changes if change not in reversals]
        for owner in (task, *(other for other in plan.tasks if _ran_during_call(other, job))):
            boundary = Boundary(owner)
            owner.changed = sorted({*owner.changed, *(change.path for change in rest if change.path in boundary)})
            rest = [change for change in rest if change.path not in boundary]
        for change in rest:
            claim = job.strays[change.path] = job.strays.get(change.path, Claim()).extended(change)
            claim.shared |= _is_during_call(by_task.main_writes_until, job)
        task.changed = sorted({*task.changed, *job.strays})
    return [change.path for change in rest]


def take_back_strays(session: Session, task: Task) -> None:
    """Leaves a file that the main agent may have written, or that anyone has changed since."""
    strays = session.read(Jobs).of(task).strays.values()
    own = [claim.change for claim in strays if claim.change and claim.stands and not claim.shared]
    if not own:
        return
    # The user may have saved one of them while the worker's command ran.
    kept = [change for change in merging.in_place(session, own) if not (change.after and change.after.unkept)]
    folder = keep(session, kept, "outputs", f"{session.id}-{task.id}")
    with session.edit(Jobs) as by_task:
        by_task.reversals += [Change(path=one.path, before=one.after, after=one.before) for one in kept]
    if not (restored := session.snapshots.revert(kept)):
        return
    session.hook.files_written(session=session, changes=restored)
    with jobs.editing(session, task.worker) as held:
        _disown_echoes(session, restored)
        if held:
            held.task.dropped = sorted(change.path for change in restored)
            held.task.changed = sorted({*held.task.changed} - {*held.task.dropped})
        session.note("task", f"{task.id}: took back changes outside its boundary. What they wrote is in {folder}.")


def _disown_echoes(session: Session, reversals: Iterable[Change]) -> None:
    """A reversal that a neighbour's call saw too is counted twice, which makes it look like a change of its own."""
    ledger = session.ledger
    ledger.disown([change.path for change in reversals if ledger.owned.get(change.path) == change])


def _ran_during_call(task: Task, job: Job) -> bool:
    return task.status == "running" or _is_during_call(task.ended_at, job)


def _is_during_call(moment: datetime | None, job: Job) -> bool:
    return bool(moment and job.call_started_at and moment >= job.call_started_at)
