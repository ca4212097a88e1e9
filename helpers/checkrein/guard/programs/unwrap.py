"""Finds the command inside `sudo`, `ssh`, `docker exec` and their like."""

import re

from .. import paths
from ..argv import Arguments, split
from ..context import Context
from ..tables.wrappers import Wrapper
from ..text import MANY, UNKNOWN, UNSEEN, Stream
from .invocation import Invocation

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
REMOTE_HOME = "/home/remote"


def unwrap(call: Invocation, wrapper: Wrapper, covered: int) -> Stream | None:
    """`covered` counts the operands that name the wrapper. Returns None if its own rules still need a look."""
    start = call.arguments.positions[covered - 1] + 1 if covered else 0
    options, command = _divide(call.name, call.words[start:], wrapper)
    if options.has(wrapper.unless):
        return None
    context = _destination(call, wrapper, options)
    if not wrapper.plain:
        context.runs_unseen_code()
    if options.has("--help --dry-run") or "--dry-run" in call.words[:start]:
        return UNSEEN
    paths.change(context, options.value(wrapper.output), "write")
    if call.name == "env" and command[:1] == [MANY] and command[1:]:  # env $(cat .env) COMMAND
        context.may_write()
        command = command[1:]
    while command and not wrapper.joins and (assignment := _ASSIGNMENT.fullmatch(command[0])):
        context.variables[assignment[1]] = assignment[2]
        context.may_write()
        command = command[1:]
    output = _run(context, wrapper, options, command)
    return None if call.name in ("corepack", "microk8s") else output


def _run(context: Context, wrapper: Wrapper, options: Arguments, command: list[str]) -> Stream:
    codes = options.values(wrapper.code)
    if codes or (command and wrapper.joins):
        return context.read("shell", wrapper.separator.join([*codes, *command]))
    if not command:
        return context.run(["sh"]) if wrapper.joins or options.has(wrapper.opens_shell) else UNSEEN
    is_python = command[0].endswith(".py") or command[0] == "-"
    return context.tally.launch(context, ["python", *command] if is_python else command)


def _divide(name: str, words: list[str], wrapper: Wrapper) -> tuple[Arguments, list[str]]:
    """The wrapper's own options, and the command."""
    valued = f"{wrapper.valued} {wrapper.code} {wrapper.folder} {wrapper.output}"
    end = next((index for index, word in enumerate(words) if word in wrapper.after.split()), len(words))
    options, command = _separate(words[:end], valued, wrapper.skips)
    command = words[end + 1 :] or command
    if name in ("uv", "coverage") and options.has("-m --module"):
        command = ["python", "-m", *command]
    return options, options.values("--entrypoint") + command


def _separate(words: list[str], valued: str, skips: int) -> tuple[Arguments, list[str]]:
    """Options may stand on either side of the operands that a wrapper skips."""
    options = Arguments()
    for skipped in range(skips + 1):
        part = split(words, valued, options_first=True)
        for name, values in part.options.items():
            options.options.setdefault(name, []).extend(values)
        words = part.operands
        if skipped < skips or (words[:1] == ["-"] and words[1:]):  # env - COMMAND
            words = words[1:]
        if not words:
            break
    return options, words


def _destination(call: Invocation, wrapper: Wrapper, options: Arguments) -> Context:
    context = call.context.child()
    if wrapper.remote:
        context.mounts = _mounts(call.context, options.values("-v --volume"))
        # A login starts in the remote home. Where a container starts is up to its image.
        context.cwd = REMOTE_HOME if wrapper.joins else UNKNOWN
        context.variables = {"HOME": REMOTE_HOME}
    if folder := options.value(wrapper.folder):
        context.cwd = context.locate(folder)
    return context


def _mounts(context: Context, volumes: list[str]) -> dict[str, str]:
    """Our folders by their names in the container. A named volume is none of ours."""
    bound = [volume.split(":") for volume in volumes if volume.startswith(("/", ".")) and ":" in volume]
    return {theirs.rstrip("/"): context.locate(ours) for ours, theirs, *_ in bound if theirs.strip("/")}
