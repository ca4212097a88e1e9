"""Changes that do not reach the project, or are taken back from it, are kept in one of the chat's folders."""

from collections.abc import Sequence
from pathlib import Path

from .chat_files import contained
from .session import Session
from .snapshots import Change, native


def keep(session: Session, changes: Sequence[Change], area: str, name: str) -> Path:
    """Returns a folder of the files that they wrote. A patch, which can hold only text, lies beside it."""
    folder = contained(session.chat.folder(area), name)
    _write(session, patch_beside(folder), session.snapshots.patch(changes))
    for change in changes:
        if change.after and not change.after.unkept:
            content = session.snapshots.read(change.after).decode(errors="surrogateescape")
            _write(session, contained(folder, native(change.path)), content)
    return folder


def patch_beside(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.patch")


def _write(session: Session, path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # or it would write through a link
    path.write_bytes(session.host.mask(text).encode(errors="surrogateescape"))
