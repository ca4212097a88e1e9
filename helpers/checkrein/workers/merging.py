"""Brings a worker's changes into the project: all or none, once, and never over someone else's edit."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager

from .. import prompts
from ..errors import CheckreinError
from ..keeping import keep, patch_beside
from ..locks import locked
from ..records.tasks import Plan, Task
from ..session import Session
from ..snapshots import Change, Conflict, Copy
from . import jobs
from .boundary import Boundary
from .jobs import Job, Jobs

CONFLICTS_SHOWN = 10
CLASH = re.compile(r"^<{7} ours\r?$.*?(?:^>{7} theirs\r?$|\Z)", re.MULTILINE | re.DOTALL)


def between_merges(session: Session) -> AbstractContextManager[bool]:
    """Whoever holds this sees no half-written merge, and no task ends by one meanwhile."""
    return locked(session.chat.state / "merges.lock")


def deliver(session: Session, task: Task, copy: Copy, answer: str) -> None:
    """Ends the task: done if its changes merge, failed if they conflict."""
    job = session.read(Jobs).of(task)
    inside, outside = _changes(task, job, copy)
    with between_merges(session):
        wanted, conflicts = _rebased(session, inside)
        with session.store.transaction(synced=True), jobs.editing(session, task.worker) as held:
            if held is None or not session.run.live:
                return
            task, job = held
            task.result, task.dropped = jobs.fit(session, answer), sorted({*outside, *job.unheld})
            job.merging = None if conflicts else wanted
        if conflicts:
            _fail_on(session, task, conflicts, inside)
        else:
            _complete(session, task, wanted)


def finish_interrupted(session: Session) -> None:
    """Completes any merge that a kill cut short. Call it between merges."""
    by_task = session.read(Jobs)
    for task in session.read(Plan).tasks:
        if task.status == "running" and (wanted := by_task.of(task).merging) is not None:
            _complete(session, task, wanted)


def salvage(session: Session, task: Task, copy: Copy) -> str:
    """Keeps the work of a worker that failed, and says where."""
    inside, _ = _changes(task, session.read(Jobs).of(task), copy)
    return _saved(session, task, inside, []) if inside else ""


def _changes(task: Task, job: Job, copy: Copy) -> tuple[list[Change], list[str]]:
    """What the worker changed inside its boundary, and the paths that it changed outside."""
    assert job.base
    boundary = Boundary(task)
    changes = copy.snapshots.changes(job.base, copy.snapshots.take())
    outside = {change.path for change in changes if change.path not in boundary}
    return [change for change in changes if change.path not in outside], sorted(outside)


def _rebased(session: Session, changes: Sequence[Change]) -> tuple[list[Change], list[Conflict]]:
    """The changes as they apply to the project now, merged three-way."""
    if not changes:
        return [], []
    snapshots = session.snapshots
    ours = snapshots.take()
    base = snapshots.compose(ours, {change.path: change.before for change in changes})
    theirs = snapshots.compose(base, {change.path: change.after for change in changes})
    merge = snapshots.merge(base, ours, theirs, [change.path for change in changes])
    wanted = [Change(path=path, before=snapshots.entry(ours, path), after=to) for path, to in merge.entries.items()]
    in_the_way = [
        Conflict(path=path, base=None, ours=None, theirs=merge.entries[path])
        for path in snapshots.obstructed(merge.entries)
    ]
    return wanted, [*merge.conflicts, *in_the_way]


def _complete(session: Session, task: Task, wanted: Sequence[Change]) -> None:
    """Writes whatever of a stored merge is not in the project yet."""
    written = in_place(session, wanted)
    rest, conflicts = _rebased(session, sorted({*wanted} - {*written}, key=lambda change: change.path))
    if not conflicts:
        conflicts = _write(session, rest)
    if not conflicts:
        written += rest
    if written:
        session.hook.files_written(session=session, changes=written)
    with jobs.editing(session, task.worker) as held:
        if held:
            task, job = held
            task.changed, job.merging = sorted(change.path for change in written), None
            if not conflicts:
                jobs.close(session, task, task.result)
    if conflicts:
        _fail_on(session, task, conflicts, wanted)


def in_place(session: Session, changes: Sequence[Change]) -> list[Change]:
    now = session.snapshots.take()
    return [change for change in changes if session.snapshots.entry(now, change.path) == change.after]


def _write(session: Session, changes: Sequence[Change]) -> list[Conflict]:
    """A file that is not as expected was saved this instant, or is one that snapshots leave out. All goes back."""
    expected = {change.path: change.before for change in changes}
    try:
        replaced = session.snapshots.restore({change.path: change.after for change in changes})
    except (OSError, CheckreinError):
        session.snapshots.restore({change.path: change.before for change in in_place(session, changes)})
        raise
    surprises = [change for change in replaced if change.before != expected[change.path]]
    if surprises:
        session.snapshots.restore({change.path: change.before for change in replaced})
    return [Conflict(path=one.path, base=expected[one.path], ours=one.before, theirs=one.after) for one in surprises]


def _fail_on(session: Session, task: Task, conflicts: Sequence[Conflict], changes: Sequence[Change]) -> None:
    unmerged = _saved(session, task, changes, conflicts)
    with jobs.editing(session, task.worker) as held:
        if held:
            task, job = held
            task.conflicts, job.unmerged = [conflict.path for conflict in conflicts], unmerged
            jobs.close(session, task, prompts.text("workers", "conflicted", task=task), failed=True)


def _saved(session: Session, task: Task, changes: Sequence[Change], conflicts: Sequence[Conflict]) -> str:
    folder = keep(session, changes, "scratch", f"{session.id}-{task.id}")
    shown = [(conflict, _both_sides(session, conflict)) for conflict in conflicts[:CONFLICTS_SHOWN]]
    paths = [change.path for change in changes]
    return prompts.text("workers", "unmerged", paths=paths, patch=patch_beside(folder), folder=folder, conflicts=shown)


def _both_sides(session: Session, conflict: Conflict) -> str:
    if conflict.marked:
        return jobs.fit(session, "\n".join(CLASH.findall(conflict.marked)))
    difference = Change(path=conflict.path, before=conflict.ours, after=conflict.theirs)
    return jobs.fit(session, session.snapshots.patch([difference]))
