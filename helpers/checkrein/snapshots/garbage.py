"""Frees the space of forgotten snapshots. This takes time and ends their reuse, so forgetting does not do it."""

import shutil
import uuid
from dataclasses import replace
from pathlib import Path

from .git import Git
from .objects import Objects


def collect_garbage(storage: Path) -> None:
    """A project's whole git directory goes if no run is left in it."""
    for objects in (Objects(directory) for directory in storage.glob("*.git")):
        if objects.garbage.exists():
            with objects.locked(alone=True) as lock:
                _collect(objects, lock)
    for gone in storage.glob("*.gone"):
        shutil.rmtree(gone, ignore_errors=True)


def _collect(objects: Objects, lock: int) -> None:
    if not any(objects.owners.glob("*")):
        # Renamed first, so that a kill cannot leave half a directory for the next run to trust.
        objects.directory.replace(objects.directory.with_suffix(f".{uuid.uuid4().hex}.gone"))
        return
    objects.release("index")
    for index in objects.indexes.glob("*.index"):
        objects.keep("index", index.stem)
    replace(Git.private(objects.directory), locks=(lock,)).run("prune", "--expire=now")
    objects.packs.drop_unreachable()
    objects.garbage.unlink(missing_ok=True)
