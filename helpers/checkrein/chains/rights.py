"""What an actor may do under `tools` and `permission`. Where several definitions bind it, the strictest wins."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeVar, get_args

from ..actions import Actor, Effects, RunCode
from ..bash import nodes_of, shows_every_command, syntax_tree, words_of
from ..config.agents import AgentConfig, Permit, Rule
from ..environment import fold_case
from ..records.chain import ChainState
from ..records.run import Run
from ..session import Session
from .built_in import DEFAULT_AGENT
from .roster import Roster

T = TypeVar("T")

ALIASES = {"bash": "shell", "read": "read_file", "write": "write_file", "edit": "edit_file"}
EDITING_TOOLS = ("write_file", "edit_file")
# A run cannot be steered without these, so an agent loses one only by its exact name.
STEERING_TOOLS = ("harness_run", "harness_checkpoint", "agent_handoff")


@dataclass(frozen=True)
class Rights:
    definitions: tuple[AgentConfig, ...] = ()

    @property
    def can_edit(self) -> bool:
        return all(map(_can_edit, self.definitions))

    def offers(self, tool: str) -> bool:
        return all(_offers(agent, tool) for agent in self.definitions)

    def to_edit(self, path: str) -> Permit:
        permits = (_edit_permit(agent.permission.edit, path) for agent in self.definitions)
        return strictest(permits) if self.can_edit else "deny"

    def to_run(self, action: RunCode, effects: Effects) -> Permit:
        permits = (_code_permit(agent.permission.bash, action, effects) for agent in self.definitions)
        return strictest(permits) if self.offers("shell") else "deny"


def holder(run: Run) -> str:
    """The name of the agent that holds the turn."""
    return run.agent or DEFAULT_AGENT


def rights_of(session: Session, actor: Actor) -> Rights:
    run = session.run
    if run.kind != "started" or actor.id == session.itself.id:
        return Rights()
    if actor.kind == "worker":
        # `plan` cannot edit, yet the workers that it starts in Ultra must; only the user's restrictions reach them.
        return Rights(_set_by_user(session, [*session.read(ChainState).handed_by, holder(run)]))
    main = rights_as(session, holder(run))
    return Rights((*main.definitions, Roster.of(session).definition(actor.agent))) if actor.agent else main


def rights_as(session: Session, agent: str) -> Rights:
    """The main agent's rights, if this agent had the turn."""
    handed_by = before(session.read(ChainState).handed_by, agent)
    return Rights((Roster.of(session).definition(agent), *_set_by_user(session, handed_by)))


def before(handed_by: list[str], agent: str) -> list[str]:
    """An agent that gets the turn back is not bound by those that it handed it to."""
    return handed_by[: handed_by.index(agent)] if agent in handed_by else handed_by


def strictest(permits: Iterable[Permit]) -> Permit:
    return max(permits, key=get_args(Permit).index, default="allow")


def _set_by_user(session: Session, names: Iterable[str]) -> tuple[AgentConfig, ...]:
    return tuple(session.config.agent[name] for name in names if name in session.config.agent)


def _offers(agent: AgentConfig, tool: str) -> bool:
    rule = agent.permission.bash if tool == "shell" else agent.permission.edit if tool in EDITING_TOOLS else None
    return _listed(agent, tool) and not _denies_all(rule)


def _listed(agent: AgentConfig, tool: str) -> bool:
    switches = dict.fromkeys(agent.tools, True) if isinstance(agent.tools, list) else agent.tools or {}
    switches = {ALIASES.get(name.lower(), name.lower()): on for name, on in switches.items()}
    if tool in STEERING_TOOLS:
        return switches.get(tool, True)
    return _last_match(switches, [tool.lower()], not isinstance(agent.tools, list))


def _can_edit(agent: AgentConfig) -> bool:
    """With no editing tool an agent is meant to only look, unless `permission.edit` says otherwise."""
    if any(_offers(agent, tool) for tool in EDITING_TOOLS):
        return True
    return bool(agent.permission.edit) and not _denies_all(agent.permission.edit) and _offers(agent, "shell")


def _denies_all(rule: Rule | None) -> bool:
    return rule == "deny" or (isinstance(rule, dict) and "*" in rule and set(rule.values()) == {"deny"})


def _permit(rule: dict[str, Permit], subject: str) -> Permit:
    return _last_match(rule, [subject], "allow")


def _edit_permit(rule: Rule | None, path: str) -> Permit:
    return _last_match(rule, [path], "allow", fold_case) if isinstance(rule, dict) else rule or "allow"


def _code_permit(rule: Rule | None, action: RunCode, effects: Effects) -> Permit:
    if not isinstance(rule, dict):
        return rule or "allow"
    as_written = _script_permit(rule, action.code) if action.language == "shell" else _permit(rule, action.language)
    return strictest([as_written, *(_reached_permit(rule, command) for command in effects.commands)])


def _script_permit(rule: dict[str, Permit], script: str) -> Permit:
    """Each command counts, so that `git status && rm x` cannot pass as `git *`."""
    root = syntax_tree(script)
    if root is None or not shows_every_command(root):
        return strictest(rule.values())
    commands = [" ".join(words_of(command)) for command in nodes_of(root, "command")]
    return strictest(_permit(rule, command) for command in commands or [script])


def _reached_permit(rule: dict[str, Permit], command: tuple[str, ...]) -> Permit:
    """`*` has had its say on the script as written. Here it would forbid the `pytest` of an allowed `uv run pytest`."""
    program, *arguments = command
    spellings = [" ".join([name, *arguments]) for name in (program, program.rpartition("/")[2])]
    return _last_match(rule | {"*": "allow"} if "*" in rule else rule, spellings, "allow")


def _last_match(table: Mapping[str, T], spellings: list[str], default: T, fold: Callable[[str], str] = str) -> T:
    for pattern, value in reversed(list(table.items())):
        if any(_fits(fold(spelling), fold(pattern)) for spelling in spellings):
            return value
    return default


def _fits(subject: str, pattern: str) -> bool:
    """Only `*` and `?` are wild, and `git log *` covers a bare `git log`."""
    return any(fnmatchcase(subject, form.replace("[", "[[]")) for form in (pattern, pattern.removesuffix(" *")))
