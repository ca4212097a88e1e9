"""What an agent does, in words that no host owns."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from .record import Value, short_id

Language = Literal["shell", "python", "node"]
Category = Literal["install", "destructive", "git", "protected", "opaque", "breadth", "tests", "requested"]

MAIN = "main"
SUBJECT_ARGUMENTS = ("path", "action", "agent")
TITLE_LENGTH = 200


class Actor(Value):
    """Whoever holds a conversation with a model: the main agent, a task's worker or a sub-agent."""

    id: str = MAIN
    kind: Literal["main", "worker", "subagent"] = "main"
    root: Path
    """The folder that it works in: the project, or a worker's copy of it."""
    agent: str | None = None
    """A sub-agent's definition. The main agent's is on the run, because it changes from stage to stage."""
    env: dict[str, str] = Field(default_factory=dict)
    """Variables that its commands need on top of the host's own."""

    @property
    def party(self) -> str:
        """Who waits on its checkpoints. A sub-agent acts for the main agent."""
        return self.id if self.kind == "worker" else MAIN


class RunCode(Value):
    kind: Literal["run"] = "run"
    language: Language = "shell"
    code: str
    cwd: Path


class WriteFile(Value):
    kind: Literal["write"] = "write"
    path: Path
    """Absolute, but with `..` and symlinks as the agent gave them."""
    content: str | None = None
    """The whole file afterwards, where the host can tell."""


class Read(Value):
    """Changes no file."""

    kind: Literal["read"] = "read"


class Poll(Value):
    """Waits on a command that is still running, and that may still write."""

    kind: Literal["poll"] = "poll"


class Other(Value):
    """A tool that Checkrein cannot see into. It may write."""

    kind: Literal["other"] = "other"


Action = Annotated[RunCode | WriteFile | Read | Poll | Other, Field(discriminator="kind")]


class Finding(Value):
    """A reason to ask the user first."""

    category: Category
    rule: str
    reason: str


class Write(Value):
    path: Path
    """Absolute, with symlinks resolved as the program would resolve them."""
    kind: Literal["write", "append", "delete", "metadata"] = "write"


class Effects(Value):
    """What a call would do, as far as its text shows. The defaults claim nothing."""

    findings: tuple[Finding, ...] = ()
    writes: tuple[Write, ...] = ()
    scripts: tuple[Path, ...] = ()
    """Files that it would run. An approval is bound to their content."""
    commands: tuple[tuple[str, ...], ...] = Field(default=(), exclude=True)
    """The words of each command that it would run, however it is reached. Not stored: a script may hold secrets."""
    read_only: bool = False
    """Certain to change no file."""
    runs_code: bool = True
    """False when it only looks at text, as `grep`, `test`, `diff`, `echo` and `true` do."""


class Call(Value):
    """One tool call: as the host would run it, and as Checkrein understands it."""

    actor: Actor
    tool: str
    arguments: dict[str, Any]
    action: Action
    common_name: str | None = None
    """The terminal host's name for this tool, where it has another. Agents' tool lists use these names."""
    id: str = Field(default_factory=short_id)
    effects: Effects = Field(default_factory=Effects)
    checkpoint: str | None = None
    """The approval that it runs under."""

    @property
    def title(self) -> str:
        """One line for a progress display."""
        match self.action:
            case RunCode(code=subject):
                pass
            case WriteFile(path=path):
                subject = str(path.relative_to(self.actor.root) if path.is_relative_to(self.actor.root) else path)
            case _:
                subject = next((str(self.arguments[key]) for key in SUBJECT_ARGUMENTS if key in self.arguments), "")
        return " ".join([self.tool, *subject[:TITLE_LENGTH].split()])


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
