"""One run of one command on one snapshot, and what may be concluded from it."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime

from pydantic import Field

from ..processes import Finished
from ..readings import Reading
from ..record import Record, now
from ..records.evidence import Observation
from .naming import is_code
from .parsing import Runner, excerpt, parse, signature

EXCERPT_LENGTH = 3000
_COMPLAINT = re.compile(
    r"(?m)^(?:E  | *+(?:[\w.]*(?:Error|Exception)\b|assert|Expected|Received|\w+_test\.go:)).{0,200}"
)
_DETAIL = re.compile(r"0x[0-9a-f]++|/[\w./-]++|\d++")
_COMPLAINTS_KEPT = 500
QUICK_SECONDS = 2
"""A run as quick as this is repeated more often, to rule out chance."""


class Trial(Record):
    reading: Reading = Field(default_factory=lambda: Reading(verdict="unknown"))
    seconds: float = 0
    at: datetime = Field(default_factory=now)
    excerpt: str = ""
    signature: str = ""
    complaints: set[str] = set()
    """Its error messages without numbers and paths: enough to tell whether two runs failed for the same reasons."""

    @classmethod
    def of(cls, command: str, done: Finished, runners: Sequence[Runner], mask: Callable[[str], str]) -> "Trial":
        if done.exit_code is None:
            reading = Reading(verdict="unknown", why=f"it ran past checks.timeout, after {done.seconds:.0f} s")
        else:
            reading = _masked(parse(command, done.output, done.exit_code, runners=runners, is_check=True), mask)
        if reading.verdict == "passed":
            return cls(reading=reading, seconds=done.seconds)
        output = mask(done.output)
        return cls(
            reading=reading,
            seconds=done.seconds,
            excerpt=excerpt(output, EXCERPT_LENGTH),
            signature=signature(output),
            complaints={_DETAIL.sub("", line) for line in _COMPLAINT.findall(output)[:_COMPLAINTS_KEPT]},
        )

    @classmethod
    def without_verdict(cls, why: str) -> "Trial":
        return cls(reading=Reading(verdict="unknown", why=why))

    @property
    def passed(self) -> bool:
        return self.reading.verdict == "passed"

    @property
    def failed(self) -> bool:
        return self.reading.verdict == "failed"

    @property
    def failing(self) -> list[str]:
        return list(self.reading.failing_ids)

    @property
    def ran(self) -> int:
        return self.reading.counts.passed + self.reading.counts.failed if self.reading.counts else 0

    @property
    def skipped(self) -> int:
        return self.reading.counts.skipped if self.reading.counts else 0

    @property
    def seen(self) -> Observation:
        reading = self.reading
        return Observation(verdict=reading.verdict, counts=reading.counts, failing=self.failing, why=reading.why)

    def passes_but_for(self, allowed: Collection[str]) -> bool:
        named = self.failed and self.reading.complete_ids and self.failing
        return self.passed or bool(named and set(self.failing).issubset(allowed))

    def clears(self, tests: Collection[str]) -> list[str]:
        """Those of the tests that ran here, or could have, and did not fail."""
        if not self.passed and not (self.failed and self.reading.complete_ids):
            return []
        not_passed = {*self.reading.failing_ids, *self.reading.skipped_ids}
        return [test for test in tests if test not in not_passed]


def gone(earlier: Trial, later: Trial) -> list[str]:
    """Tests that ran then and not now. Compared by their own names, so that one may move to another module."""
    if not later.reading.passing_ids:
        return []
    names = {_own_name(test) for test in (*later.reading.passing_ids, *later.failing)}
    # Some runners name a failure with its suite and a pass without. A whole file that failed to load is no test.
    endings = tuple(f"{joint}{name}" for name in names for joint in (" ", "::"))
    failing = [test for test in earlier.failing if not (test in names or test.endswith(endings) or is_code(test))]
    return [*failing, *(test for test in earlier.reading.passing_ids if _own_name(test) not in names)]


def _own_name(test: str) -> str:
    return re.split("::| \u203a ", test)[-1]


def _masked(reading: Reading, mask: Callable[[str], str]) -> Reading:
    """After parsing, since a secret may be a word that runners print."""
    fields = ("failing", "failing_ids", "passing_ids", "skipped_ids")
    names = {name: tuple(mask("\n".join(ids)).split("\n")) for name in fields if (ids := getattr(reading, name))}
    return reading.model_copy(update={**names, "why": mask(reading.why)})
