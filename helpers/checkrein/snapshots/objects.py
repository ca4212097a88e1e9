"""One project's git directory: what it stores, and who keeps that alive.

Objects are read and written here, in git's loose format, because a process for each step would cost more than
a whole tool call may. Only blobs that arrive in bulk go to packs.
"""

import fcntl
import hashlib
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from ..errors import CheckreinError
from .packs import Packs

BULK = 200
"""From this many blobs, a process that packs them costs less than a file for each."""
# HEAD comes last: it marks the directory as complete.
_SKELETON = {
    "info/attributes": "* -text -filter -ident -working-tree-encoding !eol !diff\n",
    "config": "[core]\nprotectNTFS = false\nquotePath = false\n[checkout]\nworkers = 0\n[pack]\ncompression = 1\n",
    "HEAD": "ref: refs/heads/unused\n",
}


class Objects:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.packs = Packs(directory)
        self.indexes = directory / "indexes"
        self.owners = directory / "owners"
        self.garbage = directory / "garbage"
        """Exists once an owner has gone, until what it alone kept is collected."""

    def read(self, name: str) -> bytes:
        try:
            with suppress(FileNotFoundError):
                return zlib.decompress(self._path(name).read_bytes()).partition(b"\0")[2]
            return self.packs.read(name)
        except (OSError, zlib.error, CheckreinError) as error:
            raise self._lost() from error

    def require(self, names: Iterable[str]) -> None:
        if (others := [name for name in names if not self._path(name).exists()]) and not self.packs.hold(others):
            raise self._lost()

    def write(self, kind: Literal["blob", "tree"], content: bytes) -> str:
        framed = b"%s %d\0%s" % (kind.encode(), len(content), content)
        name = hashlib.sha1(framed, usedforsecurity=False).hexdigest()
        self._put(name, framed, content)
        return name

    @contextmanager
    def for_blobs(self, count: int) -> Iterator["Objects"]:
        """Where to write that many blobs. They can be read once the block ends."""
        if count < BULK:
            yield self
        else:
            with self.packs.adding() as add:
                yield _Packing(self.directory, add)

    def keep(self, keeper: str, name: str) -> str:
        """Protects an object, and all that it names, until its keeper is released."""
        ref = self.directory.joinpath("refs", keeper, name)
        if not ref.exists():
            write_atomically(ref, f"{name}\n".encode())
        return name

    def release(self, keeper: str) -> None:
        shutil.rmtree(self.directory / "refs" / keeper, ignore_errors=True)

    @contextmanager
    def locked(self, *, alone: bool = False) -> Iterator[int]:
        """Writers share this lock. Whoever deletes holds it alone, so no object goes before it is kept."""
        try:
            descriptor = self._lock(fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
            try:
                self._initialise()
                yield descriptor
            finally:
                os.close(descriptor)
        except OSError as error:
            raise CheckreinError(f"Cannot snapshot or restore files: {error}. Check space and permissions.") from error

    def _put(self, name: str, framed: bytes, content: bytes) -> None:
        if not (path := self._path(name)).exists():
            write_atomically(path, zlib.compress(framed, 1))

    def _lock(self, kind: int) -> int:
        while True:
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor = os.open(self.directory, os.O_RDONLY)
            fcntl.flock(descriptor, kind)
            if self.directory.exists() and os.path.samestat(os.fstat(descriptor), self.directory.stat()):
                return descriptor
            os.close(descriptor)  # The last owner removed the directory while we waited.

    def _initialise(self) -> None:
        if (self.directory / "HEAD").exists():
            return
        for folder in ("objects", "refs"):
            (self.directory / folder).mkdir(exist_ok=True)
        for name, text in _SKELETON.items():
            write_atomically(self.directory / name, text.encode())

    def _lost(self) -> CheckreinError:
        return CheckreinError(
            f"A snapshot in {self.directory} was pruned or is damaged. Start a new run; "
            "if this message returns, delete that folder first."
        )

    def _path(self, name: str) -> Path:
        return self.directory.joinpath(f"objects/{name[:2]}/{name[2:]}")


class _Packing(Objects):
    def __init__(self, directory: Path, add: Callable[[bytes], object]) -> None:
        super().__init__(directory)
        self._add = add

    def _put(self, name: str, framed: bytes, content: bytes) -> None:
        self._add(content)


def write_atomically(path: Path, content: bytes) -> None:
    # Git passes over a name that ends in .lock, so one left by a kill does no harm.
    draft = path.with_name(f"tmp_obj_{uuid.uuid4().hex}.lock")
    try:
        draft.write_bytes(content)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
    draft.replace(path)


def key(text: str) -> str:
    """A safe file name for any text."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:20]
