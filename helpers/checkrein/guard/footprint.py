"""What a run has done to the files so far, as far as the guard needs to know."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ..actions import Actor, Call, RunCode
from ..errors import CheckreinError
from ..record import Record
from ..session import Session
from ..snapshots import Snapshots
from ..snapshots.entries import portable
from .unheld import Swap

Listing = dict[Path, bool]
"""Paths that exist, and whether each is a folder."""


class Footprint(Record):
    """The part of it that the project's ledger does not show."""

    written: list[str] = []
    """Files that no snapshot holds and that a call named as its target."""
    created: list[str] = []
    """Files and folders that no snapshot holds and that appeared during a call."""
    in_copies: list[str] = []
    """What workers changed in their copies, relative to the root."""
    swaps: dict[str, list[Swap]] = {}
    """By pending checkpoint: what denying it takes back besides the changes that snapshots hold."""
    broad: bool = False
    """The user approved going past the limit on distinct files."""


class RunFiles:
    """Answers the scene's questions for one actor. It reads the store only when asked."""

    def __init__(self, session: Session, actor: Actor) -> None:
        self._session = session
        self._actor = actor

    @cached_property
    def footprint(self) -> Footprint:
        return self._session.read(Footprint)

    def has_changed(self, name: str) -> bool:
        return name in self.footprint.in_copies or name in self._session.ledger

    def count_with(self, names: Iterable[str]) -> int:
        """How many files the run will have changed, once it has changed these too."""
        ledger = self._session.ledger
        return ledger.count + sum(name not in ledger for name in {*names, *self.footprint.in_copies})

    @cached_property
    def _snapshots(self) -> Snapshots | None:
        """None in a folder that cannot be snapshotted, where an ambient turn goes on and undo restores nothing."""
        try:
            snapshots = self._session.snapshots_of(self._actor)
            snapshots.holds("any")
        except CheckreinError:
            return None
        return snapshots

    def name_of(self, path: Path) -> str | None:
        """The name under which a snapshot would hold the file, if one would."""
        if not path.is_relative_to(self._actor.root):
            return None
        name = portable(path.relative_to(self._actor.root).as_posix())
        return name if self._snapshots and self._snapshots.holds(name) else None

    def was_written(self, path: Path) -> bool:
        inside = path.is_relative_to(self._actor.root)
        if inside and self.has_changed(portable(path.relative_to(self._actor.root).as_posix())):
            return True
        own_folders = map(self._session.chat.folder, ("scratch", "outputs"))
        return portable(str(path)) in self.footprint.written or any(map(path.is_relative_to, own_folders))

    def is_irreplaceable(self, path: Path) -> bool:
        if path == self._actor.root or not os.path.lexists(path) or self.name_of(path):
            return False
        return not self._created(path)

    def _created(self, path: Path) -> bool:
        return not {portable(str(each)) for each in (path, *path.parents)}.isdisjoint(self.footprint.created)

    def text_before(self, path: Path) -> str | None:
        name, baseline = self.name_of(path), self._session.ledger.baseline
        entry = self._session.snapshots.entry(baseline, name) if name and baseline else None
        return self._session.snapshots.read(entry).decode("utf-8-sig", errors="replace") if entry else None

    def remember(self, call: Call, before: Listing, now: Listing) -> None:
        """Records the files that a call wrote or made, and that no snapshot holds."""
        # What appears as something irreplaceable vanishes may be the same thing under a new name.
        gone = before.keys() - now.keys()
        is_safe = all(self._created(path) or (not before[path] and self.name_of(path)) for path in gone)
        targets = (write.path for write in call.effects.writes if write.kind in ("write", "append"))
        written = self._unheld(targets)
        made = self._unheld(now.keys() - before.keys()) if is_safe else set()
        if written or made:
            with self._session.edit(Footprint) as footprint:
                footprint.written = sorted(written.union(footprint.written))
                footprint.created = sorted(made.union(footprint.created))

    def _unheld(self, paths: Iterable[Path]) -> set[str]:
        return {portable(str(path)) for path in paths if not self.name_of(path)}


def present(call: Call) -> Listing:
    """What exists where a call is likely to make files: its named targets, and the top of its folder."""
    found = {write.path for write in call.effects.writes if os.path.lexists(write.path)}
    if isinstance(call.action, RunCode):
        for folder in {call.action.cwd.resolve(), call.actor.root}:
            found.update(folder.glob("*"))
    return {path: os.path.isdir(path) for path in found}  # noqa: PTH112 (never raises)
