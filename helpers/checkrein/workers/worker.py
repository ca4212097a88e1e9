"""One worker's turn at its task: get the files, run the agent against the clock, and deliver or give up."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .. import checkpoints, prompts
from ..actions import Actor
from ..errors import Cancelled, CheckreinError, explain
from ..records.tasks import Plan, Task
from ..session import Session
from ..snapshots import Copy
from . import jobs, merging, sharing
from .jobs import Jobs

log = logging.getLogger(__name__)

GAVE_UP = "FAILED"
"""How a worker begins its answer when it could not do the task."""


class Worker:
    def __init__(self, session: Session, task: Task) -> None:
        assert task.worker
        self.id = task.worker
        self.cancelled = threading.Event()
        self._session, self._task = session, task
        self._copy: Copy | None = None
        self._late = False
        self._seconds = 0.0

    def work(self) -> bool:
        """Returns whether the worker waits for the user, and so still needs its copy."""
        try:
            answer = self._run(self._settle_in())
            if answer is None:
                return self._park()
            self._conclude(answer)
        except Cancelled:
            timeout = self._session.config.worker_timeout if self._late else None
            self._fail(prompts.text("workers", "cancelled", timeout=timeout))
        except Exception as error:
            self._fail(explain(error))
        return False

    def _settle_in(self) -> Actor:
        session = self._session
        session.hook.baseline(session=session)
        if session.config.worker_isolation == "shared":
            return Actor(kind="worker", id=self.id, root=session.root)
        self._copy = session.snapshots.open_copy(self.id) or self._new_copy()
        env = self._copy.env_over(session.host.environment())
        return Actor(kind="worker", id=self.id, root=self._copy.root, env=env)

    def _new_copy(self) -> Copy:
        with merging.between_merges(self._session):
            project = self._session.snapshots.take()
        with jobs.editing(self._session, self.id) as held:
            if held is None:
                raise Cancelled
            if held.job.progress is None:
                held.job.base = project
        return self._session.snapshots.copy(held.job.progress or project, self.id, durable=True)

    def _run(self, actor: Actor) -> str | None:
        prompt = self._prompt(actor)
        with self._clock():
            answer = self._session.host.run_agent(actor, prompt, self.cancelled)
        if self.cancelled.is_set():
            raise Cancelled
        return answer

    def _prompt(self, actor: Actor) -> str:
        session, task = self._session, self._task
        job = session.read(Jobs).of(task)
        begun = session.snapshots.changes(job.base, job.progress) if job.base and job.progress else []
        return prompts.text(
            "workers",
            "brief",
            run=session.run,
            task=task,
            folder=actor.root,
            shared=self._copy is None,
            dependencies=[other for other in session.read(Plan).tasks if other.id in task.depends_on],
            begun=[change.path for change in begun],
        )

    @contextmanager
    def _clock(self) -> Iterator[None]:
        left = self._session.config.worker_timeout - self._session.read(Jobs).of(self._task).seconds
        timer = threading.Timer(min(left, threading.TIMEOUT_MAX), self._time_out)
        started = time.monotonic()
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self._seconds = time.monotonic() - started

    def _time_out(self) -> None:
        self._late = True
        self.cancelled.set()

    def _park(self) -> bool:
        with jobs.editing(self._session, self.id) as held:
            if held is None:
                return False
            if not checkpoints.unsettled(self._session, self.id):
                raise Cancelled
            task, job = held
            task.waiting = True
            job.seconds += self._seconds
            jobs.announce(self._session, task)
        return True

    def _conclude(self, answer: str) -> None:
        if answer.lstrip("*#_ \n").startswith(GAVE_UP):
            self._fail(answer)
        elif self._copy:
            merging.deliver(self._session, self._task, self._copy, answer)
        else:
            self._take_back_strays()
            self._close(answer, failed=False)

    def _fail(self, reason: str) -> None:
        unmerged = ""
        try:
            if self._copy is None:
                self._take_back_strays()
            elif self._has_task():
                unmerged = merging.salvage(self._session, self._task, self._copy)
        except (CheckreinError, OSError):
            log.debug("a failed worker's changes could not be set aside", exc_info=True)
        self._close(reason, failed=True, unmerged=unmerged)

    def _take_back_strays(self) -> None:
        with merging.between_merges(self._session):
            if self._has_task():
                sharing.take_back_strays(self._session, self._task)

    def _has_task(self) -> bool:
        """A task that the run's end cut short has not ended: it runs again if the run is continued."""
        session = self._session
        return session.run.live and not session.cancelled.is_set() and bool(session.read(Plan).of_worker(self.id))

    def _close(self, result: str, *, failed: bool, unmerged: str = "") -> None:
        with jobs.editing(self._session, self.id) as held:
            if held and self._has_task():
                task, job = held
                job.unmerged = unmerged
                jobs.close(self._session, task, result, failed=failed)
