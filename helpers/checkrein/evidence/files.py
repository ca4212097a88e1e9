"""Reads a snapshot as a folder, so that the files as they were can be examined like the files as they are."""

import json
import posixpath
import tomllib
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from ..snapshots import Entry, Snapshots, Tree

ROOT = "."
_PLAIN = 0o100644


class Files:
    """A file that is missing or malformed reads as empty. The check that needs it will say what is wrong."""

    def __init__(self, snapshots: Snapshots, tree: Tree) -> None:
        self.snapshots = snapshots
        self.tree = tree

    @cached_property
    def paths(self) -> list[str]:
        return self.snapshots.files(self.tree)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.paths)

    def __contains__(self, path: str) -> bool:
        return path in self._known

    def has(self, folder: str, *names: str) -> bool:
        return any(join(folder, name) in self for name in names)

    def has_folder(self, folder: str) -> bool:
        return folder == ROOT or any(is_inside(path, folder) for path in self.paths)

    def under(self, folder: str) -> list[str]:
        return [path for path in self.paths if is_inside(path, folder)]

    def changed_since(self, old: "Files") -> list[str]:
        return [change.path for change in self.snapshots.changes(old.tree, self.tree)]

    def with_texts(self, texts: Mapping[str, str]) -> Tree:
        """A snapshot that was never on disk."""
        modes = {path: entry.mode for path in texts if (entry := self.entry(path))}
        entries = {path: self.snapshots.save(text.encode(), modes.get(path, _PLAIN)) for path, text in texts.items()}
        return self.snapshots.compose(self.tree, entries)

    def entry(self, path: str) -> Entry | None:
        return self.snapshots.entry(self.tree, path) if path in self else None

    def text(self, path: str) -> str:
        entry = self.entry(path)
        return self.snapshots.read(entry).decode("utf-8-sig", errors="replace").replace("\r\n", "\n") if entry else ""

    def table(self, path: str, *keys: str) -> dict[str, Any]:
        """The object under these keys of a TOML or JSON file."""
        try:
            found: Any = (tomllib.loads if path.endswith(".toml") else json.loads)(self.text(path))
        except (ValueError, RecursionError):
            return {}
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}


def join(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def parent(path: str) -> str:
    return path.rpartition("/")[0] or ROOT


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def stem_of(path: str) -> str:
    return posixpath.splitext(name_of(path))[0]


def lineage(folder: str) -> Iterator[str]:
    """The folder and those above it, nearest first."""
    while folder != ROOT:
        yield folder
        folder = parent(folder)
    yield ROOT


def is_inside(path: str, folder: str) -> bool:
    return folder == ROOT or path.startswith(f"{folder}/")


def relative(path: str, folder: str) -> str:
    """A path outside the folder stays as it is."""
    return path.removeprefix(f"{folder}/")
