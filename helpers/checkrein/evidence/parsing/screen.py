"""Turns what a terminal was sent into plain lines, and searches them fast."""

import re
from collections.abc import Iterable, Iterator

_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
_LINE_RESTART = re.compile(r"\x1b\[(?:[01]?G|\d{2,4}D|\d{0,4}[EF])")
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\a\x1b\n]*+(?:\a|\x1b\\)|[()][0-B]|[=>78M])")
# Whole lines. A substitution keeps every piece of its text until it ends, which takes several times the text's memory.
_BLOCK = re.compile(r"(?s).{1,100000}+[^\n]*+")
_GROUP_NAME = re.compile(r"\(\?P<\w+>")
_LEADING_REPEAT = re.compile(r"(?<=\|)(\\d| |\[\\w\.-\])\+\+")


def plain(output: str) -> str:
    """The output without escapes, with a newline before every line. A redrawn line keeps each of its states."""
    text = output.removeprefix("\ufeff")
    if "\x1b" in text:
        text = "".join(_without_escapes(block[0]) for block in _BLOCK.finditer(text))
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return "\n" + text


def _without_escapes(text: str) -> str:
    for escape, replacement in ((_COLOUR, ""), (_LINE_RESTART, "\n"), (_ESCAPE, "")):
        if "\x1b" in text:
            text = escape.sub(replacement, text)
    return text


def matches(pattern: str, text: str, start: int = 0) -> Iterator[re.Match[str]]:
    """Matches at the starts of lines. A literal newline lets the engine skip ahead, which `^` does not."""
    return re.compile(rf"\n(?:{pattern})", re.MULTILINE).finditer(text, start) if pattern else iter(())


def shows(pattern: str, text: str, start: int = 0) -> bool:
    return any(matches(pattern, text, start))


def count(pattern: str, text: str) -> int:
    return sum(1 for _ in matches(pattern, text))


def sift(patterns: Iterable[str], text: str) -> str:
    """Only the lines that some pattern matches, so that a long log is read once and not once for each pattern."""
    either = _GROUP_NAME.sub("(?:", "|".join(filter(None, patterns)))
    # The engine rules out at a glance an alternative that starts with one character, but not one with a repeat.
    either = _LEADING_REPEAT.sub(r"\1\1*+", either)
    return "".join(match[0] for match in matches(either and f"(?:{either}).*", text))
