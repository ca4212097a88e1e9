"""Looks at the files of a folder without following a link, and without failing on one that has just gone."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from .entries import UNKEPT
from .objects import Objects
from .trees import Item

MAX_FILE_BYTES = 32 * 2**20
"""A larger file is data, not source, and snapshots only describe it."""

LINK = stat.S_IFLNK


def status(root: Path, path: str) -> os.stat_result | None:
    try:
        return os.lstat(f"{root}/{path}")
    except OSError:
        return None


def listing(root: Path, folder: str) -> tuple[set[str], set[str]]:
    """The names of the files, and of the folders, directly in a folder."""
    files: set[str] = set()
    folders: set[str] = set()
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError), os.scandir(f"{root}/{folder}") as entries:
        for entry in entries:
            (folders if entry.is_dir(follow_symlinks=False) else files).add(entry.name)
    return files, folders


class Names:
    """The paths as their folders spell them. On macOS a file also answers to other spellings, such as in capitals."""

    def __init__(self, root: Path) -> None:
        self._root, self._listing = root, cache(partial(listing, root))

    def __contains__(self, path: str) -> bool:
        """False for a path that leads through a link."""
        folder, _, name = path.rpartition("/")
        is_reached = all(each.rpartition("/")[2] in self._listing(parent(each))[1] for each in parents(path))
        return is_reached and any(name in names for names in self._listing(folder))

    def is_alias(self, path: str) -> bool:
        """Whether the path, or a folder on the way to it, exists only under another spelling."""
        return any(status(self._root, each) and each not in self for each in (*parents(path), path))


def is_folder(found: os.stat_result | None) -> bool:
    return found is not None and stat.S_ISDIR(found.st_mode)


def is_file(found: os.stat_result) -> bool:
    return stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)


def fits(found: os.stat_result) -> bool:
    return is_file(found) and found.st_size <= MAX_FILE_BYTES


def save(objects: Objects, root: Path, path: str) -> Item | None:
    """Stores a file or a link; or a description, if it is too large or cannot be read. None if it has gone."""
    if not (found := status(root, path)) or not is_file(found):
        return None
    try:
        if stat.S_ISLNK(found.st_mode):
            return Item(LINK, objects.write("blob", os.readlink(os.fsencode(root / path))))  # noqa: PTH115
        if fits(found) and (content := _read(root / path)) is not None:
            return Item(found.st_mode & ~UNKEPT, objects.write("blob", content))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    # No ctime, so that a file keeps its description when it is renamed or set aside.
    description = f"Not kept: {found.st_size:,} bytes, modified at {found.st_mtime_ns} ns, inode {found.st_ino}.\n"
    return Item(found.st_mode | UNKEPT, objects.write("blob", description.encode()))


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except PermissionError:
        return None


def blocker(root: Path, path: str) -> str | None:
    """The first of a path's folders that is really a link or a file."""
    for folder in parents(path):
        found = status(root, folder)
        if not is_folder(found):
            return folder if found else None
    return None


def parents(path: str) -> Iterator[str]:
    """The folders that lead to a path, outermost first, without the root."""
    return (path[:at] for at, character in enumerate(path) if character == "/")


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name
