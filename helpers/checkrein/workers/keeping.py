"""Work that does not reach the project is kept in the chat's folders."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..chat_files import contained
from ..errors import CheckreinError
from ..records.tasks import Task
from ..session import Session
from ..snapshots import Change, native


def place(session: Session, area: str, task: Task) -> Path:
    return contained(session.chat.folder(area), f"{session.id}-{task.id}")


def as_patch(session: Session, changes: Sequence[Change], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(session.host.mask(session.snapshots.patch(changes)).encode())


def as_files(session: Session, changes: Iterable[Change], folder: Path) -> list[Change]:
    """Writes what the changes wrote. Returns those that can go with no loss: not a file too large for a snapshot."""
    kept = []
    for change in changes:
        if change.after:
            try:
                content = session.snapshots.read(change.after)
            except CheckreinError:
                continue
            path = contained(folder, native(change.path))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(
                session.host.mask(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
            )
        kept.append(change)
    return kept
