"""The snapshots of one folder, as one run sees them."""

import shutil
import threading
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from ..errors import CheckreinError
from . import disk, history, merging
from .copies import Lease, end_durable_leases
from .entries import Change, Entry, Tree, native, portable
from .furnishing import Layout, furnish
from .git import Git, require_git
from .index import Index
from .objects import Objects, key, write_atomically
from .restoring import Restoration
from .rules import Rules
from .scanner import Scanner, reaches
from .survey import survey
from .trees import EMPTY, Item, Trees, as_entry, as_item


class Snapshots:
    """Cheap to build, and safe across threads and processes. Keep one for a run: its later scans are the fast ones.

    Paths are relative to `root`, with forward slashes. What a method returns stays readable until `owner` is forgotten.
    """

    def __init__(self, root: Path, storage: Path, owner: str, *, private: Iterable[Path] = ()) -> None:
        """`private` names folders that, like `storage`, are never the project's even if they lie inside it."""
        self.root = self._project = root.resolve()
        self._storage, self._owner, self._keeper = storage.resolve(), owner, key(owner)
        self._private = [self._storage, *(path.resolve() for path in private)]
        self._objects = Objects(self._storage / f"{key(str(self.root))}.git")
        self._trees = Trees(self._objects)
        self._index_folder = self._objects.indexes
        self._state = self._objects.owners / self._keeper
        self._lock = threading.RLock()
        self._surveyed: Rules | None = None
        self._known_rules: Rules | None = None
        self._scanner: Scanner | None = None

    def preflight(self) -> None:
        """Raises if this folder cannot be snapshotted. Writes nothing."""
        self._survey()

    def start(self) -> Tree:
        """The baseline, which also fixes the ignore rules. Asked again, in any process, it gives the same tree."""
        baseline = self._state / "baseline"
        with self._lock, self._objects.locked():
            if not baseline.exists():
                write_atomically(baseline, self.take().encode())
            return baseline.read_text()

    def take(self, paths: Iterable[str] | None = None) -> Tree:
        """The files now. Given `paths`, it may take every other file to be as it last saw it."""
        only = None if paths is None else [_checked(path) for path in paths]
        with self._lock, self._objects.locked():
            tree = None
            while tree is None:
                # A scan that fails halfway leaves no scanner behind to trust.
                scanner, self._scanner = self._scanner or self._new_scanner(), None
                tree = scanner.scan() if only is None else scanner.scan_only(only)
            self._scanner = scanner
            return self._keep(tree)

    def folders(self) -> dict[str, int]:
        """The folders and their permissions, which no tree records, as the last whole `take` saw them."""
        with self._lock:
            return self._scanner.folders() if self._scanner else {}

    def holds(self, path: str) -> bool:
        """Whether a snapshot would hold this file's contents, if it exists or were written."""
        name = native(path)
        if not _is_inside(name) or not reaches(self._rules, self.root, name) or not self._rules.admits(name):
            return False
        found = disk.status(self.root, name)
        return found is None or disk.fits(found) or (disk.is_folder(found) and self._rules.enters(self.root, name))

    def changes(self, old: Tree, new: Tree) -> list[Change]:
        return [_change(*difference) for difference in sorted(self._trees.compare(old, new))]

    def entry(self, tree: Tree, path: str) -> Entry | None:
        return as_entry(self._trees.file(tree, native(path)))

    def files(self, tree: Tree) -> list[str]:
        return sorted(portable(path) for path, _ in self._trees.walk(tree))

    def read(self, entry: Entry) -> bytes:
        return self._objects.read(entry.blob)

    def save(self, content: bytes, mode: int) -> Entry:
        """A file that was never on disk, for `compose`."""
        with self._objects.locked():
            return Entry(mode=mode, blob=self._keep(self._objects.write("blob", content)))

    def patch(self, changes: Collection[Change]) -> str:
        """A unified diff, for people to read."""
        with self._objects.locked():
            old = self._trees.edit(EMPTY, _edits({change.path: change.before for change in changes}))
            new = self._trees.edit(EMPTY, _edits({change.path: change.after for change in changes}))
            return Git.private(self._objects.directory).run("diff-tree", "-p", old, new).decode(errors="replace")

    def compose(self, tree: Tree, entries: Mapping[str, Entry | None]) -> Tree:
        with self._objects.locked():
            return self._keep(self._trees.edit(tree, _edits(entries)))

    def obstructed(self, entries: Mapping[str, Entry | None]) -> list[str]:
        """The paths that `restore` would refuse: something else is in the way, or the contents were not kept."""
        with self._objects.locked():
            return [portable(path) for path in self._restoration(entries).obstructed()]

    def restore(self, entries: Mapping[str, Entry | None]) -> list[Change]:
        """Writes the entries into the folder. What they replace is saved first, and returned as each `before`."""
        with self._lock, self._objects.locked():
            plan = self._restoration(entries)
            if blocked := plan.obstructed():
                raise CheckreinError(
                    f"Cannot write {', '.join(map(portable, blocked))}: a link or a folder is in the way, "
                    "or the file was too large to keep. Nothing was changed."
                )
            self._keep(self._trees.edit(EMPTY, plan.saved))
            plan.write(self._rules.folders if self.root == self._project else ())
            return [_change(path, plan.saved[path], plan.edits[path]) for path in sorted(plan.edits)]

    def revert(self, changes: Iterable[Change]) -> list[Change]:
        """Takes back those changes that still stand and are not obstructed. Returns what it wrote."""
        now = self.take()
        wanted = {change.path: change.before for change in changes if self.entry(now, change.path) == change.after}
        while blocked := set(self.obstructed(wanted)):
            wanted = {path: entry for path, entry in wanted.items() if path not in blocked}
        return self.restore(wanted)

    def merge(self, base: Tree, ours: Tree, theirs: Tree, paths: Iterable[str]) -> merging.Merge:
        """Brings into `ours` what `theirs` did to `paths` since `base`."""
        with self._objects.locked():
            result = merging.merge(self._trees, base, ours, theirs, map(_checked, paths))
            self.compose(EMPTY, result.entries)
            return result

    def of_ref(self, ref: str) -> Tree:
        """The folder as a checkout of the user's repository at `ref` would give it."""
        commit = history.resolve(self.root, ref)
        with self._objects.locked():
            now = dict(self._trees.walk(self.take()))
            files = history.files_at(self._objects, self.root, commit, now, self._was_deleted)
            return self._keep(self._trees.edit(EMPTY, dict(files)))

    def copy(self, tree: Tree, name: str, *, durable: bool = False) -> "Copy":
        """A tree's files, outside the project. A durable copy replaces any of its name, and outlives this process."""
        with self._objects.locked():
            if durable:
                self.remove_copy(name)
            lease = Lease.acquire(self._storage, self._project, self._keeper, name, durable=durable)
            try:
                furnish(Layout(lease.home, self._project), self._trees, tree, self._project_rules(), durable=durable)
            except BaseException:
                lease.end()
                raise
            return Copy(lease, self)

    def open_copy(self, name: str) -> "Copy | None":
        """The durable copy of this name, if it is still there and whole."""
        lease = Lease.find(self._storage, self._project, self._keeper, name)
        return Copy(lease, self) if lease and Layout(lease.home, self._project).manifest.exists() else None

    def remove_copy(self, name: str) -> None:
        """Removes the durable copy of this name, even one that a kill left half made."""
        if lease := Lease.find(self._storage, self._project, self._keeper, name):
            lease.end()

    def forget(self) -> None:
        """Gives up this owner's trees and copies, quickly. Their space is freed by `collect_garbage`."""
        with self._lock:
            self._surveyed = self._known_rules = self._scanner = None
            if self._state.exists():
                with self._objects.locked():
                    end_durable_leases(self._storage, self._project, self._keeper)
                    self._objects.garbage.touch()
                    self._objects.release(self._keeper)
                    shutil.rmtree(self._state, ignore_errors=True)

    def _restoration(self, entries: Mapping[str, Entry | None]) -> Restoration:
        return Restoration(self._objects, self.root, self._state / "shelf", _edits(entries))

    @property
    def _rules(self) -> Rules:
        if self._known_rules is None:
            with self._lock:
                self._known_rules = self._known_rules or self._project_rules()
        return self._known_rules

    def _project_rules(self) -> Rules:
        path = self._state / "rules.json"
        with self._lock, self._objects.locked():
            if not path.exists():
                write_atomically(path, self._survey().dumps().encode())
            return Rules.loads(path.read_text())

    def _survey(self) -> Rules:
        if self._surveyed is None:
            require_git()
            inside = (path for path in self._private if path.is_relative_to(self.root) and path != self.root)
            self._surveyed = survey(self.root, {path.relative_to(self.root).as_posix() for path in inside})
        return self._surveyed

    def _new_scanner(self) -> Scanner:
        index = Index(self._trees, self.root, self._index_folder, self._keeper)
        self._keep(index.tree)
        return Scanner(self._trees, self.root, self._rules, index)

    def _keep(self, tree: Tree) -> Tree:
        return tree if tree == EMPTY else self._objects.keep(self._keeper, tree)

    def _was_deleted(self, path: str) -> bool:
        """Whether a committed file is missing from snapshots for that reason, and not because they leave it out."""
        found = disk.status(self.root, path)
        private = any(map(self._rules.is_private, (*disk.parents(path), path)))
        return not private and (found is None or disk.is_folder(found) or bool(disk.blocker(self.root, path)))


