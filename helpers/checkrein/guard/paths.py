"""Judges a change to a file by where the file is."""

import glob
import posixpath
import re
from itertools import islice
from os.path import isdir, isfile, islink
from pathlib import Path
from typing import Literal

from ..actions import Write
from ..environment import fold_case
from .context import Context
from .text import UNKNOWN, Stream, has_wildcard, quote

ChangeKind = Literal["write", "append", "delete", "move", "create", "metadata", "build"]
"""`move` is what happens to the source of a rename. `create` makes a folder or an empty file. `build` writes
what can be made again."""

_SINKS = re.compile(r"/dev/(null|zero|full|u?random|std(in|out|err)|tty|fd/.*|pts/.*|(tcp|udp)/.*)|/proc/self/fd/.*")
CACHES = re.compile(r"(^|/)(__pycache__|\.(pytest|mypy|ruff)_cache)(/|$)|\.py([co]|\[c?o?d?\])$")
_MAX_MATCHES = 2000
_RECORDED_AS: dict[ChangeKind, str] = {"move": "delete", "create": "metadata", "build": "write"}


def change(context: Context, name: str, kind: ChangeKind, *, recursive: bool = False, literal: bool = False) -> None:
    """A `literal` name has no wildcards, whatever its characters."""
    if not name:
        return
    context.spend(8)
    path = context.resolve(name, follow=kind not in ("delete", "move"))
    if _SINKS.fullmatch(path):
        return
    context.may_write()
    is_pattern = not literal and has_wildcard(name)
    for each in [path, *_matches(path)] if is_pattern else [path]:
        _judge_place(context, each, kind, recursive)
        if literal or not (UNKNOWN in each or has_wildcard(each)):
            _record(context, each, kind)
    if kind in ("delete", "metadata") and (recursive or is_pattern):
        _judge_sweep(context, name, path, kind, recursive or name.endswith("**/*"))


def put(context: Context, name: str, content: Stream, *, append: bool = False) -> None:
    """Writes a file and remembers its text, in case a later part of the same call runs it."""
    change(context, name, "append" if append else "write")
    text = content.text if content.file is None else context.written_text(content.file)
    if text is not None:
        before = (context.written_text(name) or "") if append else ""
        context.tally.contents[context.resolve(name)] = context.bounded(before + text)


def transfer(context: Context, source: str, target: str, *, into: bool = False, move: bool = False) -> str:
    """Copies or moves a file, to the target or into it, and returns where it lands."""
    if into or posixpath.basename(target) in ("", ".", "..") or isdir(context.resolve(target)):  # noqa: PTH112 (never raises)
        target = posixpath.join(target, posixpath.basename(source.rstrip("/")))
    put(context, target, Stream(file=source))
    if move and _SINKS.fullmatch(target):
        change(context, source, "delete", recursive=True)
    elif move:
        change(context, source, "move")
    return target


def _matches(pattern: str) -> list[str]:
    if UNKNOWN in pattern or "**" in pattern or pattern.count("*") > 3:
        return []
    return list(islice(glob.iglob(pattern), _MAX_MATCHES))  # noqa: PTH207 (the pattern is absolute)


def _record(context: Context, path: str, kind: ChangeKind) -> None:
    if context.mounts is None:
        write = Write.model_validate({"path": Path(path), "kind": _RECORDED_AS.get(kind, kind)})
        context.tally.writes[write] = None


def _judge_place(context: Context, path: str, kind: ChangeKind, recursive: bool) -> None:
    scene = context.scene
    if path.startswith(UNKNOWN):
        return
    zone, shown = scene.zone(path), quote(path.removeprefix(f"{scene.real_root}/"))
    below_root = path[len(scene.real_root) :]
    if zone == "free" or (zone == "project" and kind == "delete" and CACHES.search(below_root)):
        return
    if zone == "private":
        context.hold("protected", "protected.checkrein-files", f"It changes {shown}, Checkrein's own state or config.")
    elif scene.protects(path) or scene.reaches_landmark(path, whole=recursive or kind == "move"):
        context.hold("protected", "protected.path", f"It changes {shown}, which is protected.")
    elif kind in ("create", "metadata") or zone == "temporary":
        return
    elif path.startswith("/dev/"):
        context.hold("destructive", "destructive.device", f"It writes to the device {shown}.")
    elif zone == "outside":
        context.hold("destructive", "destructive.outside", f"It changes {shown}, outside the project.")
    elif "/.git/" in fold_case(f"{below_root}/"):
        context.hold("git", "git.directory", f"It changes {shown}, which belongs to git.")
    elif _loses_content(path, kind) and scene.is_irreplaceable(Path(path)):
        context.hold("destructive", "destructive.no-undo", f"Undo could not restore {shown}.")


def _loses_content(path: str, kind: ChangeKind) -> bool:
    """Writing into a folder replaces nothing that the text shows."""
    return kind == "move" or (kind not in ("append", "build") and not isdir(path))  # noqa: PTH112


def _judge_sweep(context: Context, name: str, path: str, kind: ChangeKind, recursive: bool) -> None:
    """Changes that take in many files at once."""
    harmless = not path.startswith(UNKNOWN) and context.scene.is_expendable(path)
    single = context.mounts is None and (isfile(path) or islink(path))  # noqa: PTH113, PTH114 (never raise)
    if harmless or single or CACHES.search(path.removeprefix(context.scene.real_root)):
        return
    if kind == "metadata":
        if recursive:
            context.hold("destructive", "destructive.permissions", f"It changes permissions all through {quote(name)}.")
    elif recursive:
        context.hold("destructive", "destructive.recursive-delete", f"It deletes {quote(name)} and all that it holds.")
    else:
        context.hold("destructive", "destructive.wildcard-delete", f"It deletes every file that matches {quote(name)}.")
