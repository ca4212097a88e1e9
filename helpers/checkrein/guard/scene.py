"""What the analysis may know of the world in which the code would run."""

import os
import posixpath
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Literal

from pathspec import GitIgnoreSpec

from ..environment import fold_case
from .patterns import Index
from .rules import Rule
from .text import UNKNOWN, has_wildcard

Zone = Literal["project", "free", "private", "temporary", "outside"]

_SYSTEM_TEMP = ("/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/var/folders", "/private/var/folders")


def inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


@dataclass(frozen=True)
class Scene:
    root: Path
    cwd: Path
    home: Path
    protected: Sequence[str] = ()
    """Gitignore patterns."""
    other_roots: Sequence[Path] = ()
    """Further folders at which the protected patterns apply, such as the host's own."""
    private: Sequence[Path] = ()
    """Checkrein's state and config."""
    free: Sequence[Path] = ()
    """Folders that are the agent's to fill and empty."""
    rules: Sequence[Rule] = ()
    """Rules on top of the built-in ones."""
    is_irreplaceable: Callable[[Path], bool] = lambda path: False
    """Whether a file in the project would be lost for good: undo could not restore it, and the run did not make it."""
    was_written: Callable[[Path], bool] = lambda path: False
    """Whether this run wrote a file, so that it must be read before it is run."""
    text_before: Callable[[Path], str | None] = lambda path: None
    """What such a file held when the run started."""
    _resolved: dict[str, str] = field(default_factory=dict, init=False)

    @cached_property
    def variables(self) -> dict[str, str]:
        """Only those that name well-known places, so that no secret can reach a finding's reason."""
        usual = {"XDG_CONFIG_HOME": ".config", "XDG_STATE_HOME": ".local/state", "XDG_DATA_HOME": ".local/share"}
        folders = {name: os.environ.get(name) or f"{self.home}/{folder}" for name, folder in usual.items()}
        return {"HOME": str(self.home), "SHELL": "/bin/sh", "TMPDIR": tempfile.gettempdir(), **folders}

    @cached_property
    def extra_rules(self) -> Index[Rule]:
        return Index((rule.command, rule) for rule in self.rules)

    @cached_property
    def real_root(self) -> str:
        return self._real(str(self.root))

    def zone(self, path: str) -> Zone:
        """The innermost known folder decides, so a project under /tmp is still a project."""
        path = fold_case(path)
        for folder, zone in self._zones:
            if inside(path, folder):
                return zone
        return "outside"

    def is_expendable(self, path: str) -> bool:
        """Whether all that is there may go. A whole temporary folder holds other programs' files, or the project."""
        zone, folder = self.zone(path), path.removesuffix("/*").removesuffix("/**")
        is_shared = any(inside(known, fold_case(folder)) for known, _ in self._zones)
        return zone == "free" or (zone == "temporary" and not is_shared)

    def guards(self, path: str) -> bool:
        return self.zone(path) == "private" or self.protects(path)

    def protects(self, path: str) -> bool:
        path = fold_case(path)
        names = (path[len(root) + 1 :] for root in self._roots if inside(path, root))
        return any(self._spec.match_file(name) or self._spec.match_file(f"{name}/") for name in names if name)

    def reaches_landmark(self, path: str, *, whole: bool) -> bool:
        """Whether a wildcard spells out a protected path, or a folder that is changed as a `whole` holds one."""
        path = fold_case(path)
        folder, searches, _ = path.partition("/**/")
        if searches and folder != fold_case(self.real_root):
            return any(inside(landmark, folder) for landmark in self._landmarks)
        if has_wildcard(path):
            pattern = path.replace("/**/", "/")
            is_spelt = not posixpath.basename(path).startswith(("*", UNKNOWN))
            return is_spelt and any(fnmatchcase(landmark, pattern) for landmark in self._landmarks)
        return whole and any(inside(landmark, path) for landmark in self._landmarks)

    @cached_property
    def _landmarks(self) -> list[str]:
        """The paths that are protected by name, whether or not they exist yet."""
        anchored = [pattern for pattern in self.protected if "/" in pattern[:-1]]
        names = [pattern.strip("/") for pattern in anchored if not re.search(r"[*?\[!]", pattern)]
        protected = [f"{root}/{name}" for root in self._roots for name in names]
        return [fold_case(path) for path in (*protected, *(self._real(str(path)) for path in self.private))]

    @cached_property
    def _roots(self) -> list[str]:
        return [fold_case(self._real(str(root))) for root in (self.root, *self.other_roots)]

    @cached_property
    def _spec(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(map(fold_case, self.protected))

    @cached_property
    def _zones(self) -> list[tuple[str, Zone]]:
        folders: dict[Zone, Sequence[Path | str]] = {
            "project": [self.root],
            "free": self.free,
            "private": self.private,
            "outside": [self.home],
            "temporary": (tempfile.gettempdir(), *_SYSTEM_TEMP),
        }
        zones = [(fold_case(self._real(str(path))), zone) for zone, paths in folders.items() for path in paths]
        return sorted(zones, key=lambda entry: -len(entry[0]))

    def _real(self, path: str) -> str:
        """`realpath`, looking once at each of the folders that the known places share."""
        if path not in self._resolved:
            folder, name = posixpath.split(path)
            is_plain = folder and name not in ("", ".", "..") and not posixpath.islink(path)
            self._resolved[path] = posixpath.join(self._real(folder), name) if is_plain else posixpath.realpath(path)
        return self._resolved[path]
