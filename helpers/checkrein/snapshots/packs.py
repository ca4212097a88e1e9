"""Blobs that arrive in bulk go to git's packs: a file for each is slow, and wakes a host's file watcher each time.

Only git reads or writes a pack. Trees are never packed, so that comparing two snapshots needs no process.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import Popen

from ..locks import locked
from .git import Git

# Small packs keep it cheap to drop one blob. A search for deltas between unrelated files would only cost time.
_IMPORT = ("fast-import", "--quiet", "--depth=0", "--max-pack-size=32m")
READER_SECONDS = 1
"""Reads come in bursts, and one process serves all that fall within this time."""


class Packs:
    def __init__(self, directory: Path) -> None:
        self._git = Git.private(directory)
        self._folder = directory / "objects" / "pack"
        self._lock = threading.Lock()
        self._reader: Popen[bytes] | None = None

    @contextmanager
    def adding(self) -> Iterator[Callable[[bytes], object]]:
        """Gives a function that takes a blob. None of them can be read before the block ends."""
        # An import fails on the marker that another has put on an equal pack, whether that one lives or was killed.
        with locked(self._git.folder / "import.lock"):
            for marker in self._folder.glob("*.keep"):
                marker.unlink(missing_ok=True)
            process = self._git.start(*_IMPORT)
            stream = process.stdin
            assert stream
            try:
                with suppress(BrokenPipeError):  # Git has died, and says why below.
                    yield lambda content: stream.write(b"blob\ndata %d\n%s\n" % (len(content), content))
            finally:
                _, errors = process.communicate()
        if process.returncode:
            raise OSError(errors.decode(errors="replace").partition("\n")[0] or "git fast-import was killed")

    def hold(self, names: Collection[str]) -> bool:
        return b" missing\n" not in self._git.run("cat-file", "--batch-check", stdin=_lines(names))

    def read(self, name: str) -> bytes:
        """Raises OSError if no pack gives it whole."""
        with self._lock:
            if self._reader:
                with suppress(OSError):  # It may have died since, as Ctrl-C reaches it too.
                    return self._ask(self._reader, name)
            return self._ask(self._start_reader(), name)

    def drop_unreachable(self) -> None:
        """Writes anew each pack that holds a blob which no ref leads to. `git repack` would pack the trees too."""
        if indexes := self._indexes():
            reachable = set(self._git.run("rev-list", "--objects", "--no-object-names", "--all").decode().split())
            for index in indexes:
                self._keep_only(reachable, index)
        for part in self._folder.glob("pack-*"):
            if not part.with_suffix(".idx").exists():
                part.unlink()

    def _keep_only(self, reachable: set[str], index: Path) -> None:
        rows = self._git.run("show-index", stdin=index.read_bytes()).decode().splitlines()
        held = {row.split()[1] for row in rows}
        if held <= reachable:
            return
        if kept := held & reachable:
            self._git.run("pack-objects", "--quiet", "--window=0", str(self._folder / "pack"), stdin=_lines(kept))
        index.unlink()  # Git ignores a pack without one, so a kill cannot leave half of it in use.

    def _start_reader(self) -> Popen[bytes]:
        reader = self._git.start("cat-file", "--batch=%(objectsize)")
        timer = threading.Timer(READER_SECONDS, self._end_reader, [reader])
        timer.daemon = True
        timer.start()
        return reader

    def _ask(self, reader: Popen[bytes], name: str) -> bytes:
        self._reader = None  # until its reply is read, or one that was cut short would pass for the next
        assert reader.stdin and reader.stdout
        reader.stdin.write(_lines([name]))
        reader.stdin.flush()
        size = reader.stdout.readline().strip()
        if not size.isdigit() or len(line := reader.stdout.read(int(size) + 1)) <= int(size):
            raise FileNotFoundError(name)
        self._reader = reader
        return line[:-1]

    def _end_reader(self, reader: Popen[bytes]) -> None:
        with self._lock:
            if self._reader is reader:
                self._reader = None
        reader.communicate()

    def _indexes(self) -> list[Path]:
        return list(self._folder.glob("pack-*.idx"))


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
