"""One program with its arguments, about to be judged."""

from collections.abc import Callable
from dataclasses import dataclass

from ..argv import Arguments
from ..context import Context
from ..text import Stream


@dataclass(slots=True)
class Invocation:
    context: Context
    program: str
    """As it was written."""
    name: str
    """As the tables know it."""
    words: list[str]
    arguments: Arguments

    @property
    def operands(self) -> list[str]:
        return self.arguments.operands

    def words_from(self, operand: int) -> list[str]:
        """The operand with this index and all that follows it, options included."""
        return self.words[self.arguments.positions[operand] :]

    def input(self) -> str:
        """The text on standard input. A file that this run did not write gives none."""
        stdin = self.context.stdin
        return stdin.text if stdin.file is None else self.context.script(stdin.file) or ""


Handler = Callable[[Invocation], Stream | None]
"""Judges a program whose arguments need more than a table. It returns the output, if that is known."""
