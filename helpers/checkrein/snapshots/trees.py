"""Reads, compares and edits git trees at a cost that follows the change, not the project.

These trees record every permission bit, so that undo is exact. Git reads them as 644 or 755, and writes no others.
"""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from .entries import UNKEPT, Entry, Tree
from .objects import Objects

EMPTY: Tree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_ROW = re.compile(rb"([0-7]+) ([^\0]+)\0(.{20})", re.DOTALL)


class Item(NamedTuple):
    """A row of a tree. Unlike an `Entry`, it is cheap enough to make for every file, and may be a folder."""

    mode: int
    blob: str

    @property
    def unkept(self) -> bool:
        return bool(self.mode & UNKEPT)

    @property
    def permissions(self) -> int:
        return stat.S_IMODE(self.mode) & ~UNKEPT


Edits = Mapping[str, Item | None]


class Trees:
    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self._rows = lru_cache(maxsize=128)(self._parse)

    def file(self, tree: Tree, path: str) -> Item | None:
        folder, _, name = path.rpartition("/")
        return _as_file(self._rows(self.subtree(tree, folder)).get(name))

    def subtree(self, tree: Tree, folder: str) -> Tree:
        for name in filter(None, folder.split("/")):
            tree = _as_tree(self._rows(tree).get(name))
        return tree

    def names(self, tree: Tree, folder: str) -> set[str]:
        """The files directly in a folder."""
        return {name for name, item in self._rows(self.subtree(tree, folder)).items() if item.mode != stat.S_IFDIR}

    def walk(self, tree: Tree, prefix: str = "") -> Iterator[tuple[str, Item]]:
        for name, item in self._rows(tree).items():
            if item.mode == stat.S_IFDIR:
                yield from self.walk(item.blob, f"{prefix}{name}/")
            else:
                yield prefix + name, item

    def compare(self, old: Tree, new: Tree, prefix: str = "") -> Iterator[tuple[str, Item | None, Item | None]]:
        if old == new:
            return
        olds, news = self._rows(old), self._rows(new)
        for name in {name for name, _ in olds.items() ^ news.items()}:
            before, after = olds.get(name), news.get(name)
            if _as_file(before) or _as_file(after):
                yield prefix + name, _as_file(before), _as_file(after)
            yield from self.compare(_as_tree(before), _as_tree(after), f"{prefix}{name}/")

    def edit(self, tree: Tree, edits: Edits) -> Tree:
        """The tree with files set or removed. A file that is set displaces a folder of its name, and vice versa."""
        if not edits:
            return tree
        rows = dict(self._rows(tree))
        below: dict[str, dict[str, Item | None]] = defaultdict(dict)
        for path, item in edits.items():
            name, _, rest = path.partition("/")
            if rest:
                below[name][rest] = item
            elif item:
                rows[name] = item
            elif _as_file(rows.get(name)):
                del rows[name]
        for name, inner in below.items():
            subtree = self.edit(_as_tree(rows.get(name)), inner)
            if subtree != EMPTY:
                rows[name] = Item(stat.S_IFDIR, subtree)
            elif not _as_file(rows.get(name)):
                rows.pop(name, None)
        return tree if rows == self._rows(tree) else self._write(rows)

    def _parse(self, tree: Tree) -> Mapping[str, Item]:
        rows = _ROW.findall(b"" if tree == EMPTY else self.objects.read(tree))
        return {os.fsdecode(name): Item(int(mode, 8), blob.hex()) for mode, name, blob in rows}

    def _write(self, rows: Mapping[str, Item]) -> Tree:
        # Git sorts a folder as if its name ended in a slash.
        ordered = sorted((os.fsencode(name) + b"/" * (item.mode == stat.S_IFDIR), item) for name, item in rows.items())
        lines = (b"%o %s\0%s" % (mode, name.rstrip(b"/"), bytes.fromhex(blob)) for name, (mode, blob) in ordered)
        return self.objects.write("tree", b"".join(lines))


def _as_file(item: Item | None) -> Item | None:
    return item if item and item.mode != stat.S_IFDIR else None


def _as_tree(item: Item | None) -> Tree:
    return item.blob if item and item.mode == stat.S_IFDIR else EMPTY


def as_entry(item: Item | None) -> Entry | None:
    return Entry(mode=item.mode, blob=item.blob) if item else None


def as_item(entry: Entry | None) -> Item | None:
    return Item(entry.mode, entry.blob) if entry else None
