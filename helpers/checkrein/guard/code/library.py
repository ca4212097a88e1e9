"""Judges one library call in Python or JavaScript."""

import re

from .. import paths
from ..context import Context
from ..programs import services
from ..tables import libraries as known
from ..text import UNKNOWN, Stream, quote
from .values import Call, Name, Value, as_list, items, text

_POWERFUL = ("os", "shutil", "subprocess", "fs", "child_process", UNKNOWN)
_COMMAND_AS_ATTRIBUTES = re.compile(
    r"(?:sh(?:\.contrib)?|shelljs|plumbum\.(?:cmd|local))\.([\w.-]+)|git\.Repo.*\.(git\.\w+)"
)
_TEXT_CALLS = re.compile(
    r"^(print|console\.|logging\.|re\.|assert|len$)|\.(write\w*|replace|startswith|endswith|find|append)$"
)


def judge_import(context: Context, module: str) -> None:
    if re.match(r"((usr\.)?plugins\.)?checkrein\b", module):
        context.hold("protected", "protected.checkrein-code", f"It imports {quote(module)}, Checkrein's own code.")
    elif module.startswith(("http://", "https://", "data:")):
        context.hold_unknown("download", "The module that it would download and run")


def judge(context: Context, call: Call) -> None:
    if any(call.keywords.get(name) in ("true", "True") for name in ("dry_run", "dryRun", "DryRun", "dry")):
        return
    if call.owner in _POWERFUL and UNKNOWN in call.method:
        context.hold_unknown("call", f"Which function of {quote(call.owner)} it would call")
    _judge_files(context, _as_path_method(call))
    _judge_processes(context, call)
    if call.name.endswith("settings.configure"):
        context.tally.database_is_in_memory = _is_in_memory(call.keywords.get("DATABASES", ""))
    if not call.name.startswith("memory.") and not context.tally.database_is_in_memory:
        _judge_stores(context, call)
    if not _TEXT_CALLS.search(call.name):
        given = (*call.arguments, *call.keywords.values())
        services.judge_reach(context, [each for each in given if isinstance(each, str)])


def _is_in_memory(databases: Value) -> bool:
    """Whether every database in Django's settings is a throwaway."""
    settings = list(databases.values()) if isinstance(databases, dict) else [""]
    return all(isinstance(each, dict) and each.get("NAME", ":memory:") == ":memory:" for each in settings)


def _as_path_method(call: Call) -> Call:
    """`Path.unlink(path)` and `unknown().unlink()` are both `.unlink`."""
    if call.name.startswith("pathlib.Path.") and call.arguments:
        return Call(f".{call.method}", call.arguments[0], call.arguments[1:], call.keywords)
    if call.name.endswith(("().unlink", "().write_text", "().write_bytes")):
        return Call(f".{call.method}", call.receiver, call.arguments, call.keywords)
    return call


def _judge_files(context: Context, call: Call) -> None:
    name, method = call.name, call.method
    is_recursive = call.flag("recursive") or ("tree" in method and name not in known.TARGETS)
    if method in known.REMOVING_METHODS and is_recursive:
        paths.change(context, call.text(0, "path"), "delete", recursive=True)
    elif name == ".write_text":
        paths.put(context, text(call.receiver), Stream(call.text(0)))
    elif name == "fs.writeFile":
        paths.put(context, call.text(0), Stream(call.text(1)))
    elif target := known.TARGETS.get(name):
        named = call.receiver if target.position == known.RECEIVER else call.get(target.position, target.keywords)
        _change_each(context, named, target)
    elif name in known.COPIES or name in known.MOVES:
        paths.transfer(context, call.text(0, "src"), call.text(1, "dst"), move=name in known.MOVES)
    elif name in (".rename", ".replace", ".move") and len(call.arguments) + len(call.keywords) == 1:
        paths.transfer(context, text(call.receiver), call.text(0, "target"), move=True)
    elif name in ("os.open", "fs.open") and re.search("WRONLY|RDWR|TRUNC", repr(call.get(1))):
        paths.change(context, call.text(0), "write")
    elif name in known.OPENS:
        _open(context, call.text(0, "file filename name"), call.text(1, "mode", "r"))
    elif name == ".open":
        _open(context, text(call.receiver), call.text(0, "mode", "r"))
    elif name in ("fileinput.input", "fileinput.FileInput") and call.flag("inplace"):
        _change_each(context, call.get(0, "files"), known.Target("write"))
    elif method in known.SAVING_METHODS or known.SAVING_CHAINS.search(name):
        paths.change(context, call.text(0, "path filename", ""), "write")
    elif name in ("os.chdir", "process.chdir", "contextlib.chdir", "shelljs.cd", "cd"):
        context.cwd = context.locate(call.text(0))


def _change_each(context: Context, named: Value, target: known.Target) -> None:
    for each in as_list(named):
        paths.change(context, text(each), target.kind, recursive=target.recursive)


def _open(context: Context, path: str, mode: str) -> None:
    if re.match(r"[bt]?[wxa]|r[bt]?\+", mode):
        paths.change(context, path, "append" if "a" in mode else "write")


