"""Reads what one runner's own output says, leaving the exit code to the caller."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...readings import Counts
from .names import names
from .plan import Call
from .runner import Runner
from .screen import matches, shows
from .tally import add, tally

_STOPS_EARLY = r" (?:--bail|--?fail-?fast|--stop-on-\w+)\b"


@dataclass(frozen=True)
class Report:
    runner: Runner
    calls: list[Call]
    """How it was started. Empty if only its output gave it away."""
    text: str
    landmarks: str
    """The few lines of `text` that decide a verdict."""
    is_open: bool
    """A script may have started it more often than `calls` says."""

    @cached_property
    def runs(self) -> list[Call]:
        return [call for call in self.calls if not call.is_idle]

    @property
    def is_idle(self) -> bool:
        return bool(self.calls) and not self.runs

    @property
    def is_terse(self) -> bool:
        return self._was_run_with(self.runner.terse)

    @cached_property
    def is_visible(self) -> bool:
        return shows(self.runner.landmarks, self.landmarks)

    @cached_property
    def counts(self) -> Counts | None:
        """A test may print a summary of its own, so only the last of each run counts, and any that failed."""
        tallies = [tally(summary) for summary in self._summaries]
        if not tallies:
            return None
        if not self.runner.cumulative:
            runs = max(1, len(self.runs))
            final = tallies[-runs:]
            failed = [counts for counts in tallies[:-runs] if counts.failed and counts not in final]
            tallies = final if failed and self._quotes_its_tests else failed + final
        return self.runner.recount(self.text, add(tallies)) if self.runner.recount else add(tallies)

    @cached_property
    def failing(self) -> dict[str, str]:
        return names(self.runner, self.runner.failing, self.text)

    @property
    def passing(self) -> dict[str, str]:
        return names(self.runner, self.runner.passing, self.text)

    @property
    def skipped(self) -> dict[str, str]:
        return names(self.runner, self.runner.skipped, self.text)

    @cached_property
    def has_ended(self) -> bool:
        """Each run has printed its ending, and no other began after the last."""
        runner = self.runner
        ends = [*self._summaries, *matches(runner.success, self.landmarks), *matches(runner.closing, self.landmarks)]
        owed = sum(not call.step.optional for call in self.runs)
        if len(ends) < max(1, owed) or (self._summaries and self.counts is None):
            return False
        last = self.text.rfind(max(ends, key=re.Match.end)[0])
        unfinished = (runner.banner, *(runner.passing if runner.cumulative else ()))
        return not any(shows(pattern, self.text, last) for pattern in unfinished)

    @cached_property
    def has_passes(self) -> bool:
        if self.counts and (self.counts.passed or self.counts.skipped):
            return self.counts.passed > 0
        if shows(self.runner.success, self.landmarks):
            return not self._lists_no_pass
        return self.runner.kind == "checker" and shows(self.runner.closing, self.landmarks)

    @cached_property
    def _lists_no_pass(self) -> bool:
        """It lists its tests, or was told to, and none of them passed."""
        is_listing = (self._was_run_with(self.runner.verbose) and not self._is_filtered) or bool(self.skipped)
        return is_listing and not self.passing

    @cached_property
    def found_nothing(self) -> bool:
        return not self.has_passes and shows(self.runner.empty, self.text)

    @property
    def ran_nothing(self) -> bool:
        counts_tests = self.runner.kind in {"tests", "format"}
        return self.found_nothing or (counts_tests and self.has_ended and not self.has_passes)

    @cached_property
    def has_failed(self) -> bool:
        if self.found_nothing and (self.runner.kind == "checker" or not self._failed_count):
            return False
        if self._failed_count or shows(self.runner.failure, self.landmarks) or self._has_fault:
            return True
        # A closing line alone may be another command's, and past a filter a checker's summary may be another run's.
        if self.has_ended and self.is_visible and not (self.runner.kind == "checker" and self._is_filtered):
            return False
        return bool(self.failing or self._load_errors) or shows(self.runner.symptom, self.text)

    @cached_property
    def is_void(self) -> bool:
        return shows(self.runner.void, self.text)

    @property
    def is_load_error(self) -> bool:
        """Runners that work package by package give a package that does not compile no id and no count."""
        failures = max(self._failed_count, len(self.failing))
        return self._load_errors >= max(1, failures) and not (self.runner.cumulative and failures)

    @property
    def names_every_failure(self) -> bool:
        stops_early = "|".join(filter(None, (_STOPS_EARLY, self.runner.stops_early)))
        lines = [call.step.line for call in self.runs] or [""]
        if self._has_fault or self.is_void or any(re.search(stops_early, line) for line in lines):
            return False
        is_whole = self.has_ended or self.runner.kind == "checker"
        return is_whole and len(self.failing) >= max(1, self._failed_count)

    def _was_run_with(self, pattern: str) -> bool:
        return bool(pattern) and any(re.search(pattern, call.step.line) for call in self.runs)

    @cached_property
    def _summaries(self) -> list[re.Match[str]]:
        return list(matches(self.runner.summary, self.landmarks))

    @property
    def _is_filtered(self) -> bool:
        return any(call.step.filters for call in self.runs)

    @property
    def _quotes_its_tests(self) -> bool:
        is_alone = len(self.runs) == 1 and not (self.is_open or self._is_filtered or self.runs[0].step.optional)
        return is_alone and shows(self.runner.captured, self.text) and not shows(self.runner.symptom, self.text)

    @property
    def _failed_count(self) -> int:
        return self.counts.failed if self.counts else 0

    @cached_property
    def _has_fault(self) -> bool:
        return shows(self.runner.fault, self.landmarks)

    @cached_property
    def _load_errors(self) -> int:
        return len({error[0] for error in matches(self.runner.load_error, self.text)})
