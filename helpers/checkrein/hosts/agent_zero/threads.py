"""Keeps blocking work off the event loop that all of Agent Zero's chats share.

The work is done even if its caller is cancelled, so that a call that ran is always recorded.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def spawn(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
    """On a thread of its own: a gate takes minutes, and a few of them would fill any pool."""
    future, job = _promise(partial(work, *args, **kwargs))
    threading.Thread(target=job, name="checkrein", daemon=True).start()
    return future


async def in_thread(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.wrap_future(spawn(work, *args, **kwargs))


class WarmThread:
    """For the short work around every tool call, which a new thread would double. Nothing queues behind it."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "checkrein")
        self._busy = threading.Lock()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if not self._busy.acquire(blocking=False):
            return await in_thread(work, *args, **kwargs)
        future, job = _promise(partial(work, *args, **kwargs))
        future.add_done_callback(lambda _: self._busy.release())
        result = asyncio.wrap_future(future)
        self._thread.submit(job)
        return await result


def _promise(work: Callable[[], T]) -> tuple[Future[T], Callable[[], None]]:
    """A future that cannot be cancelled, and the job that settles it."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def job() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    return future, job
