"""Shell scripts as tree-sitter's syntax trees.

The grammar misreads some valid bash. Where a tree shows that, the script is respelt in a way that means the same to
bash, and parsed again.
"""

import re
import shlex
from collections.abc import Iterator
from itertools import count, pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_RESPELLINGS = 8
_MAX_BYTES = 200_000
# The grammar's time and memory are quadratic in the length of a pipeline.
_MAX_PIPES = 2000
_CHUNK = 256
_BASH = Language(tree_sitter_bash.language())
_RESPELLINGS = {
    re.compile(pattern): replacement
    for pattern, replacement in {
        rb"\b10#(?=\$)": b"",  # $((10#$n))
        rb"(?<=[ /])[!@+?*]\([\w.|*?-]++\)": b"*",  # !(a|b)
        rb"(?<![^\s;&|(!])\[(?=\s)": b"test",  # [ \( a -o b \) ]
        rb"(?<![$\\])\$(?=[\s)\\;|&]|\Z)": rb"\\$",  # grep a$
        rb"\b(for \w++)(?= do\b)": rb"\1;",  # for name do
        rb"(?<=[)}])(?= (then|do)\b)": b";",  # if (a) then
        rb"(?<!\S)(==|=~)(?=[ \t]*+([;|&\n]|\Z))": rb"'\1'",  # grep ==
        rb"(?<!\\)\\\n?\Z": b"",
        rb"<>": b">>",
        rb"(?<!\S)[?*]++'[^'\n]*+'[?*]++(?=\))": b"*",  # case $a in ?*' '?*)
    }.items()
}
"""Valid bash that the grammar rejects."""
_QUOTED = ("string", "string_content", "raw_string", "ansi_c_string", "comment")
_HIDES_BACKQUOTES = re.compile(rb"(?s)\d*+<<-?\s*+\w.*(?<!\\)`|\s*+`[^`]*+`\s++`")
_LINE_BREAK = re.compile(rb"(?<!\\)\n")


def syntax_tree(script: str) -> Node | None:
    """A tree in which each command has its own words, or None if the script is too long or too tangled."""
    data = script.encode(errors="replace")
    for _ in range(MAX_RESPELLINGS):
        if not _is_quick_to_parse(data):
            break
        source = Source(data)
        for command in nodes_of(source.root, "command"):
            for before, after in pairwise(command.children):
                source.check_gap(before, after)
        if not source.edits:
            return source.root
        data = source.respelt()
    return None


def nodes_of(root: Node, *types: str) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in types:
            yield node
        pending += reversed(node.named_children)


def shows_every_command(root: Node) -> bool:
    """The grammar misses backquoted commands in a heredoc, and one that follows another after a space."""
    suspects = nodes_of(root, "heredoc_redirect", "command_substitution")
    return not root.has_error and not any(_HIDES_BACKQUOTES.match(node.text or b"") for node in suspects)


def words_of(command: Node) -> tuple[str, ...]:
    """The program and its arguments, without quotes. Nothing is expanded."""
    words = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    return tuple(_unquote((word.text or b"").decode(errors="replace")) for word in words)


def _unquote(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def _is_quick_to_parse(data: bytes) -> bool:
    """On malformed text the grammar rereads the rest at every step, so a trial parse gets a ration of reads."""
    if len(data) > _MAX_BYTES or data.count(b"|") > _MAX_PIPES:
        return False
    reads, ration = count(), 1000 + len(data) // 4
    Parser(_BASH).parse(lambda start, _: data[start : start + _CHUNK] if next(reads) < ration else b"")
    return next(reads) <= ration


class Source:
    """One parse of a script, and the edits that the next one needs."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.root = Parser(_BASH).parse(data).root_node
        self.edits: dict[int, tuple[int, bytes]] = {}
        """By where each starts: its end, and what takes its place."""
        if self.root.has_error:
            self._respell_unknown_syntax()

    def _respell_unknown_syntax(self) -> None:
        for pattern, replacement in _RESPELLINGS.items():
            for match in pattern.finditer(self.data):
                node = self.root.descendant_for_byte_range(*match.span())
                if node and node.type not in _QUOTED:
                    self.replace(*match.span(), match.expand(replacement))

    def replace(self, start: int, end: int, text: bytes) -> None:
        self.edits[start] = (end, text)

    def insert(self, position: int, text: bytes) -> None:
        self.replace(position, position, text)

    def respelt(self) -> bytes:
        pieces, position = [], 0
        for start, (end, replacement) in sorted(self.edits.items()):
            if start >= position:
                pieces += [self.data[position:start], replacement]
                position = end
        return b"".join([*pieces, self.data[position:]])

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def check_gap(self, before: Node, after: Node) -> None:
        """The grammar can run two lines into one command, and can cut one word in two."""
        start, end = before.end_byte, after.start_byte
        gap = self.data[start:end]
        if gap == b" " and after.type != "comment":
            return
        if gap == b"\\\n":
            self.replace(start, end, b"")
        elif before.type == "comment" or self.text(before) in ("then", "else", "do", "{", "in"):
            return
        elif after.type == "comment" or _LINE_BREAK.search(gap):
            self.insert(start, b";")
        elif self.data.startswith(b"\n", end):
            self.replace(end, end + 1, b"\n ")
        elif (space := gap.find(b"\\ ")) >= 0:
            self.replace(start + space, start + space + 2, b"' '")
        elif not gap and after.type == "file_redirect" and self.text(before) == "0":
            self.replace(before.start_byte, start, b"")
