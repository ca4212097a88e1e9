"""What a finder is given, and what it gives back."""

import shutil
from dataclasses import dataclass

from ...records.evidence import CheckKind
from ..files import Files, join


@dataclass(frozen=True)
class Found:
    kind: CheckKind
    command: str
    family: str
    includes_nested: bool = False
    """It also checks the projects of its family that lie below it."""
    lacks: str = ""
    """A type checker that is configured, and not installed."""


@dataclass(frozen=True)
class Site:
    """A folder that may be a project."""

    files: Files
    folder: str
    env: dict[str, str]
    python_tests: list[str]
    """The Python test files that belong to it."""

    def has(self, *names: str) -> bool:
        return self.files.has(self.folder, *names)

    def text(self, name: str) -> str:
        return self.files.text(join(self.folder, name))

    def can_run(self, program: str) -> bool:
        return shutil.which(program, path=self.env.get("PATH")) is not None

    def checker(self, program: str, arguments: str, family: str) -> Found:
        lacks = "" if self.can_run(program) else program
        return Found("typecheck", f"{program} {arguments}".strip(), family, lacks=lacks)
