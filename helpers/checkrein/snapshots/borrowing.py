"""Gives a copy the files that no snapshot holds but its tests need: dependencies, and ignored odds and ends."""

import os
import shutil
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from . import disk
from .patterns import Patterns
from .rules import CACHES, Rules

BUILD_OUTPUT = (
    "target/", "dist/", "build/", "_build/", "out/", "obj/", "cmake-build-*/", "coverage/", "htmlcov/",
    ".cache/", ".vite/", ".vite-temp/", ".vitest/", ".tmp/", ".nuxt/", ".svelte-kit/", ".build/",
)  # fmt: skip
DEPENDENCIES = (
    "node_modules",
    "vendor",
    "vendored",
    "third_party",
    "bower_components",
    "Pods",
    "deps",
    ".yarn",
    ".venv",
)
_SOURCELESS = "!*.pyc"
"""Outside `__pycache__`, bytecode is a module and no cache."""
MAX_COPIED_FILES = 1000
"""An ignored folder with more files than this, or more bytes than one file may have, is linked instead."""
MAX_COPIED_BYTES = 512 * 2**20
"""The room that a copy has for files too large for a snapshot. The rest of them are linked."""


def unheld(root: Path, rules: Rules, held: Container[str]) -> Iterator[str]:
    """The outermost files and folders that snapshots leave out. `held` only spares a second look."""
    pending = [""]
    while pending:
        folder = pending.pop()
        files, folders = disk.listing(root, folder)
        for path in (disk.join(folder, name) for name in folders):
            if rules.enters(root, path):
                pending.append(path)
            elif not rules.is_private(path):
                yield path
        for path in (disk.join(folder, name) for name in files):
            found = None if path in held or rules.is_private(path) else disk.status(root, path)
            if found and disk.is_file(found) and not rules.admits(path):
                yield path


class Lender:
    def __init__(self, root: Path, copy: Path, *, installs_land: bool) -> None:
        self._root, self._copy, self._installs_land = root, copy, installs_land
        self._built = Patterns("\n".join((*CACHES, *BUILD_OUTPUT, _SOURCELESS)))

    def lend(self, path: str) -> bool:
        source, target = self._root / path, self._copy / path
        if self._is_built(source) or disk.blocker(self._copy, path) or disk.status(self._copy, path):
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.name == "node_modules" and source.is_dir():
            self._lend_packages(source, target)
        elif source.is_symlink() or not self._is_shared(source):
            self._duplicate(source, target)
        else:
            target.symlink_to(source)
        return True

    def lend_unkept(self, paths: Iterable[str]) -> None:
        """In place of their descriptions, which is what git has checked out."""
        room = MAX_COPIED_BYTES
        for source, target in ((self._root / path, self._copy / path) for path in paths):
            target.unlink()
            size = source.stat().st_size if source.is_file() else None
            if size is not None and size <= room:
                room -= size
                self._duplicate(source, target)
            elif size is not None:
                target.symlink_to(source)

    def _is_built(self, source: Path) -> bool:
        tagged = os.path.lexists(source / "CACHEDIR.TAG") and not _is_environment(source)
        return tagged or bool(self._built.ignores(source.name, source.is_dir()))

    def _is_shared(self, source: Path) -> bool:
        if holds_dependencies(source):
            return True
        sizes = list(islice(_sizes(source), MAX_COPIED_FILES + 1))
        return len(sizes) > MAX_COPIED_FILES or sum(sizes) > disk.MAX_FILE_BYTES

    def _duplicate(self, source: Path, target: Path) -> None:
        with suppress(FileNotFoundError, PermissionError):
            if source.is_symlink():
                target.symlink_to(self._retargeted(source))
            elif source.is_file():
                shutil.copy2(source, target)
            elif source.is_dir():
                target.mkdir()
                for child in source.iterdir():
                    if not self._is_built(child):
                        self._duplicate(child, target / child.name)

    def _lend_packages(self, source: Path, target: Path) -> None:
        """One link for each package, so that workspace links can lead to the copy and caches stay apart."""
        packages = list(_packages(source))
        if self._installs_land and not any(map(self._is_workspace_link, packages)):
            target.symlink_to(source)
            return
        target.mkdir()
        for package in packages:
            if not (package.name.startswith(".") and self._is_built(package)):
                link = target / package.relative_to(source)
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(self._retargeted(package) if package.is_symlink() else package)

    def _is_workspace_link(self, package: Path) -> bool:
        real = package.resolve() if package.is_symlink() else None
        return bool(
            real and real.is_relative_to(self._root) and "node_modules" not in real.relative_to(self._root).parts
        )

    def _retargeted(self, link: Path) -> Path:
        """Where a link leads; but into the copy, if it leads into the project."""
        target = Path(os.path.normpath(link.parent / link.readlink()))
        for spelling in (target, Path(os.path.realpath(target))):
            if spelling.is_relative_to(self._root):
                return self._copy / spelling.relative_to(self._root)
        return target


def holds_dependencies(folder: Path) -> bool:
    return folder.name in DEPENDENCIES or _is_environment(folder)


def _is_environment(folder: Path) -> bool:
    return os.path.lexists(folder / "pyvenv.cfg") or os.path.lexists(folder / "conda-meta")


def _packages(node_modules: Path) -> Iterator[Path]:
    for child in node_modules.iterdir():
        if (child.name.startswith("@") or child.name == ".bin") and child.is_dir():
            yield from child.iterdir()
        else:
            yield child


def _sizes(source: Path) -> Iterator[int]:
    yield source.lstat().st_size
    for folder, _, names in os.walk(source):
        yield from (found.st_size for name in names if (found := disk.status(Path(folder), name)))
