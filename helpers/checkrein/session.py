"""A run as its features see it: its records, its files, its host and each other."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import pluggy

from .actions import Actor
from .config import Config
from .errors import Cancelled, CheckreinError, explain
from .host import Chat, Host
from .record import R, now
from .records.changes import Ledger
from .records.run import Outcome, Phase, Reason, Run
from .snapshots import Snapshots
from .steps import End
from .store import Event, Store

# Threads of this process wake a waiter at once. This is only for what another process writes.
RECHECK_SECONDS = 0.5


class Session:
    def __init__(self, chat: Chat, host: Host, store: Store, hook: pluggy.HookRelay, run: Run, config: Config) -> None:
        self.chat = chat
        self.host = host
        self.store = store
        self.hook = hook
        self.id = run.id
        self.root = run.root
        self.config = config
        self.main = Actor(root=run.root)
        self.itself = Actor(id="checkrein", root=run.root)
        """For screening a check's command, which the rights of the agent that holds the turn do not limit."""
        self.cancelled = threading.Event()
        """Set when the run ends. Continuing it makes a new session."""
        self.wound_up = threading.Event()
        """Clear only while the features hear of the run's end, which may be on a worker's thread."""
        self.wound_up.set()
        self._news = threading.Condition()
        self._unrecorded: CheckreinError | None = None
        self._copies: dict[str, Snapshots] = {}

    @property
    def run(self) -> Run:
        return self.read(Run)

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.store, self.id)

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.root, self.chat.snapshot_storage, self.id, private=(self.chat.state, self.chat.storage))

    def snapshots_of(self, actor: Actor) -> Snapshots:
        """Of the folder that the actor works in. A worker's copy is named by its id."""
        if actor.root == self.root:
            return self.snapshots
        if actor.id not in self._copies:
            if (copy := self.snapshots.open_copy(actor.id)) is None:
                raise CheckreinError(f"The files of {actor.id} are gone.")
            self._copies[actor.id] = copy.snapshots
        return self._copies[actor.id]

    def read(self, record: type[R]) -> R:
        return self.store.read(self.id, record)

    @contextmanager
    def edit(self, record: type[R], kind: str | None = None, text: str = "") -> Iterator[R]:
        """Changes a record and, given a `kind`, journals that in the same transaction."""
        with self.store.edit(self.id, record) as current:
            yield current
            if kind:
                self.note(kind, text)

    def note(self, kind: str, text: str = "", actor: Actor | None = None) -> None:
        """Journals an event. Once that is committed, the host shows it and waiters wake."""
        event = Event(kind=kind, text=self.host.mask(text), actor=actor.id if actor else None)
        with self.store.transaction():
            self.store.append(self.id, event)
            self.store.after_commit(lambda: self._announce(event))

    def wait_until(self, ready: Callable[[], object]) -> None:
        """Blocks until `ready()`, asked again at each journalled event. Raises Cancelled if the run ends first."""
        with self._news:
            while not ready():
                if self.cancelled.is_set():
                    raise Cancelled
                if self._unrecorded:
                    raise self._unrecorded
                self._news.wait(RECHECK_SECONDS)

    def fail_waits(self, error: CheckreinError) -> None:
        """For a thread that could not even store the run's end. Whoever waits meets the error, and reports it."""
        self._unrecorded = error

    def enter(self, phase: Phase) -> None:
        if self.run.phase != phase:
            with self.edit(Run, "phase", phase) as run:
                run.phase = phase

    def halt(self, reason: Reason, detail: str) -> End:
        return self.end("halted", reason, detail)

    def fail(self, error: Exception) -> End:
        """An error in any feature halts the run, so that it lets nothing through."""
        if isinstance(error, Cancelled):
            return End()
        foreseen = isinstance(error, CheckreinError)
        return self.halt("unevaluable", str(error) if foreseen else f"Checkrein itself failed ({explain(error)}).")

    def end(self, outcome: Outcome, reason: Reason | None = None, detail: str = "") -> End:
        """The first ending stands: a gate that finishes after a stop cannot turn it into a pass."""
        with self.store.edit(self.id, Run) as run:
            if ending := run.live and not self.cancelled.is_set():
                self.wound_up.clear()
                run.outcome, run.reason, run.detail, run.ended_at = outcome, reason, self.host.mask(detail), now()
                if outcome != "stopped":
                    run.phase = "blocked" if outcome == "halted" else "complete"
        self.cancelled.set()
        if ending:
            try:
                self.hook.run_ended(session=self)
            finally:
                self.wound_up.set()
                self.note("ended", reason or outcome)
        return End()

    def _announce(self, event: Event) -> None:
        with self._news:
            self._news.notify_all()
        self.host.show(event)
