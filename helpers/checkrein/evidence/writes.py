"""Notices the files that are written while a check runs, and picks out those that cannot change its result."""

import re
from contextlib import suppress
from pathlib import Path

from ..snapshots import Snapshots, native
from .files import Files, lineage, name_of, parent
from .naming import is_code

_REPORT = re.compile(r"(?i)(?:coverage|junit|lcov|results?|report)[^/]*\.(?:xml|json|info|txt|lcov|out|tap)$|\.log$")
_SETTINGS = re.compile(r"\.(?:json|toml|ini|cfg|ya?ml|mod|env)$|^\.\w*rc|(?i:makefile)$")
_REPORT_FOLDERS = frozenset({"coverage", "htmlcov", ".nyc_output", "test-results", "playwright-report"})
_OUTPUT_FOLDERS = _REPORT_FOLDERS | {"dist", "build", "target"}


class Watch:
    """Begins when it is made. A source file that is changed and changed back counts too."""

    def __init__(self, snapshots: Snapshots, files: Files) -> None:
        self._snapshots, self._files = snapshots, files
        self._stamps = _stamps(snapshots.root, files)

    def end(self) -> tuple[Files, set[str]]:
        """The files now, and the written paths that a check might have read."""
        after = Files(self._snapshots, self._snapshots.take())
        stamps = _stamps(self._snapshots.root, self._files)
        touched = {path for path, stamp in self._stamps.items() if stamps.get(path) != stamp}
        return after, touched | {path for path in after.changed_since(self._files) if not self._is_output(path)}

    def _is_output(self, path: str) -> bool:
        is_source = is_code(path) and not self._files.has(parent(path), "index.html")  # and not a page's script
        if _REPORT.search(name_of(path)) or (_lies_in(path, _REPORT_FOLDERS) and not is_source):
            return True
        if path in self._files:
            return False
        return _lies_in(path, _OUTPUT_FOLDERS) or not (is_code(path) or _SETTINGS.search(name_of(path)))


def _lies_in(path: str, folders: frozenset[str]) -> bool:
    return any(name_of(folder) in folders for folder in lineage(parent(path)))


def _stamps(root: Path, files: Files) -> dict[str, int]:
    stamps = {}
    for path in files.paths:
        if is_code(path) and not _lies_in(path, _OUTPUT_FOLDERS):
            with suppress(OSError):
                stamps[path] = (root / native(path)).lstat().st_ctime_ns
    return stamps
