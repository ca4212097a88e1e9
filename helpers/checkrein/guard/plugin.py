"""The guard as a feature of the harness."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from .. import prompts
from ..actions import Call, Effects, Finding, Other, RunCode, WriteFile
from ..hookspecs import hookimpl
from ..records.checkpoints import Checkpoint
from ..session import Session
from ..snapshots.entries import Change
from . import aftermath
from .analysis import analyse, analyse_arguments, analyse_write
from .footprint import Footprint, Listing, RunFiles, present
from .policy import in_force, scene_of, watched_places
from .scene import Scene
from .unheld import Watch


class Guard:
    def __init__(self) -> None:
        self._bare_scene = lru_cache(maxsize=1)(_bare_scene)
        self._running: dict[str, tuple[Listing, Watch]] = {}
        """How things stood before each running call. A host that ends a call in another process goes without."""

    @hookimpl
    def effects(self, session: Session, call: Call) -> Effects | None:
        match call.action:
            case RunCode(language=language, code=code):
                return analyse(language, code, self._scene(session, call))
            case WriteFile(path=path):
                return analyse_write(path, self._scene(session, call))
            case Other():
                texts = [value for value in call.arguments.values() if isinstance(value, str)]
                return analyse_arguments(texts, self._scene(session, call))
        return None

    @hookimpl
    def before_tool(self, session: Session, call: Call) -> list[Finding]:
        findings, run_files = in_force(call.effects.findings, session.config), RunFiles(session, call.actor)
        files = [
            write.path
            for write in call.effects.writes
            if write.path.is_file() or (write.kind in ("write", "append") and not write.path.exists())
        ]
        names = set(filter(None, map(run_files.name_of, files)))
        widens = not all(map(run_files.has_changed, names))
        return findings + (aftermath.breadth(session, run_files, names) if widens else [])

    @hookimpl
    def tool_starting(self, session: Session, call: Call) -> None:
        if not call.effects.read_only:
            places = () if isinstance(call.action, WriteFile) else watched_places(call.actor.root, session.config)
            self._running[call.id] = present(call), Watch(places)

    @hookimpl
    def after_tool(self, session: Session, call: Call, ran: bool) -> str | None:
        if not ran or call.effects.read_only:
            return None
        now = present(call)
        before, watch = self._running.pop(call.id, (now, Watch(())))
        RunFiles(session, call.actor).remember(call, before, now)
        swaps = watch.swaps()
        return _note(aftermath.review_unheld(session, call, swaps, self._scene(session, call))) if swaps else None

    @hookimpl
    def files_changed(self, session: Session, call: Call, changes: Sequence[Change]) -> str | None:
        if call.actor.root != session.root:
            with session.edit(Footprint) as footprint:
                footprint.in_copies = sorted({*footprint.in_copies, *(change.path for change in changes)})
        return _note(aftermath.review(session, call, changes, self._scene(session, call)))

    @hookimpl
    def checkpoint_decided(self, session: Session, checkpoint: Checkpoint) -> None:
        aftermath.settle(session, checkpoint)

    def _scene(self, session: Session, call: Call) -> Scene:
        run_files = RunFiles(session, call.actor)
        return replace(
            self._bare_scene(session, call.actor.root),
            cwd=call.action.cwd if isinstance(call.action, RunCode) else call.actor.root,
            is_irreplaceable=run_files.is_irreplaceable,
            was_written=run_files.was_written,
            text_before=run_files.text_before,
        )


def _note(checkpoint: Checkpoint | None) -> str | None:
    return prompts.text("guard", "found_afterwards", checkpoint=checkpoint) if checkpoint else None


def _bare_scene(session: Session, root: Path) -> Scene:
    return scene_of(session.chat, session.config, session.hook, root)
