"""Takes heredocs out of a script before the grammar sees them, since it misreads many.

Whatever looks like a heredoc or a here-string becomes a plain `< placeholder`. The syntax tree then tells which
placeholders are real redirects. The rest were inside quotes or comments, and are put back.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass

_OPERATOR = re.compile(r"""<<<|<<(-?)[ \t]*+((?:'[^'\n]*+'|"[^"\n]*+"|\\.|[^\s;&|<>()'"`\\])++)""")
_REST_OF_LINE = re.compile(r"""(?:[ \t]\#[^\n]*+|'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|[^\n])*+\n?""", re.DOTALL)


@dataclass(frozen=True)
class Heredoc:
    offset: int
    """Where its operator stands in the script."""
    body: str | None = None
    """None for a here-string, whose text is the word after the placeholder."""
    expands: bool = False


class Lifter:
    def __init__(self, source: str) -> None:
        self._source = source
        self._prefix = f"heredoc{abs(hash(source))}n"
        self._lines = _index_lines(source, indent="")
        self._unindented_lines = _index_lines(source, indent="\t") if "<<-" in source else {}

    def lift(self, ignored: Set[int]) -> tuple[str, dict[str, Heredoc]]:
        """The script with placeholders, and what each stands for. Operators at `ignored` offsets are left."""
        source, pieces, found = self._source, [], {}
        # The bodies of a line's heredocs follow that line, one after another, and are skipped once it is read.
        position = line_end = bodies_end = 0
        while position < len(source):
            in_line = position < line_end
            match = _OPERATOR.search(source, position, line_end if in_line else len(source))
            if match is None:
                pieces.append(source[position : line_end if in_line else None])
                position = bodies_end if in_line else len(source)
                continue
            pieces.append(source[position : match.start()])
            position, heredoc = match.end(), None
            if match.start() not in ignored and match[2] is None:
                heredoc = Heredoc(match.start())
            elif match.start() not in ignored:
                if not in_line:
                    line_end = bodies_end = self._end_of_line(position)
                heredoc, bodies_end = self._take_body(match, bodies_end)
            placeholder = f"{self._prefix}{match.start()}"
            if heredoc:
                found[placeholder] = heredoc
            pieces.append(f"<{placeholder} " if heredoc else match[0])
        return "".join(pieces), found

    def _end_of_line(self, position: int) -> int:
        rest = _REST_OF_LINE.match(self._source, position)
        return rest.end() if rest else position

    def _take_body(self, operator: re.Match[str], start: int) -> tuple[Heredoc | None, int]:
        strips_tabs, delimiter = bool(operator[1]), re.sub(r"""['"\\]""", "", operator[2])
        closers = (self._unindented_lines if strips_tabs else self._lines).get(delimiter, [])
        if (index := bisect_left(closers, (start, 0))) == len(closers):
            return None, start
        body = self._source[start : closers[index][0]]
        body = re.sub(r"(?m)^\t+", "", body) if strips_tabs else body
        return Heredoc(operator.start(), body, expands=delimiter == operator[2]), closers[index][1]


def _index_lines(source: str, indent: str) -> dict[str, list[tuple[int, int]]]:
    """Where each line starts and ends, by its text without the indent."""
    spans, start = defaultdict(list), 0
    for line in source.split("\n"):
        end = start + len(line) + 1
        spans[line.lstrip(indent)].append((start, end))
        start = end
    return spans
