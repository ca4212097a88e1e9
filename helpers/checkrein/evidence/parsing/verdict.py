"""Weighs the runners' reports against the exit code. A pass needs positive evidence, and no doubt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...readings import Verdict
from . import signs
from .filters import hides
from .plan import Call, Plan
from .report import Report
from .runner import Runner
from .screen import shows

_NO_SUMMARY = "the run never reached its summary"
_NO_TESTS = "no test ran"
_VOID = "the run was interrupted or checked nothing"


@dataclass(frozen=True)
class Trial:
    """All the evidence about one command. A method that gives a reason gives "" when there is none."""

    plan: Plan
    reports: Sequence[Report]
    runners: Sequence[Runner]
    text: str
    exit_code: int | None
    is_check: bool

    @cached_property
    def checks(self) -> list[Report]:
        return [report for report in self.reports if report.runner.kind != "wrapper"]

    @cached_property
    def failed(self) -> list[Report]:
        return [report for report in self.checks if report.has_failed]

    def verdict(self) -> tuple[Verdict, str]:
        """The verdict, and the cause if it is unknown."""
        if self.failed:
            return "failed", ""
        if self.exit_code in signs.STOPPED_CODES:
            return "unknown", "the run was stopped before its end"
        doubt, exited_badly = self._doubt(), self._exited_badly()
        if not doubt and not exited_badly:
            return "passed", ""
        if excuse := self._excuse():
            return "unknown", excuse
        return ("failed", "") if exited_badly or self._crashed() else ("unknown", doubt)

    def failed_only_to_load(self) -> bool:
        if self.failed:
            return all(report.is_load_error for report in self.failed)
        return shows(signs.LOAD_CRASH, self.text)

    def names_every_failure(self) -> bool:
        """A runner that an earlier failure kept from starting may have failures of its own."""
        others = [report for report in self._running if not report.has_failed]
        if not self.failed or self.exit_code in signs.STOPPED_CODES or any(map(self._doubt_of, others)):
            return False
        # In `jest && tsc`, the silence of tsc may mean that it never ran.
        if any(not report.has_ended and self.plan.calls[-1] in report.calls for report in others if report.calls):
            return False
        # A later script may have failed too, or never have started, and no output would say so.
        if any(self.plan.has_script_after(report.runner) for report in self.failed):
            return False
        return all(report.names_every_failure for report in self.failed)

    def _doubt(self) -> str:
        """Why this is no pass, even if nothing failed."""
        if any(call.step.is_unread for call in self.plan.calls):
            return "the command is too long or too tangled to read"
        if doubt := next(filter(None, map(self._doubt_of, self._running)), ""):
            return doubt
        if any(each.runner.summary and each.is_visible and not self._finished(each) for each in self._wrappers):
            return _NO_SUMMARY
        if self.plan.replays_a_log and not self.is_check and not all(map(self._succeeded, self._running)):
            return "the summary may come from an old log"
        if not all(map(self._finished, self._running)) and signs.missing_program(self.text):
            return "a program is not installed"
        if self._is_idle():
            return "the command only lists, builds or prints help"
        if any(report.has_passes or self._succeeded(report) for report in self._running):
            return ""
        is_trusted = self.is_check and self.exit_code == 0 and not self._never_started()
        return "" if is_trusted else "nothing shows a result"

    def _doubt_of(self, report: Report) -> str:
        if report.is_void:
            return _VOID
        if report.found_nothing:
            return _NO_TESTS
        is_filtered = any(hides(call.step, report.runner.failure_sample, self.text) for call in self._starters(report))
        if is_filtered and report.has_passes and not self._succeeded(report):
            return "the output was cut or filtered"
        if report.runner.kind == "checker":
            return ""
        if not report.has_ended:
            is_quiet = (self.is_check and report.is_terse) or shows(report.runner.quiet, self.text)
            return "" if is_quiet and self._succeeded(report) else _NO_SUMMARY
        return "" if report.has_passes else _NO_TESTS

    def _excuse(self) -> str:
        """Why a bad exit code or a traceback is no failure of the code under test."""
        if missing := signs.missing_program(self.text):
            return f"a program is not installed ({missing})"
        if self.exit_code in signs.CANNOT_START_CODES:
            return "a program is not installed, or cannot be run"
        if shows(signs.INTERRUPTED, self.text) or any(report.is_void for report in self.checks):
            return _VOID
        if not any(report.is_visible for report in self.checks) and shows(signs.CANNOT_ENTER, self.text):
            return "the command's folder is missing"
        return _NO_TESTS if any(report.ran_nothing for report in self.reports) else ""

    def _never_started(self) -> bool:
        """A script can exit 0 although its runner is missing, and make although its target is a folder."""
        words = re.findall(r"\w+", signs.missing_program(self.text))
        is_missing = any(runner.is_named_by(f"{word} test") for word in words for runner in self.runners)
        return is_missing or any(report.found_nothing for report in self._wrappers)

    def _is_idle(self) -> bool:
        """`node --version && ./ci.sh` still checks something. A wrapper is idle if all that it runs is."""
        working = [call for call in self.plan.calls if not call.is_idle]
        is_wrapped = all(call.runner and call.is_opaque for call in working) and not self._running
        return len(working) < len(self.plan.calls) and (not working or is_wrapped)

    def _exited_badly(self) -> bool:
        if not self._checking and not self.is_check:
            return False
        if self.exit_code and (self.is_check or any(call.step.decisive for call in self._checking)):
            return True
        is_clean = all(map(self._exited_well, self.plan.calls))
        return any(each.has_failed for each in self._wrappers if each.runner.summary or not is_clean)

    def _crashed(self) -> bool:
        return not all(map(self._exited_well, self._checking)) and shows(signs.CRASH, self.text)

    def _finished(self, report: Report) -> bool:
        return report.has_ended or self._succeeded(report)

    def _succeeded(self, report: Report) -> bool:
        """Its own exit code is known to be 0."""
        calls = self._starters(report)
        return bool(calls) and all(map(self._exited_well, calls))

    def _starters(self, report: Report) -> list[Call]:
        return report.runs or [call for call in self.plan.calls if call.is_opaque]

    def _exited_well(self, call: Call) -> bool:
        return self.exit_code == 0 and call.step.decisive and "--exit-zero" not in call.step.words

    @cached_property
    def _checking(self) -> list[Call]:
        """The steps whose failure is a failed check, which that of `./deploy.sh` is not."""
        ran_a_runner = any(not report.calls for report in self.checks)
        return [call for call in self.plan.calls if call.looks_like_a_check or ran_a_runner]

    @property
    def _running(self) -> list[Report]:
        return [report for report in self.checks if not report.is_idle]

    @property
    def _wrappers(self) -> list[Report]:
        return [report for report in self.reports if report.runner.kind == "wrapper"]
