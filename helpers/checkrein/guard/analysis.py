"""What a piece of code would do, judged from its text. Nothing is run."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..actions import Effects, Language
from . import paths
from .context import Context, Tally, View
from .programs import launch
from .programs.services import judge_reach
from .scene import Scene
from .shell import read_shell
from .text import Stream, Unreadable

_UNFINISHED = ("opaque.syntax", "opaque.limit", "opaque.error")


def analyse(language: Language, code: str, scene: Scene) -> Effects:
    def seen(view: View) -> Tally:
        return _tally(scene, lambda context: context.read(language, code), view)

    tally = seen("now")
    if tally.scripts and tally.has_read_a_file:
        _drop_inherited(tally, seen("before"), seen("no-scripts"))
    return tally.effects()


def _drop_inherited(now: Tally, before: Tally, without_scripts: Tally) -> None:
    """What a script did before the run touched it is the user's own doing."""
    for finding in before.findings.keys() - without_scripts.findings:
        if finding.rule not in _UNFINISHED:
            now.findings.pop(finding, None)
    for command in before.commands.keys() - without_scripts.commands:
        now.commands.pop(command, None)


def analyse_write(path: Path, scene: Scene) -> Effects:
    return _tally(scene, lambda context: paths.change(context, str(path), "write", literal=True)).effects()


def analyse_arguments(arguments: Iterable[str], scene: Scene) -> Effects:
    """For a tool that the guard cannot see into: only whether it is pointed at Checkrein itself."""
    return Effects(findings=tuple(_tally(scene, lambda context: judge_reach(context, arguments)).findings))


def _read(context: Context, language: Language, code: str, arguments: Sequence[str]) -> Stream:
    """Most commands are shell alone, so the other languages are imported when they turn up."""
    if language == "python":
        from .code.python import read_python

        return read_python(context, code, arguments)
    if language == "node":
        from .code.node import read_node

        return read_node(context, code, arguments)
    return read_shell(context, code, arguments)


def _tally(scene: Scene, follow: Callable[[Context], object], view: View = "now") -> Tally:
    tally = Tally(_read, launch, view)
    context = Context(scene, tally, str(scene.cwd), dict(scene.variables))
    try:
        follow(context)
        return tally
    except Unreadable as problem:
        context.hold("opaque", problem.rule, f"The code {problem}.")
    except RecursionError:
        context.hold("opaque", "opaque.limit", "The code is nested too deeply to follow.")
    except Exception as error:  # A fault in the guard must never let an action through.
        context.hold("opaque", "opaque.error", f"The guard failed on this code: {error!r}.")
    context.runs_unseen_code()
    return tally
