"""Reads a command, its output and its exit code, and says whether a check passed. The worst error is a false pass.

`parser.parse` takes these steps:

1. `screen` turns the output into plain lines.
2. `shell` splits the command into steps, and `plan` finds which of the `runners` each step starts.
3. A `report` reads what one runner printed, by the patterns of its `Runner`: counts with `tally`, ids with `names`.
4. `verdict` weighs the reports against the exit code, the `signs` of a crash, and any `filters` in the command.

Apart from these, `failures` shortens a failing output for the agent and tells one failure from another.
"""

from .failures import excerpt, signature
from .parser import parse
from .runner import Runner
from .runners import RUNNERS

__all__ = ["RUNNERS", "Runner", "excerpt", "parse", "signature"]
