"""SQLite: each owner's current records and an append-only journal, written together.

An owner is a run's id, or a name such as `project:/path` for what outlives runs.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from .errors import CheckreinError
from .locks import locked
from .record import R, Record, Value, dump, load, now
from .records.run import Run

BUSY_SECONDS = 30
MIGRATIONS = (
    (
        "CREATE TABLE runs (number INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, chat TEXT NOT NULL, kind TEXT)",
        "CREATE INDEX runs_by_chat ON runs (chat, number)",
        "CREATE TABLE records (owner TEXT, name TEXT, body TEXT NOT NULL, PRIMARY KEY (owner, name))",
        "CREATE TABLE journal (number INTEGER PRIMARY KEY, owner TEXT NOT NULL, body TEXT NOT NULL)",
        "CREATE INDEX journal_by_owner ON journal (owner, number)",
    ),
)


class Event(Value):
    kind: str
    text: str = ""
    """For people: what happened, in a line."""
    actor: str | None = None
    at: datetime = Field(default_factory=now)


class Store:
    """Safe across threads and processes. A kill loses nothing that a finished transaction wrote."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._after_commit: list[Callable[[], None]] = []
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.DatabaseError) as error:
            raise self._failure(error) from error
        self._migrate()

    def close(self) -> None:
        with self.lock:
            self._db.close()

    @contextmanager
    def transaction(self, *, synced: bool = False) -> Iterator[None]:
        """Joins the thread's open transaction, if any. `synced` also outlasts a power cut, for a few milliseconds."""
        with self.lock:
            if self._db.in_transaction:
                yield
                return
            if synced:
                self._query("PRAGMA synchronous = FULL")
            self._query("BEGIN IMMEDIATE")
            try:
                yield
                self._query("COMMIT")
            finally:
                self._db.rollback()
                callbacks, self._after_commit = self._after_commit, []
                if synced:
                    self._query("PRAGMA synchronous = NORMAL")
        for callback in callbacks:
            callback()

    def after_commit(self, callback: Callable[[], None]) -> None:
        with self.transaction():
            self._after_commit.append(callback)

    def read(self, owner: str, record: type[R]) -> R:
        """The owner's record of that type, or its defaults."""
        rows = self._query("SELECT body FROM records WHERE owner = ? AND name = ?", owner, record.__name__)
        return self._load(record, rows[0][0]) if rows else record()

    def read_below(self, owner: str, record: type[R]) -> list[R]:
        """The records of that type of all the owners named `owner/...`."""
        sql = "SELECT body FROM records WHERE owner >= ? AND owner < ? AND name = ?"
        return [self._load(record, body) for (body,) in self._query(sql, f"{owner}/", f"{owner}0", record.__name__)]

    def write(self, owner: str, record: Record) -> None:
        sql = "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (owner, name) DO UPDATE SET body = excluded.body"
        self._query(sql, owner, type(record).__name__, dump(record))

    @contextmanager
    def edit(self, owner: str, record: type[R]) -> Iterator[R]:
        """Read, change and write as one step. Other writers wait meanwhile, so do nothing slow inside."""
        with self.transaction():
            current = self.read(owner, record)
            yield current
            self.write(owner, current)

    def append(self, owner: str, event: Event) -> None:
        self._query("INSERT INTO journal (owner, body) VALUES (?, ?)", owner, dump(event))

    def journal(self, owner: str, last: int = -1) -> list[Event]:
        rows = self._query("SELECT body FROM journal WHERE owner = ? ORDER BY number DESC LIMIT ?", owner, last)
        return [self._load(Event, body) for (body,) in reversed(rows)]

    def add_run(self, chat: str, run: Run) -> None:
        with self.transaction():
            self._query("INSERT INTO runs (id, chat, kind) VALUES (?, ?, ?)", run.id, chat, run.kind)
            self.write(run.id, run)

    def run_ids(self, chat: str, *, with_verify: bool = True, limit: int = -1) -> list[str]:
        """The chat's runs, latest first."""
        sql = "SELECT id FROM runs WHERE chat = ? AND (? OR kind != 'verify') ORDER BY number DESC LIMIT ?"
        return [run_id for (run_id,) in self._query(sql, chat, with_verify, limit)]

    def delete(self, owner: str) -> None:
        """Also deletes the owners below it, which are named `owner/...`."""
        with self.transaction():
            self._query("DELETE FROM runs WHERE id = ?", owner)
            for table in ("records", "journal"):
                # "0" is the character after "/".
                sql = f"DELETE FROM {table} WHERE owner = ? OR (owner >= ? AND owner < ?)"
                self._query(sql, owner, f"{owner}/", f"{owner}0")

    def _migrate(self) -> None:
        if self._version() < len(MIGRATIONS):
            # SQLite does not wait for a busy database when it changes the journal mode.
            with locked(self.path.with_suffix(".lock")):
                self._query("PRAGMA journal_mode = WAL")
                with self.transaction():
                    for statements in MIGRATIONS[self._version() :]:
                        for statement in statements:
                            self._query(statement)
                    self._query(f"PRAGMA user_version = {len(MIGRATIONS)}")
        self._query("PRAGMA synchronous = NORMAL")
        self._query("PRAGMA fullfsync = ON")  # On macOS a plain sync stops at the drive's cache.

    def _version(self) -> int:
        version: int = self._query("PRAGMA user_version")[0][0]
        if version > len(MIGRATIONS):
            raise CheckreinError(f"{self.path} was written by a newer Checkrein. Upgrade Checkrein to open it.")
        return version

    def _query(self, sql: str, *parameters: object) -> list[Any]:
        # An owner may hold a folder's name that is not UTF-8, which SQLite would refuse.
        values = [one.encode(errors="backslashreplace").decode() if isinstance(one, str) else one for one in parameters]
        try:
            with self.lock:
                return self._db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from error

    def _load(self, record: type[R], body: str) -> R:
        try:
            return load(record, body)
        except ValueError:
            raise self._damaged(f"a {record.__name__} record cannot be read") from None

    def _failure(self, error: Exception) -> CheckreinError:
        if not isinstance(error, OSError | sqlite3.OperationalError):
            return self._damaged(str(error))
        return CheckreinError(
            f"Checkrein cannot use its store, {self.path}: {error}. Check that folder's free space and permissions."
        )

    def _damaged(self, cause: str) -> CheckreinError:
        return CheckreinError(
            f"Checkrein's store, {self.path}, is damaged: {cause}. Move it aside to start afresh; "
            "your project's files are not affected."
        )
