"""Holds each actor to its rights: before a call as far as its text shows, and after it by what it changed."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from .. import prompts
from ..actions import Actor, Call, Finding, Read, RunCode, WriteFile
from ..config.agents import Permit
from ..hookspecs import hookimpl
from ..keeping import keep
from ..phrasing import listed
from ..session import Session
from ..snapshots.entries import Change
from ..steps import Refusal
from .rights import EDITING_TOOLS, Rights, holder, rights_of, strictest
from .roster import Roster

CHANGES_THINGS = ("install", "destructive", "git")
# Beside the caches that no snapshot holds.
LEFT_BY_RUNNERS = (
    ".coverage", ".coverage.*", "coverage/", "coverage.xml", "coverage.json", "coverage.out", "htmlcov/", "lcov.info",
    ".nyc_output/", "junit*.xml", "report.xml", "test-results/", "playwright-report/", ".hypothesis/", "*.log",
    "*.tsbuildinfo", "*.egg-info/", "target/", "Cargo.lock",
)  # fmt: skip


class Restrictions:
    def __init__(self) -> None:
        self._limits_only_edits: Session | None = None
        """A session whose agents are limited in nothing but edits, so that a read needs no look at the store."""

    @hookimpl(trylast=True)  # once the host's agents are stored
    def turn_started(self, session: Session) -> None:
        agents = Roster.of(session).entries()
        has_rules = any(agent.tools is not None or agent.permission.bash for agent in agents)
        self._limits_only_edits = None if has_rules else session

    @hookimpl
    def withholds_tool(self, session: Session, actor: Actor, name: str) -> bool | None:
        if session is self._limits_only_edits and name not in EDITING_TOOLS:
            return None
        return None if rights_of(session, actor).offers(name) else True

    @hookimpl
    def before_tool(self, session: Session, call: Call) -> list[Finding | Refusal]:
        only_reads = call.effects.read_only and not (call.effects.writes or call.effects.findings)
        if only_reads and (isinstance(call.action, Read) or session is self._limits_only_edits):
            return []
        rights = rights_of(session, call.actor)
        if not rights.definitions:
            return []
        agent = _name(session, call.actor)
        objections: list[Finding | Refusal] = []
        for key, permit in _permits(session, rights, call):
            if permit == "deny":
                objections.append(Refusal(prompts.text("chains", f"{key}_denied", agent=agent)))
            elif permit == "ask":
                reason = f"permission.{key} has the agent {agent} ask first."
                objections.append(Finding(category="requested", rule=f"permission-{key}", reason=reason))
        return objections

    @hookimpl(tryfirst=True)  # so that nobody asks the user about a change that is already gone
    def files_changed(self, session: Session, call: Call, changes: Sequence[Change]) -> str | None:
        rights = rights_of(session, call.actor)
        granted = ("allow", "ask") if call.checkpoint else ("allow",)
        forbidden = [change for change in changes if rights.to_edit(change.path) not in granted]
        forbidden = forbidden and _without_leftovers(session, forbidden)
        return _take_back(session, call, forbidden) if forbidden else None


def _without_leftovers(session: Session, changes: Sequence[Change]) -> list[Change]:
    """A file that the project had is its own, whatever its name."""
    leftovers, baseline = GitIgnoreSpec.from_lines(LEFT_BY_RUNNERS), session.hook.baseline(session=session)
    return [one for one in changes if not leftovers.match_file(one.path) or session.snapshots.entry(baseline, one.path)]


def _take_back(session: Session, call: Call, changes: Sequence[Change]) -> str | None:
    """The user may have saved a file while the call ran, so what goes is kept."""
    saved = keep(session, changes, "outputs", f"taken-back-{call.id}")
    if not (restored := session.snapshots_of(call.actor).revert(changes)):
        return None
    if call.actor.root == session.root:
        session.hook.files_written(session=session, changes=restored)
    agent, paths = _name(session, call.actor), listed([change.path for change in restored])
    session.note("refused", f"Took back what {agent} may not edit: {paths}. The files are kept in {saved}.", call.actor)
    return prompts.text("chains", "taken_back", agent=agent, paths=paths)


def _name(session: Session, actor: Actor) -> str:
    return actor.agent or holder(session.run)


def _permits(session: Session, rights: Rights, call: Call) -> Iterator[tuple[str, Permit]]:
    if isinstance(call.action, RunCode):
        yield "bash", rights.to_run(call.action, call.effects)
    if not rights.can_edit and any(finding.category in CHANGES_THINGS for finding in call.effects.findings):
        yield "edit", "deny"
    else:
        yield "edit", strictest(rights.to_edit(path) for path in _edited(session, call))


def _edited(session: Session, call: Call) -> Iterator[str]:
    """The paths that count as edits, as patterns spell them. A command may still send its output somewhere harmless."""
    root = call.actor.root
    harmless = [Path("/dev"), Path("/tmp"), Path(tempfile.gettempdir()), session.chat.storage]
    for path in (write.path for write in call.effects.writes):
        if path.is_relative_to(root):
            yield path.relative_to(root).as_posix()
        elif isinstance(call.action, WriteFile) or not any(path.is_relative_to(one.resolve()) for one in harmless):
            yield str(path)
