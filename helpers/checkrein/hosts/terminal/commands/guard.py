"""`checkrein guard`: what the guard would say about some code. Nothing is run."""

import json
import sys
from collections.abc import Callable
from typing import Any, get_args

import click

from ....actions import Finding, Language
from ....extensions import with_installed
from ....guard import MAX_SIZE, analyse, in_force, scene_of
from ..batch import lines
from ..host import open_harness
from ..output import echo_json, json_option
from ..text import printable

Judge = Callable[[Language, str], list[Finding]]

_LANGUAGES = get_args(Language)
_MAX_LINE = 16 * MAX_SIZE  # JSON may spell one character in twelve bytes


@click.command()
@click.argument("code", required=False)
@click.option("--tool", type=click.Choice(_LANGUAGES), default="shell", show_default=True, help="The code's language.")
@click.option("--batch", is_flag=True, help='Answer each line {"tool", "code"} of standard input with a line of JSON.')
@json_option
def guard(code: str | None, tool: Language, batch: bool, as_json: bool) -> None:
    """Say whether the guard would ask before running CODE in this folder, and why. Runs nothing.

    With - as CODE, the code is read from standard input.
    """
    if batch == (code is not None):
        raise click.UsageError("Give the code as one quoted argument, or use --batch.")
    judge, stdin = _judge(), sys.stdin.buffer
    if code is None:
        for line in lines(stdin, _MAX_LINE):
            click.echo(json.dumps(_answer_line(judge, line)))
        return
    findings = judge(tool, stdin.read(_MAX_LINE).decode(errors="replace") if code == "-" else code)
    if as_json:
        echo_json(_answer(findings))
    else:
        _explain(findings)


def _judge() -> Judge:
    harness = open_harness()
    config = harness.load_config()
    scene = scene_of(harness.chat, config, with_installed({}).hook)
    return lambda language, code: in_force(analyse(language, code, scene).findings, config)


def _answer(findings: list[Finding]) -> dict[str, Any]:
    return {
        "decision": "ask" if findings else "allow",
        "categories": sorted({finding.category for finding in findings}),
        "findings": [finding.model_dump() for finding in findings],
    }


def _explain(findings: list[Finding]) -> None:
    headline = "ask: this would wait for your approval." if findings else "allow: this would run without a question."
    click.secho(headline, fg="yellow" if findings else "green", bold=True)
    for finding in findings:
        click.echo(printable(f"  {finding.reason} [{finding.rule}]"))


def _answer_line(judge: Judge, line: bytes) -> dict[str, Any]:
    try:
        question = json.loads(line)
    except (ValueError, RecursionError):
        question = None
    match question:
        case {"code": str(code)} if (tool := question.get("tool", "shell")) in _LANGUAGES:
            return _answer(judge(tool, code))
    problem = f'Each line must be a JSON object with "code" as text and "tool" as one of {", ".join(_LANGUAGES)}.'
    return {**_answer([Finding(category="opaque", rule="opaque.input", reason=problem)]), "error": problem}
