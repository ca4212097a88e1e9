"""The one-line notation in which the tables, plugins and users name commands.

git stash drop|clear      a program and its leading words; `|` separates alternatives
aws * delete-*            `*` matches within one word
gcloud ... delete         `...` skips any number of words
git stash ^list|show      `^` is any word but these
yarn $                    `$` means that no word follows
git clean -f !-n          an option that must be present, and one that must not, in any position
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Generic, TypeVar

from .argv import Arguments, canonical
from .tables.names import NEVER_VALUES

T = TypeVar("T")

# No program nests its subcommands deeper, and the bound keeps matching linear in the length of a command.
_DEEPEST = 16
_NEVER_SKIPPED = ("help", "list", "describe", "show", "read")


class Pattern:
    def __init__(self, terms: list[str]) -> None:
        self._words = [term.split("|") for term in terms if term[0] not in "-!"]
        self._required = [term.split("|") for term in terms if term[0] == "-"]
        self._forbidden = [name for term in terms if term[0] == "!" for name in term[1:].split("|")]

    def match(self, arguments: Arguments) -> int | None:
        """How many operands the pattern's words cover, or None if the command is another."""
        covered = self._match(arguments, 0, 0)
        if covered is None or _has_any(arguments, self._forbidden):
            return None
        return covered if all(_has_any(arguments, names) for names in self._required) else None

    def _match(self, arguments: Arguments, term: int, index: int) -> int | None:
        """Matches the pattern's words from `term` on against the operands from `index` on."""
        if term == len(self._words):
            return index
        choices = self._words[term]
        if index == len(arguments.operands):
            return index if choices == ["$"] else None
        word, skips = arguments.operands[index], choices == ["..."]
        if skips or _fits(word, choices):
            covered = self._match(arguments, term + 1, index if skips else index + 1)
            if covered is not None:
                return covered
        may_be_value = index in arguments.doubtful and choices != ["$"] and word not in NEVER_VALUES
        if index < _DEEPEST and (may_be_value or (skips and word not in _NEVER_SKIPPED)):
            return self._match(arguments, term, index + 1)
        return None


def _fits(word: str, choices: list[str]) -> bool:
    if choices[0].startswith("^"):
        return word not in (choices[0][1:], *choices[1:])
    return word in choices or any("*" in choice and fnmatchcase(word, choice) for choice in choices)


def _has_any(arguments: Arguments, names: list[str]) -> bool:
    for name in names:
        option, equals, value = name.partition("=")
        given = arguments.options.get(option)
        if given is not None and (not equals or any(fnmatchcase(each, value) for each in given)):
            return True
    return False


class Index(Generic[T]):
    """A table keyed by patterns. A command is compared only with the rows for its own program."""

    def __init__(self, rows: Iterable[tuple[str, T]]) -> None:
        self._rows: dict[str, list[tuple[Pattern, T]]] = defaultdict(list)
        for notation, row in rows:
            programs, *terms = notation.split()
            for program in programs.split("|"):
                name, *rest = canonical([program, *terms])
                self._rows[name].append((Pattern(rest), row))

    def __contains__(self, program: str) -> bool:
        return program in self._rows

    def matches(self, program: str, arguments: Arguments) -> Iterator[tuple[T, int]]:
        """Each row that fits, with the number of operands that its pattern covers."""
        for pattern, row in self._rows.get(program, ()):
            covered = pattern.match(arguments)
            if covered is not None:
                yield row, covered

    def first(self, program: str, arguments: Arguments) -> tuple[T, int] | None:
        return next(self.matches(program, arguments), None)
