"""Keeps a run's checks in step with its files: a check may be gained, or follow its tests, but is never lost."""

from collections.abc import Mapping, Sequence

from ...records.evidence import Check


def brought_up_to_date(earlier: Sequence[Check], now: Sequence[Check], moves: Mapping[str, str]) -> list[Check]:
    """A command that names the old place of the tests gives way to the one that names the new place."""
    first: dict[tuple[str, ...], Check] = {}
    for check in (_followed(each, now, moves) for each in earlier):
        first.setdefault(_identity(check.as_before), check)
    checks, current = list(first.values()), set(map(_identity, now))
    for check in now:
        if _identity(check) in map(_identity, checks):
            continue
        outdated = (each for each in checks if each.origin != "proposed" and _identity(each) not in current)
        if old := next((each for each in outdated if _job(each) == _job(check)), None):
            former = old.as_before.command if old.origin == "found" else ""
            checks[checks.index(old)] = old.model_copy(update={"command": check.command, "former": former})
        else:
            checks.append(check.model_copy(update={"origin": "written"}))
    return checks


def _followed(check: Check, now: Sequence[Check], moves: Mapping[str, str]) -> Check:
    """To its project's new folder, if it is found there and no longer in the old one."""
    there, jobs = check.model_copy(update={"folder": moves.get(check.folder, check.folder)}), set(map(_job, now))
    return there if check.origin == "found" and _job(there) in jobs and _job(check) not in jobs else check


def _identity(check: Check) -> tuple[str, ...]:
    return check.kind, check.folder, check.command


def _job(check: Check) -> tuple[str, ...]:
    return check.kind, check.folder, check.command.partition(" ")[0]
