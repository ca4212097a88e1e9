"""The user's repository at a ref, as a tree that can be compared with a snapshot of the folder.

A file that the user's git would call unchanged keeps its present bytes, so that line-ending conversion and
filters never look like changes.
"""

import os
import stat
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ..errors import CheckreinError
from . import disk
from .entries import UNKEPT
from .git import Git
from .objects import Objects
from .trees import Item

_SUBMODULE = 0o160000
_EXECUTABLE = 0o111


def resolve(root: Path, ref: str) -> str:
    git = Git.users(root)
    found = git.attempt("rev-parse", "--show-toplevel")
    if found.returncode:
        cause = found.stderr.decode(errors="replace").strip()
        raise CheckreinError(
            f"{root} is not in a git repository that can be read, so there is no {ref!r} to compare with. "
            f"Run this in a checkout, or commit the starting point first. ({cause})"
        )
    commit = None if ref.startswith("-") else git.answer("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
    if not commit and not git.answer("rev-parse", "--verify", "--quiet", "HEAD"):
        raise CheckreinError(f"This repository has no commit, so no {ref!r}. Commit the starting point first.")
    if not commit:
        raise CheckreinError(
            f"Unknown git ref {ref!r}. Name a commit, branch or tag of this repository; "
            "in a shallow clone, fetch it first."
        )
    return commit


def files_at(
    objects: Objects, root: Path, commit: str, now: Mapping[str, Item], wanted: Callable[[str], bool], folder: str = ""
) -> Iterator[tuple[str, Item]]:
    """The files of the repository in `folder` at a commit. `wanted` is asked about those that are not there `now`."""
    git = Git.users(root / folder)
    checkout = _Checkout(objects, git)
    doubtful: dict[str, Item] = {}
    for name, then in _listing(git, commit):
        path = disk.join(folder, name)
        if then.mode == _SUBMODULE:
            yield from _submodule(objects, root, then.blob, now, wanted, path)
        elif path not in now:
            if wanted(path) and name not in checkout.sparse:
                yield path, checkout.file(name, then, None)
        elif now[path].blob == then.blob:
            yield path, Item(checkout.mode(then, now[path]), then.blob)
        else:
            doubtful[name] = then
    cleaned = checkout.cleaned([name for name in doubtful if now[disk.join(folder, name)].mode != disk.LINK])
    for name, then in doubtful.items():
        present = now[path := disk.join(folder, name)]
        same = cleaned.get(name) == then.blob
        yield path, Item(checkout.mode(then, present), present.blob) if same else checkout.file(name, then, present)


def _listing(git: Git, commit: str) -> Iterator[tuple[str, Item]]:
    for row in git.fields("ls-tree", "-rz", commit):
        details, _, name = row.partition("\t")
        mode, _, blob = details.split()
        yield name, Item(int(mode, 8), blob)


def _submodule(
    objects: Objects, root: Path, commit: str, now: Mapping[str, Item], wanted: Callable[[str], bool], folder: str
) -> Iterator[tuple[str, Item]]:
    if (root / folder / ".git").exists() and Git.users(root / folder).answer("cat-file", "-e", commit) is not None:
        return files_at(objects, root, commit, now, wanted, folder)
    # With that commit out of reach, nothing is known to have changed.
    return ((path, item) for path, item in now.items() if path.startswith(f"{folder}/"))


class _Checkout:
    """Converts between a repository's blobs and its working files, by that repository's own settings."""

    def __init__(self, objects: Objects, git: Git) -> None:
        self._objects, self._git = objects, git
        self._prefix = git.answer("rev-parse", "--show-prefix") or ""
        self._trusts_modes = git.answer("config", "--bool", "core.fileMode") != "false"
        self.sparse = {row[2:] for row in git.fields("ls-files", "-zt") if row.startswith("S")}

    def cleaned(self, names: list[str]) -> dict[str, str]:
        """The blobs that committing these files would make."""
        quoted = ("".join(f"\\{byte:03o}" for byte in os.fsencode(self._prefix + name)) for name in names)
        blobs = self._git.run("hash-object", "--stdin-paths", stdin="".join(f'"{q}"\n' for q in quoted).encode())
        return dict(zip(names, blobs.decode().split(), strict=True))

    def file(self, name: str, then: Item, present: Item | None) -> Item:
        conversion = ["blob"] if then.mode == disk.LINK else ["--filters", f"--path={self._prefix}{name}"]
        content = self._git.run("cat-file", *conversion, then.blob)
        return Item(self.mode(then, present) & ~UNKEPT, self._objects.write("blob", content))

    def mode(self, then: Item, present: Item | None) -> int:
        """Git records one permission bit. The others stay as they are."""
        if not present or stat.S_IFMT(present.mode) != stat.S_IFMT(then.mode):
            return then.mode
        if not self._trusts_modes or not (present.mode ^ then.mode) & stat.S_IXUSR:
            return present.mode
        return present.mode & ~_EXECUTABLE | then.mode & _EXECUTABLE
