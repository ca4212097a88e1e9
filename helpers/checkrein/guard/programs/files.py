"""Programs that copy, move, link, unpack or download files, where the target depends on several arguments."""

import posixpath
import re

from .. import paths
from ..argv import arguments_of, without_leading
from ..text import UNKNOWN, UNSEEN, Stream
from . import services
from .invocation import Handler, Invocation
from .unwrap import REMOTE_HOME

_REMOTE = re.compile(r"(?:[\w.@\ua66e-]+/)??[\w.@\ua66e-]+:(?!//)(.*)", re.DOTALL)
_SAVES = re.compile(r"(?m)(^|\|)[ :%,$\d]*+(w(q|a|qa|rite)?|W|xa?|up(date)?)\b")


def _copy(call: Invocation) -> None:
    """`cp`, `mv`, `install` and `ln`."""
    arguments, context = call.arguments, call.context
    folder = arguments.value("-t --target-directory")
    operands = [*call.operands, folder] if folder else call.operands
    if call.name == "ln" and len(operands) == 1:
        operands = [*operands, "."]
    *sources, target = operands or [""]
    into = bool(folder) or len(sources) > 1
    for source in sources:
        if call.name == "ln":
            _link(call, source, target, into=into or target == "." or target.endswith("/"))
        elif call.name != "install" or not arguments.has("-d --directory"):
            paths.transfer(context, source, target, into=into, move=call.name == "mv")


def _link(call: Invocation, source: str, name: str, *, into: bool) -> None:
    context = call.context
    name = posixpath.join(name, posixpath.basename(source)) if into else name
    # A link replaces the name itself, not whatever the name pointed to.
    paths.change(context, name, "move")
    link = context.resolve(name, follow=False)
    symbolic = call.arguments.has("-s --symbolic") and not call.arguments.has("-r --relative")
    context.tally.links[link] = context.resolve(posixpath.join(posixpath.dirname(link), source) if symbolic else source)


def _synchronise(call: Invocation) -> None:
    """`rsync` and `scp`."""
    context, arguments = call.context, call.arguments
    if len(call.operands) < 2 or (call.name == "rsync" and arguments.has("-n --list-only")):
        return
    *sources, target = call.operands
    if any(option.startswith("--del") for option in arguments.options):
        paths.change(context, _local_name(target), "delete", recursive=True)
    for source in sources:
        if arguments.has("--remove-source-files"):
            paths.change(context, _local_name(source), "delete", recursive=True)
        _receive(call, f"{source}." if source.endswith("/") else source, target)


def _copy_across(call: Invocation, operands: list[str]) -> None:
    """A copy to or from a container or a bucket. Only our end is judged."""
    if len(operands) > 1 and ":" not in operands[-1] and operands[-1] != "-":
        _receive(call, operands[-2], operands[-1])


def _receive(call: Invocation, source: str, target: str) -> None:
    context = call.context.child()
    if _REMOTE.fullmatch(target):
        context.mounts = {}
    landed = paths.transfer(context, _local_name(source), _local_name(target))
    if ":" in source:
        context.tally.contents[context.resolve(landed)] = UNKNOWN


def _local_name(name: str) -> str:
    """`host:path` as a path outside the project."""
    remote = _REMOTE.fullmatch(name)
    return posixpath.join(REMOTE_HOME, remote[1].removeprefix("~/")) if remote else name


def _client(call: Invocation) -> None:
    """`docker cp`, `aws s3 cp` and their like."""
    for index, word in enumerate(call.operands[:2]):
        if word in ("cp", "mv", "sync", "rsync", "copy", "copyto"):
            _copy_across(call, call.operands[index + 1 :])
    for query in call.arguments.values("--query-string --sql --ddl"):
        services.judge_statements(call.context, query)
    verbs = without_leading("container", call.operands)
    if call.name == "docker" and verbs[:1] in (["kill"], ["stop"]) and "*" in verbs[-1]:
        call.context.hold("destructive", "destructive.kill", "It stops every container that another command lists.")


def _bundled(letters: str, rest: list[str]) -> list[str]:
    """`tar xfC a b` as `tar -x -f a -C b`."""
    words, values = [], iter(rest)
    for letter in letters:
        words += [f"-{letter}", next(values, "")] if letter in "fCTXI" else [f"-{letter}"]
    return [*words, *values]


