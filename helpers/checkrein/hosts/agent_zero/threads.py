"""Keeps blocking work off the event loop that all of Agent Zero's chats share."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def spawn(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """On a thread of its own: a gate takes minutes, and a few of them would fill any pool."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="checkrein", daemon=True).start()
    return future


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.wrap_future(spawn(work, *args, **kwargs))


class WarmThread:
    """For the short work around every tool call, which a new thread would double. Nothing queues behind it."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "checkrein")
        self._busy = threading.Lock()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """The work is done even if the caller is cancelled, so that a call that ran is always recorded."""

        def job() -> T:
            try:
                return work(*args, **kwargs)
            finally:
                self._busy.release()

        if not self._busy.acquire(blocking=False):
            return await in_thread(work, *args, **kwargs)
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(job)))
