"""`harness_memory_propose`, and the accepted rules in the prompt."""

from functools import cached_property
from typing import Any

from .. import prompts
from ..actions import Actor, Call
from ..hookspecs import hookimpl
from ..session import Session
from ..tools import Arguments, Tool
from .book import TEXT_LIMIT, RuleBook, Scope


class ProposalArguments(Arguments):
    rule_text: str
    reason: str = ""
    scope: Scope = "project"
    confidence: float = 0.9
    source: str = "checkrein"

    unadvertised = frozenset({"confidence", "source"})


class StandingRules:
    @cached_property
    def _tool(self) -> Tool[ProposalArguments]:
        return Tool("harness_memory_propose", prompts.text("rules", "tool"), ProposalArguments, _propose)

    @hookimpl
    def tools(self, actor: Actor) -> list[Tool[Any]]:
        return [self._tool] if actor.kind == "main" else []

    @hookimpl
    def instructions(self, session: Session, actor: Actor) -> str | None:
        configured = [rule.rule_text for rule in session.config.accepted_rules]
        return _listed([*configured, *_accepted(session, actor, during_run=False)])

    @hookimpl
    def reminder(self, session: Session, actor: Actor) -> str | None:
        """A rule accepted during the run goes here, so that the system prompt stays as it was."""
        return _listed(_accepted(session, actor, during_run=True))


def _book(session: Session, actor: Actor) -> RuleBook:
    return RuleBook(session.store, session.chat, actor.agent or session.run.agent or session.chat.profile or "build")


def _accepted(session: Session, actor: Actor, *, during_run: bool) -> list[str]:
    started, rules = session.run.started_at, _book(session, actor).accepted()
    return [rule.text for rule in rules if rule.accepted_at and (rule.accepted_at > started) == during_run]


def _listed(texts: list[str]) -> str | None:
    unique = list({text.casefold(): text for text in texts}.values())
    return prompts.text("rules", "standing", rules=unique) if unique else None


def _propose(session: Session, call: Call, arguments: ProposalArguments) -> str:
    # Even with no review, a model writes rules only for the project that it is working in.
    unreviewed = not session.config.memory_curation_enabled and arguments.scope == "project"
    mask = session.host.mask
    rule = _book(session, call.actor).add(
        mask(arguments.rule_text),
        arguments.scope,
        accepted=unreviewed,
        reason=mask(arguments.reason)[:TEXT_LIMIT],
        source=mask(arguments.source)[:TEXT_LIMIT],
        confidence=min(1.0, max(0.0, arguments.confidence)),
    )
    session.note("rule", f"{'Saved' if rule.accepted_at else 'Proposed'}: {rule.text}", call.actor)
    return prompts.text("rules", "proposed", rule=rule)
