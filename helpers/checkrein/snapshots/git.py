"""Runs the git program so that no inherited variable can point it at the wrong repository."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

from ..errors import CheckreinError


class GitError(CheckreinError):
    """Git ran, and refused."""


@dataclass(frozen=True)
class Git:
    folder: Path
    env: dict[str, str]
    locks: tuple[int, ...] = ()
    """Descriptors that git holds too, so that they stay locked if it outlives a kill of Checkrein."""

    @classmethod
    def private(cls, directory: Path, folder: Path | None = None, index: Path | None = None) -> "Git":
        """Git on Checkrein's own directory, deaf to the settings of the user and the system."""
        env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_DIR": str(directory), "GIT_CONFIG_NOSYSTEM": "1"}
        if index:
            env |= {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(index)}
        return cls(folder or directory, env)

    @classmethod
    def users(cls, folder: Path) -> "Git":
        """Git on the repository around a folder, with the user's settings. For commands that only read."""
        env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")}
        return cls(folder, env | {"GIT_OPTIONAL_LOCKS": "0"})

    @classmethod
    def at_top(cls, folder: Path) -> "Git":
        """The same, where `.git` is in the folder. Named outright, it is read whoever owns it, as in a container."""
        return cls(folder, cls.users(folder).env | {"GIT_DIR": ".git"})

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        # A file monitor is a program that the repository names, and it writes there.
        command = ["git", "-c", "core.fsmonitor=", *arguments]
        try:
            return subprocess.Popen(
                command, cwd=self.folder, env=self.env, stdin=PIPE, stdout=PIPE, stderr=PIPE, pass_fds=self.locks
            )
        except OSError as error:
            require_git()
            raise CheckreinError(f"Cannot run git in {self.folder}: {error.strerror}.") from error

    def attempt(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        with self.start(*arguments) as process:
            output, errors = process.communicate(stdin)
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*arguments, stdin=stdin)
        if done.returncode:
            raise GitError(
                f"git {arguments[0]} failed in {self.folder}: {done.stderr.decode(errors='replace').strip()}"
            )
        return done.stdout

    def fields(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]

    def answer(self, *arguments: str) -> str | None:
        """A one-line answer, or None if git has none."""
        done = self.attempt(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def require_git() -> None:
    if not shutil.which("git"):
        raise CheckreinError("Checkrein needs the git program to snapshot files. Install git, and put it on PATH.")


def terminated(paths: Iterable[str]) -> bytes:
    """Input for a command that was given `-z --stdin`."""
    return os.fsencode("".join(f"{path}\0" for path in paths))
