"""Reads one word of the tree into its parts: text, variables and substitutions."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from tree_sitter import Node

from ...bash import Source
from ..text import UNKNOWN, parsable, past_limit, unescape
from .syntax import Bare, Block, Part, Statement, Substitution, Variable, Word

_MAX_CLOSERS = 32
_MAX_SUBSTITUTIONS = 1000
_IN_TEXT = re.compile(
    r"\\[$`\\\n]|`(?P<backquoted>(?:\\.|[^`\\])*+)`"
    r"|\$(?:\{(?P<braced>\w+)(?:(?P<operator>:?-)(?P<default>[^{}$`]*+))?\}|(?P<name>[A-Za-z_]\w*|[\d@*])|[({])",
    re.DOTALL,
)
_BETWEEN_BACKQUOTES = re.compile(rb"(?<!\\)`(?=\s+`)")
_PLAIN_ITEM = re.compile(r"\w+\[([@*]|-?\w+)\]")
_NAME = re.compile(rb"[A-Za-z_]\w*|\d")


class WordReader:
    def __init__(
        self, source: Source, statements: Callable[[Sequence[Node]], list[Statement]], parse: Callable[[str], Statement]
    ) -> None:
        self._source = source
        self._statements = statements
        self._parse = parse

    def parts(self, node: Node, quoted: bool = False) -> Iterator[Part]:
        match node.type:
            case "word" | "number" | "brace_expression" | "regex" | "extglob_pattern":
                yield from self._bare(node)
            case "raw_string":
                yield self._source.text(node)[1:-1]
            case "ansi_c_string":
                yield unescape(self._source.text(node)[2:-1])
            case "string":
                yield from self._string(node)
            case "command_name" | "concatenation" | "translated_string":
                for child in node.named_children if node.type == "translated_string" else node.children:
                    yield from self.parts(child)
            case "simple_expansion":
                yield Variable(self._source.text(node).lstrip()[1:], quoted)
            case "expansion":
                yield self._expansion(node, quoted)
            case "command_substitution" | "process_substitution":
                yield self._substitution(node, quoted)
            case "$" if name := _NAME.match(self._source.data, node.end_byte):
                self._source.replace(node.end_byte, name.end(), b"{%s}" % name[0])
            case "$" if self._source.data.startswith(b'"', node.end_byte):
                return
            case _:
                yield self.unknown(node, quoted) if node.named_child_count else self._source.text(node)

    def unknown(self, node: Node, quoted: bool) -> Part:
        """A value that is not worked out, though the commands inside it still run: those of `${unset?$(...)}`."""
        inside = Substitution(Block(self._statements(node.named_children)), quoted)
        return Variable("", quoted, operator="?", operand=(inside,))

    def _bare(self, node: Node) -> Iterator[Part]:
        text = self._source.text(node)
        if text.startswith("\n"):
            self._source.replace(node.start_byte, node.start_byte + 1, b"\n ")
        if "`" in text or "$(" in text:
            yield from self.expandable(text)
        elif "\\" in text:
            for index, piece in enumerate(re.split(r"(?s)\\(.)", text)):
                yield piece.strip("\n") if index % 2 else Bare(piece)
        else:
            yield Bare(text) if "~" in text or "{" in text or "}" in text or "," in text else text

    def _string(self, node: Node) -> Iterator[Part]:
        position = node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                text = self._source.data[child.start_byte : child.end_byte]
                yield self._between(position, child.end_byte - len(text.lstrip()))
                yield from self.parts(child, quoted=True)
                position = child.end_byte
        yield self._between(position, node.end_byte - 1)

    def _between(self, start: int, end: int) -> str:
        text = self._source.data[start:end].decode(errors="replace")
        return re.sub(r'\\\n|\\([$`"\\])', r"\1", text) if "\\" in text else text

    def _expansion(self, node: Node, quoted: bool) -> Part:
        subject, *rest = node.children[1:-1] or [node]
        is_item = subject.type == "subscript" and _PLAIN_ITEM.fullmatch(self._source.text(subject))
        if not (is_item or subject.type.endswith("variable_name")):
            return self.unknown(node, quoted)
        operand = tuple(part for child in rest[1:] for part in self.parts(child, quoted))
        return Variable(self._source.text(subject), quoted, rest[0].type if rest else "", operand)

    def _substitution(self, node: Node, quoted: bool) -> Part:
        text = self._source.text(node).lstrip()
        if not text.startswith("`"):
            body = Block(self._statements(node.named_children))
            return Substitution(body, quoted, as_file=node.type == "process_substitution")
        # The grammar reads the gap in "`a` `b`" as an empty substitution inside one long one.
        opening = node.end_byte - len(text.encode())
        if gap := _BETWEEN_BACKQUOTES.search(self._source.data, opening + 1, node.end_byte):
            self._source.insert(gap.end(), b'""')
            return ""
        return self._backquoted(text[1:-1], quoted=quoted)

    def expandable(self, text: str) -> Word:
        """The parts of text in which only `$` and backquotes are special, as in a heredoc."""
        parts: list[Part] = []
        position = substitutions = 0
        while match := _IN_TEXT.search(text, position):
            if match[0] == "$(" or match["backquoted"] is not None:
                substitutions += 1
            if substitutions > _MAX_SUBSTITUTIONS:
                raise past_limit(f"has a heredoc with more than {_MAX_SUBSTITUTIONS:,} substitutions")
            parts.append(text[position : match.start()])
            position = match.end()
            if match[0] == "$(":
                part, position = self._substitution_at(text, position)
                parts.append(part)
            elif match["backquoted"] is not None:
                parts.append(self._backquoted(match["backquoted"], quoted=True))
            elif name := match["braced"] or match["name"]:
                operator, default = match["operator"] or "", match["default"] or ""
                parts.append(Variable(name, quoted=True, operator=operator, operand=(default,)))
            else:
                parts.append(UNKNOWN if match[0] == "${" else match[0][1].strip("\n"))
        return (*parts, text[position:])

    def _substitution_at(self, text: str, start: int) -> tuple[Part, int]:
        """A substitution ends at the first `)` before which it parses."""
        for closer in islice(re.compile(r"\)").finditer(text, start), _MAX_CLOSERS):
            inner = text[start : closer.start()]
            if not Source(parsable(f"x=$({inner})")).root.has_error:
                body = self._parse(f"({inner})" if inner.startswith("(") else inner)
                return Substitution(body, quoted=True), closer.end()
        raise past_limit("has a `$(` in a heredoc whose end cannot be found")

    def _backquoted(self, inner: str, *, quoted: bool) -> Substitution:
        return Substitution(self._parse(re.sub(r"\\([$`\\])", r"\1", inner)), quoted)
