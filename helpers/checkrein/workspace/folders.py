"""Uploading, listing, finding and deleting a chat's files, never outside its folders."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count, islice
from pathlib import Path
from typing import IO

from ..chat_files import contained
from ..errors import CheckreinError
from ..host import Chat
from ..record import Record, Value
from ..snapshots.copies import remove_tree

AREAS = ("scratch", "uploads", "outputs")
FILE_LIMIT = 25 * 2**20
REQUEST_LIMIT = 100 * 2**20
LIST_LIMIT = 1000


class StoredFile(Value):
    name: str
    size: int
    modified: datetime


class Listing(Value):
    files: list[StoredFile]
    truncated: bool
    """There are more than LIST_LIMIT."""


class Receipt(Record):
    saved: list[str] = []
    rejected: list[str] = []
    """A sentence for each."""


class Workspace:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat

    def list(self, area: str) -> Listing:
        files = sorted(islice(self._walk(self._folder(area)), LIST_LIMIT + 1), key=lambda file: file.name)
        return Listing(files=files[:LIST_LIMIT], truncated=len(files) > LIST_LIMIT)

    def path(self, area: str, name: str) -> Path:
        """Of a file to download."""
        if not os.path.isfile(path := contained(self._folder(area), name)):  # noqa: PTH113 (never raises)
            raise CheckreinError(f"There is no file {name!r} in {area}.")
        return path

    def save(self, uploads: Iterable[tuple[str, IO[bytes]]]) -> Receipt:
        """Takes names and seekable streams. A name that is taken gets a number, so that nothing is replaced."""
        sized = [(name, stream, stream.seek(0, os.SEEK_END)) for name, stream in uploads]
        if sum(size for _, _, size in sized) > REQUEST_LIMIT:
            raise CheckreinError(f"One upload may hold {REQUEST_LIMIT // 2**20} MiB in all. Send fewer files at once.")
        receipt = Receipt()
        for name, stream, size in sized:
            try:
                receipt.saved.append(self._save(name, stream, size))
            except CheckreinError as error:
                receipt.rejected.append(str(error))
            except OSError as error:
                receipt.rejected.append(f"{name!r} could not be saved: {error.strerror}.")
        return receipt

    def delete(self, area: str, name: str) -> None:
        try:
            contained(self._folder(area), name, follow=False).unlink()
        except OSError:
            raise CheckreinError(f"There is no file {name!r} in {area}.") from None

    def clean(self) -> None:
        """Empties scratch only."""
        self.remove("scratch")
        self.create()

    def create(self) -> None:
        for area in AREAS:
            self._folder(area).mkdir(parents=True, exist_ok=True)

    def remove(self, area: str) -> None:
        if (folder := self._folder(area)).is_symlink():
            folder.unlink()
        remove_tree(folder)

    def _folder(self, area: str) -> Path:
        if area not in AREAS:
            raise CheckreinError(f"There is no folder {area!r}; use {', '.join(AREAS)}.")
        return self._chat.folder(area)

    def _save(self, name: str, stream: IO[bytes], size: int) -> str:
        if size > FILE_LIMIT:
            raise CheckreinError(f"{name!r} is larger than {FILE_LIMIT // 2**20} MiB, the limit for one file.")
        if not name.isprintable() or "/" in name or "\\" in name:
            raise CheckreinError(f"{name!r} is not a plain file name.")
        wanted = contained(self._folder("uploads"), name, follow=False)
        wanted.parent.mkdir(parents=True, exist_ok=True)
        candidates = (wanted.with_stem(f"{wanted.stem} ({n})") if n > 1 else wanted for n in count(1))
        path = next(candidate for candidate in candidates if not os.path.lexists(candidate))
        stream.seek(0)
        with path.open("xb") as file:
            try:
                shutil.copyfileobj(stream, file)
                file.flush()
            except OSError:
                path.unlink()
                raise
        return path.name

    @staticmethod
    def _walk(folder: Path) -> Iterator[StoredFile]:
        """Links are neither followed nor listed."""
        for parent, _, names in () if folder.is_symlink() else os.walk(folder):
            for path in (Path(parent, name) for name in names):
                with suppress(OSError):  # the agent may delete it meanwhile
                    if stat.S_ISREG((status := path.lstat()).st_mode):
                        modified = datetime.fromtimestamp(status.st_mtime, UTC)
                        yield StoredFile(name=str(path.relative_to(folder)), size=status.st_size, modified=modified)
