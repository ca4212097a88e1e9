"""Works out what a command set out to check, from its own words and from its wrappers' echoes of their scripts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, islice

from .runner import UNMARKED, Runner
from .screen import matches
from .shell import CHORES, Step, steps

_PRINTER = re.compile(r"(?:echo|printf|cat)(?: |$)")
_SCRIPT = re.compile(r"(?:python[\d.]*|node|ruby|perl|bash|sh) |\S+\.sh\b")
_READERS = "(?:[bx]?z)?cat|tac|bat|z?less|more|head|tail|[efz]?grep|rg|ag|sed|awk|cut|sort|uniq|nl|jq|strings"
_NO_CHECK = re.compile(
    rf"(?:{_READERS}|echo|printf|yes|tee|tr|wc|rev|paste|column|fold|diff|cmp|base64|iconv|dd|tar|g?unzip|gzip|ls|find"
    r"|stat|file|which|type|man|history|git|gh|curl|wget|journalctl|cd|pushd|popd|pwd|source|\.|set|export|ulimit|trap"
    r"|true|false|:|exit|read|wait|sleep|date|clear|rm|mkdir|touch|cp|mv|chmod"
    rf"|{'|'.join(CHORES)})(?: |$)"
    # The shell's own `test`, as against a project's `bin/test`.
    r"|test (?:(?:! )?-[defnrswz] \S|\S+ (?:!?=|-[a-z]{2}) )"
    # Inline code that prints, and starts no runner.
    r"|(?:python[\d.]*|node|ruby|perl|php) -[cepr] (?=.*(?:print|puts|console\.|write|echo|say))"
    r"(?!.*(?:\.main\(|\.testmod\(|subprocess|autorun|node:test|Test::))",
    re.DOTALL,
)
_LOG_READER = re.compile(rf"(?:{_READERS}) (?:.* )?(\S+\.(?:log|out|tap))$")
_CHECK_LIKE = re.compile(r"(?<![a-z])(?:tests?|specs?|(?:type)?checks?|lint|verify|ci|tox|nox)(?![a-z])|\.t\b|^npm t$")
_ALWAYS_IDLE = r"--help|--version|--dry-run"
# Bounds the search for echoes. A runner that is missed is still known by its own output.
_ECHO_WINDOW = 64_000
_MAX_ECHOES = 200
# There may be many echoes to split, so a longer one is taken for a script that may run anything.
_LONGEST_ECHO = 4000


@dataclass(frozen=True)
class Call:
    """A step that may check something. With no runner it is a script, which may run any."""

    step: Step
    runner: Runner | None

    @property
    def is_opaque(self) -> bool:
        """Its own words do not say what it runs."""
        return self.runner is None or self.runner.kind == "wrapper"

    @property
    def is_idle(self) -> bool:
        """It only lists, builds or prints help."""
        idle = "|".join(filter(None, (_ALWAYS_IDLE, self.runner.idle if self.runner else "")))
        return bool(re.search(rf" (?:{idle})(?:[ =]|$)", self.step.line))

    @property
    def looks_like_a_check(self) -> bool:
        return not self.is_opaque or bool(_CHECK_LIKE.search(self.step.line))


@dataclass(frozen=True)
class Plan:
    typed: tuple[Call, ...]
    echoed: tuple[Call, ...]
    """What its wrappers say they run."""
    is_open: bool
    """It runs a script that may start any runner, so only the output can tell which."""
    spoken: frozenset[str]
    """The lines that the command itself prints, which are never evidence."""
    replays_a_log: bool
    """It also prints a log that it did not write, so a summary may be an old one."""

    @property
    def calls(self) -> tuple[Call, ...]:
        return self.typed + self.echoed

    def calls_of(self, runner: Runner) -> list[Call]:
        return [call for call in self.calls if call.runner is runner]

    def has_script_after(self, runner: Runner) -> bool:
        """A runner that was not typed may have been started by the first script that looks like a check."""
        own = self.calls_of(runner)
        scripts = [call for call in self.typed if call.is_opaque]
        typed = [call for call in own if call in self.typed]
        starters = typed or [call for call in scripts if call.looks_like_a_check] or scripts
        return any(call.is_opaque for call in (*_after(starters, self.typed), *_after(own, self.echoed)))


def _after(starters: list[Call], calls: tuple[Call, ...]) -> list[Call]:
    return list(dropwhile(lambda call: call not in starters, calls))[1:]


def make_plan(command: str, text: str, runners: Sequence[Runner]) -> Plan:
    typed = _steps(command, runners, Step())
    calls = _calls(typed, runners)
    scripts = [call.step for call in calls if call.is_opaque]
    echoed = list(_echoed(scripts[-1], calls, text, runners)) if scripts else []
    echoed_calls = _calls(echoed, runners)
    only_prints = echoed and not echoed_calls and all(call.runner for call in calls)
    if only_prints:
        calls = [call for call in calls if not call.is_opaque]
    spoken = frozenset((*_quoted(command), *(line for step in (*typed, *echoed) for line in _printed_by(step))))
    echoes_every_call = (
        len(scripts) == 1 and bool(echoed_calls) and len(echoed) < _MAX_ECHOES and all(map(_is_certain, echoed_calls))
    )
    return Plan(
        typed=tuple(calls),
        echoed=tuple(echoed_calls),
        is_open=not calls or (bool(scripts) and not echoes_every_call),
        spoken=spoken,
        replays_a_log=_replays_a_log(command, typed),
    )


def _replays_a_log(command: str, typed: list[Step]) -> bool:
    """A log that is named only where it is read was not written by this command."""
    logs = filter(None, (_LOG_READER.match(step.line) for step in typed))
    mentions = Counter(re.split(r"[\s;&|<>()='\"]+", command))
    return any(mentions[log[1]] == 1 for log in logs)


def _is_certain(call: Call) -> bool:
    return not call.is_opaque and not call.step.optional


def _quoted(command: str) -> list[str]:
    """Strings that could be a summary, which inline code or a heredoc may print."""
    return [piece.strip() for piece in re.split(r"[\"'\n]|\\n", command) if re.search(r"\d", piece)]


def _printed_by(step: Step) -> list[str]:
    echo = re.fullmatch(r"(?:echo|printf)(?: -[en]+)? (.*)", step.line, re.DOTALL)
    lines = re.split(r"\n|\\n", echo[1].replace("\\t", "\t")) if echo else []
    return [line.strip() for line in lines if line.strip()]


def _steps(command: str, runners: Sequence[Runner], outer: Step) -> list[Step]:
    return list(steps(command, lambda line: _is_known(line, runners), outer))


def _is_known(line: str, runners: Sequence[Runner]) -> bool:
    return bool(_PRINTER.match(line) or _runner_of(line, runners))


def _runner_of(line: str, runners: Sequence[Runner]) -> Runner | None:
    return next((runner for runner in runners if runner.is_named_by(line)), None)


def _calls(found: list[Step], runners: Sequence[Runner]) -> list[Call]:
    calls = (Call(step, _runner_of(step.line, runners)) for step in found if step.words)
    return [call for call in calls if call.runner or not _NO_CHECK.match(call.step.line)]


def _echoed(script: Step, calls: list[Call], text: str, runners: Sequence[Runner]) -> Iterator[Step]:
    """The steps that wrappers say they run. A line that may be mere output counts only if its program is known."""
    named = {call.runner for call in calls if not call.is_idle}
    for runner in runners:
        is_marked = runner.echo != UNMARKED
        is_sure = is_marked and runner in named
        if is_marked or runner in named:
            outer = replace(script, words=(), optional=not is_sure)
            for echo in islice(matches(runner.echo, text if is_sure else text[:_ECHO_WINDOW]), _MAX_ECHOES):
                line = echo[echo.lastindex or 0]
                found = _steps(line if len(line) <= _LONGEST_ECHO else "./script", runners, outer)
                yield from (step for step in found if is_sure or _is_command(step.line, runners))


def _is_command(line: str, runners: Sequence[Runner]) -> bool:
    return _is_known(line, runners) or bool(_SCRIPT.match(line))
