"""The first half of the gate: which checks answer for the change, and how they fare on the project's files."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from .. import prompts
from ..actions import digest
from ..phrasing import listed
from ..records.evidence import NAMES_SHOWN, Check, Evidence
from ..steps import Blocker
from . import consent, known
from .bench import Bench
from .discovery import Survey, brought_up_to_date
from .files import Files
from .known import Standing
from .probes import unless_cut_short
from .watched import Passes, WatchedRuns

FAILURES_TOLD = 20
FAILURES_NAMED = 3


class Inspection:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.session = bench, bench.session
        self.standings: list[Standing] = []
        self._survey = self._survey_of(bench.files)

    @cached_property
    def changed(self) -> list[str]:
        """An ambient turn answers only for its own work: other chats share Agent Zero's work folder."""
        if self.session.run.kind == "ambient":
            return self.session.ledger.changed
        return self.bench.files.changed_since(self.bench.base)

    def discover(self, paths: Sequence[str] | None = None) -> list[Check]:
        """The checks from before the run, those found since, and those of the files as they are."""
        paths = self.changed if paths is None else paths
        now = self._survey.checks(paths)
        base, files = self.bench.base, self.bench.files
        then = now if base.tree == files.tree else self._survey_of(base).checks(paths)
        with self.session.edit(Evidence) as evidence:
            # A folder that the run both made and removed was only a stop on the way.
            kept = [each for each in evidence.checks if any(one.has_folder(each.folder) for one in (base, files))]
            evidence.checks = brought_up_to_date([*kept, *then], now, self.bench.moves)
        return evidence.checks

    def uncovered(self, checks: Sequence[Check]) -> list[str]:
        return self._survey.uncovered(self.changed, checks)

    def run(self, checks: Sequence[Check], *, scripts_approved: bool = False) -> list[Blocker]:
        """Runs them, stores what they show, and returns what stands in the way."""
        if not self.session.host.shares_files():
            return [Blocker("unevaluable", _OTHER_FILES)]
        for check in () if scripts_approved else checks:
            if held := consent.screen_scripts(self.session, check, self.bench.base_of(check), self.bench.files):
                return [held]
        self.standings = [
            known.weigh(self.bench, check, unless_cut_short(self.bench, check, trial))
            for check, trial in zip(checks, WatchedRuns(self.bench).run_all(checks), strict=True)
        ]
        self._record()
        return [_blocker(standing) for standing in self.standings if not standing.passes and self._counts(standing)]

    def gaps(self, checks: Sequence[Check]) -> Iterator[str]:
        for name in self._survey.left_out:
            yield f"Types were not checked with {name}: it is configured, but not installed."
        if checks and all(check.kind != "test" for check in checks):
            yield "No tests were run: only types were checked."
        if checks and (uncovered := self.uncovered(checks)):
            yield f"No check covers: {listed(uncovered)}."

    def _counts(self, standing: Standing) -> bool:
        return not (standing.is_old_news and self.session.run.kind == "ambient")

    def _record(self) -> None:
        with self.session.edit(Evidence, "evidence") as evidence, self.session.edit(Passes) as passes:
            results = {result.check: result for result in evidence.results if result.check in evidence.checks}
            results |= {standing.check: standing.result for standing in self.standings}
            evidence.results = list(results.values())
            if passes.tree != self.bench.files.tree:
                passes.tree, passes.trials = self.bench.files.tree, {}

    def _survey_of(self, files: Files) -> Survey:
        return Survey(self.session, files, lambda: self.bench.on_disk(files))


_OTHER_FILES = (
    "The agent's shell sees other files than Checkrein does, so no check can vouch for them. "
    "Run the agent's commands on this machine, not over SSH."
)


def _blocker(standing: Standing) -> Blocker:
    check, trial = standing.check, standing.trial
    if not trial.failed:
        last_words = trial.excerpt.rpartition("\n")[2].strip()[:200]
        ending = f" Its output ends: {last_words}" if last_words and last_words not in trial.reading.why else ""
        return Blocker("unevaluable", f"{check.title} gave no verdict: {trial.reading.why}.{ending}")
    allowed = set(standing.allowed)
    failing = [test for test in trial.failing if test not in allowed]
    message = prompts.text(
        "evidence",
        "failed",
        result=standing.result,
        failing=listed(failing, FAILURES_TOLD),
        predating=listed([test for test in standing.predating if test not in allowed], FAILURES_TOLD),
        allowed=listed(standing.allowed, NAMES_SHOWN),
    )
    named = listed(failing, FAILURES_NAMED).removesuffix(".")
    summary = f"{check.title} fails: {named}." if failing else f"{check.title} fails."
    return Blocker("failure", summary, message, digest(check.title, trial.signature))
