"""Turns tree-sitter's tree into `syntax`, and makes up for the places where its bash grammar differs from bash."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from ...bash import MAX_RESPELLINGS, Source
from ..text import Unreadable, parsable
from .heredocs import Heredoc, Lifter
from .syntax import (
    Assignment,
    Block,
    Choice,
    Command,
    Function,
    Loop,
    Pipeline,
    Redirect,
    Statement,
    Substitution,
    Variable,
    Word,
)
from .words import WordReader

_MAX_LIFTS = 8
_WORDS = frozenset(
    {"word", "number", "string", "raw_string", "ansi_c_string", "translated_string", "concatenation", "regex"}
    | {"simple_expansion", "expansion", "command_substitution", "process_substitution", "arithmetic_expansion"}
    | {"brace_expression", "extglob_pattern"}
)
_PREFIX = re.compile(rb"(?:time(?: -p)?|coproc(?: \w+(?= [{(]))?)(?=[ \t]++[^\s;&|)<>-])")
_NEGATED_COMPOUND = re.compile(rb"![ \t]++(\{|!|if|for|while|until|case)\s")
_OPEN_ENDED = ("list", "pipeline", "negated_command", "redirected_statement", "declaration_command")


def parse(source: str) -> Statement:
    """Tries again whenever something that was lifted out as a heredoc turns out to be none."""
    lifter = Lifter(source) if "<<" in source else None
    ignored: set[int] = set()
    for _ in range(_MAX_LIFTS):
        text, heredocs = lifter.lift(ignored) if lifter else (source, {})
        reader, script = _parse_respelling(parsable(text), heredocs)
        if strays := {heredoc.offset for heredoc in heredocs.values()} - reader.claimed:
            ignored |= strays
        elif reader.failed:
            break
        else:
            return script
    raise Unreadable


def _parse_respelling(data: bytes, heredocs: dict[str, Heredoc]) -> tuple["_Reader", Statement]:
    for _ in range(MAX_RESPELLINGS):
        source = Source(data)
        reader = _Reader(source, heredocs)
        script = reader.statement(source.root)
        if not source.edits:
            return reader, script
        data = source.respelt()
    raise Unreadable


class _Reader:
    def __init__(self, source: Source, heredocs: dict[str, Heredoc]) -> None:
        self._source = source
        self._heredocs = heredocs
        self._words = WordReader(source, self._statements, parse)
        self.failed = source.root.has_error
        self.claimed: set[int] = set()
        """The heredocs that turned out to be real."""

    def statement(self, node: Node) -> Statement:
        match node.type:
            case "command" | "declaration_command" | "unset_command" | "variable_assignments":
                return self._command(node.children)
            case "variable_assignment" | "file_redirect":
                return self._command([node])
            case "redirected_statement":
                return self._redirected(node)
            case "pipeline":
                return Pipeline(self._statements(node.named_children))
            case "list":
                return Block(self._chain(node))
            case "if_statement" | "case_statement":
                return self._conditional(node)
            case "for_statement":
                return self._loop(node)
            case "function_definition":
                name, *rest = node.named_children
                return Function(self._source.text(name), Block(self._statements(rest)))
            case "negated_command" if _NEGATED_COMPOUND.match(self._source.data, node.start_byte):
                self._source.replace(node.start_byte, node.start_byte + 1, b"")
            case "test_command" if node.children[0].type == "[":
                # To bash this is a plain command, in which `>` is a redirect.
                self._source.replace(node.start_byte, node.start_byte + 1, b"test ")
            case "test_command":
                return Block([*self._statements(node.named_children), Command([("test",)])])
            case "heredoc_redirect" | "herestring_redirect":
                self.failed = True
            case kind if kind in _WORDS:
                return Command([(":",), tuple(self._words.parts(node))])
        return Block(self._statements(node.named_children), is_subshell=node.type == "subshell")

    def _statements(self, nodes: Sequence[Node]) -> list[Statement]:
        return [self.statement(node) for node in nodes if node.type != "comment"]

    def _chain(self, node: Node) -> list[Statement]:
        """Flattens `a && b || c`, which the grammar nests one level for each link."""
        links: list[Statement] = []
        while node.type == "list":
            last = self.statement(node.named_children[-1])
            links.append(Choice([last]) if any(child.type == "||" for child in node.children) else last)
            node = node.named_children[0]
        return [self.statement(node), *reversed(links)]

    def _conditional(self, node: Node) -> Statement:
        children = node.children
        opener = next((i for i, child in enumerate(children) if child.type in ("then", "in")), 0)
        head, body = ([child for child in half if child.is_named] for half in (children[:opener], children[opener:]))
        others = [child for child in body if child.type in ("elif_clause", "else_clause", "case_item")]
        first = Block(self._statements(body[: body.index(others[0])] if others else body))
        return Block([*self._statements(head), Choice([first, *self._statements(others)])])

    def _loop(self, node: Node) -> Statement:
        variable, *_, body = node.named_children
        values = self._command(node.children_by_field_name("value")).words or [(Variable("@", quoted=True),)]
        return Loop(self._source.text(variable), values, self.statement(body))

    def _redirected(self, node: Node) -> Statement:
        """The grammar hangs a redirect on a whole list or pipeline. In bash it belongs to the last command."""
        body = node.child_by_field_name("body")
        if body is None:
            return self._command(node.children)
        if body.type == "command":
            return self._command([*body.children, *node.children[1:]])
        self._source.check_gap(body, node.children[1])
        return _attach(self.statement(body), self._command(node.children[1:]), compound=body.type not in _OPEN_ENDED)

    def _command(self, nodes: Sequence[Node]) -> Command:
        command = Command()
        for index, node in enumerate(nodes):
            if index:
                self._source.check_gap(nodes[index - 1], node)
            kind = node.type
            if kind == "variable_assignment":
                command.assignments.append(self._assignment(node))
            elif kind == "file_redirect":
                self._redirect(node, command)
            elif kind in ("heredoc_redirect", "herestring_redirect"):
                self.failed = True
            elif kind == "ERROR" and not command.words and self._source.text(node) in ("&&", "||", "|"):
                self._source.insert(node.start_byte, b": ")
            elif kind == "subshell":
                command.words.append((Substitution(self.statement(node), quoted=True, as_file=True),))
            elif kind != "comment":
                command.words.append(tuple(self._words.parts(node)))
        self._check_keyword(nodes, command)
        return command

    def _check_keyword(self, nodes: Sequence[Node], command: Command) -> None:
        """The grammar knows neither `time` nor `coproc` as a keyword, nor a redirect after a lone assignment."""
        data = self._source.data
        if command.words[:1] == [("",)] and nodes[-1].has_error:
            self._source.insert(nodes[-1].start_byte, b" :")
        elif nodes and nodes[0].type == "command_name" and (prefix := _PREFIX.match(data, nodes[0].start_byte)):
            self._source.replace(prefix.start(), prefix.end(), b"")

    def _assignment(self, node: Node) -> Assignment:
        name, operator, *value = node.children
        is_array = bool(value) and value[0].type == "array"
        items = [item for item in (value[0].named_children if is_array else value) if item.type != "comment"]
        values = [tuple(self._words.parts(item)) for item in items]
        if name.type == "subscript":
            values.append((self._words.unknown(name, quoted=True),))
            return Assignment(self._source.text(name.children[0]), values, is_array=True, appends=True)
        return Assignment(self._source.text(name), values, is_array, appends=operator.type == "+=")

    def _redirect(self, node: Node, command: Command) -> None:
        """The grammar takes every word after the operator for its target. All but the first are arguments."""
        children = node.children
        descriptor = self._source.text(children.pop(0)) if children[0].type == "file_descriptor" else ""
        operator, *rest = children
        words = self._command(rest).words
        kind = operator.type
        if rest and (heredoc := self._heredocs.get(self._source.text(rest[0]))):
            self.claimed.add(heredoc.offset)
            kind, words = "<<", self._with_input(heredoc, words[1:])
        if words and not kind.endswith("-"):  # `>&-` closes a file, and has no target.
            command.redirects.append(Redirect(kind, words.pop(0), descriptor))
        command.words += words

    def _with_input(self, heredoc: Heredoc, words: list[Word]) -> list[Word]:
        """The text that a placeholder stands for, and then the other words that follow it."""
        if heredoc.body is None:
            return [(*words[0], "\n"), *words[1:]] if words else []
        return [self._words.expandable(heredoc.body) if heredoc.expands else (heredoc.body,), *words]


def _attach(statement: Statement, tail: Command, *, compound: bool) -> Statement:
    """Gives the redirects in `tail` to the statement's last command, or to all of a `compound` such as a loop."""
    last = statement
    while not compound:
        match last:
            case Pipeline(stages=[*_, inner]) | Choice(branches=[inner]):
                last = inner
            case Block(statements=[*_, inner], is_subshell=False, redirects=[]):
                last = inner
            case Command() | Block():
                last.redirects += tail.redirects
                if isinstance(last, Command):
                    last.words += tail.words
                return statement
            case _:
                break
    return Block([statement], redirects=tail.redirects)
