"""Works out the words that a command would receive, as far as the script's own text tells."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from ..context import Context
from ..text import MANY, UNKNOWN, has_wildcard, past_limit
from .syntax import Bare, Part, Statement, Substitution, Variable, Word

BREAK = "\x1f"
"""Separates an array's items, and the words that an unquoted value splits into."""
OR = "\x1e"
"""Separates the values that a variable may have, after branches that disagree or in a loop over lines."""

# Only unquoted braces expand, so they are told apart by control characters until they have.
_OPEN, _COMMA, _CLOSE = "\x01", "\x02", "\x03"
_MARK = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_UNMARK = str.maketrans(_OPEN + _COMMA + _CLOSE, "{,}")
_BRACES = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_RANGE = re.compile(r"(-?\w+)\.\.(-?\w+)(?:\.\.\d+)?")
_MAX_WORDS = 4096
_MAX_EDITED = 512


class Expander:
    def __init__(self, context: Context, output_of: Callable[[Statement], str]) -> None:
        self._context = context
        self._output_of = output_of
        self._turn, self._turns = 0, 1

    def turns(self) -> Iterator[None]:
        """Yields once, and again for each further value that a variable expanded meanwhile may have."""
        outer = self._turn, self._turns
        self._turn, self._turns = 0, 1
        while self._turn < self._turns:
            yield
            self._turn += 1
        self._turn, self._turns = outer

    def words(self, words: Iterable[Word]) -> list[str]:
        found = []
        for word in words:
            if len(word) == 1 and isinstance(word[0], str):
                found.append(word[0])
            else:
                found += self._fields(word)
        self._context.spend(len(found) + 1)
        return found

    def text(self, word: Word) -> str:
        """One value, with no splitting: the right side of an assignment, or a heredoc."""
        return self._join(word, split=False).translate(_UNMARK).replace(BREAK, " ")

    def _fields(self, word: Word) -> list[str]:
        text = self._join(word, split=True)
        if len(word) == 1 and isinstance(word[0], Substitution) and not word[0].quoted and text == UNKNOWN:
            return [MANY]
        fields = [self._home(each) for each in self._braces(text)] if _OPEN in text else [text]
        found = [piece.translate(_UNMARK) for each in fields for piece in each.split(BREAK) if piece]
        return [""] if not found and _stays_when_empty(word) else found

    def _join(self, word: Word, *, split: bool) -> str:
        text = "".join([self._context.bounded(self._part(part, split)) for part in word])
        return self._context.bounded(self._home(text) if word and isinstance(word[0], Bare) else text)

    def _home(self, text: str) -> str:
        if not text.startswith("~"):
            return text
        user, slash, rest = text[1:].partition("/")
        known = {"": self._context.variables["HOME"], "+": self._context.cwd}
        return known.get(user, f"/home/{user}") + slash + rest

    def _braces(self, text: str) -> list[str]:
        done, pending = [], [text]
        while pending:
            current = self._context.bounded(pending.pop())
            if not (group := _BRACES.search(current)):
                done.append(current)
                continue
            choices = _brace_choices(group[1])
            if len(done) + len(pending) + len(choices) > _MAX_WORDS:
                raise past_limit(f"has braces that expand to more than {_MAX_WORDS:,} words")
            pending += [
                self._context.bounded(current[: group.start()] + each + current[group.end() :])
                for each in reversed(choices)
            ]
        return done

    def _part(self, part: Part, split: bool) -> str:
        if isinstance(part, str):
            return part
        if isinstance(part, Bare):
            return part.text.translate(_MARK)
        value = self._variable(part) if isinstance(part, Variable) else self._substitute(part)
        return re.sub(r"\s+", BREAK, value) if split and not part.quoted else value

    def _substitute(self, part: Substitution) -> str:
        output = self._output_of(part.body)
        if not part.as_file:
            return output.rstrip("\n")
        contents = self._context.tally.contents
        name = f"/dev/fd/{63 + len(contents)}"
        contents[name] = output
        return name

    def _variable(self, variable: Variable) -> str:
        name, operator = variable.name, variable.operator
        value = self._value(name)
        if not operator:
            return UNKNOWN if value is None else value
        operand = self.text(variable.operand)
        if operator in (":=", "=") and not value:
            self._context.variables[name] = operand
        if operator in (":-", "-", ":=", "="):
            return value or operand
        if not value or len(value) + len(operand) > _MAX_EDITED:
            return UNKNOWN
        return _slice(name, value, operand) if operator == ":" else _edit(value, operator, operand)

    def _value(self, name: str) -> str | None:
        name, _, index = name.replace("*", "@").removesuffix("]").partition("[")
        value = self._context.cwd if name == "PWD" else self._context.variables.get(name)
        if value and OR in value:
            choices = self._context.bounded(value).split(OR)
            self._turns = max(self._turns, len(choices))
            value = choices[self._turn % len(choices)]
        if value is None or index in ("", "@"):
            return value
        items = self._context.bounded(value).split(BREAK)
        by_index = {str(number): item for place, item in enumerate(items) for number in (place, place - len(items))}
        return by_index.get(index, UNKNOWN)


def _brace_choices(inside: str) -> Sequence[str]:
    """The two ends of a range stand for all of it. Braces with no comma are plain text."""
    if ends := _RANGE.fullmatch(inside):
        return ends.groups()
    return inside.split(_COMMA) if _COMMA in inside else ["{" + inside + "}"]


def _stays_when_empty(word: Word) -> bool:
    """An empty `"$x"` is a word. An empty `$x` or `"$@"` is none."""
    is_list = any(isinstance(part, Variable) and "@" in part.name for part in word)
    return not is_list and any(isinstance(part, str) for part in word)


def _slice(name: str, value: str, bounds: str) -> str:
    if not (match := re.fullmatch(r"(\d+)(?::(\d+))?", bounds)):
        return UNKNOWN
    start = max(int(match[1]) - 1, 0) if name == "@" else int(match[1])  # Arguments count from 1.
    span = slice(start, start + int(match[2]) if match[2] else None)
    if "@" in name:
        return BREAK.join(value.split(BREAK)[span]) or (UNKNOWN if UNKNOWN in value else "")
    return UNKNOWN if UNKNOWN in value else value[span]


def _edit(value: str, operator: str, operand: str) -> str:
    old, _, new = operand.partition("/")
    match operator:
        case ":?" | "?":
            return value
        case ":+" | "+":
            return operand
        case ",," | "^^":
            return value.lower() if operator == ",," else value.upper().replace(UNKNOWN.upper(), UNKNOWN)
        case "/" | "//" if old and UNKNOWN not in old and not has_wildcard(old):
            return value.replace(old, new, 1 if operator == "/" else -1)
        case "%" | "%%" | "#" | "##":
            return _trim(value, operator, operand)
    return UNKNOWN


def _trim(value: str, operator: str, pattern: str) -> str:
    cuts = range(len(value) + 1)
    for cut in reversed(cuts) if operator in ("%", "##") else cuts:
        dropped, kept = (value[cut:], value[:cut]) if operator[0] == "%" else (value[:cut], value[cut:])
        if fnmatchcase(dropped, pattern):
            return kept
    return value
