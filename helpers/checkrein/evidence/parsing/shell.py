"""Splits a command line into the programs that it runs, and works out whose exit code it returns."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from tree_sitter import Node

from ...bash import syntax_tree, words_of

_SHELL = re.compile(r"(?:ba|z|da|k)?sh")
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*|py|coverage")
_LAUNCHER = re.compile(
    r"(?:env|g?timeout|time|nice|ionice|nohup|setsid|stdbuf|unbuffer|sudo|exec|command|xargs|xvfb-run|taskset|flock"
    r"|uvx?|poetry|pipenv|pipx|pdm|hatch|rye|pixi|conda|(?:micro)?mamba|mise|direnv|dotenv|cross-env|bundle|composer"
    r"|npx|pnpx|bunx|npm (?:exec|x)|pnpm|yarn|corepack|c8|nyc|node|php|rustup|docker|docker-compose|podman|kubectl) "
)
# Their values may be spelt like a runner: `uv run --with pytest ./ci.sh`.
_NAMING_OPTIONS = frozenset({"--with", "--from", "--package", "--group", "--extra", "--filter", "--name", "--source"})
CHORES = ("install", "uninstall", "add", "remove", "sync", "pip", "pip3", "why", "info", "show", "logs", "pull")
"""Subcommands with which a launcher runs nothing: `uv add pytest`."""
_LAUNCHER_WORDS = 64
_MAX_FILTERS = 8
# Of `$(...)` and `sh -c`. Each level reads its whole text again.
_MAX_NESTING = 4
_STRICT = re.compile(r"\b(?:set|bash|sh|zsh) +-[a-z]*e|\berrexit\b")
_PIPEFAIL = re.compile(r"-[a-z]{0,8}o pipefail|\bexit +\"?\$\{PIPESTATUS")
_PASSES_STATUS_ON = re.compile(r"\bexit +\"?\$")
_STILL_FAILS = re.compile(rb"(?:\bexit(?: +[1-9$]\S*)?|\bfalse)[ ;})]*\Z")


@dataclass(frozen=True)
class Step:
    """One simple command."""

    words: tuple[str, ...] = ()
    decisive: bool = True
    """If it fails, so does the whole line."""
    optional: bool = False
    """It may not have run, even though all went well."""
    filters: tuple[tuple[str, ...], ...] = ()
    """The commands that its output is piped through."""
    is_unread: bool = False
    """It stands for a script that was too long or too tangled to split."""

    @property
    def line(self) -> str:
        return " ".join(self.words)


def steps(command: str, is_known: Callable[[str], bool], outer: Step, depth: int = 0) -> Iterator[Step]:
    """Each simple command in order, past launchers such as `uv run` to a line that `is_known`, and into `sh -c`."""
    root = syntax_tree(command) if depth < _MAX_NESTING else None
    if root is None:
        yield replace(outer, words=("./script",), decisive=False, is_unread=True)
        return
    # The shell that runs an inline script may set options too: `bash -e -c SCRIPT`.
    options = _Options.of(f"{' '.join(outer.words[:-1])}\n{command}")
    pending = [(root, outer, depth)]
    while pending:
        node, context, depth = pending.pop()
        if node.type == "command":
            depth += 1
            step = replace(context, words=_unwrap(words_of(node), is_known))
            script = _inline_script(step.words)
            yield from steps(script, is_known, step, depth) if script else [step]
        if depth < _MAX_NESTING:
            pending += reversed([(*child, depth) for child in _children(node, context, options)])


@dataclass(frozen=True)
class _Options:
    errexit: bool
    pipefail: bool

    @classmethod
    def of(cls, script: str) -> "_Options":
        errexit = bool(_STRICT.search(script) or _PASSES_STATUS_ON.search(script)) and "set +e" not in script
        return cls(errexit, bool(_PIPEFAIL.search(script)))


def _children(node: Node, context: Step, options: _Options) -> Iterator[tuple[Node, Step]]:
    """Each child, with what its place means for the commands inside it."""
    children = [child for child in node.named_children if child.type != "comment"]
    masked = replace(context, decisive=False)
    for index, child in enumerate(children):
        is_last = index == len(children) - 1
        match node.type:
            case "pipeline" if not is_last:
                later = children[index + 1 : index + 1 + _MAX_FILTERS]
                filters = (*map(_stage_words, later), *context.filters[:_MAX_FILTERS])
                yield child, replace(context if options.pipefail else masked, filters=filters)
            case "list" if any(token.type == "||" for token in node.children):
                kept = context if _STILL_FAILS.search((children[-1].text or b"")[-80:]) else masked
                yield child, replace(masked, optional=True) if is_last else kept
            case "program" | "subshell" | "compound_statement":
                in_background = child.next_sibling is not None and child.next_sibling.type == "&"
                yield child, context if (is_last or options.errexit) and not in_background else masked
            case "list" | "pipeline" | "redirected_statement":
                yield child, context
            case _:
                yield child, replace(masked, optional=True)


def _stage_words(stage: Node) -> tuple[str, ...]:
    """A stage with a redirect holds its command as a body."""
    return words_of(stage.child_by_field_name("body") or stage)


def _unwrap(words: tuple[str, ...], is_known: Callable[[str], bool]) -> tuple[str, ...]:
    """The words from the program that a launcher starts. Searching for it spares a table of each launcher's options."""
    found = _with_bare_program(words)
    for index, word in enumerate(words[:_LAUNCHER_WORDS]):
        if index and (word.startswith("-") or words[index - 1] in _NAMING_OPTIONS):
            continue
        if index and word in CHORES:
            return words[index:]
        candidate = _with_bare_program(words[index:])
        line = " ".join(candidate[:_LAUNCHER_WORDS])
        if _INTERPRETER.fullmatch(candidate[0]):
            return _module(candidate)
        if _LAUNCHER.match(line) and not (candidate[0] == "node" and is_known(line)):
            found = candidate
        elif not index or is_known(line) or _SHELL.fullmatch(candidate[0]):
            return candidate
    return found


def _with_bare_program(words: tuple[str, ...]) -> tuple[str, ...]:
    """`node_modules/jest/bin/jest.js` and `jest@29` are `jest`."""
    if not words:
        return ()
    return re.sub(r"@[\w.^~]+$|\.(?:[cm]?js|phar)$", "", words[0].rpartition("/")[2]), *words[1:]


def _module(words: tuple[str, ...]) -> tuple[str, ...]:
    """`python -m coverage run -m pytest -m slow` is `pytest -m slow`."""
    start = 0
    for index, word in enumerate(words):
        if word.endswith(".py") or word == "-c" or not _INTERPRETER.fullmatch(words[start]):
            break
        if word == "-m" and index + 1 < len(words):
            start = index + 1
    return words[start:]


def _inline_script(words: tuple[str, ...]) -> str:
    if words and (_SHELL.fullmatch(words[0]) or words[0] == "script"):
        for flag, script in pairwise(words[1:]):
            if re.fullmatch(r"-[a-z]*c", flag):
                return script
    return ""
