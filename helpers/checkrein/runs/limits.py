"""Two ways for a run to go on for ever, each with its halt: spending tokens, and repeating one call."""

import re

from .. import prompts
from ..actions import Actor, Call, Poll, digest
from ..hookspecs import hookimpl
from ..record import Record
from ..records.run import Spending, Tokens
from ..session import Session
from ..steps import End

WARN_AT = 3
HALT_AT = 5
DURATION = re.compile(r"(?<![\d.])\d{1,9}(?:\.\d{1,9})? ?m?s\b")


class TokenBudget:
    @hookimpl
    def turn_started(self, session: Session, fresh: bool) -> None:
        if fresh:
            with session.edit(Spending) as spending:
                spending.allowance_from = spending.output

    @hookimpl
    def model_replied(self, session: Session, tokens: Tokens) -> None:
        if session.config.cost_tracking_enabled or session.config.token_budget:
            with session.edit(Spending, "tokens") as spending:
                spending.requests += 1
                spending.input += tokens.input
                spending.output += tokens.output
                spending.estimated |= tokens.estimated

    @hookimpl
    def next_step(self, session: Session) -> End | None:
        if not (budget := session.config.token_budget):
            return None
        spending = session.read(Spending)
        if (spent := spending.output - spending.allowance_from) < budget:
            return None
        amount = f"An estimated {spent:,}" if spending.estimated else f"{spent:,}"
        return session.halt("token-budget", f"{amount} output tokens were spent; token_budget is {budget:,}.")


class Streak(Record):
    digest: str = ""
    title: str = ""
    length: int = 0


class Streaks(Record):
    by_actor: dict[str, Streak] = {}


class LoopDetector:
    def __init__(self) -> None:
        self._last: dict[str, Streak] = {}
        """By actor. Most calls repeat nothing, and a process that lasts need not write to the store for those."""

    @hookimpl
    def turn_started(self, session: Session, fresh: bool) -> None:
        if fresh:
            self._last = {}
            session.store.write(session.id, Streaks())

    @hookimpl
    def after_tool(self, session: Session, call: Call, output: str) -> str | None:
        if isinstance(call.action, Poll):
            return None
        actor, same = call.actor.id, digest(call.tool, call.arguments, DURATION.sub("", output))
        stored = session.read(Streaks).by_actor.get(actor, Streak())
        last = self._last.get(actor, stored) if stored.length == 1 else stored
        streak = Streak(digest=same, title=call.title, length=last.length + 1 if last.digest == same else 1)
        if not (actor in self._last and stored.length == streak.length == 1):
            with session.edit(Streaks) as streaks:
                streaks.by_actor[actor] = streak
        self._last[actor] = streak
        return prompts.text("runs", "loop_warning", times=streak.length) if streak.length >= WARN_AT else None

    @hookimpl
    def next_step(self, session: Session, actor: Actor) -> End | None:
        streak = session.read(Streaks).by_actor.get(actor.id)
        if streak is None or streak.length < HALT_AT:
            return None
        detail = f"`{streak.title}` gave the same result {streak.length} times running."
        if actor.kind == "main":
            return session.halt("loop", detail)
        with session.edit(Streaks) as streaks:
            del streaks.by_actor[actor.id]
        return End(failure=detail)
