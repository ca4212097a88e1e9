"""Follows Python on its syntax tree."""

import ast
import os
import pathlib
import shutil
import subprocess
import warnings
from collections.abc import Iterable, Sequence

from ..context import Context
from ..text import UNKNOWN, UNSEEN, Stream, Unreadable, parsable
from . import computed
from .evaluator import MAX_NAME, Evaluator
from .values import Name, Routine, Value, as_list, items, text

_STAR_IMPORTS = {module.__name__: getattr(module, "__all__", []) for module in (os, shutil, subprocess, pathlib)}
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def read_python(context: Context, code: str, arguments: Sequence[str]) -> Stream:
    evaluator = _Python(context, arguments)
    evaluator.names["__file__"] = context.own_file
    evaluator.read(code)
    evaluator.finish()
    return UNSEEN


class _Python(Evaluator):
    def read(self, code: str) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(parsable(code, openers="").decode())
        except (SyntaxError, ValueError, MemoryError) as error:
            raise Unreadable(f"does not parse as Python ({error})") from error
        self._run(tree.body)

    def run_body(self, body: list[ast.stmt] | ast.expr) -> None:
        if isinstance(body, list):
            self._run(body)
        else:
            self.names["return"] = self.evaluate(body)

    def _run(self, statements: Iterable[ast.AST]) -> None:
        for statement in statements:
            self._statement(statement)

    def _statement(self, node: ast.AST) -> None:
        self.context.spend()
        match node:
            case ast.Expr(value=ast.Name(id=name)) if UNKNOWN in name:
                self.context.hold_unknown("code", "The code that it would run")
            case ast.Assign(targets=targets, value=value):
                result = self.evaluate(value)
                for target in targets:
                    self._bind(target, result)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._bind(target, self.evaluate(value))
            case ast.AugAssign(target=target, op=operator, value=value):
                self._bind(target, self._operate(self.evaluate(target), operator, self.evaluate(value)))
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.names[node.name] = self._function(node)
            case ast.For() | ast.AsyncFor():
                for each in self.turns(self.evaluate(node.iter)):
                    self._bind(node.target, each)
                    self._run(node.body)
                self._run(node.orelse)
            case ast.withitem(context_expr=value, optional_vars=ast.expr() as target):
                self._bind(target, self.evaluate(value))
            case ast.Return(value=ast.expr() as value):
                self.names["return"] = self.evaluate(value)
            case ast.If():
                self.evaluate(node.test)
                with self.assuming(lambda: ast.unparse(node.test)):
                    self._run(node.body)
                self._run(node.orelse)
            case ast.ClassDef():
                self._class(node)
            case ast.expr():
                self.evaluate(node)
            case _:
                self._run(ast.iter_child_nodes(node))

    def _class(self, node: ast.ClassDef) -> None:
        """A class shares the dict of its base, since either one's methods may set what the other's use."""
        members = next((base for base in self._list(node.bases) if isinstance(base, dict)), {})
        self._run([*node.decorator_list, *node.keywords])
        self.names = self.names.new_child()
        self._run(node.body)
        members |= self.names.maps[0]
        for method in self.names.maps[0].values():
            if isinstance(method, Routine) and method.parameters[:1] in (["self"], ["cls"]):
                method.defaults[method.parameters.pop(0)] = members
        self.names = self.names.parents
        self.names[node.name] = members
        for name in ("setUpClass", "setUp"):
            self.call(members.get(name, UNKNOWN), [], {})

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        """Imports go to the outermost scope, since a function may be followed after its surroundings have ended."""
        scope = self.names.maps[-1]
        for alias in node.names:
            if isinstance(node, ast.Import):
                module, top = self.module(alias.name), alias.name.partition(".")[0]
                scope[alias.asname or top] = module if alias.asname else self.module(top)
            elif alias.name == "*":
                for name in _STAR_IMPORTS.get(node.module or "", ()):
                    scope[name] = Name(f"{node.module}.{name}")
            else:
                scope[alias.asname or alias.name] = self.member(self.module(node.module or ""), alias.name)

    def _function(self, node: _Function) -> Routine:
        signature = node.args
        names = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        defaults = dict(zip(reversed(names), map(self.evaluate, reversed(signature.defaults)), strict=False))
        for each, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True):
            defaults[each.arg] = self.evaluate(default) if default else UNKNOWN
        self._run(getattr(node, "decorator_list", ()))
        if signature.vararg:
            names.append(f"*{signature.vararg.arg}")
        return self.define(Routine(names, node.body, defaults))

    def _bind(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(id=name):
                self.names[name] = value
            case ast.Attribute(value=owner, attr=name):
                self.store(self.evaluate(owner), name, value)
            case ast.Subscript(value=owner, slice=key):
                self.store(self.evaluate(owner), text(self.evaluate(key)), value)
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                for index, each in enumerate(targets):
                    if isinstance(each, ast.Starred):
                        self._bind(each.value, items(value)[index:])
                    else:
                        self._bind(each, self.member(value, str(index)) if isinstance(value, list) else UNKNOWN)
            case _:
                self.evaluate(target)

    def evaluate(self, node: ast.AST) -> Value:
        self.context.spend()
        match node:
            case ast.Constant(value=value):
                return _constant(value)
            case ast.Name(id=name):
                return self.look_up(name)
            case ast.Attribute(value=owner, attr=name):
                return self.member(self.evaluate(owner), name)
            case ast.Call():
                return self._call(node)
            case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
                return self._list(elements)
            case ast.Dict():
                pairs = zip(node.keys, node.values, strict=True)
                return {text(self.evaluate(key)) if key else UNKNOWN: self.evaluate(value) for key, value in pairs}
            case ast.JoinedStr(values=values):
                return self.concatenate(map(self.evaluate, values))
            case ast.FormattedValue(value=value) | ast.Await(value=value):
                return self.evaluate(value)
            case ast.BinOp():
                return self._operate(self.evaluate(node.left), node.op, self.evaluate(node.right))
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() as value)):
                return f"-{_constant(value)}"
            case ast.Subscript(value=owner, slice=ast.Slice(lower=lower, upper=upper)):
                bounds = [text(self.evaluate(each)) if each else "" for each in (lower, upper)]
                return computed.sliced(self.evaluate(owner), *bounds)
            case ast.Subscript():
                return self.item(self.evaluate(node.value), self.evaluate(node.slice))
            case ast.Yield(value=ast.expr() as value):
                earlier = self.names.maps[0].get("return")
                self.names["return"] = self.add(earlier if isinstance(earlier, list) else [], [self.evaluate(value)])
            case ast.NamedExpr():
                self._bind(node.target, result := self.evaluate(node.value))
                return result
            case ast.Lambda():
                return self._function(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return self._comprehend(node.generators, node.elt)
            case ast.DictComp():
                entries = self._comprehend(node.generators, ast.Tuple([node.key, node.value], ast.Load()))
                return {text(self.member(each, "0")): self.member(each, "1") for each in entries}
            case ast.IfExp() | ast.BoolOp():
                options = [self.evaluate(each) for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
                return options[1]  # The `a` of `a if test else b`, or the fallback in `given or fallback`.
            case _:
                self._run(ast.iter_child_nodes(node))
        return UNKNOWN

    def _call(self, node: ast.Call) -> Value:
        callee, arguments = self.evaluate(node.func), self._list(node.args)
        keywords: dict[str, Value] = {}
        for each in node.keywords:
            value = self.evaluate(each.value)
            if each.arg:
                keywords[each.arg] = value
            elif isinstance(value, dict):
                keywords |= value
            self.context.spend(len(keywords) // 8)
        return self.call(callee, arguments, keywords)

    def _list(self, nodes: list[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += items(self.evaluate(node.value))
                self.context.spend(len(values))
            else:
                values.append(self.evaluate(node))
        return values

    def _operate(self, left: Value, operator: ast.operator, right: Value) -> Value:
        match operator:
            case ast.Add():
                return self.add(left, right)
            case ast.Div():
                return computed.join_path(self.context, [left, right])
            case ast.Mod():
                named = right if isinstance(right, dict) else {}
                return computed.fill(self.context, computed.PERCENT, text(left), as_list(right), named)
            case ast.BitOr() if isinstance(left, Name) and isinstance(right, Name):
                return Name(f"{left.dotted}|{right.dotted}"[-MAX_NAME:])
        return UNKNOWN

    def _comprehend(self, generators: list[ast.comprehension], element: ast.expr) -> list[Value]:
        if not generators:
            return [self.evaluate(element)]
        values = []
        for each in self.turns(self.evaluate(generators[0].iter)):
            self._bind(generators[0].target, each)
            self._run(generators[0].ifs)
            with self.assuming(lambda: " and ".join(map(ast.unparse, generators[0].ifs))):
                values += self._comprehend(generators[1:], element)
        return values


def _constant(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    # Python refuses to print a huge integer.
    return UNKNOWN if isinstance(value, int) and value.bit_length() > 64 else str(value)
