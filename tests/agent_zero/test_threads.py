"""The thread that a chat's tool calls are judged on. These tests need no host."""

import asyncio
import threading

import pytest
from checkrein.hosts.agent_zero.threads import WarmThread


def test_calls_in_turn_share_one_thread_even_after_an_error():
    async def play(warm):
        with pytest.raises(ZeroDivisionError):
            await warm.run(divmod, 1, 0)
        return {await warm.run(threading.current_thread) for _ in range(500)}

    [thread] = asyncio.run(play(WarmThread()))
    assert thread is not threading.current_thread()


def test_a_slow_call_holds_up_no_other():
    async def play(warm, meeting):
        return await asyncio.gather(*(warm.run(meeting.wait, 30) for _ in range(3)))

    assert sorted(asyncio.run(play(WarmThread(), threading.Barrier(3)))) == [0, 1, 2]
