"""Follows JavaScript on its syntax tree."""

import posixpath
import shlex
from collections.abc import Iterable, Sequence

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from ..context import Context
from ..text import UNKNOWN, UNSEEN, Stream, Unreadable, parsable, unescape
from .evaluator import Evaluator
from .values import Routine, Value, as_list, items, text

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_HOISTED = ("function_declaration", "import_statement")
"""These take effect before the code above them."""


def read_node(context: Context, code: str, arguments: Sequence[str]) -> Stream:
    evaluator = _JavaScript(context, arguments)
    file, folder = context.own_file, posixpath.dirname(context.own_file)
    meta: Value = {"url": file, "filename": file, "dirname": folder}
    evaluator.names.update({"__filename": file, "__dirname": folder, "import.meta": meta})
    evaluator.read(code)
    evaluator.finish()
    return UNSEEN


def _source(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _parameter_name(node: Node) -> str:
    return _source(node).partition("=")[0].strip().replace("...", "*")


class _JavaScript(Evaluator):
    def read(self, code: str) -> None:
        root = Parser(_JAVASCRIPT).parse(parsable(code)).root_node
        if root.has_error:
            raise Unreadable("does not parse as JavaScript")
        self.evaluate(root)

    def run_body(self, function: Node) -> None:
        for pattern in _children(function.child_by_field_name("parameters")):
            if pattern.type in ("object_pattern", "array_pattern"):
                self._bind(pattern, self.look_up(_parameter_name(pattern)))
        body = function.child_by_field_name("body") or function.children[-1]
        result = self.evaluate(body)
        if body.type != "statement_block":
            self.names["return"] = result

    def _field(self, node: Node, name: str) -> Value:
        child = node.child_by_field_name(name)
        return self.evaluate(child) if child else UNKNOWN

    def evaluate(self, node: Node) -> Value:
        self.context.spend()
        match node.type:
            case "identifier" | "shorthand_property_identifier" | "import" | "this" | "meta_property":
                return self.look_up(_source(node))
            case "string" | "template_string":
                return self.concatenate(map(self.evaluate, _children(node)))
            case "string_fragment" | "number" | "true" | "false" | "null" | "property_identifier":
                return _source(node)
            case "unary_expression" if _source(node) == "-1":
                return "-1"
            case "escape_sequence":
                return unescape(_source(node))
            case "array":
                return self._list(_children(node))
            case "object":
                return self._object(node)
            case "member_expression":
                return self.member(self._field(node, "object"), text(self._field(node, "property")))
            case "subscript_expression":
                return self.item(self._field(node, "object"), self._field(node, "index"))
            case "ternary_expression":
                _, consequence, _ = map(self.evaluate, _children(node))
                return consequence
            case "call_expression" | "new_expression":
                return self._call(node)
            case "binary_expression":
                return self._operate(node)
            case "arrow_function" | "function_expression" | "function_declaration" | "method_definition":
                return self._function(node)
            case "await_expression" | "parenthesized_expression" | "template_substitution" | "sequence_expression":
                return [UNKNOWN, *map(self.evaluate, _children(node))][-1]
        self._statement(node)
        return UNKNOWN

    def _operate(self, node: Node) -> Value:
        left, right = self._field(node, "left"), self._field(node, "right")
        operator = _source(node.child_by_field_name("operator"))
        if operator == "+":
            return self.add(left, right)
        return right if operator in ("||", "??") else UNKNOWN

    def _statement(self, node: Node) -> None:
        children = _children(node)
        match node.type:
            case "variable_declarator":
                self._bind(children[0], self._field(node, "value"))
            case "assignment_expression":
                self._bind(children[0], self._field(node, "right"))
            case "augmented_assignment_expression":
                self._bind(children[0], self.add(self._field(node, "left"), self._field(node, "right")))
            case "for_in_statement":
                for each in self.turns(self._field(node, "right")):
                    self._bind(children[0], each)
                    self._field(node, "body")
            case "if_statement":
                self.evaluate(children[0])
                with self.assuming(lambda: _source(children[0])):
                    self.evaluate(children[1])
                self._field(node, "alternative")
            case "class_declaration":
                self.names[_source(children[0])] = self._object(children[-1])
                self._list(children[1:-1])
            case "return_statement" if children:
                self.names["return"] = self.evaluate(children[0])
            case "import_statement":
                self._import(children[0], self.module(text(self._field(node, "source"))))
            case "expression_statement" if children[0].type == "identifier" and UNKNOWN in _source(node):
                self.context.hold_unknown("code", "The code that it would run")
            case _:
                for child in sorted(children, key=lambda each: each.type not in _HOISTED):
                    self.evaluate(child)

    def _import(self, node: Node, module: Value) -> None:
        if node.type == "import_specifier":
            self.names[_source(_children(node)[-1])] = self.member(module, _source(node.children[0]))
        elif node.type == "identifier":
            self.names[_source(node)] = module
        else:
            for child in _children(node):
                self._import(child, module)

    def _bind(self, target: Node, value: Value) -> None:
        children = _children(target)
        match target.type:
            case "identifier":
                self.names[_source(target)] = value
            case "shorthand_property_identifier_pattern":
                self.names[_source(target)] = self.member(value, _source(target))
            case "pair_pattern":
                self._bind(children[1], self.member(value, _source(children[0])))
            case "object_assignment_pattern":
                given, default = self.member(value, _source(children[0])), self.evaluate(children[1])
                self.names[_source(children[0])] = default if text(given) == UNKNOWN else given
            case "object_pattern":
                for child in children:
                    self._bind(child, value)
            case "array_pattern":
                for index, child in enumerate(children):
                    is_rest = child.type == "rest_pattern"
                    self._bind(child, items(value)[index:] if is_rest else self.item(value, str(index)))
            case "rest_pattern":
                self._bind(children[0], value)
            case "member_expression" | "subscript_expression":
                self.store(self.evaluate(children[0]), text(self.evaluate(children[-1])), value)
            case _:
                self.evaluate(target)

    def _list(self, nodes: Iterable[Node]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if node.type == "spread_element":
                values += items(self.evaluate(_children(node)[0]))
                self.context.spend(len(values))
            else:
                values.append(self.evaluate(node))
        return values

    def _object(self, node: Node) -> dict[str, Value]:
        """An object, or the body of a class."""
        members: dict[str, Value] = {}
        for child in _children(node):
            first, *rest = _children(child) or [child]
            if child.type == "method_definition":
                members[_source(first)] = method = self._function(child)
                method.defaults["this"] = members
            elif child.type == "spread_element":
                members |= spread if isinstance(spread := self.evaluate(first), dict) else {}
                self.context.spend(len(members))
            elif rest:
                members[text(self.evaluate(first))] = self.evaluate(rest[-1])
            else:
                members[_source(child)[:80]] = self.evaluate(child)
        return members

    def _tagged(self, template: Node) -> str:
        """A tag such as `$` or `sql` quotes what is put into its template."""
        pieces: list[Value] = []
        for child in _children(template):
            value = self.evaluate(child)
            words = [text(each) for each in as_list(value)]
            pieces.append(shlex.join(words) if child.type == "template_substitution" else value)
        return self.concatenate(pieces)

    def _call(self, node: Node) -> Value:
        callee = self._field(node, "function" if node.type == "call_expression" else "constructor")
        given = node.child_by_field_name("arguments")
        if given and given.type == "template_string":
            return self.call(callee, [self._tagged(given)], {"shell": "true"})
        arguments = self._list(_children(given))
        options = next((each for each in arguments if isinstance(each, dict)), {})
        return self.call(callee, arguments, options)

    def _function(self, node: Node) -> Routine:
        single = node.child_by_field_name("parameter")
        parameters = [single] if single else _children(node.child_by_field_name("parameters"))
        names = [_parameter_name(each) for each in parameters]
        defaults = {name: self._field(each, "right") for name, each in zip(names, parameters, strict=True)}
        routine = self.define(Routine(names, node, defaults))
        if node.type == "function_declaration":
            self.names[_source(node.child_by_field_name("name"))] = routine
        return routine
