"""`checkrein parse`."""

import json
from collections.abc import Sequence

import click
from pydantic import BaseModel

from ....errors import CheckreinError
from ....evidence import parsing
from ....features import plugin_manager
from ....readings import Reading
from ....validation import validate
from ..batch import lines
from ..output import echo_json, echo_message, json_option

MAX_BYTES = 256 * 2**20
TOO_LONG = "The input is over 256 MB. Pass the end of the log, where the summary is."
# Stands in for a command that is not given: a script, which may have run any runner.
SOME_SCRIPT = "./test"


class Question(BaseModel):
    command: str
    output: str
    exit_code: int | None = None


@click.command()
@click.option("--command", default=SOME_SCRIPT, help="The command line that printed the output.")
@click.option("--exit-code", type=int, help="The exit code of that whole line.")
@click.option("--batch", is_flag=True, help='Answer JSON Lines of {"command", "output", "exit_code"?} as they arrive.')
@json_option
def parse(command: str, exit_code: int | None, batch: bool, as_json: bool) -> None:
    """Give the verdict on test output from standard input."""
    added = [runner for runners in plugin_manager().hook.runners() for runner in runners]
    runners = (*added, *parsing.RUNNERS)
    with click.open_file("-", "rb") as stdin:
        if batch:
            for line in lines(stdin, MAX_BYTES + 1):
                click.echo(json.dumps(_answer(line, runners)))
            return
        reading = parsing.parse(command, _text(stdin.read(MAX_BYTES + 1)), exit_code, runners=runners)
    if as_json:
        echo_json(_document(reading))
    else:
        echo_message(_describe(reading), as_json=False)


def _text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise CheckreinError(TOO_LONG)
    return data.decode("utf-8-sig", errors="replace")


def _answer(line: bytes, runners: Sequence[parsing.Runner]) -> dict[str, object]:
    try:
        question = validate(Question, json.loads(_text(line)))
    except (ValueError, RecursionError) as error:
        return _refusal(f"The line is not JSON: {error}.")
    except CheckreinError as error:
        return _refusal(str(error))
    return _document(parsing.parse(question.command, question.output, question.exit_code, runners=runners))


def _refusal(error: str) -> dict[str, object]:
    return {"verdict": "unknown", "error": error}


def _document(reading: Reading) -> dict[str, object]:
    return {field: value for field, value in reading.model_dump().items() if value}


def _describe(reading: Reading) -> str:
    counts = [f"{number} {outcome}" for outcome, number in reading.counts or ()]
    details = ", ".join(filter(None, (reading.runner, *counts, reading.why)))
    return "\n  ".join((": ".join(filter(None, (reading.verdict, details))), *reading.failing_ids))
