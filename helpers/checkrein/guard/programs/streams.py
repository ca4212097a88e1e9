"""What text tools print, so that the next command in a pipe can be judged, and the few ways in which they write."""

import posixpath
import re
import tempfile
from itertools import zip_longest

from .. import paths
from ..argv import without_leading
from ..code.sketch import read_sketch
from ..text import MANY, NOTHING, UNKNOWN, UNSEEN, Stream, has_wildcard, unescape
from .invocation import Handler, Invocation

_PROCESSES = Stream("*")
"""A listing of processes is a wildcard, so that `kill` can tell it from one number."""
_ADDRESS = r"(?:[\d$,~+!\s]|/(?:\\.|[^/\\\n])*+/I?)*+"
_SUBSTITUTE = r"s(?P<mark>[/|#,@:!])(?:(?:\\.|(?!(?P=mark))[^\\])*+(?P=mark)){2}[gpiImM\d]*+"
_SED_COMMAND = re.compile(rf"{_ADDRESS}(?:{_SUBSTITUTE}|[aic](?:\\.|[^\n])*+|[pPdDqQnNgGhHxl={{}};])", re.DOTALL)
_SED_EFFECT = re.compile(rf"{_ADDRESS}([wWe])[ \t]*([^\n]*)")


def _echo(call: Invocation) -> Stream:
    options = call.words[0] if call.words and re.fullmatch(r"-[neE]+", call.words[0]) else ""
    text = " ".join(call.words[1:] if options else call.words)
    return Stream((unescape(text) if "e" in options else text) + "\n")


def _printf(call: Invocation) -> Stream:
    """The template is used again for as long as values are left."""
    template, *values = without_leading("--", call.words) or [""]
    pieces = re.split(r"%[-\d.]*[a-z]", unescape(template))
    slots, printed = len(pieces) - 1, []
    for start in range(0, len(values), slots) if slots and values else [0]:
        pairs = zip_longest(pieces, values[start : start + slots], fillvalue="")
        printed.append(call.context.bounded("".join(piece + value for piece, value in pairs)))
    return Stream("".join(printed))


def _select(call: Invocation) -> Stream:
    """Their output is some of their input's lines, unchanged."""
    stdin = call.context.stdin
    files = [name for name in call.operands if name != "-"]
    if call.name == "cat" and files:
        return Stream(file=call.context.locate(files[0])) if len(files) == 1 else UNSEEN
    if call.name == "cat" or (stdin.file is None and stdin != NOTHING and not call.arguments.has("-o -c -l -r")):
        return stdin
    return UNSEEN


def _is_file_name(name: str) -> bool:
    return "." in posixpath.basename(name).rstrip(".")[1:]


def files_under(names: list[str]) -> Stream:
    """The output of a program that lists some of the files in these places."""
    return Stream("\n".join(name if _is_file_name(name) else f"{name}/**/*" for name in names))


def _search(call: Invocation) -> Stream:
    if call.arguments.has("-l --files-with-matches") and call.operands[1:]:
        return files_under(call.operands[1:])
    return _select(call)


def _transform(call: Invocation) -> Stream:
    """Whatever is cut from a list of processes is still a list of processes."""
    return call.context.stdin if call.context.stdin == _PROCESSES else UNSEEN


def _sed(call: Invocation) -> Stream:
    scripts = call.arguments.values("-e --expression") or [each for each in call.operands[:2] if each][:1]
    script, position = "\n".join(scripts), 0
    # Skips the commands that only print.
    while command := _SED_COMMAND.match(script, position):
        position = command.end()
    if script[position:].strip() or call.arguments.has("-f --file"):
        call.context.may_write()
    if effect := _SED_EFFECT.match(script, position):
        if effect[1] == "e":
            call.context.read("shell", effect[2] or UNKNOWN)
        else:
            paths.change(call.context, effect[2], "write")
    return _transform(call)


def _awk(call: Invocation) -> Stream:
    program = "".join(call.operands[:1])
    has_odd_option = any(not option.startswith(("-F", "-v")) for option in call.arguments.options)
    if has_odd_option or re.search("system|getline|@", program) or re.search("[>|]", program.partition("print")[2]):
        call.context.runs_unseen_code()
        read_sketch(call.context, program)
        given = dict(each.partition("=")[::2] for each in call.arguments.values("-v"))
        for name, variable in re.findall(r'>\s*(?:"([^"]+)"|(\w+))\s*(?:[;}]|$)', program):
            paths.change(call.context, name or given.get(variable, ""), "write")
        if re.search(r'\|\s*"(?:ba)?sh"', program):
            call.context.hold_unknown("command", "The command that awk would build")
    return _transform(call)


def _ls(call: Invocation) -> Stream:
    names = [name if has_wildcard(name) or _is_file_name(name) else MANY for name in call.operands] or [MANY]
    return Stream("\n".join(names))


def _mktemp(call: Invocation) -> Stream:
    template = call.operands[0].replace("XXX", UNKNOWN) if call.operands and not call.arguments.has("-t") else ""
    usual_folder = "" if template and not call.arguments.has("--tmpdir") else tempfile.gettempdir()
    folder = call.arguments.value("-p --tmpdir", usual_folder)
    return Stream(posixpath.join(folder, template or UNKNOWN))


def _print_path(call: Invocation) -> Stream:
    """Programs that print a path that is made from their operand."""
    context, operand = call.context, "".join(call.operands[:1])
    match call.name:
        case "pwd":
            return Stream(context.cwd)
        case "dirname":
            return Stream(UNKNOWN if operand == UNKNOWN else posixpath.dirname(operand) or ".")
        case "basename":
            return Stream(posixpath.basename(operand).removesuffix("".join(call.operands[1:2])))
        case "realpath" | "readlink":
            return Stream(context.resolve(operand))
    return Stream(f"/usr/bin/{operand}" if operand else UNKNOWN)


HANDLERS: dict[str, Handler] = {
    "echo": _echo,
    "printf": _printf,
    "cat tac head tail sort uniq shuf": _select,
    "grep egrep fgrep rg": _search,
    "cut tr": _transform,
    "sed": _sed,
    "awk": _awk,
    "ls": _ls,
    "seq": lambda call: Stream(f"0{UNKNOWN}"),  # Numbers, which are no list of files.
    "mktemp": _mktemp,
    "pwd dirname basename realpath readlink which command": _print_path,
    "ps pgrep pidof": lambda call: _PROCESSES,
    ": true false test [ set shopt exit sleep mkdir": lambda call: NOTHING,
}
