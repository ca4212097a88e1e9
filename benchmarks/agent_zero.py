"""What Checkrein adds to a tool call on the real Agent Zero, and what it costs the event loop that its chats share.

Needs AGENT_ZERO_HOME and AGENT_ZERO_PYTHON, as the tests do.
"""

import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from calls import LONG_RUN, REPEATS, milliseconds
from projects import SIZES, make_project

TESTS = Path(__file__).parents[1] / "tests"
sys.path += [str(TESTS / "agent_zero"), str(TESTS / "acceptance")]

import scripted_model  # noqa: E402
from rig import AVAILABLE, PACKAGE, WHY_SKIPPED, Chat, Host, until  # noqa: E402
from sample import FIXED, RED  # noqa: E402
from scripted_model import ScriptedModel, call, say, shell, write  # noqa: E402

CHATS = 20
CALLS_TIMED = 100
GATES = 40  # more than the 32 threads that asyncio's own pool can ever have

# Times each stretch for which one of the adapter's coroutines keeps the loop, in CPU time of the loop's thread. The
# host's own tool runs inside the adapter's wrapper, and is taken out again.
STOPWATCH = f"""
import functools, time, types
from {PACKAGE}.hosts.agent_zero import conversation, entry, execution

held, hosts_share = {{}}, [0.0]

@types.coroutine
def timed(coroutine, record):
    resume, value = coroutine.send, None
    while True:
        started, before = time.thread_time(), hosts_share[0]
        try:
            awaited = resume(value)
        except StopIteration as done:
            return done.value
        finally:
            record(time.thread_time() - started - (hosts_share[0] - before))
        try:
            resume, value = coroutine.send, (yield awaited)
        except BaseException as error:
            resume, value = coroutine.throw, error

def watch(owner, name):
    original = getattr(owner, name)
    async def watched(*arguments):
        return await timed(original(*arguments), held.setdefault(name, []).append)
    setattr(owner, name, watched)

def set_aside(seconds):
    hosts_share[0] += seconds

def build(self, harness, thread, actor, tool, execute, original=execution.Execution.__init__):
    original(self, harness, thread, actor, tool, lambda **arguments: timed(execute(**arguments), set_aside))

execution.Execution.__init__ = build
watch(entry, "turn_starting")
watch(execution.Execution, "attempt")
for name in ("before_request", "add_to_prompt", "add_to_request", "model_replied", "_respond", "turn_ending"):
    watch(conversation.Conversation, name)
"""

# Sends calls through the adapter's tool hook, on the chats' loop, and gives the milliseconds of each. A stand-in does
# the tool's own work, off the clock.
CALLS = f"""
import asyncio, pathlib, time
from helpers.tool import Response
from {PACKAGE}.hosts.agent_zero import background, entry

async def added(agent, kind):
    own, text = [], f"# {{time.time_ns()}}"
    async def work(**_):
        began = time.perf_counter()
        if kind in ("write", "command"):
            pathlib.Path(root, "edited.py").write_text(text)
        own.append(time.perf_counter() - began)
        return Response(text, False)
    name, arguments = "text_editor", dict(action=kind, path="edited.py", content=text)
    if code := dict(command="formatter .", grep=f"grep -rn {{time.time_ns()}} . | head").get(kind):
        name, arguments = "code_execution_tool", dict(runtime="terminal", code=code)
    tool.execute, agent.loop_data.current_tool = work, tool
    began = time.perf_counter()
    await entry.relay(agent, "take_over_tool", name)
    await tool.execute(**arguments)
    return (time.perf_counter() - began - own.pop()) * 1000

async def play(agent):
    return [await added(agent, kind) for kind in kinds]

root = supervisor.harness.chat.root
tool = context.agent0.get_tool(name="text_editor", method=None, args={{}}, message="", loop_data=None)
result = asyncio.run_coroutine_threadsafe(play(context.agent0), background.chats_loop()).result()
"""


def is_idle(host: Host) -> bool:
    before = host.run("import time; result = time.process_time()")
    time.sleep(1)
    return bool(host.run("import time; result = time.process_time()") - before < 0.2)


def mebibytes(host: Host) -> float:
    until(lambda: is_idle(host), 600)  # the watcher's backlog takes memory too
    return psutil.Process(host.process.pid).memory_info().rss / 2**20


@contextmanager
def open_run(host: Host, model: ScriptedModel, size: int) -> Iterator[Chat]:
    """A run on a project of that many files, with its first snapshot taken and a shell open, whose model thinks on."""
    chat, over, asked = host.chat({}), threading.Event(), len(model.requests)
    for part in make_project(host.folder / chat.id, size).iterdir():
        part.rename(chat.root / part.name)
    model.script(shell("true"), say(before=over.wait))
    chat.command("flash Measure.", wait=False)
    until(lambda: len(model.requests) > asked + 1, 300)
    chat.run(CALLS, kinds=["command"])
    until(lambda: is_idle(host), 600)  # the host's file watcher looks at every file of the new project
    yield chat
    chat.command("stop")
    over.set()


