"""Runs workers and sub-agents in background contexts of Agent Zero, and leaves nothing of them behind."""

import asyncio
import contextvars
import threading
from typing import Any

from agent import AgentContext, AgentContextType, UserMessage
from helpers.defer import EventLoopThread
from initialize import initialize_agent

from helpers import projects

from ...actions import Actor
from ...errors import Cancelled, CheckreinError
from ...processes import CANCEL_CHECK_SECONDS
from ...steps import Wait
from . import contexts, stages
from .conversation import TurnOver
from .shells import Terminal

UNWIND_SECONDS = 5


def chats_loop() -> asyncio.AbstractEventLoop:
    loop: asyncio.AbstractEventLoop = EventLoopThread(AgentContext.__name__).loop
    return loop


def end_commands(agent: Any, *, only_busy: bool = False) -> None:
    """Those of the agent, its subordinates and its `parallel` jobs. The host would leave them running."""
    for job in contexts.parallel_jobs(agent.context):
        if child := AgentContext.get(job.worker_context_id):
            end_commands(child.agent0)
        job.deferred_task.kill()
    Terminal(agent).end(only_busy=only_busy)
    # One slot in v2.6, and a table in newer hosts.
    for subordinate in filter(
        None, [agent.get_data("_subordinate"), *(agent.get_data("_subordinates") or {}).values()]
    ):
        end_commands(subordinate, only_busy=only_busy)


class Background:
    """The contexts of one chat's workers. A worker that waits for the user keeps its context, to go on in."""

    def __init__(self, chat: Any) -> None:
        self._chat = chat
        self._waiting: dict[str, Any] = {}

    def run(self, actor: Actor, prompt: str, cancelled: threading.Event) -> str | None:
        # The host finds "the current chat" in a context variable, which a worker must not inherit.
        return contextvars.Context().run(self._run, actor, prompt, cancelled)

    def dismiss_waiting(self) -> None:
        while self._waiting:
            _dismiss(self._waiting.popitem()[1])

    def _run(self, actor: Actor, prompt: str, cancelled: threading.Event) -> str | None:
        context = self._waiting.pop(actor.id, None) or self._create(actor, prompt)
        try:
            return _converse(context, cancelled)
        except TurnOver as over:
            if not isinstance(over.step, Wait):
                raise CheckreinError(over.step.failure) if over.step.failure else Cancelled from None
            if actor.kind == "worker" and not cancelled.is_set():
                self._waiting[actor.id], context = context, None
            return None
        finally:
            if context:
                _dismiss(context)

    def _create(self, actor: Actor, prompt: str) -> Any:
        chat = self._chat
        context = AgentContext(
            config=initialize_agent(override_settings={"agent_profile": chat.config.profile}),
            name=f"Checkrein {actor.id}",
            type=AgentContextType.BACKGROUND,
            data={
                contexts.SUPERVISOR: chat.get_data(contexts.SUPERVISOR),
                contexts.ACTOR: actor,
                stages.MODEL: stages.own_model(chat),
            },
        )
        if project := projects.get_context_project_name(chat):
            projects.activate_project(context.id, project, mark_dirty=False)
        # Not through `communicate`, which would run a slash command in this text that a model wrote.
        context.agent0.hist_add_user_message(UserMessage(prompt))
        return context


def _converse(context: Any, cancelled: threading.Event) -> str:
    unwound = threading.Event()

    async def converse() -> Any:
        try:
            return await context.agent0.monologue()
        finally:
            unwound.set()

    AgentContext.use(context.id)
    task = context.run_task(converse)
    while not unwound.wait(CANCEL_CHECK_SECONDS):
        if cancelled.is_set() or not contexts.switched_on(context.agent0):
            task.kill()
            unwound.wait(UNWIND_SECONDS)
            raise Cancelled if cancelled.is_set() else CheckreinError("Checkrein was switched off.")
    try:
        return str(task.result_sync())
    except TurnOver:
        raise
    except Exception as error:
        raise CheckreinError(f"The agent failed: {str(error) or type(error).__name__}") from error


def _dismiss(context: Any) -> None:
    AgentContext.remove(context.id)
    end_commands(context.agent0)
    asyncio.run_coroutine_threadsafe(Terminal(context.agent0).close(), chats_loop())