class _SnapshotsOfCopy(Snapshots):
    """Shares the project's objects and rules, and is blind to what the copy has borrowed."""

    def __init__(self, project: Snapshots, layout: Layout) -> None:
        super().__init__(project._project, project._storage, project._owner)
        self.root, self._index_folder = layout.root, layout.index
        self._loans, rules = layout.loans(), self._project_rules()
        self._known_rules = replace(rules, excluded=rules.excluded.union(map(native, self._loans.paths)))

    def take(self, paths: Iterable[str] | None = None) -> Tree:
        tree = super().take(paths)
        untouched = (each for each in self._loans.stand_ins if self.entry(tree, each.path) == each.after)
        return self.compose(tree, {each.path: each.before for each in untouched})


class Copy:
    """A folder to run checks or a worker in, apart from the user's files."""

    def __init__(self, lease: Lease, project: Snapshots) -> None:
        self._lease = lease
        layout = Layout(lease.home, project._project)
        self.root = layout.root
        self.snapshots: Snapshots = _SnapshotsOfCopy(project, layout)
        self.env_over = layout.env

    def switch(self, tree: Tree) -> None:
        """Turns it into another tree by writing only what differs. Its own build output stays."""
        self.snapshots.revert(self.snapshots.changes(tree, self.snapshots.take()))

    def remove(self) -> None:
        self._lease.end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def _is_inside(path: str) -> bool:
    return not {"", ".", "..", ".git"} & set(path.lower().split("/"))


def _checked(path: str) -> str:
    if not _is_inside(path):
        raise CheckreinError(f"{path!r} is not a file of the project. Give a path relative to the project's folder.")
    return native(path)


def _edits(entries: Mapping[str, Entry | None]) -> dict[str, Item | None]:
    return {_checked(path): as_item(entry) for path, entry in entries.items()}


def _change(path: str, before: Item | None, after: Item | None) -> Change:
    return Change(path=portable(path), before=as_entry(before), after=as_entry(after))
