"""Steps through a script, keeping track of its folder, variables, functions and pipes."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, assert_never

from .. import paths
from ..argv import split
from ..context import Context
from ..text import MANY, NOTHING, UNKNOWN, UNSEEN, Stream, quote, words
from .expand import BREAK, OR, Expander
from .parse import parse
from .syntax import Assignment, Block, Choice, Command, Function, Loop, Pipeline, Redirect, Statement, Variable

_DECLARATIONS = words("export local declare typeset readonly")
_MAX_CHOICES = 32
_HARMLESS_VARIABLES = words("LANG LC_ALL LC_COLLATE LC_CTYPE TZ NO_COLOR COLUMNS IFS")


def read_shell(context: Context, code: str, arguments: Sequence[str]) -> Stream:
    shell = _Shell(context)
    if context.depth > 1:  # The terminal's own arguments are not known.
        shell.set_arguments(arguments)
    output = shell.run(parse(code))
    # A terminal outlives the call, so a function that is only defined here may be called by the next one.
    while shell.uncalled:
        shell.call(shell.uncalled.pop(), [UNKNOWN])
    return output


class _OutputFile(NamedTuple):
    path: str
    appends: bool


@dataclass
class _Shell:
    context: Context
    functions: dict[str, Statement] = field(default_factory=dict)
    uncalled: set[str] = field(default_factory=set)
    calling: set[str] = field(default_factory=set)
    pushed_folders: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._expand = Expander(self.context, self._output_of)

    def run(self, statement: Statement) -> Stream:
        match statement:
            case Command():
                outputs = [self._command(statement) for _ in self._expand.turns()]
                return self._concatenate(dict.fromkeys(outputs))
            case Block():
                return (self._subshell() if statement.is_subshell else self)._block(statement)
            case Pipeline():
                stream = self.context.stdin
                for stage in statement.stages:
                    stream = self._subshell(stream).run(stage)
                return stream
            case Choice():
                return self._choose(statement)
            case Loop():
                values = [word for _ in self._expand.turns() for word in self._expand.words(statement.values)]
                return self._concatenate(self._turn(statement, value) for value in dict.fromkeys(values or [UNKNOWN]))
            case Function():
                self.functions[statement.name] = statement.body
                self.uncalled.add(statement.name)
                return NOTHING
            case _:
                assert_never(statement)

    def set_arguments(self, arguments: Sequence[str]) -> None:
        self.context.variables.update(zip_longest("123456789", arguments[:9], fillvalue=""))
        self.context.variables["@"] = BREAK.join(arguments)

    def call(self, name: str, arguments: Sequence[str]) -> Stream:
        outer = self._arguments()
        self.uncalled.discard(name)
        self.calling.add(name)
        self.set_arguments(arguments)
        output = self.run(self.functions[name])
        self.set_arguments(outer)
        self.calling.remove(name)
        return output

    def _arguments(self) -> list[str]:
        return [each for each in self.context.variables.get("@", UNKNOWN).split(BREAK) if each]

    def _subshell(self, stdin: Stream | None = None) -> "_Shell":
        return _Shell(self.context.child(stdin=stdin), self.functions, self.uncalled, self.calling)

    def _output_of(self, statement: Statement) -> str:
        return self._text_of(self._subshell().run(statement))

    def _text_of(self, stream: Stream) -> str:
        return stream.text if stream.file is None else self.context.written_text(stream.file) or UNKNOWN

    def _concatenate(self, outputs: Iterable[Stream]) -> Stream:
        streams = [stream for stream in outputs if stream != NOTHING]
        if len(streams) == 1:
            return streams[0]
        texts = (f"{UNKNOWN}\n" if stream.text == UNKNOWN else stream.text for stream in streams)
        return Stream(self.context.bounded("".join(texts)))

    def _turn(self, loop: Loop, value: str) -> Stream:
        self._set(loop.variable, value)
        return self.run(loop.body)

    def _choose(self, choice: Choice) -> Stream:
        """Each branch starts from the same state. Afterwards a variable may have the value that any of them left."""
        context, outputs = self.context, []
        cwd, before = context.cwd, context.variables
        after, folder = dict(before), cwd
        for branch in choice.branches:
            context.spend(len(before) // 16)
            context.cwd, context.variables = cwd, dict(before)
            outputs.append(self.run(branch))
            folder = folder if context.cwd == cwd else context.cwd
            for name, value in context.variables.items() - before.items():
                after[name] = _any_of([*after.get(name, value).split(OR), *value.split(OR)])
        context.cwd, context.variables = folder, after
        return self._concatenate(outputs)

    def _block(self, block: Block) -> Stream:
        outer = self.context.stdin
        target, *others = [self._open(block.redirects) for _ in self._expand.turns()]
        for other in others:
            self._deliver(UNSEEN, other)
        output = self._concatenate([self.run(statement) for statement in block.statements])
        self.context.stdin = outer
        return self._deliver(output, target)

    def _command(self, command: Command) -> Stream:
        outer = self.context.stdin
        line = self._expand.words(command.words)
        target = self._open(command.redirects)
        # In `A=1 program`, the value is for that program alone.
        passing = command.assignments if line and line[0] not in _DECLARATIONS else []
        earlier = {each.name: self.context.variables.get(each.name, UNKNOWN) for each in passing}
        for assignment in command.assignments:
            self._assign(assignment)
        passed_through = self.context.stdin if command.redirects else NOTHING  # $(< file)
        output = self._dispatch(line) if line else passed_through
        self.context.variables.update(earlier)
        self.context.stdin = outer
        return self._deliver(output, target)

    def _assign(self, assignment: Assignment) -> None:
        values = [self._value_of(assignment) for _ in self._expand.turns()]
        self._set(assignment.name, _any_of(values))

    def _value_of(self, assignment: Assignment) -> str:
        before = self._expand.words([(Variable(assignment.name, quoted=True),)]) if assignment.appends else []
        if assignment.is_array:
            return self.context.bounded(BREAK.join([*before, *self._expand.words(assignment.values)]))
        return self.context.bounded("".join([*before, *map(self._expand.text, assignment.values)]))

    def _set(self, name: str, value: str) -> None:
        self.context.variables[name] = value
        if name.isupper() and name not in _HARMLESS_VARIABLES:
            self.context.may_write()  # PATH, PAGER and their like can make any program do anything.

    def _open(self, redirects: list[Redirect]) -> _OutputFile | None:
        """Applies redirects, and returns the file that takes standard output."""
        target = None
        for redirect in redirects:
            operator = redirect.operator
            if operator == "<<":
                self.context.stdin = Stream(self._expand.text(redirect.target))
                continue
            for name in self._expand.words([redirect.target]):
                if operator == "<":
                    self.context.stdin = Stream(file=self.context.locate(name))
                elif operator.endswith("&") and (name.rstrip("-").isdigit() or name == "-" or operator == "<&"):
                    continue
                elif redirect.descriptor in ("", "1") and target is None:
                    target = _OutputFile(self.context.locate(name), appends=">>" in operator)
                else:
                    paths.change(self.context, name, "append" if ">>" in operator else "write")
        return target

    def _deliver(self, output: Stream, target: _OutputFile | None) -> Stream:
        if target is None:
            return output
        paths.put(self.context, target.path, output, append=target.appends)
        return NOTHING

    def _dispatch(self, line: list[str]) -> Stream:
        name, *rest = line
        # A function that calls its own name is taken to mean the program, as the alias `ls='ls -l'` does.
        if name in self.functions and name not in self.calling:
            return self.call(name, rest)
        if name in self.calling and _forks(self.functions[name]):
            self.context.runs_unseen_code()
            self.context.hold("destructive", "destructive.fork-bomb", f"{quote(name)} starts itself without end.")
            return UNSEEN
        return self._builtin_or_program(line)

    def _builtin_or_program(self, line: list[str]) -> Stream:
        name, *rest = line
        self.context.tally.commands[tuple(line)] = None
        operands = [word for word in rest if word == "-" or not word.startswith("-")]
        match name:
            case "builtin" | "command" if rest and not rest[0].startswith("-"):
                return self._dispatch(rest) if rest[0] not in self.functions else self.context.run(rest)
            case "cd" | "pushd" | "popd":
                self._change_folder(name, operands)
            case "eval":
                return self._evaluate(" ".join(rest))
            case "source" | "." if rest:
                return self._source(rest[0])
            case "read" | "mapfile" | "readarray":
                self._read(split(rest, "-d -n -N -p -u").operands, as_array=name != "read" or "-a" in rest)
            case "printf" if rest[:1] == ["-v"] and rest[1:]:
                self._set(rest[1], self.context.run([name, *rest[2:]]).text)
            case "set" if (given := split(rest, "-o", options_first=True).operands) and given[0][:1] != "+":
                self.set_arguments(given)
            case "shift":
                count = int(rest[0]) if rest and re.fullmatch("[0-9]", rest[0]) else 1
                self.set_arguments(self._arguments()[count:] or [UNKNOWN])
            case "unset":
                self.context.variables.update(dict.fromkeys(operands, ""))
            case "trap" if operands[1:] and operands[0] != "-":
                self.context.read("shell", operands[0])
            case "alias":
                for definition in operands:
                    self._alias(definition)
            case _ if name in _DECLARATIONS:
                for variable, _, value in (each.partition("=") for each in operands if "=" in each):
                    self._set(variable, value)
            case _:
                return self.context.tally.launch(self.context, line)
        return NOTHING

    def _change_folder(self, name: str, operands: list[str]) -> None:
        context = self.context
        if name == "popd":
            target = self.pushed_folders.pop() if self.pushed_folders else UNKNOWN
        elif operands == ["-"]:
            target = context.variables.get("OLDPWD", UNKNOWN)
        else:
            target = operands[0] if operands else context.variables["HOME"]
        if name == "pushd":
            self.pushed_folders.append(context.cwd)
        context.variables["OLDPWD"], context.cwd = context.cwd, posixpath.normpath(context.locate(target))

    def _evaluate(self, code: str) -> Stream:
        if UNKNOWN in code:
            self.context.hold_unknown("eval", "The code that the shell would evaluate")
            return UNSEEN
        self.context.spend(len(code))
        return self.run(parse(code))

    def _source(self, name: str) -> Stream:
        if name == "/dev/stdin":
            return self._evaluate(self._text_of(self.context.stdin))
        return self.context.read("shell", self.context.script(name) or "", [UNKNOWN])

    def _alias(self, definition: str) -> None:
        name, _, code = definition.partition("=")
        self.context.read("shell", code)
        if code:
            self.functions[name] = Command([*((word,) for word in code.split()), (Variable("@", quoted=True),)])

    def _read(self, names: list[str], *, as_array: bool) -> None:
        names, text = names or ["REPLY"], self.context.bounded(self._text_of(self.context.stdin))
        lines = [MANY if line == UNKNOWN else line for line in text.strip().splitlines()] or [MANY]
        rows = [line.split(maxsplit=len(names) - 1) for line in lines]
        for index, name in enumerate(names):
            column = [row[index] if len(row) == len(names) else MANY for row in rows[: _MAX_CHOICES + 1]]
            self._set(name, BREAK.join(lines) if as_array else _any_of(column, too_many=MANY))


def _any_of(values: list[str], too_many: str = UNKNOWN) -> str:
    choices = dict.fromkeys(values)
    return OR.join(choices) if len(choices) <= _MAX_CHOICES else too_many


def _forks(body: Statement) -> bool:
    """Whether a function is nothing but one command piped into itself."""
    match body:
        case Block(statements=[only]):
            return _forks(only)
        case Pipeline(stages=[first, second]):
            return first == second
    return False