def _tar(call: Invocation) -> None:
    first, *rest = call.words or ["-"]
    arguments = arguments_of(["tar", *(call.words if first.startswith("-") else _bundled(first, rest))])
    context = call.context.child(cwd=arguments.value("-C --directory"))
    if arguments.has("-x --extract --get") and not arguments.has("-O --to-stdout"):
        for member in arguments.operands or ["."]:
            paths.change(context, member, "write")
    elif arguments.has("-c --create -r --append -u --update --delete"):
        paths.change(call.context, arguments.value("-f --file").strip("-"), "write")
        for member in arguments.operands if arguments.has("--remove-files") else ():
            paths.change(context, member, "delete", recursive=True)
    for code in arguments.values("--to-command"):
        context.read("shell", code)


def _decompress(call: Invocation) -> None:
    if call.arguments.has("-d --decompress") and not call.arguments.has("-c --stdout -o"):
        for name in call.operands:
            paths.put(call.context, posixpath.splitext(name)[0], UNSEEN)


def _seven_zip(call: Invocation) -> None:
    for word in call.words:
        if word.startswith("-o"):
            paths.change(call.context, word[2:], "write")
        elif word == "-sdel":
            for member in call.operands[2:]:
                paths.change(call.context, member, "delete", recursive=True)


def _dd(call: Invocation) -> None:
    settings = {name: value for name, _, value in (word.partition("=") for word in call.operands)}
    if target := settings.get("of"):
        content = Stream(file=settings["if"]) if "if" in settings else call.context.stdin
        paths.put(call.context, re.sub("^~", lambda _: call.context.variables["HOME"], target), content)


def _tee(call: Invocation) -> Stream:
    for name in call.operands:
        paths.put(call.context, name, call.context.stdin, append=call.arguments.has("-a --append"))
    return call.context.stdin


def _curl(call: Invocation) -> None:
    names = call.arguments.values("-o --output")
    if call.arguments.has("-O --remote-name"):
        names += map(_remote_name, _urls(call))
    names += call.arguments.values("-c --cookie-jar -D --dump-header --trace --stderr")
    _download(call, names, folder=call.arguments.value("--output-dir"))


def _wget(call: Invocation) -> None:
    names = call.arguments.values("-O --output-document")
    if not names and not call.arguments.has("--spider"):
        names += map(_remote_name, _urls(call))
    names += call.arguments.values("-o --output-file")
    _download(call, names, folder=call.arguments.value("-P --directory-prefix"))


def _urls(call: Invocation) -> list[str]:
    return [*call.operands, *call.arguments.values("--url")]


def _remote_name(url: str) -> str:
    return posixpath.basename(url.partition("?")[0]) or "index.html"


def _download(call: Invocation, names: list[str], folder: str) -> None:
    context = call.context.child(cwd=folder)
    for name in names:
        paths.put(context, "" if name == "-" else name, UNSEEN)
    for url in _urls(call):
        services.judge_request(context, call.arguments.value("-X --request --method"), url)
    for body in call.arguments.values("-d --data --data-raw --data-binary"):
        if re.match(r"[A-Za-z]+ ", body):
            services.judge_statements(context, body)


def _patch(call: Invocation) -> None:
    """With no file named, the diff's own headers say what is patched."""
    arguments = call.arguments
    if call.operands or arguments.has("-o --output --check"):
        return
    diff = call.context.written_text(source) if (source := arguments.value("-i --input")) else call.input()
    context, strips = call.context.child(cwd=arguments.value("-d --directory")), arguments.value("-p", "0")
    paths.change(context, ".", "write")
    for name in re.findall(r"(?m)^(?:\+\+\+|---) (?!/dev/null)(\S+)", diff or ""):
        paths.change(context, name.split("/", int(strips) if strips.isdecimal() else 0)[-1], "write")


def _editor(call: Invocation) -> None:
    """`ed`, `ex` and `vim`. A script that is in view and saves nothing only reads."""
    scripted = [*call.arguments.values("-c --cmd"), *(word[1:] for word in call.operands if word.startswith("+"))]
    script = "\n".join([*scripted, call.input()]).strip()
    if not call.arguments.has("-R") and (not script or UNKNOWN in script or _SAVES.search(script)):
        for name in [*call.operands, *re.findall(r"(?m)^:?w!? +(\S+)$", script)]:
            paths.change(call.context, "" if name.startswith("+") else name, "write")


HANDLERS: dict[str, Handler] = {
    "cp mv install ln": _copy,
    "rsync scp": _synchronise,
    "docker kubectl aws gsutil gcloud rclone azcopy": _client,
    "tar": _tar,
    "gzip zstd": _decompress,
    "7z": _seven_zip,
    "dd": _dd,
    "tee sponge": _tee,
    "curl": _curl,
    "wget": _wget,
    "patch": _patch,
    "ed ex": _editor,
}
