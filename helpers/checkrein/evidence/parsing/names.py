"""Names the tests, or a checker's errors, that an output lists."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable

from .runner import Runner
from .screen import matches

_SEPARATOR = re.compile(r"::| \u203a | > ")
_GLUE = re.compile(r" (?<=\w[.#] )|:$")
# A line number in an id would change with every edit above it.
_POSITION = re.compile(r" \(line \d+\)|(?<= on line) \d+")


def names(runner: Runner, patterns: tuple[str, ...], text: str) -> dict[str, str]:
    """Each id with its bare name. Two that would share an id are numbered, so that one cannot hide behind the other."""
    found: dict[str, str] = {}
    seen = Counter[str]()
    for scope, match in _listed(runner, patterns, text):
        own = _own_id(match)
        full = f"{scope}::{own}" if scope else own
        seen[full] += 1
        bare = match.groupdict().get("name") or _SEPARATOR.split(own)[-1]
        found[full if seen[full] == 1 else f"{full} #{seen[full]}"] = bare.removesuffix(":")
    return found


def _own_id(match: re.Match[str]) -> str:
    """The groups, joined by single spaces. There is none after `Class.` or `Class#`."""
    words = [word for group in match.groups() if group for word in group.split()]
    return _POSITION.sub("", _GLUE.sub("", " ".join(words)))


def _listed(runner: Runner, patterns: tuple[str, ...], text: str) -> Iterable[tuple[str, re.Match[str]]]:
    """Each match with its scope, once, since a runner may repeat its failures at the end."""
    text = text.replace(runner.record, "\n" + runner.record) if runner.record else text
    listed = next(filter(None, (list(matches(pattern, text)) for pattern in patterns)), [])
    headings = list(matches(runner.scope, text)) if listed else []
    starts = [heading.start() for heading in headings]
    scopes = ["", *(heading[heading.lastindex or 0] for heading in headings), ""]
    shift = 1 if runner.scope_follows else 0
    scoped = ((scopes[bisect(starts, match.start()) + shift], match) for match in listed)
    return {(scope, match[0]): (scope, match) for scope, match in scoped}.values()
