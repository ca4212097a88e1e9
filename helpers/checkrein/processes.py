"""Runs a shell command and owns all that it starts: a time limit, bounded output, and no survivors."""

import os
import shlex
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from .errors import Cancelled

OUTPUT_LIMIT = 16 * 2**20
CHUNK = 2**16
CANCEL_CHECK_SECONDS = 0.05
DRAIN_SECONDS = 0.2

# Standard input is a lifeline. When it closes, as it does even if Checkrein is killed, a watcher ends the whole group.
LIFELINE = 'exec 3<&0 </dev/null; ( (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec "$0" -c "$1" 3<&-'


@dataclass(frozen=True)
class Finished:
    output: str
    exit_code: int | None
    """None if it ran out of time."""
    seconds: float


class Process:
    """A command in its own process group. Leaving the `with` block ends whatever is left of it."""

    def __init__(self, command: str, cwd: Path, env: Mapping[str, str], output_limit: int = OUTPUT_LIMIT) -> None:
        self._started = time.monotonic()
        self._output = _BoundedOutput(output_limit)
        self._popen = subprocess.Popen(
            ["/bin/sh", "-c", LIFELINE, shutil.which("bash") or "/bin/sh", _loader_exports(env) + command],
            cwd=cwd,
            env={**env, "PWD": str(cwd)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._drain, daemon=True)
        self._waiter = threading.Thread(target=self._popen.wait, daemon=True)
        self._reader.start()
        self._waiter.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    @property
    def output(self) -> str:
        return self._output.text()

    @property
    def running(self) -> bool:
        return self._waiter.is_alive()

    def wait(self, timeout: float, cancelled: threading.Event | None = None) -> Finished:
        """Waits for the command itself, not for what it left in the background. Out of time, it is ended."""
        while self.running and (left := self._started + timeout - time.monotonic()) > 0:
            if cancelled and cancelled.is_set():
                self.end()
                raise Cancelled
            self._waiter.join(min(left, CANCEL_CHECK_SECONDS))
        seconds, timed_out = time.monotonic() - self._started, self.running
        if timed_out:
            self.end()
        self._reader.join(DRAIN_SECONDS)
        code = self._popen.returncode
        return Finished(self.output, None if timed_out else code if code >= 0 else 128 - code, seconds)

    def members(self) -> list[psutil.Process]:
        """What is running in its group, the watcher included."""
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self._popen.pid and (one := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
                    found.append(one)
        return found

    def left_processes(self) -> bool:
        """Whether the command left anything running in its group, beside the watcher."""
        return len(self.members()) > 1

    def end(self) -> None:
        if self._popen.stdin is None or self._popen.stdin.closed:
            return
        descendants = []  # some may have left the group
        with suppress(psutil.Error):
            descendants = psutil.Process(self._popen.pid).children(recursive=True) if self.running else []
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()
        self._popen.stdin.close()
        self._waiter.join()

    def _drain(self) -> None:
        assert self._popen.stdout
        with self._popen.stdout as pipe:
            while chunk := pipe.read(CHUNK):
                self._output.add(chunk)


def run(
    command: str,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    cancelled: threading.Event | None = None,
    output_limit: int = OUTPUT_LIMIT,
) -> Finished:
    with Process(command, cwd, env, output_limit) as process:
        return process.wait(timeout, cancelled)


def _loader_exports(env: Mapping[str, str]) -> str:
    """macOS hides these variables from its own shells, and so from tests that need them to find a library."""
    return "".join(f"export {shlex.quote(f'{name}={env[name]}')}; " for name in env if name.startswith("DYLD_"))


class _BoundedOutput:
    """Keeps the start, where errors begin, and the end, where summaries are."""

    def __init__(self, limit: int) -> None:
        self._head_limit = limit // 4
        self._tail_limit = limit - self._head_limit
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0
        self._lock = threading.Lock()

    def add(self, chunk: bytes) -> None:
        with self._lock:
            self._total += len(chunk)
            room = self._head_limit - len(self._head)
            self._head += chunk[:room]
            self._tail += chunk[room:]
            del self._tail[: -self._tail_limit]

    def text(self) -> str:
        with self._lock:
            cut = self._total - len(self._head) - len(self._tail)
            gap = f"\n[... {cut:,} bytes cut ...]\n".encode() if cut else b""
            return (self._head + gap + self._tail).decode(errors="replace")
