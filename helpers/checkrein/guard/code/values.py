"""What the guard knows of a value in Python or JavaScript. Paths and numbers are text; a list is a list."""

from dataclasses import dataclass, field
from typing import TypeAlias

from ..text import UNKNOWN


@dataclass(frozen=True)
class Name:
    """Something from a library, by its dotted name. A call's result ends in `()`."""

    dotted: str
    receiver: "Value" = UNKNOWN
    """What a method was looked up on."""


@dataclass(frozen=True, eq=False)
class Routine:
    """A function that the code defines."""

    parameters: list[str]
    body: object = field(repr=False)
    defaults: dict[str, "Value"] = field(default_factory=dict, repr=False)


Value: TypeAlias = str | list["Value"] | dict[str, "Value"] | Name | Routine
"""A class and all its instances are one dict, which its methods get as `self` or `this`."""


def text(value: Value) -> str:
    return value if isinstance(value, str) else UNKNOWN


def items(value: Value) -> list[Value]:
    """What a loop over it would yield. There is always one, so that the loop's body is judged."""
    if isinstance(value, dict) and value:
        return list(value)
    if isinstance(value, Name):
        return [Name(f"{value.dotted}[]")]
    return value if isinstance(value, list) and value else [UNKNOWN]


def as_list(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value]


def is_listing(value: Value) -> bool:
    """Whether it stands for the files that a search found."""
    return isinstance(value, list) and bool(value) and "*" in text(value[0])


@dataclass
class Call:
    name: str
    """Dotted. It starts with a dot for a method of a value that is known, such as a path."""
    receiver: Value
    arguments: list[Value]
    keywords: dict[str, Value]
    """Python's keyword arguments, or JavaScript's object of options."""

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def method(self) -> str:
        return self.name.rpartition(".")[2]

    def get(self, index: int, keywords: str = "", default: Value = UNKNOWN) -> Value:
        """An argument, by one of its keywords or else by its position."""
        named = [self.keywords[name] for name in keywords.split() if name in self.keywords]
        return [*named, *self.arguments[index : index + 1], default][0]

    def text(self, index: int, keywords: str = "", default: str = UNKNOWN) -> str:
        return text(self.get(index, keywords, default))

    def keyword(self, name: str, default: str = "") -> str:
        return text(self.keywords.get(name, default))

    def flag(self, keyword: str) -> bool:
        return self.keywords.get(keyword, "") not in ("", "0", "False", "None", "false", "null")
