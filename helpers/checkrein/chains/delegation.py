"""The main agent's two ways to involve another: `agent_handoff` gives the turn away, and `task` asks for an answer."""

from typing import Any

from pydantic import Field

from .. import completion, prompts
from ..actions import Actor, Call
from ..errors import CheckreinError, ToolError
from ..hookspecs import hookimpl
from ..record import short_id
from ..records.chain import ChainState, Hop
from ..session import Session
from ..steps import Refusal, Step
from ..tools import Arguments, Tool
from . import turn
from .rights import holder
from .roster import Roster


class HandoffArguments(Arguments):
    agent: str
    brief: str = ""


class TaskArguments(Arguments):
    agent: str
    prompt: str = Field(min_length=1)


class Delegation:
    def __init__(self) -> None:
        self._tools: dict[str, list[Tool[Any]]] = {}
        """By run. Every call asks for them, and they stay the same through a turn."""

    @hookimpl(trylast=True)  # once the host's agents are stored
    def turn_started(self) -> None:
        self._tools = {}

    @hookimpl
    def tools(self, session: Session, actor: Actor) -> list[Tool[Any]]:
        if actor.kind != "main":
            return []
        if not (tools := self._tools.get(session.id, [])) and session.run.kind == "started":
            tools = self._tools[session.id] = _describe_tools(session)
        return tools

    @hookimpl
    def before_tool(self, session: Session, call: Call) -> list[Refusal]:
        """The rest of a reply was written by the agent that is leaving."""
        leaving = call.actor.id == session.main.id and session.read(ChainState).handing_off
        return [Refusal(prompts.text("chains", "handed_off"))] if leaving else []

    @hookimpl
    def next_step(self, session: Session, actor: Actor) -> Step | None:
        """A handoff takes effect here, between replies."""
        if actor.kind != "main":
            return None
        state = session.read(ChainState)
        if state.leaving is None:
            return turn.hop(session, state.due) if state.due else None
        with session.edit(ChainState) as stored:
            stored.leaving = None
        return completion.finish(session, state.leaving)


def _describe_tools(session: Session) -> list[Tool[Any]]:
    roster = Roster.of(session)
    handoff = prompts.text("chains", "handoff_tool", agents=[] if session.run.chain else roster.pickable())
    task = prompts.text("chains", "task_tool", agents=_sub_agents(roster))
    return [Tool("agent_handoff", handoff, HandoffArguments, _hand_off), Tool("task", task, TaskArguments, _task)]


def _hand_off(session: Session, call: Call, arguments: HandoffArguments) -> str:
    target, brief = arguments.agent.strip(), turn.kept(session, arguments.brief)
    with session.edit(ChainState) as state:
        routes = _routes(session, state)
        if target not in routes:
            raise ToolError(prompts.text("chains", "no_route", agent=target, routes=routes, chain=state.stages))
        if routes[target] > state.position:
            state.leaving = brief
        else:
            state.due = Hop(agent=target, position=routes[target], brief=brief)
    return prompts.text("chains", "handing_off", agent=target)


def _routes(session: Session, state: ChainState) -> dict[str, int]:
    """Where the turn may go, and the position there. In a chain that is any stage so far, or the very next."""
    if not state.stages:
        routes = dict.fromkeys(Roster.of(session).pickable(), state.position)
    else:
        routes = {agent: position for position, agent in enumerate(state.pipeline[: state.position + 1])}
        for following in state.pipeline[state.position + 1 : state.position + 2]:
            if following != state.stages[state.position].on_failure:
                routes[following] = state.position + 1
    own = holder(session.run)
    return {agent: position for agent, position in routes.items() if agent != own or position > state.position}


def _sub_agents(roster: Roster) -> dict[str, str]:
    """The host's own profiles can be asked too, but no prompt pays to list them."""
    return {name: agent.description for name, agent in roster.config.agent.items() if name in roster.names("subagent")}


def _task(session: Session, call: Call, arguments: TaskArguments) -> str:
    name = arguments.agent.strip()
    if name not in (names := Roster.of(session).names("subagent")):
        raise ToolError(prompts.text("chains", "no_sub_agent", agent=name, agents=names))
    actor = call.actor.model_copy(update={"id": f"{name}-{short_id()}", "kind": "subagent", "agent": name})
    session.note("subagent", name, actor)
    try:
        answer = session.host.run_agent(actor, arguments.prompt, session.cancelled)
    except CheckreinError as error:
        raise ToolError(prompts.text("chains", "sub_agent_failed", agent=name, error=error)) from error
    return prompts.text("chains", "sub_agent_held", agent=name) if answer is None else answer