def canvas_state(chat: Chat) -> float:
    """Milliseconds for the request that the canvas makes at each push, over HTTP."""
    return statistics.median(
        milliseconds(lambda: chat.host.api("plugins/checkrein/canvas", action="state", context_id=chat.id))
        for _ in range(REPEATS)
    )


def measure_size(host: Host, model: ScriptedModel, size: int) -> str:
    with open_run(host, model, size) as chat:
        status = statistics.median(
            milliseconds(lambda: subprocess.run(["git", "status"], cwd=chat.root, capture_output=True))
            for _ in range(REPEATS)
        )
        read, grep, *writes = (
            statistics.median(chat.run(CALLS, kinds=[kind] * CALLS_TIMED))
            for kind in ("read", "grep", "write", "command")
        )
        canvas = canvas_state(chat)
    cells = " | ".join(f"{spent:.1f} ({spent / (2 * status + 10):.2f})" for spent in writes)
    return f"| {size:,} | {status:.1f} | {read:.2f} | {grep:.2f} | {cells} | {canvas:.1f} |"


def measure_long_run(host: Host, model: ScriptedModel) -> str:
    """Two runs are timed by turns, so that the machine's drift cancels out. Every tenth call writes."""
    ten = ["write", *["read"] * 9]
    with open_run(host, model, 100) as young, open_run(host, model, 100) as old:
        young.run(CALLS, kinds=ten)
        memory = [mebibytes(host)]
        old.run(CALLS, kinds=ten * (LONG_RUN // 10))
        memory.append(mebibytes(host))
        rounds = [[statistics.mean(chat.run(CALLS, kinds=ten)) for chat in (young, old)] for _ in range(10)]
        costs = {
            "Mean cost of a call": map(statistics.median, zip(*rounds, strict=True)),
            "The canvas's state": map(canvas_state, (young, old)),
        }
        rows = [
            f"| {what} | {early:.2f} ms | {late:.2f} ms | {late / early:.2f} |" for what, (early, late) in costs.items()
        ]
    return "\n".join(
        [*rows, f"| The host's memory | {memory[0]:.0f} MiB | {memory[1]:.0f} MiB | {memory[1] / memory[0]:.2f} |"]
    )


def hooks_under_load(host: Host, model: ScriptedModel) -> dict[str, list[float]]:
    chats = [host.chat(RED) for _ in range(CHATS)]
    host.run(STOPWATCH)
    for number, chat in enumerate(chats):
        model.script(call("read_file", path="cart.py"), write("cart.py", FIXED), say(), actor=f"chat{number}")
        chat.command(f"flash Fix it. [task:chat{number}]", wait=False)
    assert {chat.settled(600)["outcome"] for chat in chats} == {"verified"}
    return host.run("result = held")


def turn_seconds(host: Host, model: ScriptedModel) -> float:
    times = []
    for _ in range(5):
        chat = host.chat(RED)
        model.script(call("read_file", path="cart.py"))
        started = time.monotonic()
        chat.ask("Read it.")
        times.append(time.monotonic() - started)
    return statistics.median(times)


def hold_gates(host: Host, model: ScriptedModel) -> None:
    """Leaves that many chats in a check that ends only with the host."""
    arrived = host.folder / "arrived"
    arrived.mkdir()
    for number in range(GATES):
        model.script(write("cart.py", FIXED), actor=f"gate{number}")
        chat = host.chat(RED, checks={"test": f"touch {arrived}/{number}; sleep 600"})
        chat.command(f"flash Fix it. [task:gate{number}]", wait=False)
    until(lambda: len(list(arrived.iterdir())) == GATES, 300)


def main() -> None:
    if not AVAILABLE:
        print(f"Skipped: {WHY_SKIPPED}.")
        return
    scripted_model.MAX_REQUESTS = 10_000
    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as folder, Host(folder) as host:
        host.play(model)
        host.chat(RED).ask("Hello.")  # the host fills its caches
        print(
            "Milliseconds added; the goal for a read is 1. In brackets, the share of twice `git status` plus 10 ms.\n"
        )
        print("| Files | `git status` | Editor read | `grep` | Editor write | A command that writes | Canvas state |")
        print("| --- " * 7 + "|")
        for size in SIZES:
            print(measure_size(host, model, size), flush=True)
        print(f"\n| A long run | Calls 10 to 110 | After {LONG_RUN:,} | Ratio (goal: 1.2) |\n|---|---|---|---|")
        print(measure_long_run(host, model), end="\n\n", flush=True)
        held = hooks_under_load(host, model)
        alone = turn_seconds(host, model)
        hold_gates(host, model)
        beside_gates = turn_seconds(host, model)
    print(f"| Hook, with {CHATS} chats active | Stretches | Median hold of the loop | Longest (goal: 20 ms) |")
    print("|---|---|---|---|")
    for name, times in held.items():
        print(f"| {name} | {len(times)} | {statistics.median(times) * 1000:.2f} ms | {max(times) * 1000:.1f} ms |")
    print(f"\n| A turn with one tool call | Alone | Beside {GATES} running gates | Ratio |\n|---|---|---|---|")
    print(f"| Median of 5 | {alone:.2f} s | {beside_gates:.2f} s | {beside_gates / alone:.2f} |")


if __name__ == "__main__":
    main()
