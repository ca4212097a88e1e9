"""Text cannot show everything, so the files are compared after a call. Denying the checkpoint takes the change back."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .. import checkpoints
from ..actions import Actor, Call, Finding
from ..phrasing import listed
from ..records.checkpoints import Checkpoint
from ..session import Session
from ..snapshots import Snapshots
from ..snapshots.entries import Change, native
from . import unheld
from .footprint import Footprint, RunFiles
from .scene import Scene
from .text import quote

_SUBJECT = "guard "
_DIFFS_SHOWN = 50


def breadth(session: Session, run_files: RunFiles, names: Iterable[str]) -> list[Finding]:
    """The objection, if changing these files too takes the run past its limit."""
    limit, total = session.config.max_auto_edit_files, run_files.count_with(names)
    if total <= limit or run_files.footprint.broad or session.run.allow_broad_edits:
        return []
    reason = f"This brings the run to {total} changed files, past its limit of {limit}. Approval covers the rest of it."
    return [Finding(category="breadth", rule="breadth.files", reason=reason)]


def review(session: Session, call: Call, changes: Sequence[Change], scene: Scene) -> Checkpoint | None:
    """Asks about changes that would have been held had the call's text shown them."""
    run_files = RunFiles(session, call.actor)
    # Another feature may have taken a change back already.
    changes = [change for change in changes if run_files.has_changed(change.path)]
    protected = [change for change in changes if _is_unapproved(call, call.actor.root / native(change.path), scene)]
    findings = breadth(session, run_files, ()) if changes else []
    at_issue = changes if findings else protected
    if not at_issue:
        return None
    if protected:
        findings.insert(0, _protected(call, [change.path for change in protected]))
    checkpoint = Checkpoint(
        party=call.actor.party,
        findings=findings,
        preview=_preview(session.snapshots_of(call.actor), [*protected, *at_issue]),
        preview_kind="diff",
        changes=at_issue,
        subject=_SUBJECT + call.actor.model_dump_json(include={"id", "kind", "root"}),
    )
    return checkpoints.ask(session, checkpoint)


def _preview(snapshots: Snapshots, changes: Iterable[Change]) -> str:
    """A diff of the first files, and the names of the rest."""
    by_name = {change.path: change for change in changes}
    shown, others = list(by_name.values())[:_DIFFS_SHOWN], list(by_name)[_DIFFS_SHOWN:]
    return snapshots.patch(shown) + _names_only(sorted(others))


def _names_only(names: Iterable[str]) -> str:
    return "".join(f"changed: {name}\n" for name in names)


def review_unheld(session: Session, call: Call, swaps: Iterable[unheld.Swap], scene: Scene) -> Checkpoint | None:
    """Shows only names, since a file that git ignores often holds secrets."""
    run_files = RunFiles(session, call.actor)
    paths = ((swap, Path(native(swap.path))) for swap in swaps)
    at_issue = [swap for swap, path in paths if not run_files.name_of(path) and _is_unapproved(call, path, scene)]
    if not at_issue:
        return None
    names = [swap.path.removeprefix(f"{call.actor.root}/") for swap in at_issue]
    checkpoint = Checkpoint(party=call.actor.party, findings=[_protected(call, names)], preview=_names_only(names))
    with session.edit(Footprint) as footprint:
        footprint.swaps[checkpoint.id] = at_issue
        return checkpoints.ask(session, checkpoint)


def settle(session: Session, checkpoint: Checkpoint) -> None:
    with session.edit(Footprint) as footprint:
        footprint.broad |= checkpoint.granted and "breadth" in checkpoint.categories
        swaps = footprint.swaps.pop(checkpoint.id, [])
    if not checkpoint.granted:
        for swap in swaps:
            unheld.take_back(swap)
        _take_back(session, checkpoint)


def _take_back(session: Session, checkpoint: Checkpoint) -> None:
    """Restores the files of a denied review. One that has changed again since is no longer the call's work."""
    if not checkpoint.subject.startswith(_SUBJECT):
        return
    actor = Actor.model_validate_json(checkpoint.subject.removeprefix(_SUBJECT))
    restored = session.snapshots_of(actor).revert(checkpoint.changes)
    if actor.root == session.root:
        session.hook.files_written(session=session, changes=restored)


def _protected(call: Call, paths: list[str]) -> Finding:
    reason = f"{quote(call.title)} changed what is protected: {listed(paths)}."
    return Finding(category="protected", rule="protected.changed", reason=reason)


def _is_unapproved(call: Call, path: Path, scene: Scene) -> bool:
    if not scene.guards(str(path)):
        return False
    if call.checkpoint is None or all(finding.category != "protected" for finding in call.effects.findings):
        return True
    # An approval covers the protected files that the call named. A wildcard names none, and covers what it reached.
    named = [write.path for write in call.effects.writes if scene.guards(str(write.path))]
    return bool(named) and not any(map(path.is_relative_to, named))
