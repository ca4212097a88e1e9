"""Programs that find many files, or run a command for each of many items."""

import posixpath
import re
from collections.abc import Iterator
from itertools import takewhile

from .. import paths
from ..argv import arguments_of, split
from ..text import MANY, NOTHING, UNKNOWN, UNSEEN, Stream, has_wildcard
from .invocation import Handler, Invocation

_XARGS_VALUED = "-I -J -n -L -P -s -d -E -a --max-args --max-procs --max-lines --delimiter --arg-file"
_PARALLEL_VALUED = "-j --jobs -n -N -I -S -a --colsep --joblog --timeout --delay --halt"
_FD_ACTION = re.compile(r"-[HIusiFgaLp]*[xX]|--exec(-batch)?")


def _find(call: Invocation) -> Stream:
    words = call.words[1:] if call.words[:1] in (["-L"], ["-H"], ["-P"], ["-E"]) else call.words
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    found = _Search(starts or ["."])
    expression = iter(words[len(starts) :])
    for word in expression:
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            command = list(takewhile(lambda each: each not in (";", "+"), expression))
            for match in found.patterns():
                call.context.run([each.replace("{}", match) for each in command])
        elif word == "-delete":
            for match in found.patterns():
                paths.change(call.context, match, "delete")
        elif word in ("-fprint", "-fprint0", "-fprintf", "-fls"):
            paths.change(call.context, next(expression, ""), "write")
        else:
            found.narrow(word, expression)
        call.context.spend(len(found.names))
    return Stream(call.context.bounded("".join(f"{match}\n" for match in found.patterns())))


class _Search:
    """The names that `find` could yield, as wildcards. It errs toward too many."""

    def __init__(self, starts: list[str]) -> None:
        self._starts = starts
        self.names: list[str] = []
        self._is_named = False
        """The alternative being read tests the name."""
        self._is_open = False
        """An earlier alternative did not, so any name may be found."""
        self._is_negated = self._is_pruned = False

    def narrow(self, word: str, rest: Iterator[str]) -> None:
        if word in ("-name", "-iname", "-path", "-ipath", "-wholename", "-regex"):
            name = next(rest, "*").removeprefix("./")
            name = _as_wildcard(name) if word == "-regex" else name
            if not self._is_negated and not self._is_named:
                self.names.append(name)
                self._is_named = True
        elif word == "-prune":
            self._is_pruned = True
        elif word in ("-o", "-or") and self._is_pruned:
            self.names, self._is_named, self._is_open, self._is_pruned = [], False, False, False
        elif word in ("-o", "-or"):
            self._is_open, self._is_named = self._is_open or not self._is_named, False
        self._is_negated = word in ("!", "-not") or (self._is_negated and word == "(")

    def patterns(self) -> list[str]:
        names = self.names if self._is_named and not self._is_open else ["*"]
        return [posixpath.join(start, "**", name) for start in self._starts for name in names]


def _as_wildcard(regex: str) -> str:
    ending = re.fullmatch(r"\.\*((?:\\\.|[\w/\[\]])+)\$?", regex)
    return "*" + ending[1].replace("\\", "") if ending else "*"


def _fd(call: Invocation) -> Stream:
    own = list(takewhile(lambda word: not _FD_ACTION.fullmatch(word), call.words))
    arguments, command = arguments_of(["fd", *own]), call.words[len(own) + 1 :]
    pattern, *starts = arguments.operands or [""]
    name = f"*.{arguments.value('-e --extension')}" if arguments.has("-e --extension") else f"*{pattern.strip('^$')}"
    matches = [posixpath.join(start, "**", name.replace("*__", "__").replace("\\", "")) for start in starts or ["."]]
    if arguments.has("-x -X --exec --exec-batch"):
        call.context.may_write()
    if command:
        _for_each(call, command, matches, "{}" if "{}" in "".join(command) else "")
    return Stream("\n".join(matches))


def _xargs(call: Invocation) -> Stream:
    arguments = split(call.words, _XARGS_VALUED, options_first=True)
    marker = arguments.value("-I -J --replace", "{}" if arguments.has("-i --replace") else "")
    return _for_each(call, arguments.operands or ["echo"], _items(call, by_line=bool(marker)), marker)


def _parallel(call: Invocation) -> Stream:
    arguments = split(call.words, _PARALLEL_VALUED, options_first=True)
    if arguments.has("--dry-run --dryrun"):
        return UNSEEN
    operands = arguments.operands
    command = " ".join(takewhile(lambda word: not word.startswith(":::"), operands))
    items = operands[operands.index(":::") + 1 :] if ":::" in operands else _items(call, by_line=True)
    for item in items:
        line = command.replace("{}", item) if "{}" in command else f"{command} {item}"
        call.context.child(stdin=NOTHING).read("shell", line)
    return UNSEEN


def _items(call: Invocation, *, by_line: bool) -> list[str]:
    text = call.context.stdin.text.replace("\0", "\n")
    items = text.splitlines() if by_line else text.split()
    return [f"{item}*" if UNKNOWN in item and not has_wildcard(item) else item for item in items] or [MANY]


def _for_each(call: Invocation, command: list[str], items: list[str], marker: str) -> Stream:
    if not marker:
        return call.context.run([*command, *items], stdin=NOTHING)
    for item in dict.fromkeys(items):
        call.context.run([call.context.bounded(word.replace(marker, item)) for word in command], stdin=NOTHING)
    return UNSEEN


HANDLERS: dict[str, Handler] = {"find": _find, "fd": _fd, "xargs": _xargs, "parallel": _parallel}
NAMES = frozenset(HANDLERS)
