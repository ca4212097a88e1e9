"""The one object that a host talks to.

A host's loop, for the main agent and for each worker alike:

    next_step    before every request to the model, until it says Proceed
    before_tool  for each tool call; run what it hands back, then call after_tool
    finish       when the model answers without a tool call

Everything here is synchronous and may block, so an asynchronous host calls it from a thread. State lives in the
store, so a host may as well build a new Harness, in a new process, for every call.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pluggy

from . import checkpoints, completion, prompts, screening
from .actions import Actor, Call, Read
from .config import AgentConfig, Config, file_layers, resolve
from .errors import Cancelled, CheckreinError, ToolError, explain
from .history import History
from .host import Chat, Host
from .modes import Mode
from .notice import notice
from .records.checkpoints import Checkpoint
from .records.run import Run, Tokens
from .session import Session
from .snapshots import collect_garbage
from .steps import End, Perform, Proceed, Step, Tell, Wait
from .store import Store
from .summary import Summary
from .tools import Tool

AMBIENT_OBJECTIVE_LENGTH = 200
OBJECTIVE_LIMIT = 1_000_000


class Harness:
    def __init__(self, chat: Chat, host: Host) -> None:
        self.chat = chat
        self.host = host
        self.store = Store(chat.state / "checkrein.db")
        self.history = History(chat, host, self.store, lambda: self.plugins.hook)

    @cached_property
    def plugins(self) -> pluggy.PluginManager:
        from .features import plugin_manager  # `status` needs no feature

        return plugin_manager()

    def load_config(self) -> Config:
        """The config as it is on disk now. A run keeps the one that it started with."""
        return resolve([*file_layers(self.chat.root), *self.host.settings()])

    # Runs

    @property
    def session(self) -> Session:
        """The chat's latest run that has an agent."""
        return self.history.current()

    def session_of(self, run_id: str | None = None) -> Session:
        """Any of the chat's runs; by default the latest, `verify` included."""
        return self.history.session(run_id or self.history.latest())

    @property
    def run(self) -> Run | None:
        ids = self.store.run_ids(self.chat.id, with_verify=False, limit=1)
        return self.store.read(ids[0], Run) if ids else None

    def start(
        self,
        objective: str,
        mode: Mode | None = None,
        *,
        chain: str | None = None,
        agent: str | None = None,
        constraints: Sequence[str] = (),
        allow_broad_edits: bool = False,
    ) -> None:
        """The user starts a run, in place of any that is under way. A CheckreinError leaves all as it was."""
        if not objective.strip():
            raise CheckreinError("A run needs an objective: say what should be done.")
        if len(objective) > OBJECTIVE_LIMIT:
            raise CheckreinError(f"An objective may have {OBJECTIVE_LIMIT:,} characters. Put the rest in a file.")
        config = self.load_config()
        run = Run(
            root=self.chat.root,
            objective=self.host.mask(objective.strip()),
            mode=mode or config.default_deep_mode,
            chain=chain,
            agent=agent,
            constraints=list(constraints),
            allow_broad_edits=allow_broad_edits,
        )
        self._open(run, config)

    def begin_turn(self, message: str) -> None:
        """A user's message that starts no run: it continues an unfinished one, or is an ambient turn."""
        run = self.run
        if run and run.root == self.chat.root and (run.live or run.outcome == "halted" or run.interrupted):
            self.resume()
        else:
            objective = self.host.mask(message).strip()[:AMBIENT_OBJECTIVE_LENGTH]
            self._open(
                Run(root=self.chat.root, kind="ambient", objective=objective, mode="standard"), self.load_config()
            )

    def resume(self) -> None:
        """The next user turn of the latest run, however it ended."""
        session = self.session
        with session.edit(Run, "resumed") as run:
            fresh = not run.live
            run.outcome, run.reason, run.detail, run.ended_at, run.interrupted = "running", None, "", None, False
            if run.phase in ("blocked", "complete"):
                run.phase = "implement"
        if session.cancelled.is_set():
            session = self.history.current(renew=True)
        session.hook.turn_started(session=session, fresh=fresh)

    def stop(self, *, interrupted: bool = False) -> None:
        """Ends the run, its workers and its checks. `interrupted` is for a run that a crash left `running`."""
        run = self.run
        if run and run.live:
            with self.session.edit(Run) as stored:
                stored.interrupted = interrupted
            self.session.end("stopped", detail="The run was interrupted." if interrupted else "")
        elif run and not interrupted and (run.outcome == "halted" or run.interrupted):
            with self.session.edit(Run, "ended", "stopped") as stored:
                stored.outcome, stored.reason, stored.interrupted = "stopped", None, False
            if run.interrupted:  # its waiting workers were kept
                self.plugins.hook.run_ended(session=self.session)

    def verify(self, since: str, *, accept_test_changes: bool = False) -> Summary:
        """The gate and the cross-check for the folder against a git ref, under the project's config as of that ref."""
        run = Run(root=self.chat.root, kind="verify", objective=f"Verify the changes since {since}.", mode="pro")
        session = self.history.draft(run, Config())
        snapshots = session.snapshots
        snapshots.preflight()
        base = snapshots.of_ref(since)

        def read_at_ref(path: str) -> bytes | None:
            entry = snapshots.entry(base, path)
            return snapshots.read(entry) if entry else None

        session.config = resolve([*file_layers(run.root, read_at_ref), *self.host.settings()])
        self.history.add(session, run)
        try:
            session.hook.verify(session=session, base=base, accept_test_changes=accept_test_changes)
        except Exception as error:
            session.fail(error)
        finally:
            session.end("stopped")
        return self.summary(run.id)

    def delete_chat(self) -> None:
        self.stop()
        self.plugins.hook.chat_deleted(chat=self.chat, store=self.store)
        for run_id in self.store.run_ids(self.chat.id):
            self.history.discard(run_id)
        collect_garbage(self.chat.snapshot_storage)

    # The message loop

    def instructions(self, actor: Actor) -> str:
        session = self.session
        return "\n\n".join(filter(None, session.hook.instructions(session=session, actor=actor)))

    def reminder(self, actor: Actor) -> str:
        session = self.session
        sections = list(filter(None, session.hook.reminder(session=session, actor=actor)))
        return prompts.text("runs", "reminder", sections=sections) if sections else ""

    def agent(self, actor: Actor) -> AgentConfig | None:
        session = self.session
        definition: AgentConfig | None = session.hook.agent_for(session=session, actor=actor)
        return definition

    def next_step(self, actor: Actor) -> Step:
        session = self.session
        if not session.run.live:
            return End()
        try:
            step = checkpoints.settle(session, actor.party) or session.hook.next_step(session=session, actor=actor)
            if isinstance(step, Perform):
                session.hook.tool_starting(session=session, call=step.call)
        except Exception as error:
            return self._fail(actor, error)
        self._track_waiting(actor, step)
        return step or Proceed()

    def model_replied(self, actor: Actor, tokens: Tokens) -> None:
        session = self.session
        session.hook.model_replied(session=session, actor=actor, tokens=tokens)

    def finish(self, actor: Actor, answer: str) -> Tell | Wait | End:
        """After a `Wait`, go back to `next_step`."""
        if actor.kind != "main" or not self.session.run.live:
            return End()
        step = completion.finish(self.session, answer)
        self._track_waiting(actor, step)
        return step

    # Tool execution

    def tools(self, actor: Actor) -> list[Tool[Any]]:
        """Checkrein's own tools, for the host to offer beside its own. `use_tool` runs them."""
        return [tool for name, tool in screening.own_tools(self.session, actor).items() if self.offers(actor, name)]

    def offers(self, actor: Actor, common_name: str) -> bool:
        session = self.session
        return not session.hook.withholds_tool(session=session, actor=actor, name=common_name)

    def before_tool(self, actor: Actor, tool: str, arguments: dict[str, Any]) -> Perform | Tell:
        """A `Tell` is the call's result: it was refused or held, and must not run."""
        session, call = self.session, None
        try:
            if not session.run.live:
                raise ToolError(prompts.text("runs", "over"))
            if open_ones := checkpoints.unsettled(session, actor.party):
                raise ToolError(prompts.text("checkpoints", "blocked", checkpoint=open_ones[0]))
            call = screening.describe(session, actor, tool, arguments)
            call, findings = screening.screen(session, call)
            if not findings:
                session.hook.tool_starting(session=session, call=call)
                return Perform(call)
            message = prompts.text("checkpoints", "held", checkpoint=checkpoints.hold(session, call, findings))
        except Exception as error:
            call = call or Call(actor=actor, tool=tool, arguments=arguments, action=Read())
            message = self._as_result(error)
            if not isinstance(error, Cancelled):
                session.note("refused", f"{call.title}: {message}", actor)
        return Tell(self._annotated(call, message, ran=False))

    def use_tool(self, call: Call) -> str:
        session = self.session
        try:
            if (tool := screening.own_tools(session, call.actor).get(call.tool)) is None:
                raise ToolError(prompts.text("runs", "withheld", tool=call.tool))
            return self.host.mask(tool.run(session, call, tool.parse(call.arguments)))
        except Exception as error:
            return self._as_result(error)

    def after_tool(self, call: Call, output: str) -> str:
        """Call it for every `Perform`, even one that failed. Returns what the model should read."""
        result = self._annotated(call, output, ran=True)
        if call.checkpoint is None:
            return result
        checkpoints.mark_told(self.session, call.checkpoint)
        return prompts.text("checkpoints", "performed", call=call, output=result)

    # The user's commands

    def decide(self, checkpoint_id: str | None, *, approve: bool, comment: str = "") -> Checkpoint:
        return checkpoints.decide(self.session, checkpoint_id, approve, comment)

    def undo(self, *, redo: bool = False) -> str:
        if self.session.run.outcome == "running":
            raise CheckreinError("The run is still going. Stop it first.")
        self.stop()
        session = self.session_of(self.history.notable(with_verify=False))
        return self._answer(session.hook.undo(session=session, redo=redo))

    def accept(self) -> str:
        return self._answer(self.plugins.hook.accept_failures(session=self.session_of(self.history.notable())))

    def summary(self, run_id: str | None = None) -> Summary:
        """By default of the latest run, `verify` included."""
        return Summary.load(self.store, run_id or self.history.latest())

    def notice(self, summary: Summary) -> str:
        return notice(summary, self.chat)

    def _open(self, run: Run, config: Config) -> None:
        session = self.history.draft(run, config)
        session.hook.run_starting(session=session, run=run)
        if previous := self.run:
            self.stop()
            if self.summary(previous.id).forgettable:
                self.history.discard(previous.id)
        self.history.add(session, run)
        session.hook.turn_started(session=session, fresh=True)

    def _track_waiting(self, actor: Actor, step: Step | None) -> None:
        """The run waits exactly while the main agent does."""
        waiting, run = isinstance(step, Wait), self.session.run
        if actor.kind != "worker" and run.live and waiting != (run.outcome == "waiting"):
            with self.session.edit(Run, "waiting" if waiting else "resumed") as stored:
                if stored.live:
                    stored.outcome = "waiting" if waiting else "running"

    def _annotated(self, call: Call, output: str, *, ran: bool) -> str:
        session = self.session
        try:
            notes = session.hook.after_tool(session=session, call=call, output=output, ran=ran)
        except Exception as error:
            self._fail(call.actor, error)
            return output
        return "\n\n".join([output, *filter(None, notes)])

    def _as_result(self, error: Exception) -> str:
        return prompts.text("runs", "over") if isinstance(error, Cancelled) else self.host.mask(explain(error))

    def _fail(self, actor: Actor, error: Exception) -> End:
        """A worker's error fails only its task."""
        if actor.kind == "worker" and not isinstance(error, Cancelled):
            raise error
        return self.session.fail(error)

    @staticmethod
    def _answer(message: str | None) -> str:
        if message is None:
            raise CheckreinError("The feature behind this command is not registered.")
        return message
