"""Reads counts from a summary in any runner's words: `2 failed`, `failures=2`, `Failures: 2` or `fail 2`."""

import re
from collections import Counter
from collections.abc import Iterable

from ...readings import Counts

_WORDS = {
    "passed": "passed|passing|passes|pass|xpassed|succeeded",
    "failed": "failed|failing|failures?|fail|errors?|errored|cancelled|timed out|unexpected successes",
    "skipped": "skipped|skips?|pending|ignored|todo|incomplete|omissions|xfailed|expected failures?|expected fail",
    "total": "total|tests run|tests?|examples?|specs?|runs|ran|out of",
}
_WORD = "|".join(f"(?P<{kind}>{words})" for kind, words in _WORDS.items())
_ANY_WORD = "|".join(_WORDS.values())
_COUNT = re.compile(
    rf"\b(?:(\d{{1,12}}) (?:tests? (?=pass|fail|skip|todo))?({_ANY_WORD})\b"
    rf"|({_ANY_WORD})\"? ?[:=]? {{0,8}}\"?(\d{{1,12}})\b)",
    re.IGNORECASE,
)
_KIND = re.compile(_WORD, re.IGNORECASE)
_LONGEST_SUMMARY = 1000


def tally(summary: re.Match[str]) -> Counts:
    """Where the summary gives a total but no passes, they are the remainder."""
    words = " ".join(filter(None, summary.groups())) or summary[0]
    found = Counter[str | None]()
    for leading_number, trailing_word, leading_word, trailing_number in _COUNT.findall(words[:_LONGEST_SUMMARY]):
        kind = _KIND.fullmatch(trailing_word or leading_word)
        found[kind and kind.lastgroup] += int(leading_number or trailing_number)
    passed = found.get("passed", max(0, found["total"] - found["failed"] - found["skipped"]))
    return Counts(passed=passed, failed=found["failed"], skipped=found["skipped"])


def add(counts: Iterable[Counts]) -> Counts:
    parts = list(counts)
    return Counts(**{field: sum(getattr(part, field) for part in parts) for field in Counts.model_fields})
