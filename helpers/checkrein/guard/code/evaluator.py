"""What following Python and following JavaScript have in common: names, functions, loops and calls."""

import posixpath
import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from ..context import Context
from ..paths import CACHES
from ..text import UNKNOWN
from . import computed, library
from .values import Call, Name, Routine, Value, is_listing, items, text

MAX_NAME = 200
_MAX_CALL_DEPTH = 12
_SPELLINGS = re.compile(r"^(node:|builtins\.|globalThis\.|global\.|zx\.)|[./]promises\b|Sync$")
_SAME_MODULES = {"fs-extra": "fs", "graceful-fs": "fs", "posixpath": "os.path", "path.posix": "path"}
_SAME_MODULES |= {"fast-glob": "glob", "globby": "glob", "tinyglobby": "glob", "anyio": "pathlib", "trio": "pathlib"}
_EVALUATORS = re.compile(r"eval|exec|Function|vm\.(runIn\w+|Script|compileFunction)")


class Evaluator(ABC):
    def __init__(self, context: Context, arguments: Sequence[str]) -> None:
        self.context = context
        self.names: ChainMap[str, Value] = ChainMap()
        self.arguments = arguments
        self._uncalled: dict[Routine, None] = {}
        self._results: dict[tuple[Routine, str], Value] = {}
        self._has_searched = False
        """A loop has gone over a listing of files. Until then, no condition is worth reading."""
        context.runs_unseen_code()

    @abstractmethod
    def evaluate(self, node: Any) -> Value: ...

    @abstractmethod
    def read(self, code: str) -> None:
        """Parses and follows more code in the same scope."""

    @abstractmethod
    def run_body(self, code: Any, /) -> None:
        """Follows a function's body, leaving its result under the name `return`."""

    def finish(self) -> None:
        """A function that is never seen to be called may still be, by a framework or as a callback."""
        while self._uncalled:
            self.invoke(next(iter(self._uncalled)), [], {})

    def define(self, routine: Routine) -> Routine:
        self._uncalled[routine] = None
        return routine

    def look_up(self, name: str) -> Value:
        return self.names[name] if name in self.names else Name(name)

    def module(self, name: str) -> Name:
        name = _SPELLINGS.sub("", name)
        library.judge_import(self.context, name)
        return Name(_SAME_MODULES.get(name, name))

    def member(self, owner: Value, name: str) -> Value:
        if isinstance(owner, dict) and name in owner:
            return owner[name]
        if isinstance(owner, list) and re.fullmatch(r"-?\d{1,9}", name):
            return owner[int(name)] if -len(owner) <= int(name) < len(owner) else UNKNOWN
        if name == "default" and isinstance(owner, Name):
            return owner
        if isinstance(owner, Name):
            dotted = _SPELLINGS.sub("", f"{owner.dotted[-MAX_NAME:]}.{name}")
            return computed.constant(self.context, dotted, self.arguments) or Name(dotted, owner)
        return computed.attribute(owner, name) or Name(f".{name}", owner)

    def item(self, owner: Value, key: Value) -> Value:
        """`owner[key]`. Any item of a listing is as good as its first."""
        return self.member(owner, "0" if is_listing(owner) and key != "length" else text(key))

    def store(self, owner: Value, key: str, value: Value) -> None:
        if isinstance(owner, dict):
            owner[key] = value

    @contextmanager
    def assuming(self, condition: Callable[[], str]) -> Iterator[None]:
        """Under `if name.endswith(".pyc")`, a name that stood for any file stands for a tool's cache."""
        source = condition() if self._has_searched else ""
        cache = _cache_tested_for(source)
        names = re.findall(r"(?<![.\w])\w+", source) if cache else []
        wide = {name: value for name in names if (value := text(self.look_up(name))).endswith("*")}
        self.names.update({name: posixpath.join(posixpath.dirname(path), cache) for name, path in wide.items()})
        yield
        self.names.update(wide)

    def concatenate(self, values: Iterable[Value]) -> str:
        return self.context.bounded("".join([self.context.bounded(text(value)) for value in values]))

    def add(self, left: Value, right: Value) -> Value:
        if isinstance(left, list) or isinstance(right, list):
            joined = [each for side in (left, right) for each in (side if isinstance(side, list) else [UNKNOWN])]
            self.context.spend(len(joined))
            return joined
        return self.concatenate([left, right])

    def turns(self, iterable: Value) -> list[Value]:
        """The values of a loop's variable that are worth a turn each. Numbers all lead to the same place."""
        self._has_searched |= is_listing(iterable) or isinstance(items(iterable)[0], list)
        values = [UNKNOWN if isinstance(each, str) and each.isdigit() else each for each in items(iterable)]
        return list({each if isinstance(each, str) else id(each): each for each in values}.values())

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if isinstance(callee, Routine):
            return self.invoke(callee, arguments, keywords)
        if isinstance(callee, dict):
            return self._construct(callee, arguments, keywords)
        if not isinstance(callee, Name):
            return UNKNOWN
        call = Call(callee.dotted, callee.receiver, arguments, keywords)
        if (result := self._reflect(callee, call)) is not None:
            return result
        library.judge(self.context, call)
        result = computed.result(self.context, call)
        self._call_back(call, result)
        return Name(f"{call.name}()") if result is None else result

    def _reflect(self, callee: Name, call: Call) -> Value | None:
        """The result of a call that evaluates code, or that gives a module or a function."""
        if _EVALUATORS.fullmatch(call.name):
            return self._evaluate_text(call.text(len(call.arguments) - 1 if call.name == "Function" else 0))
        if call.name in ("require", "import", "__import__", "importlib.import_module"):
            return self.module(call.text(0))
        if call.name == "module.createRequire":
            return Name("require")
        if call.name in ("$", "execa.$", "execa.execa") and isinstance(call.get(0), dict):
            return callee
        if call.name == "getattr":
            return self.member(call.get(0), call.text(1))
        if call.name.endswith(("promisify", "functools.partial")) and len(call.arguments) == 1:
            return call.arguments[0]
        return None

    def _construct(self, members: dict[str, Value], arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if constructor := members.get("__init__") or members.get("constructor"):
            self.call(constructor, arguments, keywords)
        else:
            members.update(keywords)
        return members

    def _call_back(self, call: Call, result: Value | None) -> None:
        """`paths.forEach(f)`, `map(f, paths)` and `Thread(target=f, args=...)`."""
        method = call.method
        if method in ("forEach", "map", "flatMap"):
            function, values = call.get(0), call.get(1, default=call.receiver)
            for value in self.turns(values):
                self.call(function, [value], {})
        elif method in ("submit", "to_thread", "register", "partial") and call.arguments:
            self.call(call.arguments[0], call.arguments[1:], call.keywords)
        elif "target" in call.keywords and method in ("Thread", "Process"):
            self.call(call.keywords["target"], items(call.keywords.get("args", [])), {})
        elif method == "then":
            self.call(call.get(0), [call.receiver], {})
        elif result and call.arguments and isinstance(call.arguments[-1], Routine) and not call.name.startswith("."):
            self.invoke(call.arguments[-1], [UNKNOWN, result], {})  # Node's `(error, result) => ...`

    def _evaluate_text(self, code: str) -> Value:
        if UNKNOWN in code:
            self.context.hold_unknown("eval", "The code that it would evaluate")
        else:
            self.context.spend(len(code))
            self.read(code)
        return UNKNOWN

    def invoke(self, routine: Routine, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Follows a function once for each set of arguments, which also ends recursion."""
        given = routine.defaults | keywords
        positional = iter(arguments)
        for name in routine.parameters:
            value = list(positional) if name.startswith("*") else next(positional, given.get(name, UNKNOWN))
            given[name.lstrip("*")] = value
        key = routine, _summary(list(given.values()))
        if key in self._results or (len(self.names.maps) > _MAX_CALL_DEPTH and routine not in self._uncalled):
            return self._results.get(key, UNKNOWN)
        self._uncalled.pop(routine, None)
        self._results[key] = UNKNOWN
        self.names = self.names.new_child({**given, "return": UNKNOWN})
        self.run_body(routine.body)
        self._results[key], self.names = self.names["return"], self.names.parents
        return self._results[key]


def _cache_tested_for(condition: str) -> str:
    """The name of a tool's cache, if the condition holds for nothing but such names."""
    alternatives = re.split(r"\bor\b|\|\|", condition)
    names: list[list[str]] = [re.findall(r"""['"]([\w.*]+)['"]""", alternative) for alternative in alternatives]
    are_caches = all(each and all(map(CACHES.search, each)) for each in names)
    return names[0][0] if are_caches and not re.search(r"\bnot\b|!", condition) else ""


def _summary(value: Value, depth: int = 3) -> str:
    """Tells apart the calls of one function that are worth following separately."""
    if isinstance(value, dict):
        value = list(islice(value.values(), 64))
    if isinstance(value, list):
        return f"[{','.join(_summary(each, depth - 1) for each in value[:64])}]" if depth else ""
    if isinstance(value, str):
        return "" if value.isdigit() else str(hash(value))
    return value.dotted if isinstance(value, Name) else str(id(value))
