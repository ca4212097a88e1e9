"""Where a piece of code runs, and the tally of what the whole call would do."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from os.path import isfile, realpath
from pathlib import Path
from typing import Literal

from ..actions import Category, Effects, Finding, Language, Write
from .scene import Scene, inside
from .text import NOTHING, UNKNOWN, Stream, Unreadable, past_limit, quote

MAX_SIZE = 1_000_000
"""Characters in one piece of code, or in one value that it builds."""
MAX_DEPTH = 24
"""Levels of code within code: wrappers, `bash -c`, scripts that run scripts."""
MAX_STEPS = 200_000
"""Words and expressions judged in one call, counting each turn of a loop."""
_MAX_PATH = 4096
# NUL, and the surrogates that stand for no byte. The system refuses a path that holds one.
_NOT_IN_NAMES = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")

View = Literal["now", "before", "no-scripts"]
"""Which text of a script is read: today's, that from before the run, or none."""


@dataclass
class Tally:
    """What all the processes of one call share. Its dicts of None are sets that keep their order."""

    read: Callable[["Context", Language, str, Sequence[str]], Stream]
    launch: Callable[["Context", Sequence[str]], Stream]
    """These two lead back to the top of the analysis, which cannot be imported from here."""
    view: View
    findings: dict[Finding, None] = field(default_factory=dict)
    writes: dict[Write, None] = field(default_factory=dict)
    scripts: dict[Path, None] = field(default_factory=dict)
    commands: dict[tuple[str, ...], None] = field(default_factory=dict)
    contents: dict[str, str] = field(default_factory=dict)
    """What earlier parts of this call put into files."""
    links: dict[str, str] = field(default_factory=dict)
    """Links that earlier parts of this call made."""
    read_only: bool = True
    runs_code: bool = False
    has_read_a_file: bool = False
    database_is_in_memory: bool = False
    steps: int = 0

    def effects(self) -> Effects:
        return Effects(
            findings=tuple(self.findings),
            writes=tuple(self.writes),
            scripts=tuple(self.scripts),
            commands=tuple(self.commands),
            read_only=self.read_only and not self.findings,
            runs_code=self.runs_code,
        )


@dataclass(slots=True)
class Context:
    """One process of the call."""

    scene: Scene
    tally: Tally
    cwd: str
    variables: dict[str, str]
    stdin: Stream = NOTHING
    mounts: Mapping[str, str] | None = None
    """Set on another machine or in a container: which of its folders are ours."""
    depth: int = 0

    def hold(self, category: Category, rule: str, reason: str) -> None:
        self.tally.findings[Finding(category=category, rule=rule, reason=reason)] = None

    def hold_unknown(self, rule: str, what: str) -> None:
        self.runs_unseen_code()
        self.hold("opaque", f"opaque.{rule}", f"{what} cannot be known from the text.")

    def may_write(self) -> None:
        self.tally.read_only = False

    def runs_unseen_code(self) -> None:
        self.tally.read_only, self.tally.runs_code = False, True

    def spend(self, steps: int = 1) -> None:
        """Counts work toward MAX_STEPS. Callers divide a size by about how much of it costs as much as a word."""
        self.tally.steps += steps
        if self.tally.steps > MAX_STEPS:
            raise past_limit(f"takes more than {MAX_STEPS:,} steps to follow")

    def bounded(self, text: str) -> str:
        """Charges for a text that the code builds, so that doubling it in a loop cannot exhaust memory."""
        if len(text) > MAX_SIZE:
            raise past_limit(f"is longer than {MAX_SIZE:,} characters")
        self.spend(1 + len(text) // 64)
        return text

    def child(self, *, cwd: str = "", stdin: Stream | None = None) -> "Context":
        """A new process: what it changes of its folder and variables stays with it."""
        if self.depth >= MAX_DEPTH:
            raise past_limit(f"is nested more than {MAX_DEPTH} levels deep")
        self.spend(len(self.variables) // 64)
        folder = self.locate(cwd) if cwd else self.cwd
        variables, depth = dict(self.variables), self.depth + 1
        return Context(self.scene, self.tally, folder, variables, stdin or self.stdin, self.mounts, depth)

    def run(self, command: Sequence[str], *, cwd: str = "", stdin: Stream | None = None) -> Stream:
        """Judges a command in a process of its own."""
        return self.tally.launch(self.child(cwd=cwd, stdin=stdin), command)

    def read(self, language: Language, code: str, arguments: Sequence[str] = (), name: str = UNKNOWN) -> Stream:
        """Judges code in a process of its own. `name` is its `$0`, and `arguments` start at `$1`."""
        code = self.bounded(code).removeprefix("\ufeff").replace("\r\n", "\n")
        if "\0" in code:
            raise Unreadable("holds a NUL character")
        process = self.child()
        process.variables["0"] = name
        return self.tally.read(process, language, code, arguments)

    @property
    def own_file(self) -> str:
        """Where the running script is. Code that is given inline counts as a file in the working folder."""
        return self.locate("./-" if self.variables["0"] == UNKNOWN else self.variables["0"])

    def locate(self, name: str) -> str:
        """An absolute path, or one that starts with UNKNOWN. `..` stays, since it may follow a symlink."""
        path = name if name.startswith(UNKNOWN) else posixpath.join(self.cwd, name)
        self.spend(len(path) // 64)
        if len(path) > _MAX_PATH:
            return path[:_MAX_PATH].rpartition("/")[0] + f"/{UNKNOWN}" if len(name) < _MAX_PATH else UNKNOWN
        for theirs, ours in (self.mounts or {}).items():
            if inside(path, theirs):
                return ours + path[len(theirs) :]
        return path

    def resolve(self, name: str, *, follow: bool = True) -> str:
        """The path that a program would reach. Deleting or renaming a symlink does not `follow` it."""
        path = _NOT_IN_NAMES.sub("", self.locate(name))
        if path.startswith((UNKNOWN, "/dev/", "/proc/")):
            return posixpath.normpath(path)
        folder, last = posixpath.split(path)
        path = realpath(path) if follow or last in ("", ".", "..") else posixpath.join(realpath(folder), last)
        self.spend(len(self.tally.links) // 8)
        for link, target in self.tally.links.items():
            if inside(path, link) and (follow or path != link):
                return target + path[len(link) :]
        return path

    def written_text(self, name: str, *, or_users: bool = False) -> str | None:
        """A file's text, if this call or this run wrote it. Other files are the user's, and are trusted."""
        path = self.resolve(name)
        if path in self.tally.contents:
            return self.tally.contents[path]
        if UNKNOWN in path or self.tally.view == "no-scripts" or not isfile(path):  # noqa: PTH113 (never raises)
            return None
        file = Path(path)
        written = self.scene.was_written(file)
        if written and self.tally.view == "before":
            return self.scene.text_before(file)
        if not (written or or_users):
            return None
        self.tally.has_read_a_file = True
        with file.open(encoding="utf-8-sig", errors="replace") as source:
            text = source.read(MAX_SIZE + 1)
        self.spend(len(text) // 64)
        return text

    def script(self, name: str) -> str | None:
        """Notes that a file would be run, and returns its text if that needs judging."""
        self.runs_unseen_code()
        path = self.resolve(name)
        if UNKNOWN not in path and not path.startswith("/dev/"):
            self.tally.scripts[Path(path)] = None
        text = self.written_text(name)
        if text is not None and text.strip() == UNKNOWN:
            self.hold_unknown("script", f"What {quote(name)} would hold when it runs")
            return None
        return text
