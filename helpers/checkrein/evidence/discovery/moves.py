"""Recognises a whole project that has moved to another folder, so that its checks and its old tests can follow."""

from collections.abc import Mapping

from ...snapshots import Entry
from ..files import Files, join, name_of, parent, relative
from ..scripts import MAKEFILES
from .finders import MANIFESTS
from .python import tests_by_project


def find_moves(old: Files, new: Files) -> dict[str, str]:
    """From each folder that is a project no longer to the new one that has most of the files that it lost."""
    if all(change.after for change in new.snapshots.changes(old.tree, new.tree)):
        return {}
    before, after = _projects(old), _projects(new)
    moves = {}
    for source, family in sorted(before - after):
        lost = {relative(path, source): old.entry(path) for path in old.under(source) if path not in new}
        targets = [(_likeness(lost, new, folder), folder) for folder, kind in after - before if kind == family]
        (found, _), target = max(targets, default=((0, 0), source))
        if 2 * found > len(lost):
            moves[source] = target
    return moves


def as_if_moved(old: Files, new: Files, moves: Mapping[str, str], folder: str) -> Files:
    """The old files in their new places. The project in `folder` also gets what it left behind, which may be a test."""
    gone: dict[str, Entry | None] = {}
    placed: dict[str, Entry | None] = {}
    for source, target in moves.items():
        for path in old.under(source):
            place = join(target, relative(path, source))
            if place not in old and (path not in new or target == folder):
                placed[place] = old.entry(path)
                gone[path] = old.entry(path) if path in new else None
    return Files(old.snapshots, old.snapshots.compose(old.tree, gone | placed)) if placed else old


def _projects(files: Files) -> set[tuple[str, str]]:
    """The folder and family of each."""
    families = {name: family for family, names in {**MANIFESTS, "make": MAKEFILES}.items() for name in names}
    found = {(parent(path), families[name_of(path)]) for path in files.paths if name_of(path) in families}
    return found | {(folder, "python") for folder in tests_by_project(files)}


def _likeness(lost: Mapping[str, Entry | None], new: Files, folder: str) -> tuple[int, int]:
    """How many of the files are there by name, and how many unchanged."""
    found = {name: entry for name in lost if (entry := new.entry(join(folder, name)))}
    return len(found), sum(entry == lost[name] for name, entry in found.items())
