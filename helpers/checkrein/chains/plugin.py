"""A run's agents and stages, as the rest of Checkrein meets them."""

from .. import prompts
from ..actions import Actor
from ..config.agents import AgentConfig
from ..hookspecs import hookimpl
from ..records.chain import ChainState
from ..records.run import Run
from ..session import Session
from ..steps import Blocker, End, Tell, Wait
from . import gates, turn
from .built_in import AGENTS, DEFAULT_AGENT
from .rights import holder, rights_of
from .roster import HostAgents, Roster
from .selection import defined_chains, select

SERVER_KEYS = {"model", "base_url", "api_key_env"}


class Chains:
    @hookimpl
    def run_starting(self, session: Session, run: Run) -> None:
        if run.kind == "started":
            select(run, Roster(session.config, session.host.agents()), gates.acceptance_checks(session))
        else:
            run.stages = [DEFAULT_AGENT]

    @hookimpl
    def turn_started(self, session: Session, fresh: bool) -> None:
        run = session.run
        if run.kind != "started":
            return
        if not session.read(HostAgents).by_id:
            session.store.write(session.id, HostAgents(by_id=session.host.agents()))
        if run.chain and not session.read(ChainState).stages:
            turn.begin(session, defined_chains(session.config)[run.chain])
        if fresh:
            turn.renew(session)

    @hookimpl
    def agent_for(self, session: Session, actor: Actor) -> AgentConfig | None:
        run = session.run
        if run.kind != "started" or actor.kind == "worker":
            return None
        roster = Roster.of(session)
        main = roster.definition(run.agent) if run.agent else session.config.agent.get(DEFAULT_AGENT)
        if actor.agent is None:
            return main if actor.kind == "main" else None
        own = roster.definition(actor.agent)
        # With no model of its own, a sub-agent stays on its caller's, which may be the only one trusted with the code.
        inherits = main and not (own.model or own.base_url)
        return own.model_copy(update=main.model_dump(include=SERVER_KEYS)) if main and inherits else own

    @hookimpl
    def instructions(self, session: Session, actor: Actor) -> str | None:
        if (definition := self.agent_for(session, actor)) is None:
            return None
        name = actor.agent or session.run.agent
        built_in = prompts.text("agents", name.replace("-", "_")) if name in AGENTS else ""
        return prompts.text(
            "chains",
            "instructions",
            prompt=definition.prompt or built_in,
            can_edit=rights_of(session, actor).can_edit,
            role="stage" if actor.kind == "main" and session.run.chain else actor.kind,
        )

    @hookimpl
    def reminder(self, session: Session, actor: Actor) -> str | None:
        state = session.read(ChainState)
        if actor.kind != "main" or not (state.stages or state.brief):
            return None
        return prompts.text("chains", "reminder", agent=holder(session.run), state=state)

    @hookimpl(trylast=True)  # a stage is not over while its workers run
    def finishing(self, session: Session, answer: str) -> Tell | Wait | End | None:
        state = session.read(ChainState)
        if state.due:
            return turn.hop(session, state.due)
        return gates.close_stage(session, answer) if state.current else None

    @hookimpl(tryfirst=True)  # a dev server may write files, and the project's checks must vouch for those too
    def blockers(self, session: Session) -> list[Blocker]:
        return list(gates.judge_again(session))

    @hookimpl
    def sent_back(self, session: Session) -> None:
        """The mode's gate sends its repairs to the last agent that can edit."""
        agents = session.read(ChainState).pipeline or session.run.stages
        if set(agents) - {holder(session.run)}:
            with turn.moving(session) as state:
                turn.give(session, state, turn.last_editor(session, agents) or agents[-1])
