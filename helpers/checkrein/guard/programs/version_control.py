"""git's own ways of naming a folder, an alias or a command to run."""

from ..argv import split
from ..context import Context
from ..text import Stream
from .invocation import Handler, Invocation
from .streams import files_under

_GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env"
_COMMAND_SETTINGS = (
    "core.pager",
    "core.editor",
    "core.sshcommand",
    "core.fsmonitor",
    "diff.external",
    "sequence.editor",
)


def without_global_options(context: Context, words: list[str]) -> tuple[Context, list[str]]:
    """The folder that git would work in, and its words from the subcommand on."""
    if not words or not words[0].startswith("-"):
        return context, words
    arguments = split(words, _GLOBAL_VALUED, options_first=True)
    context, command = context.child(cwd="/".join(arguments.values("-C"))), arguments.operands
    if arguments.has("--exec-path --config-env"):
        context.may_write()
    for setting in arguments.values("-c"):
        key, _, value = setting.partition("=")
        if not key.startswith(("color.", "core.quotepath")):
            context.may_write()
        if key.lower() in _COMMAND_SETTINGS:
            context.read("shell", value)
        elif command and key == f"alias.{command[0]}":
            context.read("shell", value[1:] if value.startswith("!") else f'git {value} "$@"', command[1:])
    return context, ["help"] if arguments.has("--help -h --version") else command


def _git(call: Invocation) -> Stream | None:
    match call.operands:
        case ["submodule", "foreach", _, *_]:
            call.context.read("shell", " ".join(call.words_from(2)))
        case ["ls-files", *places] if places:
            return files_under(places)
        case ["rev-parse"] if call.arguments.has("--show-toplevel"):
            return Stream(call.context.scene.real_root)
    return None


HANDLERS: dict[str, Handler] = {"git": _git}
