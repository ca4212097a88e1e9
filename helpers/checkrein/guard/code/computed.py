"""The results of the library calls with which code builds paths and commands."""

import posixpath
import re
import shlex
import tempfile
from collections.abc import Sequence
from itertools import zip_longest

from ..context import Context
from ..text import MANY, UNKNOWN, words
from .values import Call, Name, Value, is_listing, items, text

_JOINS = words("os.path.join pathlib.Path pathlib.PurePath pathlib.PosixPath path.resolve")
_UNCHANGED = words(
    "str String os.fspath os.path.normpath path.normalize sorted list tuple set reversed iter Array.from"
    " textwrap.dedent compile sqlalchemy.text sqlalchemy.sql.text psycopg2.sql.SQL psycopg.sql.SQL tqdm.tqdm"
    " url.fileURLToPath Promise.all"
)
_UNCHANGED_METHODS = words(
    "strip rstrip lstrip trim encode decode toString as_posix copy filter sort slice toSorted reverse catch"
)
_TEMPORARY = words("tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory tempfile.NamedTemporaryFile")
BRACES = re.compile(r"\{(\w*)[^{}]*\}")
PERCENT = re.compile(r"%(?:\((\w+)\))?[-\d.]*[sdrf]")


def constant(context: Context, dotted: str, arguments: Sequence[str]) -> Value | None:
    match dotted:
        case "sys.executable":
            return "python"
        case "process.execPath":
            return "node"
        case "sys.argv" if arguments:
            return [UNKNOWN, *arguments]
        case "os.sep" | "os.path.sep" | "path.sep":
            return "/"
    owner, _, name = dotted.rpartition(".")
    return context.variables.get(name) if owner in ("os.environ", "process.env") else None


def attribute(path: Value, name: str) -> Value | None:
    if not isinstance(path, str):
        return None
    match name:
        case "parent":
            return _parent(path)
        case "parents":
            return [path := _parent(path) for _ in range(8)]
        case "stem":
            return posixpath.splitext(posixpath.basename(path))[0]
        case "path" if path.endswith("*"):  # An entry of `os.scandir`.
            return path
        case "name":  # A temporary file's is its whole path.
            return path if path.endswith(f"/{UNKNOWN}") else posixpath.basename(path)
    return None


def _parent(path: str) -> str:
    return UNKNOWN if path == UNKNOWN else posixpath.dirname(path) or "."


def sliced(owner: Value, start: str, end: str) -> Value:
    """Part of a listing is still many files."""
    if is_listing(owner):
        return owner
    are_numbers = re.fullmatch(r"(-?\d{1,9})?:(-?\d{1,9})?", f"{start}:{end}")
    if are_numbers and isinstance(owner, str | list) and UNKNOWN not in owner:
        return owner[int(start) if start else None : int(end) if end else None]
    return UNKNOWN


def fill(
    context: Context, placeholder: re.Pattern[str], template: str, values: list[Value], named: dict[str, Value]
) -> str:
    """`str.format` and the `%` operator."""
    remaining, numbered = iter(values), {str(index): value for index, value in enumerate(values)} | named

    def value_of(match: re.Match[str]) -> str:
        return context.bounded(text(numbered.get(match[1], UNKNOWN) if match[1] else next(remaining, UNKNOWN)))

    return context.bounded(placeholder.sub(value_of, template))


def join_path(context: Context, parts: Sequence[Value]) -> str:
    return context.bounded(posixpath.join(*map(text, parts))) if parts else "."


def result(context: Context, call: Call) -> Value | None:
    name = call.name
    if name.startswith("."):
        return _method_result(context, call)
    if name in _UNCHANGED:
        return call.get(0)
    if name == "filter":
        return call.get(1)
    if name in _JOINS:
        return join_path(context, call.arguments)
    if name in _TEMPORARY or name == "tempfile.mkstemp":
        path = posixpath.join(call.keyword("dir", tempfile.gettempdir()), UNKNOWN)
        return [UNKNOWN, path] if name == "tempfile.mkstemp" else path
    for family in (_path_result, _collection_result, _other_result):
        if (found := family(context, call)) is not None:
            return found
    return None


def _path_result(context: Context, call: Call) -> Value | None:
    first = call.text(0)
    match call.name:
        case "os.path.basename" | "path.basename":
            return posixpath.basename(first)
        case "os.path.splitext":
            return list(posixpath.splitext(first))
        case "URL" if isinstance(call.get(1, default=[]), str):
            return join_path(context, [_parent(call.text(1)), first])
        case "path.join":
            return context.bounded(posixpath.normpath("/".join(map(text, call.arguments))))
        case "os.path.abspath" | "os.path.realpath":
            return context.locate(first)
        case "os.path.dirname" | "path.dirname":
            return _parent(first)
        case "os.path.expanduser" | "os.path.expandvars":
            return _at_home(context, first)
        case "pathlib.Path.home" | "os.homedir":
            return context.variables["HOME"]
        case "os.getcwd" | "pathlib.Path.cwd" | "process.cwd":
            return context.cwd
        case "tempfile.gettempdir" | "os.tmpdir":
            return tempfile.gettempdir()
        case "fs.mkdtemp":
            return first + UNKNOWN
        case "os.getenv" | "os.environ.get":
            return context.variables.get(first, call.get(1))
    return None


