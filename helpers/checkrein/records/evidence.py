"""The checks that Checkrein ran, and what they showed."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from pydantic import Field

from ..phrasing import listed
from ..readings import Counts, Verdict
from ..record import Record, Value, now

CheckKind = Literal["test", "typecheck"]
Proof = Literal["shown", "not-shown", "not-run"]
NAMES_SHOWN = 5


class Check(Value):
    kind: CheckKind
    command: str
    folder: str = "."
    """Where it runs, relative to the project."""
    origin: Literal["found", "configured", "written", "proposed"] = "found"
    """`written` was found only after this run's changes; `proposed` is the agent's own."""
    former: str = ""
    """Its command before the run, if the tests have moved or changed runner since."""

    @property
    def as_before(self) -> "Check":
        return self.model_copy(update={"command": self.former, "former": ""}) if self.former else self

    @property
    def title(self) -> str:
        return f"`{self.command}`" + ("" if self.folder == "." else f" in {self.folder}")


class Observation(Record):
    """What one run of a command showed."""

    verdict: Verdict
    counts: Counts | None = None
    failing: list[str] = []
    why: str = ""
    """The cause of an unknown verdict."""

    @property
    def text(self) -> str:
        """Such as "1 failed, 12 passed"."""
        if self.verdict == "unknown":
            return f"no verdict, {self.why}" if self.why else "no verdict"
        if self.counts is None or bool(self.counts.failed) != (self.verdict == "failed"):
            return self.verdict
        numbers = {"failed": self.counts.failed, "passed": self.counts.passed, "skipped": self.counts.skipped}
        return ", ".join(f"{number} {word}" for word, number in numbers.items() if number) or self.verdict


class Result(Observation):
    """A check as Checkrein ran it on the project's own files."""

    check: Check
    predating: list[str] = []
    """Those of `failing` that failed before the run too."""
    accepted: list[str] = []
    """Those of `failing` that may fail."""
    tolerated: bool = False
    """It failed, but only in ways that are accepted."""
    fresh: bool = True
    """False once a file has changed since."""
    seconds: float = 0
    at: datetime = Field(default_factory=now)
    excerpt: str = ""

    @property
    def passes(self) -> bool:
        return self.verdict == "passed" or self.tolerated

    @property
    def line(self) -> str:
        label = "Tests" if self.check.kind == "test" else "Types"
        stale = " Files have changed since." * (not self.fresh)
        return f"{label}: {self.text} ({self.check.title}, {self.seconds:.1f} s).{stale}"

    def remarks(self) -> Iterator[str]:
        if self.check.origin == "proposed":
            yield "That command is the agent's own."
        elif self.check.origin == "written":
            yield "This run wrote that check."
        accepted, old = set(self.accepted), {*self.accepted, *self.predating}
        groups = {
            "Failing": [name for name in self.failing if name not in old],
            "Failing before the run too": [name for name in self.predating if name not in accepted],
            "Failing as before, and allowed to": self.accepted,
        }
        yield from (f"{label}: {listed(names, NAMES_SHOWN)}" for label, names in groups.items() if names)


class Cell(Record):
    """One pairing of source and tests. With nothing seen, `remark` says why it was not run."""

    seen: Observation | None = None
    remark: str = ""

    @property
    def text(self) -> str:
        if self.seen is None:
            return self.remark or "not run"
        return f"{self.seen.text} ({self.remark})" if self.remark else self.seen.text


class CrossCheck(Record):
    """One test command, on old and new source with old and new tests."""

    check: Check
    before: Cell = Field(default_factory=Cell)
    """Old source, old tests: which failures were there already."""
    proof: Cell = Field(default_factory=Cell)
    """Old source, new tests: a failure here shows that the change is needed."""
    old_tests: Cell = Field(default_factory=Cell)
    """New source, old tests: must pass, or the user approves the test changes."""
    gate: Cell = Field(default_factory=Cell)
    """New source, new tests: must pass."""

    def table(self) -> list[list[str]]:
        """Three rows of three, headings included."""
        return [
            ["", "old tests", "new tests"],
            ["old source", self.before.text, self.proof.text],
            ["new source", self.old_tests.text, self.gate.text],
        ]


class Sighting(Observation):
    """A check that the agent ran in its own terminal. It informs, and is no evidence."""

    command: str
    fresh: bool = True
    at: datetime = Field(default_factory=now)


class Evidence(Record):
    checks: list[Check] = []
    """Every check known to the run. None is ever dropped."""
    results: list[Result] = []
    """The latest of each check that was run."""
    cross_checks: list[CrossCheck] = []
    proof: Proof = "not-run"
    proof_tests: list[str] = []
    """These fail without the change, and pass with it."""
    proof_on_import: bool = False
    """Without the change they fail to import or compile, which says nothing of behaviour."""
    changed_tests: list[str] = []
    """The changed files that were taken for tests, fixtures or a runner's settings."""
    silenced: list[str] = []
    """Old tests that the new source fails, or that no longer run."""
    test_changes_approved: bool = False
    sighting: Sighting | None = None
    not_shown: list[str] = []
    """Sentences on what this evidence leaves open."""

    @property
    def failing(self) -> bool:
        """Whether a check fails on the files as last checked."""
        return any(result.verdict == "failed" and not result.passes for result in self.results)

    @property
    def acceptable(self) -> bool:
        """Whether some failures predate the run, so that the user could accept them."""
        return any(set(result.predating) - set(result.accepted) for result in self.results)

    def notice_lines(self) -> list[str]:
        lines = []
        for result in self.results:
            lines += [result.line, *(f"  {remark}" for remark in result.remarks())]
        return [*lines, *self.cross_check_lines(), *self.not_shown]

    def cross_check_lines(self) -> Iterator[str]:
        if self.silenced:
            approval = ", with your approval" if self.test_changes_approved else ""
            yield f"Silenced by the test changes{approval}: {listed(self.silenced, NAMES_SHOWN).removesuffix('.')}."
        elif self.test_changes_approved:
            yield "The tests were changed, with your approval."
        elif self.changed_tests and self._old_tests_pass:
            yield "The tests were changed, and the old ones pass on the new source too."
        if self.proof == "shown":
            subject = listed(self.proof_tests, NAMES_SHOWN) or "the check"
            verb = "fail" if len(self.proof_tests) > 1 else "fails"
            how = ", though only on import or compilation" if self.proof_on_import else ""
            yield f"Proof: without the change, {subject} {verb}{how}."

    @property
    def _old_tests_pass(self) -> bool:
        seen = [cross.old_tests.seen for cross in self.cross_checks if cross.old_tests.seen]
        return bool(seen) and all(each.verdict == "passed" for each in seen)
