"""The agent's loop, the same for the main agent, a worker and a sub-agent."""

import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, assert_never

from pydantic_ai.messages import ModelMessage, ModelResponse, ToolCallPart
from pydantic_ai.models import Model

from ... import prompts
from ...actions import Actor, Call
from ...errors import Cancelled, CheckreinError
from ...harness import Harness
from ...records.checkpoints import Checkpoint, Checkpoints
from ...records.run import Tokens
from ...steps import End, Perform, Proceed, Tell, Wait
from ...tools import Tool
from .client import Client, ContextFull
from .model import ModelChoice
from .tools import Toolbox
from .transcript import Transcript, estimate


class Conversation:
    def __init__(
        self,
        harness: Harness,
        actor: Actor,
        cancelled: threading.Event,
        connect: Callable[[ModelChoice], Model],
        *,
        user_present: bool,
    ) -> None:
        self._harness, self._session, self._actor = harness, harness.session, actor
        self._cancelled, self._user_present = cancelled, user_present
        self._client = Client(connect, cancelled)
        self._toolbox = Toolbox(cancelled)
        self.transcript = Transcript(harness.store, f"{self._session.id}/transcript/{actor.id}")

    def run(self) -> str | None:
        """Returns the last answer, or None if a checkpoint must be decided first."""
        answer = ""
        with closing(self._client), closing(self._toolbox):
            while True:
                step = self._harness.next_step(self._actor)
                if isinstance(step, Proceed):
                    response = self._whole_reply()
                    if self._answer_calls(response.tool_calls):
                        continue
                    answer = response.text or ""
                    step = self._harness.finish(self._actor, answer)
                match step:
                    case Tell(message):
                        self.transcript.tell(message)
                    case Perform(call):
                        self.transcript.tell(self._perform(call))
                    case Wait(checkpoint):
                        if not self._await_decision(checkpoint):
                            return None
                    case End(failure):
                        if failure:
                            raise CheckreinError(failure)
                        if self._actor.kind != "main" and self._session.cancelled.is_set():
                            raise Cancelled
                        return answer
                    case _:
                        assert_never(step)

    def _whole_reply(self) -> ModelResponse:
        """Words cut off at the output limit get one chance to go on, before they count as the final answer."""
        start = self._ask()
        if start.finish_reason != "length" or start.tool_calls:
            return start
        return ModelResponse([*start.parts, *self._ask().parts])

    def _ask(self) -> ModelResponse:
        limit = self._session.config.compact_after_tokens
        if self.transcript.tokens > limit:
            self._compact(limit)
        try:
            response = self._request(self._messages(), self._tools())
        except ContextFull:
            if not self._compact(self.transcript.tokens):
                raise
            response = self._request(self._messages(), self._tools())
        response = self.transcript.replied(response)
        if response.text:
            self._session.note("said", response.text, self._actor)
        return response

    def _messages(self) -> list[ModelMessage]:
        role = prompts.text("terminal", "instructions", root=self._actor.root)
        instructions = f"{role}\n\n{self._harness.instructions(self._actor)}"
        return self.transcript.request(instructions, self._harness.reminder(self._actor))

    def _tools(self) -> list[Tool[Any]]:
        offered = [tool for name, tool in self._toolbox.tools.items() if self._harness.offers(self._actor, name)]
        return [*offered, *self._harness.tools(self._actor)]

    def _request(self, messages: list[ModelMessage], tools: Sequence[Tool[Any]] = ()) -> ModelResponse:
        response = self._client.ask(ModelChoice.of(self._harness.agent(self._actor)), messages, tools)
        if response.usage.output_tokens:
            tokens = Tokens(input=response.usage.input_tokens, output=response.usage.output_tokens)
        else:
            tokens = Tokens(input=self.transcript.tokens, output=estimate(response), estimated=True)
        self._harness.model_replied(self._actor, tokens)
        return response

    def _compact(self, limit: int) -> bool:
        compacted = self.transcript.compact(limit, lambda messages: self._request(messages).text or "")
        if compacted:
            self._session.note("compacted", "The transcript was long, so its older part was summarised.", self._actor)
        return compacted

    def _answer_calls(self, parts: Sequence[ToolCallPart]) -> bool:
        for part in parts:
            if self._cancelled.is_set():
                raise Cancelled
            self.transcript.answered(part, self._answer(part))
        return bool(parts)

    def _answer(self, part: ToolCallPart) -> str:
        step = self._harness.before_tool(self._actor, part.tool_name, part.args_as_dict())
        return step.message if isinstance(step, Tell) else self._perform(step.call)

    def _perform(self, call: Call) -> str:
        output = prompts.text("terminal", "interrupted")
        try:
            own = call.tool in self._toolbox.tools
            output = self._toolbox.use(self._session, call) if own else self._harness.use_tool(call)
        finally:
            # Also after a stop, so that what the call wrote is recorded for undo.
            result = self._harness.after_tool(call, output)
        return result

    def _await_decision(self, checkpoint: Checkpoint) -> bool:
        """A worker never waits in place: it gives up its slot, and is started again."""
        if not self._user_present or self._actor.kind == "worker":
            return False
        self._session.wait_until(lambda: checkpoint not in self._session.read(Checkpoints).pending())
        return True