def _collection_result(context: Context, call: Call) -> Value | None:
    first = call.text(0)
    match call.name:
        case name if re.fullmatch(r"glob(\.\w*(glob|sync|async)\w*)?|fs\.glob", name):
            patterns = items(call.get(0)) if first == UNKNOWN else [first]
            return [MANY if each == UNKNOWN else text(each) for each in patterns]
        case "os.listdir" | "fs.readdir":
            return ["*"]
        case "os.scandir":
            return [posixpath.join(first, "*")]
        case "os.walk":
            return _walk(first)
        case name if name.endswith((".scan_iter", ".keys")) and "redis" in name.lower():
            return ["*"]
        case "enumerate":
            return [[UNKNOWN, each] for each in items(call.get(0))]
        case "zip":
            context.spend(sum(len(items(each)) for each in call.arguments))
            return [list(row) for row in zip_longest(*map(items, call.arguments), fillvalue=UNKNOWN)]
        case "dict" if not call.arguments:
            return call.keywords
        case "next":
            return items(call.get(0))[0]
        case "Object.keys" | "Object.values" | "Object.entries":
            return _method_result(context, Call(call.name.removeprefix("Object"), call.get(0), [], {}))
        case name if name.startswith(("fnmatch.", "itertools.", "random.", "natsort")):
            return next(filter(is_listing, call.arguments), None)
    return None


def _walk(folder: str) -> Value:
    return [[posixpath.join(folder, "**"), ["*"], ["*"]]]


def _other_result(context: Context, call: Call) -> Value | None:
    first = call.text(0)
    match call.name:
        case "sh.Command":
            return Name(f"sh.{posixpath.basename(first)}")
        case "shutil.which":
            return first
        case "shlex.quote":
            return shlex.quote(first)
        case "shlex.join":
            return context.bounded(shlex.join(map(text, items(call.get(0)))))
        case "shlex.split":
            return _shell_words(context, first)
        case "sqlite3.connect" | "duckdb.connect" | "better-sqlite3" | "sqlalchemy.create_engine" | "sqlite3.Database":
            return Name("memory") if first.endswith((":memory:", "sqlite://")) or not call.arguments else None
        case "open" | "io.open":
            return Name("file", first)
        case "fs.readFile":
            return context.written_text(first) or None
        case "file.read" if isinstance(call.receiver, Name):
            return context.written_text(text(call.receiver.receiver)) or UNKNOWN
    return None


def _shell_words(context: Context, line: str) -> Value:
    context.spend(len(line))
    try:
        return list(shlex.split(line))
    except ValueError:
        return UNKNOWN


def _at_home(context: Context, path: str) -> str:
    return re.sub(r"^(~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: context.variables["HOME"], path)


def _method_result(context: Context, call: Call) -> Value | None:
    method, owner = call.name[1:], call.receiver
    if method in _UNCHANGED_METHODS:
        return owner
    if isinstance(owner, list):
        return _list_result(context, call, owner)
    if isinstance(owner, dict):
        return _dict_result(context, call, owner)
    return _text_result(context, call, text(owner))


def _dict_result(context: Context, call: Call, owner: dict[str, Value]) -> Value | None:
    context.spend(len(owner))
    match call.name:
        case ".get":
            return owner.get(call.text(0), call.get(1))
        case ".items" | ".entries":
            return [[key, value] for key, value in owner.items()]
        case ".keys":
            return list(owner)
        case ".values":
            return list(owner.values())
    return None


def _text_result(context: Context, call: Call, subject: str) -> Value | None:
    """The methods of strings and of paths."""
    method, first = call.name[1:], call.text(0)
    match method:
        case "format":
            return fill(context, BRACES, subject, call.arguments, call.keywords)
        case "join":
            return _joined(context, subject, items(call.get(0)))
        case "split":
            context.spend(len(subject) // 4)
            return list(subject.split(call.text(0, default="") or None))
        case "replace" if len(call.arguments) > 1 and first:
            return _joined(context, call.text(1), list(subject.split(first)))
        case "lower" | "toLowerCase":
            return subject.lower()
        case "removesuffix":
            return subject.removesuffix(first)
        case "removeprefix":
            return subject.removeprefix(first)
        case "walk":
            return _walk(subject)
        case "resolve" | "absolute":
            return context.locate(subject)
        case "expanduser":
            return _at_home(context, subject)
        case "joinpath":
            return join_path(context, [subject, *call.arguments])
        case "with_name":
            return posixpath.join(_parent(subject), first)
        case "with_suffix":
            return posixpath.splitext(subject)[0] + first
        case "glob" | "rglob" | "iterdir":
            return [join_path(context, [subject, "**" if method == "rglob" else "", call.get(0, default="*")])]
    return None


def _joined(context: Context, separator: str, values: list[Value]) -> str:
    context.spend(len(values) * (1 + len(separator) // 64) + sum(len(text(each)) for each in values) // 64)
    return context.bounded(separator.join(map(text, values)))


def _list_result(context: Context, call: Call, owner: list[Value]) -> Value | None:
    added = call.arguments
    if call.name in (".extend", ".concat"):
        added = [each for argument in call.arguments for each in items(argument)]
    context.spend(len(added))
    match call.name:
        case ".append" | ".push" | ".extend":
            owner += added
        case ".unshift":
            context.spend(len(owner))
            owner[:0] = added
        case ".insert" if call.get(0) == "0":
            context.spend(len(owner))
            owner[:0] = added[1:]
        case ".pop":
            return items(owner)[-1]
        case ".shift" | ".find":
            return items(owner)[0]
        case ".concat":
            context.spend(len(owner))
            return owner + added
        case ".join":
            return _joined(context, call.text(0, default=","), owner)
    return None
