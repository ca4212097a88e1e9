"""Judges one command: by the tables, and by a handler where a program's arguments need one."""

import re
from collections.abc import Sequence
from itertools import chain

from .. import paths
from ..argv import Arguments, arguments_of, canonical, split
from ..context import Context
from ..patterns import Index
from ..tables import destructive, git, install, unlisted
from ..tables.names import DISPATCHERS, HARMLESS_VERBS
from ..tables.readers import READERS, SYSTEM_FOLDERS
from ..tables.wrappers import WRAPPERS
from ..tables.writers import WRITERS
from ..text import MANY, UNKNOWN, UNSEEN, Stream, has_wildcard, quote
from . import batches, files, interpreters, scripts, services, streams, version_control
from .invocation import Handler, Invocation
from .unwrap import unwrap

_RULES = Index((rule.command, rule) for rule in (*install.RULES, *git.RULES, *destructive.RULES))
_HANDLERS: dict[str, Handler] = {
    name: handler
    for module in (batches, files, interpreters, scripts, services, streams, version_control)
    for names, handler in module.HANDLERS.items()
    for name in names.split()
}
# Their handlers say whether they change files or run code. Any other program is taken to do both.
_UNDERSTOOD = frozenset(["sh", "find", "fd", "xargs", "sed", "awk", "tee"])
# Like unknown text, a shortened `--output`, `--in-place` or `--compress-program` can make a reader write.
_SHORTENED = re.compile(r"--(o(u\w*)?|i(n(-p?\w*)?)?|co(m(p\w*-?\w*)?)?)(=|$)")
_LOOKS_LIKE_PATH = re.compile(r"[^=:,\s./]*+[./][^=:,\s]*+")


def launch(context: Context, command: Sequence[str]) -> Stream:
    """Records what the command would do, and returns what it would print."""
    if not command or not command[0]:
        return UNSEEN
    context.spend(len(command))
    context.tally.commands[tuple(command)] = None
    name, *words = canonical(command)
    if UNKNOWN in name or has_wildcard(name):
        context.hold_unknown("command", f"The program that {quote(' '.join(command))} would run")
        return UNSEEN
    if name in ("cargo", "rustup") and words and words[0].startswith("+"):  # cargo +nightly
        words = words[1:]
    if name == "git":
        context, words = version_control.without_global_options(context, words)
    call = Invocation(context, command[0], name, words, arguments_of([name, *words]))
    folder, slash, _ = call.program.rpartition("/")
    if slash and folder not in SYSTEM_FOLDERS:
        interpreters.run_file(call)
    for rule, _ in context.scene.extra_rules.matches(name, call.arguments):
        if not _only_explains(call):
            context.hold(rule.category, rule.id, f"{quote(' '.join(command))}: {rule.reason}")
    wrapper = WRAPPERS.first(name, call.arguments)
    output = unwrap(call, *wrapper) if wrapper else None
    return _judge(call) if output is None else output


def _judge(call: Invocation) -> Stream:
    if any(UNKNOWN in word or _SHORTENED.match(word) for word in call.words):
        call.context.may_write()
    # No operand is taken for an option's value here: `uniq -c a b` writes.
    if READERS.first(call.name, Arguments(call.arguments.options, call.operands)) is None:
        if call.name not in _UNDERSTOOD:
            call.context.runs_unseen_code()
        # The options of a program that runs other code may belong to that code.
        if call.name not in interpreters.NAMES and call.name not in batches.NAMES:
            if _only_explains(call):
                call.context.runs_unseen_code()
                return UNSEEN
            _judge_by_tables(call)
    handler = _HANDLERS.get(call.name)
    return (handler(call) if handler else None) or UNSEEN


def _judge_by_tables(call: Invocation) -> None:
    context, name = call.context, call.name
    if name in DISPATCHERS and call.operands[:1] in ([UNKNOWN], [MANY]):
        context.hold_unknown("command", f"What {quote(name)} would be told to do")
    is_unlisted = _is_unlisted(call)
    by_wording = is_unlisted and HARMLESS_VERBS.isdisjoint(call.operands[:1])
    rules, key = (unlisted.INDEX, unlisted.ANY) if by_wording else (_RULES, name)
    for rule, _ in rules.matches(key, call.arguments):
        context.hold(rule.category, rule.id, f"{quote(' '.join([name, *call.words]))}: {rule.reason}")
    if is_unlisted:
        _judge_as_wrapper(call)
    _judge_writes(call)
    if name not in _UNDERSTOOD:
        services.judge_reach(context, call.words)


def _is_unlisted(call: Invocation) -> bool:
    name = call.name
    is_listed = name in _RULES or name in WRITERS or name in _HANDLERS or name in unlisted.TAKE_NAMES
    is_own_script = "." in name or ("/" in call.program and not call.program.startswith(("/", "@")))
    return not (is_listed or is_own_script)


def _judge_as_wrapper(call: Invocation) -> None:
    """A well-known program among the operands, with words after it, is most likely a command that gets run."""
    for index, word in enumerate(call.operands):
        is_value = index in call.arguments.doubtful and word not in DISPATCHERS  # shellcheck -s bash FILE
        if word in unlisted.WELL_KNOWN and not is_value and len(command := call.words_from(index)) > 1:
            call.context.run(command)
            return


def _only_explains(call: Invocation) -> bool:
    """Whether it asks for help or for a dry run."""
    arguments, last = call.arguments, call.words[-1:]
    if call.words == ["--version"]:
        return True
    if last == ["-h"] and arguments.options.get("-h") == []:
        return call.name not in ("shutdown", "halt", "poweroff", "chown", "chgrp", "ln")
    if last == ["help"]:
        return call.name in ("aws", "gcloud")
    return arguments.has(unlisted.NO_EFFECT_OPTIONS) and arguments.value("--dry-run") not in ("false", "none")


def _judge_writes(call: Invocation) -> None:
    if found := WRITERS.first(call.name, call.arguments):
        writer, covered = found
        operands = [each for each in call.operands[covered:] if each]
        for name in chain(operands[writer.operands], call.arguments.values(writer.options)):
            paths.change(call.context, "" if name == "-" else name, writer.kind, recursive=writer.recursive)
    else:
        _judge_writes_by_convention(call)


def _judge_writes_by_convention(call: Invocation) -> None:
    if call.name not in unlisted.NO_OUTPUT_OPTION and call.arguments.has(unlisted.OUTPUT_OPTIONS):
        outputs = split(call.words, unlisted.OUTPUT_OPTIONS).values(unlisted.OUTPUT_OPTIONS)
        for name in filter(_LOOKS_LIKE_PATH.fullmatch, outputs):
            paths.change(call.context, name, "build" if call.name in unlisted.BUILDERS else "write")
    if call.name not in WRITERS and call.arguments.has(unlisted.IN_PLACE_OPTIONS):
        for name in filter(_LOOKS_LIKE_PATH.fullmatch, call.operands):
            paths.change(call.context, name, "write")
