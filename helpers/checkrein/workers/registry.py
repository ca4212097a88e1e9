"""The live handles of workers. All else is in the store, so a new process can tell what was interrupted."""

import threading
from collections.abc import Generator, Iterable
from dataclasses import dataclass, field

from .. import checkpoints
from ..actions import Actor
from ..errors import CheckreinError
from ..hookspecs import hookimpl
from ..record import now
from ..records.tasks import Plan, Task
from ..session import Session
from ..steps import Step
from . import jobs, merging
from .jobs import Job, Jobs
from .worker import Worker

GRACE_SECONDS = 10
"""How long a cancelled worker may take to go. Its copy is removed after that in any case."""


@dataclass
class Crew:
    """The workers of one run in this process. They are added in a store transaction, which serves as the lock."""

    session: Session
    threads: dict[Worker, threading.Thread] = field(default_factory=dict)

    def dispatch(self) -> None:
        session = self.session
        with session.edit(Plan) as plan, session.edit(Jobs) as by_task:
            if session.cancelled.is_set() or not session.run.live:
                return
            for worker in self.threads.copy():
                if not plan.of_worker(worker.id):
                    worker.cancelled.set()
            for task in jobs.startable(session, plan):
                _assign(task, by_task.of(task))
                jobs.announce(session, task)
                worker = Worker(session, task)
                thread = self.threads[worker] = threading.Thread(target=self._employ, args=[worker], daemon=True)
                thread.start()

    def _employ(self, worker: Worker) -> None:
        try:
            waits = worker.work()
            self.dispatch()
            if not waits:
                self.session.snapshots.remove_copy(worker.id)
        except Exception as error:
            self.threads.pop(worker)
            self._abandon(f"Checkrein lost track of {worker.id}: {error}")
        else:
            self.threads.pop(worker)

    def _abandon(self, cause: str) -> None:
        """A task's end may be unrecorded, and the main agent would wait for it for ever."""
        try:
            self.session.halt("unevaluable", cause)
        except CheckreinError as error:
            self.session.fail_waits(error)
        finally:
            for worker in self.threads.copy():
                worker.cancelled.set()


class WorkerRegistry:
    def __init__(self) -> None:
        self._crews: dict[str, Crew] = {}
        self._caller = threading.local()

    @hookimpl
    def dispatch_tasks(self, session: Session) -> bool:
        with session.store.transaction():
            crew = self._crews.get(session.id)
            if crew is None or crew.session.cancelled.is_set():
                crew = self._crews[session.id] = Crew(session)
        crew.dispatch()
        return True

    @hookimpl(trylast=True)  # allowances are renewed before any worker draws on them
    def turn_started(self, session: Session) -> None:
        if not session.read(Jobs).by_task:
            return
        with merging.between_merges(session):
            merging.finish_interrupted(session)
            with session.store.transaction():
                crew = self._crews.get(session.id)
                alive = {worker.id for worker in crew.threads.copy()} if crew else set()
                _requeue(session, alive, keep_waiting=True, keep_progress=False)
        _clear_up(session, [], _former_workers(session))
        self.dispatch_tasks(session)

    @hookimpl
    def checkpoint_decided(self, session: Session) -> None:
        """A process that only records the decision has no crew, and starts nothing."""
        if crew := self._crews.get(session.id):
            session.store.after_commit(crew.dispatch)

    @hookimpl(wrapper=True)
    def next_step(self, actor: Actor) -> Generator[None, Step | None, Step | None]:
        """A worker's step can end the run, as when it spends the last token. It must not then wait for itself."""
        self._caller.is_worker = actor.kind == "worker"
        try:
            return (yield)
        finally:
            self._caller.is_worker = False

    @hookimpl(tryfirst=True)
    def run_ended(self, session: Session) -> None:
        with session.store.transaction():
            crew = self._crews.pop(session.id, None)
            threads = crew.threads.copy() if crew else {}
        for worker in threads:
            worker.cancelled.set()
        if not session.read(Jobs).by_task:
            return
        run = session.run
        with merging.between_merges(session):
            merging.finish_interrupted(session)
            _requeue(session, set(), keep_waiting=run.interrupted, keep_progress=run.outcome == "halted")
        former = _former_workers(session)
        # Not a daemon, so that the process stays until the copies are gone.
        clearing = threading.Thread(target=_clear_up, args=[session, threads.values(), former], daemon=False)
        clearing.start()
        if not getattr(self._caller, "is_worker", False):
            clearing.join()


def _assign(task: Task, job: Job) -> None:
    """A fresh start gets a fresh actor id, because hosts keep a transcript for each."""
    if not task.waiting:
        job.attempts += 1
        job.seconds = 0
        task.worker = task.id if job.attempts == 1 else f"{task.id}.{job.attempts}"
        task.status, task.started_at = "running", now()
    task.waiting = False


def _requeue(session: Session, alive: set[str], *, keep_waiting: bool, keep_progress: bool) -> None:
    """A running task with no live worker runs again, unless it can go on from a checkpoint."""
    with session.edit(Plan) as plan, session.edit(Jobs) as by_task:
        for task in plan.tasks:
            if task.status != "running" or task.worker is None or task.worker in alive:
                continue
            task.waiting = keep_waiting and _can_go_on(session, task.worker)
            if not task.waiting:
                checkpoints.withdraw(session, task.worker)
                task.status, task.started_at = "pending", None
                if not keep_progress:
                    job = by_task.of(task)
                    by_task.by_task[task.id] = Job(attempts=job.attempts, strays=job.strays)
                jobs.announce(session, task)


def _can_go_on(session: Session, worker: str) -> bool:
    has_files = session.config.worker_isolation == "shared" or session.snapshots.open_copy(worker)
    return bool(has_files and checkpoints.unsettled(session, worker))


def _former_workers(session: Session) -> list[str]:
    plan = session.read(Plan)
    return [task.worker for task in (*plan.tasks, *plan.replaced) if task.worker and task.status != "running"]


def _clear_up(session: Session, threads: Iterable[threading.Thread], workers: Iterable[str]) -> None:
    for thread in threads:
        thread.join(GRACE_SECONDS)
    for worker in workers:
        session.snapshots.remove_copy(worker)
