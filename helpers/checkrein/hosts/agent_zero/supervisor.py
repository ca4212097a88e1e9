"""The object that owns one chat's Harness, and what the user can do with it, by `/harness` or from the canvas.

It lives on the chat's context and may be of older classes than its caller, so callers pass plain values.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from agent import UserMessage

from ... import prompts
from ...actions import Actor
from ...errors import CheckreinError
from ...harness import Harness
from ...modes import Mode
from ...records.run import Run
from ...report import markdown
from ...summary import Summary
from . import command, contexts, stages
from .background import Background, end_commands
from .conversation import Conversation
from .host import AgentZero, chat_of
from .scheduling import Scheduling
from .threads import WarmThread
from .turns import Turns

T = TypeVar("T")


class Supervisor:
    """The user's commands block, so call them from a thread. Each writes in the chat, and returns that text."""

    Error = CheckreinError
    """What they raise, as this object knows it."""

    @classmethod
    def of(cls, context: Any) -> "Supervisor":
        with context.data.setdefault(contexts.LOCK, threading.Lock()):
            found: Supervisor | None = context.get_data(contexts.SUPERVISOR)
            if found is None or found.retire(cls):
                found = context.data[contexts.SUPERVISOR] = cls(context)
            return found

    def __init__(self, context: Any) -> None:
        stages.restore(context)
        background = Background(context)
        self.context = context
        self.harness = Harness(chat_of(context), AgentZero(context, background.run))
        self.thread = WarmThread()
        self.turns = Turns(context, self.harness, background)
        self.harness.plugins.register(self.turns)
        self.harness.plugins.register(Scheduling())
        self.turns.interrupt()

    def retire(self, latest: type) -> bool:
        """Gives way between turns if the chat has another project; between runs, to reloaded code or a new profile."""
        if self.turns.current or self.turns.news:
            return False
        chat = chat_of(self.context)
        if chat.root != self.harness.chat.root:
            self._do(lambda: self.harness.stop(interrupted=True))
            self._do(self.turns.tidy)
        return not self._live and (type(self) is not latest or chat != self.harness.chat)

    # What the user can do

    def start(
        self,
        objective: str,
        mode: Mode | None = None,
        *,
        chain: str | None = None,
        agent: str | None = None,
        allow_broad_edits: bool = False,
    ) -> str:
        """Replaces any run that is under way, and sets the agent to work. If it is refused, nothing changes."""

        def job() -> str:
            self._require_hooks()
            self.harness.start(objective, mode, chain=chain, agent=agent, allow_broad_edits=allow_broad_edits)
            self.turns.tidy()
            run = self.harness.session.run
            self.context.log.log(type="user", heading="", content=run.objective)
            with_chain = f", with the chain {run.chain}" if run.chain else ""
            return self._wake(f"Started in {run.mode.title()}{with_chain}.", "begin", objective=run.objective)

        return self._do(job)

    def decide(self, checkpoint_id: str | None, *, approve: bool, comment: str = "") -> str:
        def job() -> str:
            run = self._run_here()
            if run.outcome == "stopped" and not run.interrupted:
                raise CheckreinError("The run was stopped. If you want it to go on, use `/harness continue` first.")
            checkpoint = self.harness.decide(checkpoint_id, approve=approve, comment=self.harness.host.mask(comment))
            if not run.live:
                self.harness.resume()
            return self._wake(f"Checkpoint {checkpoint.id} {checkpoint.status}.", "go_on")

        return self._do(job)

    def resume(self) -> str:
        def job() -> str:
            if self.turns.current:
                raise CheckreinError("The run is going already.")
            self._run_here()
            self.harness.resume()
            return self._wake("The run goes on.", "go_on")

        return self._do(job)

    def stop(self) -> str:
        def job() -> str:
            before = self.harness.run
            self._abandon(self.context.agent0)
            notice = self.turns.close() if self.harness.run != before else None
            return notice or self.turns.say("Nothing is running now.")

        return self._do(job)

    def accept(self) -> str:
        return self.turns.say(self._do(self.harness.accept))

    def undo(self, *, redo: bool = False) -> str:
        def job() -> str:
            told = self.harness.undo(redo=redo)
            self.turns.tidy()
            return self.turns.say(told)

        return self._do(job)

    def status(self) -> str:
        return self.turns.say(self.harness.notice(self._notable()))

    def report(self) -> str:
        """As plain text: the host's Markdown turns some text into images and links even inside code."""
        return self.turns.say(markdown(self.harness, self._notable()))

    def command(self, text: str) -> str:
        """`/harness`, with this text after it."""
        try:
            return command.run(self, text)
        except CheckreinError as error:
            return self.turns.say(str(error))

    # What the host does

    def conversation(self, agent: Any) -> Conversation | None:
        """None outside a supervised turn, except for a `parallel` job, which may outlast the turn."""
        context = contexts.owner(agent.context)
        if not (self.turns.current or context.get_data(contexts.ACTOR) or context is not agent.context):
            return None
        actor = context.get_data(contexts.ACTOR) or Actor(root=self.harness.chat.root)
        if agent is not context.agent0 and agent.last_user_message:  # else a job that is only one of its tool calls
            actor = Actor(id=f"{agent.context.id}.{agent.agent_name}", kind="subagent", root=actor.root)
        return Conversation(self, agent, actor)

    def reset(self) -> None:
        """Does not block. The run stops; it can still be reported on and undone."""
        stages.restore(self.context)
        self.turns.in_order(self._abandon, self.context.agent0)  # the host is about to replace the agent

    def delete(self) -> None:
        self.reset()
        self._do(self.harness.delete_chat)
        self.harness.store.close()

    def _abandon(self, agent: Any) -> None:
        going = self._live
        self.turns.kill()
        if going:
            end_commands(agent, only_busy=True)
        self.harness.stop()
        self.turns.tidy()

    @property
    def _live(self) -> bool:
        return bool((run := self.harness.run) and run.live)

    def _require_hooks(self) -> None:
        """The host offers `/harness` everywhere, but an agent woken without the hooks would work unwatched."""
        if not contexts.switched_on(self.context.agent0):
            raise CheckreinError("Checkrein is switched off for this project or profile. Switch it on in Plugins.")

    def _run_here(self) -> Run:
        self._require_hooks()
        if (run := self.harness.session.run).root != self.harness.chat.root:
            raise CheckreinError(f"That run works in {run.root}. Choose that project for this chat again first.")
        return run

    def _notable(self) -> Summary:
        return self.harness.summary(self.harness.history.notable())

    def _do(self, job: Callable[[], T]) -> T:
        return self.turns.in_order(job).result()

    def _wake(self, to_user: str, macro: str, **values: object) -> str:
        self.turns.say(to_user)
        self.turns.wake(UserMessage(prompts.text("agent_zero", macro, **values)))
        return to_user
