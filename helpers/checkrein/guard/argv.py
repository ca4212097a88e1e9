"""Sorts a command's words into options and operands, the way most programs do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from .tables.names import ALIASES, VALUED

_VERSIONED = re.compile(
    r"(python|pypy|pip|ruby|perl|php|lua|gem|easy_install|gcc|clang|dnf|mkfs|newfs)(?:-?\d[\d.]*|[._]\w+)"
)
_SCOPED_CLI = re.compile(r"@([\w-]+)/cli(@|$)")


@dataclass(slots=True)
class Arguments:
    options: dict[str, list[str]] = field(default_factory=dict)
    """Each option's values. A switch has none."""
    operands: list[str] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    """Where each operand stood among the words."""
    doubtful: dict[int, str] = field(default_factory=dict)
    """Operands that may really be the value of the unlisted option before them, by index."""

    def has(self, names: str) -> bool:
        """Here and below, `names` are an option's spellings with spaces between them."""
        return not self.options.keys().isdisjoint(names.split())

    def values(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self.options.get(name, ())]

    def value(self, names: str, default: str = "") -> str:
        values = self.values(names)
        return values[-1] if values else default


def canonical(command: Sequence[str]) -> list[str]:
    """The command under the name that the tables use: `/usr/bin/pip3.12` is `pip`, and `podman` is `docker`."""
    name = _bare_name(command[0])
    spelt_out = name.replace("git-", "git ") if name.startswith("git-") else name
    return [*ALIASES.get(name, spelt_out).split(" "), *command[1:]]


def _bare_name(program: str) -> str:
    """Without its folder, suffix and version. The package `@angular/cli` is `angular`."""
    scoped = _SCOPED_CLI.match(program)
    file = (scoped[1] if scoped else program).rpartition("/")[2].lower()
    name = file.removesuffix(".exe").removesuffix(".cmd").partition("@")[0]
    versioned = _VERSIONED.fullmatch(name)
    return versioned[1] if versioned else name


def arguments_of(command: Sequence[str]) -> Arguments:
    valued = VALUED.get(" ".join(command[:2])) or VALUED.get(command[0], "")
    return split(command[1:], valued)


def without_leading(word: str, words: list[str]) -> list[str]:
    return words[1:] if words[:1] == [word] else words


def split(words: Sequence[str], valued: str, *, options_first: bool = False) -> Arguments:
    """`valued` lists the options that take a value. `--*` is every long option but those listed as `!--name`."""
    found, options_ended, last_switch = Arguments(), False, ""
    remaining = enumerate(words)
    for position, word in remaining:
        switch_before, last_switch = last_switch, ""
        if options_ended or len(word) < 2 or word[0] != "-":
            if switch_before:
                found.doubtful[len(found.operands)] = switch_before
            found.operands.append(word)
            found.positions.append(position)
            options_ended |= options_first
        elif word == "--":
            options_ended = True
        elif waiting := _read_option(word, f" {valued} ", found.options):
            found.options[waiting] += [value for _, value in islice(remaining, 1)]
        elif found.options.get(word) == []:
            last_switch = word
    return found


def _read_option(word: str, valued: str, options: dict[str, list[str]]) -> str | None:
    """Records one word of options, and returns the option that takes the next word as its value."""
    name, equals, value = word.partition("=")
    options.setdefault(name, []).extend([value] if equals else [])
    if word[1] == "-" or f" {name} " in valued:
        takes_value = f" {name} " in valued or (" --* " in valued and f" !{name} " not in valued)
        return name if takes_value and not equals else None
    # Either a long option with one dash or a cluster of short ones: record both readings.
    for index, letter in enumerate(name[1:], start=2):
        values = options.setdefault(f"-{letter}", [])
        if f" -{letter} " in valued:
            values.extend([word[index:]] if word[index:] else [])
            return None if word[index:] else f"-{letter}"
    return None
