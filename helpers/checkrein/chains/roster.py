"""Who the agents are: the built-in ones, then the host's, then the user's config, later places winning key by key."""

from collections.abc import Mapping
from functools import reduce
from typing import Literal, Self

from ..config.agents import AgentConfig, Permission, Rule
from ..config.model import Config
from ..errors import CheckreinError
from ..record import Record
from ..session import Session
from ..validation import suggest
from .built_in import AGENTS, CHAIN_ONLY

Use = Literal["primary", "subagent"]


class HostAgents(Record):
    """As they were when the run started, like the rest of its config."""

    by_id: dict[str, AgentConfig] = {}


class Roster:
    def __init__(self, config: Config, host_agents: Mapping[str, AgentConfig]) -> None:
        self.config = config
        self._places = (AGENTS, host_agents, config.agent)

    @classmethod
    def of(cls, session: Session) -> Self:
        return cls(session.config, session.read(HostAgents).by_id)

    def definition(self, name: str) -> AgentConfig:
        return reduce(_overlay, [place[name] for place in self._places if name in place] or [AgentConfig()])

    def entries(self) -> list[AgentConfig]:
        """All that any place says of any agent."""
        return [agent for place in self._places for agent in place.values()]

    def names(self, use: Use) -> list[str]:
        return [name for name in self._known() if self.definition(name).mode in (use, "all", None)]

    def pickable(self) -> list[str]:
        return [name for name in self.names("primary") if name not in CHAIN_ONLY]

    def require(self, name: str, use: Use) -> None:
        """Raises CheckreinError unless the agent exists and can be used this way."""
        if problem := self.config.problems.get(f"agent.{name}"):
            raise CheckreinError(problem)
        if name in (usable := self.names(use)):
            return
        if name not in self._known():
            offered = self.pickable() if use == "primary" and not name.startswith("react") else usable
            raise CheckreinError(f"there is no agent {name!r}; {suggest(name, offered)}")
        kind = "a sub-agent, which only `task` reaches" if use == "primary" else "not a sub-agent"
        raise CheckreinError(f'{name!r} is {kind}; name another agent, or set agent.{name}.mode to "all"')

    def _known(self) -> list[str]:
        names = dict.fromkeys(name for place in self._places for name in place)
        return [name for name in names if f"agent.{name}" not in self.config.problems]


def _overlay(base: AgentConfig, over: AgentConfig) -> AgentConfig:
    permission = Permission(
        bash=_overlay_rule(base.permission.bash, over.permission.bash),
        edit=_overlay_rule(base.permission.edit, over.permission.edit),
    )
    return base.model_copy(update={**over.model_dump(exclude_defaults=True), "permission": permission})


def _overlay_rule(base: Rule | None, over: Rule | None) -> Rule | None:
    """Patterns make exceptions to the rule below them: `plan` may be allowed docs/* and stay denied the rest."""
    if base and isinstance(over, dict):
        below = {"*": base} if isinstance(base, str) else base
        return {pattern: permit for pattern, permit in below.items() if pattern not in over} | over
    return over or base
