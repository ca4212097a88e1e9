"""The events of a run. Every feature, built in or not, is a pluggy plugin that implements some of them.

An implementation takes only the arguments that it needs. Hooks are synchronous, may block, and are called from any
thread. Where a hook collects results, None is no result.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from .actions import Actor, Call, Effects, Finding
    from .config import AgentConfig, Config
    from .host import Chat
    from .records.checkpoints import Checkpoint
    from .records.run import Run, Tokens
    from .session import Session
    from .snapshots.entries import Change
    from .steps import Blocker, End, Refusal, Step, Tell, Wait
    from .store import Store
    from .tools import RunArguments, Tool

hookspec = pluggy.HookspecMarker("checkrein")
hookimpl = pluggy.HookimplMarker("checkrein")
first = hookspec(firstresult=True)


class Hooks:
    # The life of a run

    @hookspec
    def run_starting(self, session: "Session", run: "Run") -> None:
        """Nothing is stored yet. Adjust `run`, or refuse it with a CheckreinError."""

    @hookspec
    def turn_started(self, session: "Session", fresh: bool) -> None:
        """The run began or was continued, perhaps in a new process. `fresh` renews its allowances."""

    @hookspec
    def run_ended(self, session: "Session") -> None:
        """The run has an outcome other than `waiting`. It may still be continued."""

    @hookspec
    def chat_deleted(self, chat: "Chat", store: "Store") -> None:
        """Remove whatever belongs to the chat. Its runs' records and snapshots go afterwards."""

    # The message loop

    @hookspec
    def instructions(self, session: "Session", actor: "Actor") -> str | None:
        """A section of the system prompt. It must not change during a stage, or the provider's cache is lost."""

    @hookspec
    def reminder(self, session: "Session", actor: "Actor") -> str | None:
        """A section of the reminder of the run's state. Build it from the store, and keep it short and steady."""

    @first
    def next_step(self, session: "Session", actor: "Actor") -> "Step | None":
        """The model is about to be asked. Return a step to do that instead."""

    @hookspec
    def model_replied(self, session: "Session", actor: "Actor", tokens: "Tokens") -> None:
        """A request to the model was answered."""

    @first
    def agent_for(self, session: "Session", actor: "Actor") -> "AgentConfig | None":
        """The definition that the actor works under now, for the host to take its model from."""

    # Tool execution

    @hookspec
    def tools(self, session: "Session", actor: "Actor") -> "Iterable[Tool[Any]] | None":
        """Checkrein's own tools for this actor."""

    @first
    def withholds_tool(self, session: "Session", actor: "Actor", name: str) -> bool | None:
        """True if the actor is not offered the tool with this common name."""

    @first
    def run_action(self, session: "Session", call: "Call", arguments: "RunArguments") -> str | None:
        """Carry out an action of `harness_run`, if it is yours."""

    @first
    def effects(self, session: "Session", call: "Call") -> "Effects | None":
        """What the call would do. Later hooks find the answer in `call.effects`."""

    @hookspec
    def before_tool(self, session: "Session", call: "Call") -> "Iterable[Finding | Refusal] | None":
        """Object to a call: a finding asks the user, a refusal is final. Change nothing here; it may never run."""

    @hookspec
    def tool_starting(self, session: "Session", call: "Call") -> None:
        """The call is about to run, unopposed or approved."""

    @hookspec
    def after_tool(self, session: "Session", call: "Call", output: str, ran: bool) -> str | None:
        """The call has its result; `ran` is false if it was refused or held. Return a note for the agent."""

    @hookspec
    def checkpoint_decided(self, session: "Session", checkpoint: "Checkpoint") -> None:
        """The user answered. This may be a process in which no agent runs."""

    # The files

    @first
    def baseline(self, session: "Session") -> str | None:
        """The snapshot of the project at the run's start, once it is taken."""

    @hookspec
    def files_changed(self, session: "Session", call: "Call", changes: "Sequence[Change]") -> str | None:
        """A call changed these files under its actor's root. Return a note for the agent."""

    @hookspec
    def files_written(self, session: "Session", changes: "Sequence[Change]") -> None:
        """Checkrein itself wrote these to the project for the run: a merge, or a change taken back."""

    @hookspec
    def check_wrote(self, session: "Session", changes: "Sequence[Change]") -> None:
        """These changed in the project while a check ran. They are not the doing of the call that asked for it."""

    # Workers

    @first
    def dispatch_tasks(self, session: "Session") -> bool | None:
        """Start a worker for each task that can run, stop any whose task has ended, and return True."""

    # Completion

    @first
    def finishing(self, session: "Session", answer: str) -> "Tell | Wait | End | None":
        """The main agent tries to finish. Return a step to put off the gate, as a chain with stages left does."""

    @hookspec
    def blockers(self, session: "Session") -> "Iterable[Blocker] | None":
        """The gate: every reason why the run is not done."""

    @hookspec
    def sent_back(self, session: "Session") -> None:
        """The gate held the run, and the main agent is about to hear why."""

    @first
    def verified(self, session: "Session") -> bool | None:
        """True if checks that Checkrein ran vouch for the files as they are now. Having no blocker is not enough."""

    # The user's commands

    @first
    def undo(self, session: "Session", redo: bool) -> str | None:
        """Restore the run's files, or reverse that. Return what to tell the user."""

    @first
    def accept_failures(self, session: "Session") -> str | None:
        """Accept the failures that predate the run. Return what to tell the user."""

    @hookspec
    def verify(self, session: "Session", base: str, accept_test_changes: bool) -> None:
        """Judge the project against the snapshot `base` with no agent, and end the run."""

    # Tables that a plugin can add to

    @hookspec
    def guard_rules(self) -> Iterable[Any] | None:
        """More rules for the guard: `GuardRule`s, as in config."""

    @hookspec
    def runners(self) -> Iterable[Any] | None:
        """More `Runner`s for the output parser."""

    @hookspec
    def find_checks(self, folder: Path, config: "Config") -> Iterable[Any] | None:
        """The `Check`s of the project in this folder."""

    @hookspec
    def acceptance_checks(self) -> "Mapping[str, Callable[[Session], Sequence[Blocker]]] | None":
        """Checks that a chain can name between stages. No blocker is a pass."""