def _judge_processes(context: Context, call: Call) -> None:
    if (command := _started_command(call)) is not None:
        _start(context, call, command)
    elif equivalent := _equivalent_command(call):
        context.run(equivalent)
    elif _changes_repository(call):
        context.hold("git", "git.library", f"{quote(call.method)} changes the repository.")


def _started_command(call: Call) -> Value | None:
    """A line for the shell, or a list of words."""
    name = call.name
    if name in known.SHELL_LINES:
        return call.text(0, "cmd command")
    if name in known.COMMAND_LISTS:
        return call.get(0, "args cmd")
    if name in known.PROGRAMS_WITH_LISTS:
        rest = call.get(1, "args", default=[])
        if isinstance(rest, dict):  # Options, with no arguments before them.
            return [call.get(0)]
        return [call.get(0), *rest] if isinstance(rest, list) else [call.get(0), UNKNOWN]
    if name == "asyncio.create_subprocess_exec":
        return call.arguments
    if re.fullmatch(r"os\.((exec|spawn)[lv]p?e?|posix_spawnp?)", name):
        without_mode = call.arguments[1:] if call.method.startswith("spawn") else call.arguments
        program, *words = without_mode or [UNKNOWN]
        argv = words[0] if words and isinstance(words[0], list) else words
        return [program, *argv[1:]]
    if re.fullmatch(r"pip\.(_internal\.)?(cli\.)?(main\.)?main", name):
        return ["pip", *items(call.get(0))]
    if name == "get_ipython().run_line_magic":
        return f"{call.text(0)} {call.text(1)}"
    if name.endswith("call_command"):
        return ["django-admin", *call.arguments]
    if spelt := _COMMAND_AS_ATTRIBUTES.fullmatch(name):
        return [*(spelt[1] or spelt[2]).replace("_", "-").removesuffix(".bake").split("."), *call.arguments]
    return None


def _equivalent_command(call: Call) -> list[str] | None:
    """A command that does what the call does, so that the tables for commands can judge it."""
    name, method = call.name, call.method
    if name in ("ensurepip.bootstrap", "runpy.run_path", "runpy.run_module"):
        return ["python", "--" if method == "run_path" else "-m", call.text(0, default="ensurepip")]
    if name.endswith("micropip.install"):
        return ["pip", "install"]
    if name == "alembic.command.downgrade":
        return ["alembic", "downgrade", call.text(1, "revision")]
    if name.startswith("simple-git") and method in ("raw", "stash", "branch", "tag"):
        words = [text(word) for argument in call.arguments for word in as_list(argument)]
        return ["git", *words] if method == "raw" else ["git", method, *words]
    if method in known.REMOTE_METHODS or (name.startswith("fabric.") and method in ("run", "sudo")):
        return ["ssh", "host", call.text(0)]
    if name in ("os.kill", "os.killpg", "process.kill"):
        is_listed = isinstance(process := call.get(0), Name) and "psutil.process_iter" in process.dotted
        return ["kill", "-0" if call.text(1) == "0" else "-9", "*" if is_listed else text(process)]
    if name.startswith("psutil.process_iter") and method in ("kill", "terminate"):
        return ["kill", "*"]
    return None


def _changes_repository(call: Call) -> bool:
    if not known.GIT_LIBRARIES.match(call.name) or call.name == "git.Repo().commit":  # That one looks a commit up.
        return False
    return call.method in known.GIT_METHODS or bool(known.GIT_CHAINS.search(call.name))


def _start(context: Context, call: Call, command: Value) -> None:
    stdin = Stream(call.keyword("input"))
    context = context.child(cwd=call.keyword("cwd"), stdin=stdin)
    if isinstance(command, list) and not call.flag("shell"):
        context.run([text(word) for word in command])
    else:
        context.read("shell", " ".join(map(text, command)) if isinstance(command, list) else text(command))


def _judge_stores(context: Context, call: Call) -> None:
    method = call.method
    if _wipes(call):
        context.hold("destructive", "destructive.library", f"{quote(method)} drops or wipes stored data.")
    elif method in known.STATEMENT_METHODS and call.name != ".exec" and "subprocess" not in call.name:
        services.judge_statements(context, call.text(0, "text sql query"))
    elif call.name.startswith("postgres()"):
        services.judge_statements(context, call.text(0))
    elif known.HTTP_CLIENTS.match(call.name) and method == "request":
        services.judge_request(context, call.text(0, "method"), call.text(1, "url"))
    elif known.HTTP_CLIENTS.match(call.name):
        services.judge_request(context, call.keyword("method", method), call.text(0, "url"))


def _wipes(call: Call) -> bool:
    method, first = call.method, call.get(0, default={})
    match method:
        case "delete_many" | "deleteMany" if first == {}:
            return True
        case "drop" if first == {} and not call.keywords and isinstance(call.receiver, Name):
            return True
        case "destroy" | "sync" if call.flag("truncate") or (call.flag("force") and "sequelize" in call.name.lower()):
            return True
        case "delete" | "del" | "unlink" if "redis" in call.name.lower() and first == "*":
            return True
        case "execute" if isinstance(first, Name) and first.dotted.endswith(".delete()"):
            return True
    is_method = "." in call.name or method.endswith("Command")
    return bool((is_method and known.WIPING_METHODS.fullmatch(method)) or known.WIPING_CHAINS.search(call.name))
