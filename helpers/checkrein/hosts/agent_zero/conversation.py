"""The core's loop, laid over the events of one Agent Zero agent."""

import json
from textwrap import indent
from typing import TYPE_CHECKING, Any

from helpers.errors import HandledException
from helpers.tool import Response

from helpers import tokens

from ... import prompts
from ...actions import Actor, Call
from ...errors import CheckreinError
from ...notice import why_held
from ...records.checkpoints import Checkpoint
from ...records.run import Tokens
from ...steps import End, Perform, Proceed, Step, Tell, Wait
from ...summary import Summary
from . import contexts, stages
from .briefing import Briefing
from .execution import Execution
from .threads import in_thread

if TYPE_CHECKING:
    from .supervisor import Supervisor

# Keys of the host's `params_temporary`, which lasts for one iteration of its loop.
BRIEFING = "checkrein_briefing"
APPROVED = "checkrein_approved"


class TurnOver(HandledException):  # type: ignore[misc]
    """Leaves the host's message loop, which has no other way out between two requests. The host logs nothing of it."""

    def __init__(self, step: Wait | End) -> None:
        waits = isinstance(step, Wait)
        super().__init__(prompts.text("agent_zero", "waiting") if waits else prompts.text("runs", "over"))
        self.step = step


class Conversation:
    """Made anew for each event; `entry.relay` calls the public methods by name."""

    def __init__(self, supervisor: "Supervisor", agent: Any, actor: Actor) -> None:
        self._harness = supervisor.harness
        self._turns = supervisor.turns
        self._thread = supervisor.thread
        self._agent = agent
        self._actor = actor
        self._leads = agent is supervisor.context.agent0
        self._in_background = agent.context.get_data(contexts.ACTOR) is actor
        """A worker or a sub-agent. Any other agent that does not lead is a subordinate of the host's own."""

    async def before_request(self) -> None:
        while True:
            await self._agent.handle_intervention()
            match step := await in_thread(self._next_step):
                case Proceed():
                    return
                case Tell(message):
                    self._agent.hist_add_warning(message)
                    self._told(message)
                case Perform(call):
                    await self._run_approved(call)
                case Wait() | End():
                    raise TurnOver(step)

    async def add_to_prompt(self, loop_data: Any) -> None:
        if self._actor.kind == "worker":  # the host's prompt names the project's folder as the place to work in
            project, copy = str(self._harness.chat.root), str(self._actor.root)
            loop_data.system[:] = [section.replace(project, copy) for section in loop_data.system]
        if briefing := loop_data.params_temporary.get(BRIEFING):
            briefing.add_to_prompt(self._agent, loop_data)

    async def add_to_request(self, call_data: dict[str, Any]) -> None:
        if briefing := self._agent.loop_data.params_temporary.get(BRIEFING):
            briefing.add_to_request(call_data)

    async def model_replied(self, data: dict[str, Any]) -> None:
        if not data["exception"]:
            await in_thread(lambda: self._harness.model_replied(self._actor, self._spent(data["result"])))

    async def take_over_tool(self, name: str) -> None:
        """Wraps the tool, to judge the arguments as every other extension has left them."""
        tool = self._agent.loop_data.current_tool
        execute = tool.execute

        async def supervised(**arguments: Any) -> Any:
            if name == "response":
                return await self._respond(tool, await execute(**arguments))
            if self._turns.moved:
                return Response(message=prompts.text("agent_zero", "moved"), break_loop=False)
            execution = Execution(self._harness, self._thread, self._actor, tool, execute)
            approved = self._agent.loop_data.params_temporary.pop(APPROVED, None)
            return await (execution.perform(approved) if approved else execution.attempt(name, arguments))

        tool.execute = supervised

    async def turn_ending(self, data: dict[str, Any]) -> None:
        """Plain text, and any other tool that ends the loop, passes no `response` tool. It meets the gate here."""
        error = data["exception"]
        if isinstance(error, TurnOver) and not self._in_background:
            data["exception"], data["result"] = None, str(error)
        if not self._leads:
            return
        if not error and (objection := await self._objection(data["result"])):
            self._agent.hist_add_warning(objection)
            data["result"] = await self._agent.monologue()
        else:
            await self._end_turn(data, error)

    async def _end_turn(self, data: dict[str, Any], error: Exception | None) -> None:
        moved = isinstance(error, TurnOver) and self._turns.moved
        notice = await self._turns.ended(data["exception"])
        if moved and await in_thread(lambda: self._harness.session.run.kind == "ambient"):
            data["result"] = await self._agent.monologue()  # as a new turn, in the new project
        elif notice:
            contexts.answer(self._agent.context, data, notice if error else f"{data['result']}\n\n{notice}")

    async def _respond(self, tool: Any, response: Any) -> Any:
        if not (self._leads and response.break_loop and (objection := await self._objection(response.message))):
            return response
        after_execution = tool.after_execution

        async def record(held: Any, **_: Any) -> None:
            """The host's tool writes nothing to the history. `additional` answers a native call."""
            await after_execution(held)
            self._agent.hist_add_tool_result(tool.name, held.message, **(held.additional or {}))

        tool.after_execution = record
        return Response(message=objection, break_loop=False)

    async def _objection(self, answer: str) -> str | None:
        """Why the turn must go on, if it must."""
        self._agent.context.log.set_progress("Checkrein is checking the work")
        if isinstance(step := await in_thread(self._finish, answer), Tell):
            self._told(step.message)
            return step.message
        if message := self._agent.intervention:  # it came during the checks, and this run will not hear it
            self._agent.intervention = None
            self._turns.wake(message)
        return None

    async def _run_approved(self, call: Call) -> None:
        """Through the host's own path, so that it is logged and other plugins see it."""
        self._agent.loop_data.params_temporary[APPROVED] = call
        try:
            await self._agent.process_tools(json.dumps({"tool_name": call.tool, "tool_args": call.arguments}))
        finally:
            self._agent.loop_data.params_temporary.pop(APPROVED, None)
        self._agent.loop_data.last_response = ""

    def _told(self, message: str) -> None:
        contexts.post(self._agent.context, message, "Checkrein to the agent")
        self._agent.loop_data.last_response = ""  # the host does not run a reply that equals the one before

    # These block, and run on a thread

    def _next_step(self) -> Step:
        if self._leads:
            self._turns.news = None
        if self._turns.moved:
            self._harness.stop(interrupted=True)
        try:
            step = self._harness.next_step(self._actor)
            if isinstance(step, Proceed) and (self._leads or self._in_background):
                self._prepare_request()
        except CheckreinError as error:
            return self._harness.session.halt("model-error", str(error)) if self._leads else End(failure=str(error))
        if isinstance(step, Wait) and self._actor.kind == "worker":
            # The main agent may go on for long before it waits too.
            self._turns.say(_question(step.checkpoint, self._harness.summary()))
        return step

    def _prepare_request(self) -> None:
        definition = self._harness.agent(self._actor)
        name = self._harness.session.run.agent if self._leads else self._actor.agent
        profile = name if name and name in self._harness.host.agents() else None
        stages.assume(self._agent, profile, definition.model if definition else None)
        self._agent.loop_data.params_temporary[BRIEFING] = Briefing.of(self._harness, self._actor)

    def _finish(self, answer: str) -> Tell | Wait | End:
        if self._harness.session.run.outcome == "waiting":  # its `response` has just been judged
            return End()
        return self._harness.finish(self._actor, self._harness.host.mask(str(answer)))

    def _spent(self, result: Any) -> Tokens:
        """The host usually leaves a stream before the provider reports its usage."""
        usage = result.usage or {}
        if output := usage.get("output_tokens") or usage.get("completion_tokens"):
            return Tokens(input=usage.get("input_tokens") or usage.get("prompt_tokens") or 0, output=output)
        prompt = (self._agent.get_data("ctx_window") or {}).get("tokens", 0)
        output = tokens.approximate_tokens(result.response + result.reasoning)
        return Tokens(input=prompt, output=output, estimated=True)


def _question(checkpoint: Checkpoint, summary: Summary) -> str:
    choice = f"Next: `/harness approve {checkpoint.id}` or `/harness deny {checkpoint.id}`."
    return "\n".join([*why_held(checkpoint, summary), indent(checkpoint.preview, "    "), choice])
