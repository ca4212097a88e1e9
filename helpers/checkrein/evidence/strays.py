"""Finds the ignored files that can steer a check: no snapshot holds them, so no diff would show them."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ..snapshots import disk, native, portable
from ..snapshots.borrowing import MAX_COPIED_FILES, holds_dependencies
from .files import Files, name_of, parent
from .modules import module_of
from .naming import is_loaded_unasked, is_runner_setting

_JAVASCRIPT = re.compile(r"(.*\.[cm]?)jsx?")
_NOT_COLLECTED = ("__pycache__", "build", "dist")
"""pytest enters every other folder whose name does not begin with a dot."""


def find_strays(files: Files, since: float) -> list[str]:
    """Those written since then that are loaded unasked, or in place of a module. `files` is the latest snapshot."""
    ignored = (path for path in _ignored(files) if not _is_compiled(path, files))
    statuses = {path: disk.status(files.snapshots.root, native(path)) for path in ignored}
    recent = [path for path, status in statuses.items() if status and status.st_ctime >= since]
    unasked = (path for path in recent if is_loaded_unasked(path) or path.endswith(".pyc"))
    return sorted({*unasked, *_shadowing(recent, files)})


def supply(strays: Iterable[str], project: Path, copy: Path) -> None:
    """A copy lacks those that lie in build output."""
    for path in map(native, strays):
        if not disk.blocker(copy, path) and not disk.status(copy, path) and (project / path).is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(project / path, copy / path)


def withhold(strays: Iterable[str], copy: Path) -> None:
    """Where a copy only links a stray's folder, the link goes, and the project's file stays."""
    for path in map(native, strays):
        (copy / (disk.blocker(copy, path) or path)).unlink(missing_ok=True)


def _is_compiled(path: str, files: Files) -> bool:
    """TypeScript's output, beside its source. A runner would read such settings in place of the source's."""
    found = _JAVASCRIPT.fullmatch(path)
    sources = [f"{found[1]}ts", f"{found[1]}tsx"] if found else []
    return any(source in files for source in sources) and not is_runner_setting(path)


def _shadowing(paths: list[str], files: Files) -> list[str]:
    """Not of a stub, which is there to describe a module that the build makes, such as `_version.py`."""
    modules = {path: module for path in paths if (module := module_of(path, files))}
    rivals = (path for path in files.paths if not path.endswith(".pyi"))
    taken = {*sys.stdlib_module_names, *(module_of(path, files) for path in rivals)} if modules else set()
    return [path for path, module in modules.items() if module in taken]


def _ignored(files: Files) -> Iterator[str]:
    root, entered = files.snapshots.root, files.snapshots.folders()
    for folder in entered:
        names, folders = disk.listing(root, folder)
        yield from (path for name in names if (path := portable(disk.join(folder, name))) not in files)
        for path in (disk.join(folder, name) for name in folders):
            if path not in entered and _is_collected(root / path):
                yield from (each for each in islice(_below(root, path), MAX_COPIED_FILES) if _is_in_reach(each, path))


def _below(root: Path, top: str) -> Iterator[str]:
    for folder, inner, names in os.walk(root / top):
        inner[:] = [name for name in inner if _is_collected(Path(folder, name))]
        place = portable(Path(folder).relative_to(root).as_posix())
        yield from (place, *(f"{place}/{portable(name)}" for name in names))


def _is_collected(folder: Path) -> bool:
    return not (folder.name.startswith(".") or folder.name in _NOT_COLLECTED or holds_dependencies(folder))


def _is_in_reach(path: str, top: str) -> bool:
    """Of an ignored folder's files, the one that makes it a package, and those that pytest would collect."""
    makes_a_package = parent(path) == portable(top) and name_of(path).startswith("__init__.")
    return makes_a_package or (path.endswith(".py") and is_loaded_unasked(path))
