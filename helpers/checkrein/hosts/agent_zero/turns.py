"""Where a turn of the host begins and ends, and what that means for the run.

The host kills turns, restarts and resets without asking, from several threads. So every start and ending is a job on
one thread of the chat's own, where they take effect in the order in which they came.
"""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from agent import AgentContext

from helpers import projects

from ...harness import Harness
from ...hookspecs import hookimpl
from ...session import Session
from . import contexts, stages, switching, web
from .background import UNWIND_SECONDS, Background, chats_loop

T = TypeVar("T")
IDLE_CHECK_SECONDS = 0.05


@dataclass(eq=False)
class Turn:
    """The host's task, from a user's message to the last answer."""

    task: "asyncio.Task[Any]"
    project: str | None
    unwound: threading.Event = field(default_factory=threading.Event)


class Turns:
    def __init__(self, context: Any, harness: Harness, background: Background) -> None:
        self.current: Turn | None = None
        self.news: Any = None
        """The message that will wake the agent, while it has yet to act on something that the user did."""
        self._context = context
        self._harness = harness
        self._background = background
        self._jobs = ThreadPoolExecutor(1, "checkrein")
        self._warned = False

    @property
    def moved(self) -> bool:
        """Whether the user chose another project during this turn."""
        turn = self.current
        return turn is not None and turn.project != projects.get_context_project_name(self._context)

    def in_order(self, job: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._jobs.submit(job, *arguments)

    async def starting(self, data: dict[str, Any]) -> None:
        task = asyncio.current_task()
        assert task
        if self.current and self.current.task is task:  # a subordinate, or the agent after it was sent back
            return
        turn = Turn(task, projects.get_context_project_name(self._context))
        task.add_done_callback(lambda _: self._task_done(turn))
        try:
            await asyncio.wrap_future(self.in_order(self._begin, turn))
        except Exception as error:
            contexts.refuse_turn(self._context, data, f"The agent was not started. {error}")

    async def ended(self, error: Exception | None) -> str | None:
        """Returns the notice, if the turn has one."""
        return await asyncio.wrap_future(self.in_order(self._end, self.current, error))

    def wake(self, message: Any) -> None:
        """Starts a turn once the chat is idle, unless one that is under way picks the news up first."""

        async def when_idle() -> None:
            while self.news and (self.current or self._context.is_running()):  # a scheduled turn is not "running"
                await asyncio.sleep(IDLE_CHECK_SECONDS)
            if (news := self.news) and AgentContext.use(self._context.id):
                self._context.communicate(news)
                self.news = None

        self.news = message
        contextvars.Context().run(asyncio.run_coroutine_threadsafe, when_idle(), chats_loop())

    def take_news(self) -> str:
        """For a caller on the chat's own task, which goes on with the turn itself."""
        news, self.news = self.news, None
        return str(news.message) if news else ""

    def say(self, text: str) -> str:
        contexts.post(self._context, text)
        contexts.save(self._context)
        web.push(self._context)
        return text

    @hookimpl(tryfirst=True)
    def run_ended(self, session: Session) -> None:
        """Without Checkrein a background subordinate outlives a turn, so an ordinary turn's end must not stop it."""
        if session.run.kind == "ambient" and session.run.outcome != "halted":
            contexts.release_subordinates(self._context)

    # These are jobs, or parts of one

    @hookimpl(specname="run_starting", trylast=True)
    def kill(self) -> None:
        """Also makes way for a new run, at the moment when nothing can refuse that any more."""
        self.news = None
        if turn := self.current:
            turn.task.get_loop().call_soon_threadsafe(turn.task.cancel)
            turn.unwound.wait(UNWIND_SECONDS)
        self.current = None

    def interrupt(self) -> None:
        """For a turn that never reached its end: the host killed it, or restarted, or switched Checkrein off."""
        self.current = None
        if (run := self._harness.run) and run.outcome == "running":
            self._harness.stop(interrupted=True)
            self.close()
        else:
            self.tidy()

    def close(self) -> str | None:
        """Writes the notice under the last answer."""
        self.tidy()
        self._context.log.set_initial_progress()
        summary = self._harness.summary(self._harness.session.id)
        quiet = summary.quiet or (summary.forgettable and summary.run.outcome == "stopped")
        return None if quiet else self.say(self._harness.notice(summary))

    def tidy(self) -> None:
        stages.restore(self._context)
        if not ((run := self._harness.run) and run.outcome == "waiting"):
            self._background.dismiss_waiting()
        self._mark_unfinished()
        web.push(self._context)

    def _begin(self, turn: Turn) -> None:
        if self.current:  # killed a moment ago, as by a nudge
            self.interrupt()
        if not ((run := self._harness.run) and run.outcome == "running"):  # else a command has just opened it
            self._harness.begin_turn(_text_of(self._context.agent0.last_user_message))
        self.current = turn
        if self._mark_unfinished():
            contexts.save(self._context)
        if not self._warned and (warning := switching.conflict(turn.project, self._context.config.profile)):
            self._warned = True
            self.say(warning)

    def _end(self, turn: Turn | None, error: Exception | None) -> str | None:
        if turn is None or turn is not self.current:
            return None
        self.current = None
        if error and self._harness.summary().forgettable:  # the host has shown the error, and nothing is at stake
            self._harness.stop()
        elif error:
            self._harness.session.halt("model-error", str(error) or type(error).__name__)
        return self.close()

    def _task_done(self, turn: Turn) -> None:
        turn.unwound.set()
        self.in_order(lambda: self.interrupt() if self.current is turn else None)

    def _mark_unfinished(self) -> bool:
        run = self._harness.run
        resumable = run and run.kind == "started" and (run.live or run.outcome == "halted" or run.interrupted)
        unfinished = bool(resumable or (run and run.outcome == "waiting"))
        self._context.set_data(contexts.UNFINISHED, self._context.id if unfinished else None)
        return unfinished


def _text_of(message: Any) -> str:
    content = message.content if message else ""
    return str(content.get("user_message", "") if isinstance(content, dict) else content)
