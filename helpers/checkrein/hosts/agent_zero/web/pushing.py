"""Tells the open tabs that a chat changed. The host sends to every tab, so the message holds only the chat's id."""

import asyncio
import threading
from contextlib import suppress
from typing import Any

EVENT = "checkrein_changed"
THREAD = "CheckreinPush"
GATHERING = "_checkrein_gathering"
"""On the chat's context: a lock, held while a message waits to be sent."""
GATHER_SECONDS = 0.015  # one step of a run journals several events within this
_ONE_AT_A_TIME = threading.Lock()
"""If two threads ask the host for a new loop at once, it may keep one that never runs."""


def push(context: Any) -> None:
    """Returns at once, from any thread. A burst of calls makes one message, sent after the last of them."""
    gathering = context.data.setdefault(GATHERING, threading.Lock())
    if gathering.acquire(blocking=False):
        from helpers.defer import EventLoopThread

        with _ONE_AT_A_TIME:
            EventLoopThread(THREAD).run_coroutine(_send(context.id, gathering))


async def _send(context_id: str, gathering: threading.Lock) -> None:
    await asyncio.sleep(GATHER_SECONDS)
    gathering.release()
    from helpers.ws_manager import send_data

    with suppress(RuntimeError):  # no web server is running
        await send_data(EVENT, {"context_id": context_id})
