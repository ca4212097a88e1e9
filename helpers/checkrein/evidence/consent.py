"""The gate's two questions to the user: may a changed script run, and may the tests change like this."""

from collections.abc import Iterator, Sequence

from .. import checkpoints, prompts, screening
from ..actions import MAIN, Call, Finding, RunCode, digest
from ..errors import ToolError
from ..records.checkpoints import Checkpoint, Checkpoints
from ..records.evidence import Check
from ..session import Session
from ..snapshots import Change, Tree, native
from ..steps import Blocker
from .files import Files, is_inside, join, name_of, parent
from .scripts import TYPE_SCRIPTS, files_behind, named_in, package_scripts, reached

PREVIEW_LENGTH = 200_000
_TESTS = "tests"


def approved_tests(session: Session) -> Tree | None:
    """The files whose tests the user last approved. Later changes are judged against those tests."""
    approval = _last_approval(session)
    return approval.subject.split()[-1] if approval else None


def unapproved_since(session: Session) -> float:
    """When the writes began that the user has not seen. `verify` cannot know, and answers for them all."""
    if approval := _last_approval(session):
        return approval.raised_at.timestamp()
    return 0 if session.run.kind == "verify" else session.run.started_at.timestamp()


def ask_about_tests(
    session: Session, tree: Tree, changes: Sequence[Change], strays: Sequence[str], reason: str, advice: str
) -> Blocker:
    subject = f"{_TESTS} {digest([dict(change) for change in changes], *strays)}"
    finding = Finding(category="tests", rule="tests-changed", reason=reason)
    if _status(session, subject) == "denied":
        return Blocker("failure", f"You denied the test changes. {reason}", advice, digest(subject, reason))
    return _ask(session, f"{subject} {tree}", [finding], changes)


def screen_scripts(session: Session, check: Check, old: Files, new: Files) -> Blocker | None:
    """A check runs unasked, so it must not become the way round the guard."""
    changes = session.snapshots.changes(old.tree, new.tree)
    findings: list[Finding] = []
    scripts: set[str] = set()
    for command, folder in _entry_points(check, changes):
        changed = _changed_scripts(command, folder, old, new, changes)
        try:
            found = _screen(session, command, folder) if changed else []
        except ToolError as refusal:
            return _refused(check, str(refusal))
        findings += found
        scripts |= changed if found else set()
    if not findings:
        return None
    shown = [change for change in changes if change.path in scripts]
    subject = f"script {digest(check.command, [dict(change) for change in shown], findings)}"
    reasons = " ".join(finding.reason for finding in findings)
    if session.run.kind == "verify":
        return Blocker("request", f"The script behind {check.title} changed, and was not run. {reasons}")
    match _status(session, subject):
        case "approved" | "used":
            return None
        case "denied":
            return _refused(check, reasons)
    return _ask(session, subject, list(dict.fromkeys(findings)), shown)


def _last_approval(session: Session) -> Checkpoint | None:
    latest_first = reversed(session.read(Checkpoints).all)
    return next((each for each in latest_first if each.granted and each.subject.startswith(f"{_TESTS} ")), None)


def _entry_points(check: Check, changes: Sequence[Change]) -> Iterator[tuple[str, str]]:
    """The check's command, and the scripts of the packages below it, which it may start."""
    yield check.command, check.folder
    for folder in (parent(change.path) for change in changes if name_of(change.path) == "package.json"):
        if folder != check.folder and is_inside(folder, check.folder):
            yield from ((f"npm run {name}", folder) for name in (("test",) if check.kind == "test" else TYPE_SCRIPTS))


def _changed_scripts(command: str, folder: str, old: Files, new: Files, changes: Sequence[Change]) -> set[str]:
    behind = files_behind(command, new, folder)
    changed = {change.path for change in changes if change.path in behind}
    scripts = package_scripts(new, folder)
    commands = "\n".join([command, *map(new.text, behind)])
    if not reached(scripts, named_in(commands, scripts)).items() <= package_scripts(old, folder).items():
        changed.add(join(folder, "package.json"))
    return changed


def _screen(session: Session, command: str, folder: str) -> list[Finding]:
    action = RunCode(code=command, cwd=session.root / native(folder))
    call = Call(actor=session.itself, tool="shell", arguments={"command": command}, action=action)
    return screening.screen(session, call)[1]


def _refused(check: Check, reason: str) -> Blocker:
    summary = f"The changed script behind {check.title} may not run."
    return Blocker("failure", summary, prompts.text("evidence", "script_refused", check=check, reason=reason))


def _status(session: Session, subject: str) -> str | None:
    asked = [each for each in session.read(Checkpoints).all if each.subject.startswith(subject)]
    return asked[-1].status if asked else None


def _ask(session: Session, subject: str, findings: list[Finding], changes: Sequence[Change]) -> Blocker:
    if not session.read(Checkpoints).pending(MAIN):
        diff = session.snapshots.patch(changes)
        if len(diff) > PREVIEW_LENGTH:
            diff = f"{diff[:PREVIEW_LENGTH]}\n[The diff is cut here. It changes {len(changes)} files in all.]"
        question = Checkpoint(party=MAIN, findings=findings, preview=diff, preview_kind="diff", subject=subject)
        checkpoints.ask(session, question)
    reasons = " ".join(finding.reason for finding in findings)
    return Blocker("request", reasons, prompts.text("evidence", "user_asked", reason=reasons), subject)
