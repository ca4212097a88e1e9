"""A worker's side of Ultra: what it is told, which tools it lacks, and where it may write."""

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from .. import prompts
from ..actions import Actor, Call, WriteFile
from ..errors import CheckreinError
from ..hookspecs import hookimpl
from ..records.tasks import Plan, Task
from ..session import Session
from ..snapshots import Change, portable
from ..steps import End, Refusal
from . import installs, jobs, merging, sharing
from .boundary import Boundary

DELEGATING = ("harness_run", "agent_handoff", "task")
EDITING = ("write_file", "edit_file")


class Confinement:
    @hookimpl
    def instructions(self, actor: Actor) -> str | None:
        return prompts.text("workers", "instructions") if actor.kind == "worker" else None

    @hookimpl
    def reminder(self, session: Session, actor: Actor) -> str | None:
        task = _task_of(session, actor)
        return prompts.text("workers", "own_task", task=task, run=session.run) if task else None

    @hookimpl
    def withholds_tool(self, session: Session, actor: Actor, name: str) -> bool | None:
        if actor.kind != "worker":
            return None
        task = _task_of(session, actor) if name in EDITING else None
        return name in DELEGATING or (task and not task.edits) or None

    @hookimpl
    def next_step(self, session: Session, actor: Actor) -> End | None:
        """Between calls, with no checkpoint open, the copy holds nothing half-written or unapproved."""
        if actor.kind != "worker":
            return None
        task = _task_of(session, actor)
        if task and task.edits and actor.root != session.root:
            progress = session.snapshots_of(actor).take()
            with jobs.editing(session, actor.id) as held:
                if held:
                    held.job.progress = progress
        return None if task else End(failure=prompts.text("workers", "dismissed"))

    @hookimpl
    def before_tool(self, session: Session, call: Call) -> Sequence[Refusal]:
        if call.actor.kind != "worker":
            return []
        task = _task_of(session, call.actor)
        messages = _trespasses(session, task, call) if task else [prompts.text("workers", "dismissed")]
        return [Refusal(message) for message in dict.fromkeys(messages)]

    @hookimpl(wrapper=True)  # ahead of the snapshot that the call's changes are measured from
    def tool_starting(self, session: Session, call: Call) -> Generator[None, object, object]:
        if sharing.concerns(session, call):
            sharing.call_starting(session, call.actor)
        return (yield)

    @hookimpl
    def after_tool(self, session: Session, call: Call, ran: bool) -> str | None:
        if ran and call.actor.kind == "worker" and call.actor.root != session.root:
            return _report_unheld(session, call)
        if ran and call.actor.kind != "worker" and sharing.concerns(session, call):
            sharing.main_call_ended(session)
        return None

    @hookimpl
    def files_changed(self, session: Session, call: Call, changes: Sequence[Change]) -> str | None:
        """For writes that the call's text did not show."""
        if (task := _task_of(session, call.actor)) is None:
            return None
        if shared := call.actor.root == session.root:
            stray = sharing.credit(session, call.actor.id, changes)
        else:
            boundary = Boundary(task)
            stray = [change.path for change in changes if change.path not in boundary]
        return prompts.text("workers", "strayed", paths=stray, shared=shared) if stray else None


def _task_of(session: Session, actor: Actor) -> Task | None:
    return session.read(Plan).of_worker(actor.id) if actor.kind == "worker" else None


def _name(path: Path, root: Path) -> str | None:
    return portable(path.relative_to(root).as_posix()) if path.is_relative_to(root) else None


def _report_unheld(session: Session, call: Call) -> str | None:
    """An ignored file would vanish with the copy, so both agents are told."""
    actor = call.actor
    written = [_name(write.path, actor.root) for write in call.effects.writes if write.path.is_file()]
    unheld = [name for name in written if name and not session.snapshots_of(actor).holds(name)]
    if any(finding.category == "install" for finding in call.effects.findings):
        unheld += _land_install(session, actor)
    if not unheld:
        return None
    with jobs.editing(session, actor.id) as held:
        if held:
            held.job.unheld = sorted({*held.job.unheld, *unheld})
    return prompts.text("workers", "unheld", paths=unheld)


def _land_install(session: Session, actor: Actor) -> list[str]:
    """Returns what could not be brought into the project."""
    snapshots = session.snapshots_of(actor)
    try:
        with merging.between_merges(session):
            installs.land_packages(actor.root, session.root, snapshots.files(snapshots.take()))
            installs.repoint_editables(actor.root, session.root, session.host.environment() | actor.env)
    except OSError as error:
        raise CheckreinError(f"What was installed could not be brought into the project: {error}") from error
    return installs.private_environments(actor.root)


def _trespasses(session: Session, task: Task, call: Call) -> Iterator[str]:
    root, boundary = call.actor.root, Boundary(task)
    for path in (write.path for write in call.effects.writes):
        if name := _name(path, root):
            # What a command does to a folder is judged file by file, once it is done.
            folder = not isinstance(call.action, WriteFile) and (path.is_dir() or boundary.leads_through(name))
            if not (name in boundary or (folder and task.edits)) and session.snapshots_of(call.actor).holds(name):
                yield prompts.text("workers", "outside_boundary", path=name, task=task)
        elif path.is_relative_to(session.root) and not path.is_relative_to(session.chat.storage):
            yield prompts.text("workers", "outside_copy", path=path, folder=root)
