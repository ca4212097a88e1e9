"""One tool call in Agent Zero: judged by the core, then run as it was judged."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from typing import Any

from helpers.tool import Response

from helpers import secrets

from ... import prompts
from ...actions import Actor, Call, RunCode
from ...harness import Harness
from ...steps import Perform, Tell
from . import calls, shells
from .threads import WarmThread, in_thread


class Execution:
    def __init__(
        self, harness: Harness, thread: WarmThread, actor: Actor, tool: Any, execute: Callable[..., Awaitable[Any]]
    ) -> None:
        self._harness = harness
        self._thread = thread
        self._actor = actor
        self._tool = tool
        self._agent = tool.agent
        self._execute = execute

    async def attempt(self, name: str, arguments: calls.Arguments) -> Any:
        step = await self._thread.run(self._screen, name, arguments)
        if isinstance(step, Perform):
            return await self.perform(step.call)
        if log := getattr(self._tool, "log", None):
            log.update(content=step.message)
        return Response(message=step.message, break_loop=False)

    async def perform(self, call: Call) -> Any:
        try:
            response = await self._run(call)
        except (Exception, asyncio.CancelledError) as error:
            cause = str(error) or type(error).__name__
            await self._thread.run(self._record, call, prompts.text("agent_zero", "interrupted", error=cause))
            raise
        response.message = await self._thread.run(self._record, call, response.message)
        return response

    def _screen(self, name: str, arguments: calls.Arguments) -> Perform | Tell:
        terminal = shells.Terminal(self._agent)
        if name in calls.IN_SESSION:
            arguments = terminal.situate(arguments, calls.is_typed(name, arguments))
        elif name == calls.EDITOR:
            arguments = calls.within_copy(arguments, self._harness.session.root, self._actor.root)
        step = self._harness.before_tool(self._actor, name, _each_text(arguments, self._harness.host.mask))
        if isinstance(step, Perform) and not step.call.effects.runs_code:
            terminal.keep_reader()
        return step

    def _record(self, call: Call, output: str) -> str:
        return self._harness.after_tool(call, self._harness.host.mask(output))

    def _unmask(self, text: str) -> str:
        if not re.search(secrets.ALIAS_PATTERN, text):
            return text
        return str(secrets.get_secrets_manager(self._agent.context).replace_placeholders(text))

    def _use_own_tool(self, call: Call) -> str | None:
        own = any(tool.name == call.tool for tool in self._harness.tools(call.actor))
        return self._harness.use_tool(call) if own else None

    async def _run(self, call: Call) -> Any:
        # Only the host's tools have a common name, so the commonest calls are spared the question.
        if not call.common_name and (output := await in_thread(self._use_own_tool, call)) is not None:
            return Response(message=output, break_loop=False)
        arguments = self._tool.args = _each_text(call.arguments, self._unmask)
        if call.tool in calls.IN_SESSION and (call.checkpoint or call.actor.kind == "worker"):
            return await self._run_in_place(call, dict(arguments))
        return await self._execute(**arguments)

    async def _run_in_place(self, call: Call, arguments: calls.Arguments) -> Any:
        """A worker's sessions open in its own copy, and an approved command runs in the folder that the user saw."""
        note = ""
        if call.checkpoint:
            typed = calls.is_typed(call.tool, arguments)
            if (session := await in_thread(shells.Terminal(self._agent).stand_in, arguments, typed)) is not None:
                arguments["session"] = session
                note = "\n" + prompts.text("agent_zero", "other_session", session=session)
        if call.tool == calls.KEYBOARD:  # it would build a terminal tool of its own, which opens in the project
            text = arguments.get("keyboard", "").rstrip()
            arguments = {
                "runtime": "terminal",
                "code": text,
                "session": arguments.get("session", 0),
                "allow_running": True,
            }
        terminal = self._agent.get_tool(
            name=calls.TERMINAL, method=None, args=arguments, message=self._tool.message, loop_data=self._tool.loop_data
        )
        terminal.log = self._tool.log
        cwd = call.action.cwd if isinstance(call.action, RunCode) else call.actor.root
        shells.relocate(terminal, cwd, call.actor.env)
        response = await terminal.execute(**arguments)
        response.message += note
        return response


def _each_text(arguments: calls.Arguments, change: Callable[[str], str]) -> calls.Arguments:
    """The host puts secrets' values into top-level strings only."""
    return {key: change(value) if isinstance(value, str) else value for key, value in arguments.items()}
