"""Old source against new tests: looks for a test that fails without the change and passes with it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..records.evidence import Cell, CrossCheck
from .bench import BEFORE, CONTROL, Bench
from .known import Standing
from .probes import only_reads_text
from .selection import Selector
from .splitting import Split
from .trials import QUICK_SECONDS, Trial, gone

PURPOSE = "Old source, new tests"
WITNESSES = 3
"""Each is run again and again, and one is proof enough."""


@dataclass(frozen=True)
class Proof:
    tests: list[str]
    """Empty where the check names none."""
    on_import: bool


class Prover:
    def __init__(self, bench: Bench, standing: Standing, split: Split, table: CrossCheck) -> None:
        self._bench, self._split, self._table = bench, split, table
        self._check, self._gate = standing.check, standing.trial
        self._selector = Selector(self._check, split.new, self._gate.reading.runner)
        self.doubt = ""
        """Why a failure without the change did not count."""

    def prove(self, old_tests: Trial | None = None) -> Proof | None:
        if not self._split.source:
            self._table.proof = Cell(seen=self._gate.seen, remark="the same source")
            return None
        proof = self._search(old_tests)
        if proof and self._check.origin == "proposed" and only_reads_text(self._bench, self._split):
            proof, self._table.proof.remark = None, "does not count"
            self.doubt = "it goes by the text of the changed code, not by what that code does"
        self._bench.session.note("check", f"{PURPOSE}: {self._table.proof.text}")
        return proof

    def _search(self, old_tests: Trial | None) -> Proof | None:
        for command, remark in self._attempts(old_tests):
            trial = self._on_old_source(command)
            self._table.proof = Cell(seen=trial.seen, remark=remark)
            suspects = self._mended(trial)
            if trial.failed and (suspects or not trial.failing):
                if proof := self._confirm(trial, suspects[:WITNESSES], command):
                    return proof
                self._table.proof.remark = "does not count"
        return None

    def _mended(self, trial: Trial) -> list[str]:
        """Its failures that pass in the gate. A test that the change took out of the run was not mended."""
        dropped = gone(trial, self._gate) if self._gate.ran < trial.ran and not trial.reading.load_error else []
        return [test for test in self._gate.clears(trial.failing) if test not in dropped]

    def _attempts(self, old_tests: Trial | None) -> Iterator[tuple[str, str]]:
        """The likeliest and quickest first."""
        known = set(old_tests.reading.passing_ids) if old_tests else set()
        added = [test for test in self._gate.reading.passing_ids if test not in known] if known else []
        if command := self._selector.tests(added):
            yield command, "added tests only"
        if command := self._selector.files(self._split.test_files):
            yield command, "changed test files only"
        yield self._check.command, ""

    def _on_old_source(self, command: str) -> Trial:
        tree = self._split.with_old_source
        if command != self._check.command:
            return self._bench.in_copy(self._check, tree, PURPOSE, command)
        trial = self._bench.once(self._check, tree, PURPOSE if self._split.tests else BEFORE)
        if not self._split.tests:
            self._table.before = Cell(seen=trial.seen)
        return trial

    def _confirm(self, first: Trial, suspects: list[str], command: str) -> Proof | None:
        """They must fail again, and pass on the final files, under the very same command."""
        narrow = None if first.reading.load_error else self._selector.tests(suspects)
        again = self._again(narrow or command)
        if narrow and not again.failed and (again.reading.verdict == "unknown" or not again.ran):
            narrow, again = None, self._again(command)
        command = narrow or command
        # Two of a kind in a row, or a test that fails every other time would pass for proof.
        rounds = [(again, self._control(command))]
        if again.failed and again.seconds < QUICK_SECONDS:
            control = self._control(command)
            rounds.append((self._again(command), control))
        failing = [test for test in suspects if all(test in old.failing for old, _ in rounds)]
        if not all(old.failed for old, _ in rounds) or (suspects and not failing):
            self.doubt = "a test failed without the change, but not every time"
            return None
        tests = [test for test in failing if all(control.clears([test]) for _, control in rounds)]
        if not tests and not (not suspects and all(control.passed for _, control in rounds)):
            self.doubt = "what fails without the change also fails with it in a scratch copy"
            return None
        return Proof(tests, first.reading.load_error)

    def _again(self, command: str) -> Trial:
        return self._bench.in_copy(self._check, self._split.with_old_source, f"{PURPOSE}, again", command)

    def _control(self, command: str) -> Trial:
        return self._bench.in_copy(self._check, self._split.new.tree, CONTROL, command)
