"""Keeps a tree in step with a folder, reading only what has changed.

Three things are watched. Git's index watches the files that have been at rest. Stamps kept here watch the few
that changed lately, so that a write does not cost a new index. The stamps of folders reveal new files.
"""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from . import disk
from .entries import Tree
from .index import Index
from .rules import Rules
from .stamps import COARSE_TICK, Stamp, matches, trusted
from .survey import check_size
from .trees import Item, Trees

MAX_RECENT = 256
"""Past this many, files are cheaper to watch through the index."""


class _Folder(NamedTuple):
    stamp: Stamp | None
    permissions: int
    files: set[str]
    folders: set[str]


class Scanner:
    def __init__(self, trees: Trees, root: Path, rules: Rules, index: Index) -> None:
        self._trees, self._root, self._rules, self._index = trees, root, rules, index
        self._recent: dict[str, Stamp | None] = {}
        self._folders: dict[str, _Folder] = {}
        self._tree = index.tree

    def scan(self) -> Tree | None:
        """None if the index has gone, and this scanner with it."""
        now = time.time_ns()
        if not self._root.is_dir():
            raise FileNotFoundError(f"{self._root} has gone")
        if (stale := self._index.suspects()) is None:
            return None
        suspects = {*stale, *self._recent, *(self._rescan_folders(now) if self._folders else self._first_scan(now))}
        self._update(suspects, now, self._is_listed)
        self._settle(now, gone=sum(path not in self._recent for path in stale))
        return self._tree

    def scan_only(self, paths: Collection[str]) -> Tree | None:
        if not self._folders or any(map(self._is_folder, paths)):
            return self.scan()
        self._update(paths, time.time_ns(), lambda path: reaches(self._rules, self._root, path))
        return self._tree

    def folders(self) -> dict[str, int]:
        return {path: known.permissions for path, known in self._folders.items()}

    def _is_folder(self, path: str) -> bool:
        return path in self._folders or disk.is_folder(disk.status(self._root, path))

    def _is_listed(self, path: str) -> bool:
        """Only a listing shows a rename that changes nothing but letter case, on a disk that ignores case."""
        folder, _, name = path.rpartition("/")
        return folder in self._folders and name in self._folders[folder].files

    def _first_scan(self, now: int) -> list[str]:
        """The index may come from a run with other rules, so what these rules leave out goes first."""
        new = list(self._list("", now))
        held = (path for path, _ in self._trees.walk(self._tree))
        return new + [path for path in held if not self._is_listed(path) or not self._rules.admits(path)]

    def _rescan_folders(self, now: int) -> Iterator[str]:
        root = self._root
        changed = [path for path, known in self._folders.items() if not matches(disk.status(root, path), known.stamp)]
        for folder in sorted(changed):
            if folder in self._folders:
                yield from self._list(folder, now) if self._rules.enters(root, folder) else self._leave(folder)

    def _list(self, top: str, now: int) -> Iterator[str]:
        """The files on which the disk and the tree disagree, in a folder and in the folders that came or went."""
        pending = [top]
        while pending:
            folder = pending.pop()
            found = disk.status(self._root, folder)
            files, folders = disk.listing(self._root, folder)
            for name in self._folders[folder].folders - folders if folder in self._folders else ():
                yield from self._leave(disk.join(folder, name))
            stamp, permissions = (trusted(found, now), stat.S_IMODE(found.st_mode)) if found else (None, 0)
            self._folders[folder] = _Folder(stamp, permissions, files, folders)
            yield from (disk.join(folder, name) for name in files ^ self._trees.names(self._tree, folder))
            inner = (disk.join(folder, name) for name in folders)
            pending += [path for path in inner if path not in self._folders and self._rules.enters(self._root, path)]

    def _leave(self, top: str) -> Iterator[str]:
        pending = [top]
        while pending:
            if known := self._folders.pop(folder := pending.pop(), None):
                pending += (f"{folder}/{name}" for name in known.folders)
        return (path for path, _ in self._trees.walk(self._trees.subtree(self._tree, top), f"{top}/"))

    def _update(self, paths: Collection[str], now: int, reachable: Callable[[str], bool]) -> None:
        edits: dict[str, Item | None] = {}
        unread: dict[str, os.stat_result] = {}
        for path in paths:
            found = disk.status(self._root, path) if reachable(path) else None
            if matches(found, self._recent.get(path)):
                continue
            edits[path] = None
            self._recent.pop(path, None)
            if found and disk.is_file(found) and self._rules.admits(path):
                unread[path] = found
        check_size(self._root, len(unread), sum(found.st_size for found in unread.values() if disk.fits(found)))
        with self._trees.objects.for_blobs(len(unread)) as objects:
            for path, found in unread.items():
                edits[path] = item = disk.save(objects, self._root, path)
                # With no stamp, a file never goes to the index, for which git would read it.
                self._recent[path] = trusted(found, now) if item and not item.unkept else None
        self._tree = self._trees.edit(self._tree, edits)

    def _settle(self, now: int, gone: int) -> None:
        """Hands the files that have come to rest over to the index."""
        resting = {path: known for path, known in self._recent.items() if known and known.changed < now - COARSE_TICK}
        if len(resting) + gone <= MAX_RECENT:
            return
        restless = {path: known for path, known in self._recent.items() if path not in resting}
        if self._index.advance(self._trees.edit(self._tree, dict.fromkeys(restless)), resting):
            self._recent = restless


def reaches(rules: Rules, root: Path, path: str) -> bool:
    """Whether a scan would come to the folder of this path."""
    return not disk.blocker(root, path) and all(rules.enters(root, folder) for folder in disk.parents(path))
