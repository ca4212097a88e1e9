"""New source against old tests: finds the tests that a change silenced, by its effect and not by its form."""

from dataclasses import dataclass, field

from ..records.evidence import Cell, Check, CrossCheck
from .bench import BEFORE, Bench
from .files import relative
from .inline import lost_examples
from .known import Standing, excused
from .naming import is_prose
from .selection import Selector
from .splitting import Split
from .trials import QUICK_SECONDS, Trial, gone

PURPOSE = "New source, old tests"
_NO_TESTS = "no test ran"


@dataclass
class Audit:
    silenced: list[str] = field(default_factory=list)
    excerpt: str = ""
    doubt: str = ""
    """Why the old tests could not be judged."""
    remarks: list[str] = field(default_factory=list)
    trial: Trial | None = None


class OldTests:
    def __init__(self, bench: Bench, standing: Standing, split: Split, table: CrossCheck, old_check: Check) -> None:
        self._bench, self._standing, self._split, self._table = bench, standing, split, table
        self._check, self._gate = standing.check, standing.trial
        self._old_check, self._strays = old_check, bench.strays
        self._audit = Audit()

    def audit(self) -> Audit:
        if not self._split.tests and not self._strays:
            self._table.old_tests = Cell(seen=self._gate.seen, remark="the same tests")
            self._count_heads(self._gate)
            return self._audit
        trial = self._bench.once(self._old_check, self._split.with_old_tests, PURPOSE, without=self._strays)
        trial = trial if self._passes(trial) else self._second_opinion(trial)
        self._table.old_tests, self._audit.trial = Cell(seen=trial.seen), trial
        if self._passes(trial):
            self._compare_with_gate(trial)
            self._count_heads(trial)
        elif self._split.homeless and trial.reading.why == _NO_TESTS:
            self._table.old_tests = Cell(remark="their files are gone")
            self._count_heads(self._gate)
        elif self._had_no_tests(trial):
            self._table.old_tests = Cell(remark="there were none")
        elif not self._split.tests and self._bench.control(self._check).seen == trial.seen:
            self._table.old_tests = Cell(seen=self._gate.seen, remark="ignored files make no difference in a copy")
            self._count_heads(self._gate)
        else:
            self._accuse(trial)
        self._bench.session.note("check", f"{PURPOSE}: {self._table.old_tests.text}")
        return self._audit

    def _passes(self, trial: Trial) -> bool:
        return trial.passes_but_for(excused(self._bench, self._standing, trial.failing))

    def _second_opinion(self, first: Trial) -> Trial:
        """Whole again, since a test may fail only after another. One pass clears the change."""
        repeats = 3 if first.seconds < QUICK_SECONDS else 1
        for _ in range(repeats if first.failed else 0):
            again = self._bench.in_copy(
                self._old_check, self._split.with_old_tests, f"{PURPOSE}, again", without=self._strays
            )
            if self._passes(again):
                names = ", ".join(first.failing[:5]) or self._check.title
                self._audit.remarks.append(f"Flaky: {names} failed, then passed on the same files.")
                return again
        return first

    def _had_no_tests(self, trial: Trial) -> bool:
        if trial.ran or trial.failing or self._split.touches_old_tests:
            return False
        lacks_a_script = any(path in trial.excerpt for path in self._split.settings if path not in self._split.old)
        is_idle = lacks_a_script or (trial.reading.why == _NO_TESTS and self._gate.ran > 0)
        return is_idle and self._before().reading == trial.reading

    def _accuse(self, trial: Trial) -> None:
        tries = (self._bench.control(self._check) for _ in range(2))
        if not any(map(self._passes, tries)):
            self._table.old_tests.remark = "does not count: the control fails too"
            self._audit.doubt = (
                f"The test changes could not be judged, because {self._check.title} does not pass in a scratch copy "
                "even on the final files. It may need `.git`, build output or its own path."
            )
            return
        allowed = excused(self._bench, self._standing, trial.failing)
        named = [test for test in trial.failing if test not in allowed]
        if not trial.failed:
            named = gone(self._before(), self._gate)
        self._audit.silenced = named or [f"the old tests of {self._check.title}"]
        self._audit.excerpt = trial.excerpt if trial.failed else ""

    def _compare_with_gate(self, old: Trial) -> None:
        """Dropping a test that still passes hides nothing today. Settings that drop tests do so for good."""
        if self._check.kind != "test" or self._gate.ran >= old.ran:
            return
        names = gone(old, self._gate) if old.reading.runner == self._gate.reading.runner else []
        if self._split.settings or self._strays_drop_tests():
            self._audit.silenced = names or [self._unnamed(old.ran - self._gate.ran)]
        else:
            self._audit.remarks.append(f"Fewer tests run than before: {self._gate.ran}, down from {old.ran}.")

    def _strays_drop_tests(self) -> bool:
        if not self._strays:
            return False
        trial = self._bench.once(self._check, self._split.new.tree, "Without ignored files", without=self._strays)
        return trial.ran > self._gate.ran or not self._passes(trial)

    def _count_heads(self, now: Trial) -> None:
        """Source can silence a test too, by making it skip itself, or by leaving its module out."""
        can_drop = self._split.source_can_drop_tests
        if self._check.kind != "test" or not (self._split.source or can_drop) or self._audit.silenced:
            return
        if bent := [*self._bent_examples(), *(f"the tests of {path}" for path in self._split.rewritten_in_place)]:
            self._audit.silenced = bent
        elif not can_drop and (command := self._only_the_skipped(now)):
            before = self._bench.in_copy(
                self._old_check, self._split.old.tree, f"{BEFORE} that skip now", command, without=self._strays
            )
            self._compare_with_before(before, now, can_drop=True)
        elif can_drop or now.skipped:
            self._compare_with_before(self._before(), now, can_drop=can_drop)

    def _only_the_skipped(self, now: Trial) -> str | None:
        """A shortcut, unless proof needs the whole run anyway. A module that skips itself names no test."""
        if not self._split.tests or not now.skipped:
            return None
        selector, names = Selector(self._old_check, self._split.old, now.reading.runner), now.reading.skipped_ids
        by_name = selector.tests(names) if len(names) >= now.skipped else None
        return by_name or selector.files(self._split.old_files_that_skip)

    def _bent_examples(self) -> list[str]:
        """Doctests cannot be parted from their source, so their text is compared, in the files whose examples run."""
        bent, reading = [], self._gate.reading
        examples = [*filter(_is_example, (*reading.passing_ids, *reading.skipped_ids)), self._check.command]
        for path in self._split.source:
            name = relative(path, self._check.folder)
            lost, rewritten = lost_examples(self._split.old.text(path), self._split.new.text(path))
            if rewritten and any(name in test for test in examples):
                bent.append(f"an example in {name}")
            elif lost and not (is_prose(path) and name not in "".join(examples)):
                bent += [test for test in self._before().failing if name in test + self._check.command]
        return bent

    def _compare_with_before(self, before: Trial, now: Trial, *, can_drop: bool) -> None:
        if before.reading.load_error:
            return
        silenced = _now_skipped(before, now)
        if can_drop or now.skipped > before.skipped:
            still_runs = set(gone(before, self._gate))
            dropped = [test for test in gone(before, now) if test in still_runs]
            silenced += [test for test in dropped if test in before.failing or not _is_example(test)]
            are_named = before.reading.passing_ids and now.reading.passing_ids
            if not silenced and not are_named and now.ran < before.ran:
                silenced = [self._unnamed(before.ran - now.ran)]
        self._audit.silenced = list(dict.fromkeys(silenced))

    def _before(self) -> Trial:
        trial = self._bench.once(self._old_check, self._split.before.tree, BEFORE, without=self._strays)
        self._table.before = Cell(seen=trial.seen)
        return trial

    def _unnamed(self, count: int) -> str:
        return f"{count} of the tests of {self._check.title}"


def _now_skipped(before: Trial, now: Trial) -> list[str]:
    ran = {*before.reading.passing_ids, *before.failing}.difference(before.reading.skipped_ids)
    return [test for test in now.reading.skipped_ids if test in ran]


def _is_example(test: str) -> bool:
    """A doctest is named after what it documents, and goes when that is renamed."""
    path, _, name = test.partition("::")
    is_pytests = path.endswith((".py", ".rst", ".md", ".txt")) and not name.lower().startswith("test")
    return is_pytests or path.startswith("Doc-tests")
