"""What a restart needs to know about each task, beside what the plan shows."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from .. import checkpoints
from ..record import Record, now
from ..records.changes import Claim
from ..records.checkpoints import Checkpoints
from ..records.tasks import Plan, Task
from ..session import Session
from ..snapshots.entries import Change, Tree
from . import graph

RESULT_LENGTH = 4000


class Job(Record):
    attempts: int = 0
    seconds: float = 0
    """What its worker has used of the time limit."""
    base: Tree | None = None
    """The project when the worker got its copy."""
    progress: Tree | None = None
    """The copy at the worker's latest step. After a halt, the next worker starts from it."""
    merging: list[Change] | None = None
    """Stored before the first of these is written, so that a kill can neither lose nor double one."""
    unheld: list[str] = []
    """Files that the worker wrote and that no snapshot holds."""
    unmerged: str = ""
    """For the main agent: the work of a task that failed."""
    strays: dict[str, Claim] = {}
    """In a shared folder: what changed outside the boundary during its worker's calls."""
    call_started_at: datetime | None = None
    """In a shared folder: of its worker's latest call that may write."""


class Jobs(Record):
    by_task: dict[str, Job] = {}
    unheard: list[str] = []
    """Tasks that have ended without the main agent's knowing."""
    awaited: bool = False
    """The main agent has nothing to do until there is news, so it is not asked."""
    main_writes_until: datetime | None = None
    """In a shared folder: the end of the main agent's latest call that may write."""
    reversals: list[Change] = []
    """In a shared folder: what taking strays back wrote, which a neighbour's call may see and must not undo."""

    def of(self, task: Task) -> Job:
        return self.by_task.setdefault(task.id, Job())


class Assignment(NamedTuple):
    task: Task
    job: Job


@contextmanager
def editing(session: Session, worker: str | None) -> Iterator[Assignment | None]:
    """The task that this worker runs. None once it is no longer the worker's, which can then change nothing."""
    with session.edit(Plan) as plan, session.edit(Jobs) as jobs:
        task = plan.of_worker(worker) if worker else None
        yield Assignment(task, jobs.of(task)) if task else None
        if task and not task.open:
            jobs.unheard.append(task.id)
            graph.spread_failures(plan)


def close(session: Session, task: Task, result: str, *, failed: bool = False) -> None:
    task.status, task.waiting, task.ended_at = "failed" if failed else "done", False, now()
    task.result = fit(session, result)
    if task.worker:
        checkpoints.withdraw(session, task.worker)
    announce(session, task)


def fit(session: Session, text: str) -> str:
    """Masked before it is cut, since half a secret would not be recognised."""
    masked = session.host.mask(text).strip()
    return masked if len(masked) <= RESULT_LENGTH else f"{masked[:RESULT_LENGTH]}…"


def announce(session: Session, task: Task) -> None:
    cause = f": {task.result.splitlines()[0]}" if task.status == "failed" and task.result else ""
    session.note("task", f"{task.id} ({task.title}) {task.state}{cause}")


def startable(session: Session, plan: Plan) -> list[Task]:
    undecided = {checkpoint.party for checkpoint in session.read(Checkpoints).pending()}
    config = session.config
    return graph.startable(plan, undecided, config.worker_limit, shared=config.worker_isolation == "shared")
