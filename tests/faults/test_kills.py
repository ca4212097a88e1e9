"""Kills runs at seeded points, continues them, and checks that nothing was lost, doubled, faked or left behind.

CHECKREIN_KILL_SEEDS=175 makes it the long run; `-rP` shows how many kills each seed made.
"""

import json
import os
import random
import signal
import sys

import psutil
import pytest
from checkrein.snapshots.objects import BULK
from faults.victim import invoke
from sample import FIXED, RED, Project, wrong
from scripted_model import MAIN, Reply, ScriptedModel, plan, say, shell, task, write
from support import eventually

SEEDS = int(os.environ.get("CHECKREIN_KILL_SEEDS", "6"))
KILLS_PER_RUN = 3
STEPS_PER_COMMAND = {"run": 400, "approve": 14}
UNITTEST = "import unittest\nfrom cart import total\n\n\nclass T(unittest.TestCase):\n    def test_off(self):\n"
FILES = {"cart.py": RED["cart.py"], "test_cart.py": UNITTEST + "        self.assertEqual(total([50], 10), 45)\n"}
PADDING = {f"data/{number}.txt": str(number) for number in range(BULK)}
PACKED_EVERY = 5
"""Such a seed has enough files for a pack, and makes its first kill while one is being written."""
INSTALL = object()
SCENARIOS = {
    "pro": (
        ["--mode", "pro"],
        {MAIN: [plan(), INSTALL, write("cart.py", wrong(2)), say(), write("cart.py", FIXED), write("a.txt", "a\n")]},
    ),
    "ultra": (
        ["--mode", "ultra"],
        {
            MAIN: [plan(task("fix", ["cart.py"]), task("note", ["a.txt"], [0]), task("look", role="research"))],
            "fix": [INSTALL, write("cart.py", FIXED)],
            "note": [shell("echo a >> a.txt")],
            "look": [shell("ls")],
        },
    ),
    "chain": (
        ["--harness", "fix"],
        {MAIN: [say(), INSTALL, write("cart.py", wrong(2)), say(), write("cart.py", FIXED), write("a.txt", "a\n")]},
    ),
}


class Forgetful(ScriptedModel):
    """Finds its place in the script from the transcript alone, as a real model must after a kill."""

    def __init__(self, scripts):
        super().__init__()
        self.plays = scripts
        self.furthest = 0
        self.went_back = False

    def answer(self, body):
        messages = body["messages"]
        actor = next((name for name in self.plays if f"[task:{name}]" in json.dumps(messages[:2])), MAIN)
        replies = sum(message["role"] == "assistant" for message in messages)
        lost = sum(message["role"] == "tool" and "was interrupted" in message["content"] for message in messages)
        if actor == MAIN:
            self.went_back |= replies < self.furthest
            self.furthest = replies
        with self._lock:
            self.requests.append(body)
            number = len(self.requests)
        step = [*self.plays[actor][replies - lost :], say()][0]
        step = shell(f"pip install package-{number}") if step is INSTALL else step
        if not step.calls:
            return Reply(), {"role": "assistant", "content": step.text}
        [(name, arguments)] = step.calls
        call = {
            "id": f"call-{number}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        return step, {"role": "assistant", "content": None, "tool_calls": [call]}


def status(project):
    return json.loads(project.read("../output")) if invoke(project, "status") == 0 else None


def survivors(project):
    return [
        process.info["cmdline"]
        for process in psutil.process_iter(["cmdline", "environ"])
        if (process.info["environ"] or {}).get("HOME") == str(project.home)
    ]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_run_killed_anywhere_goes_on_to_the_same_end(tmp_path, seed):
    dice = random.Random(seed)
    options, scripts = list(SCENARIOS.values())[seed % len(SCENARIOS)]
    model = Forgetful(scripts)
    project = Project(tmp_path, model.url)
    packed = seed % PACKED_EVERY == 1
    project.create(FILES | PADDING if packed else FILES)
    project.configure(checks={"test": f"{sys.executable} -S -m unittest"})
    (copies := tmp_path / "copies").mkdir()
    project.env["TMPDIR"] = str(copies)
    kills, approved, result = 0, set(), None

    for _ in range(20):
        pending = [each["id"] for each in result["checkpoints"] if each["status"] == "pending"] if result else []
        assert not approved & set(pending), "an acknowledged approval was lost"
        command = (
            ["approve", pending[0]] if pending else ["run", *(["--continue"] if result else ["Fix it.", *options])]
        )
        kill_at = dice.randrange(STEPS_PER_COMMAND[command[0]]) if kills < KILLS_PER_RUN else None
        in_import = packed and not kills
        if in_import:
            exit_status = invoke(project, *command, kill_at=dice.randrange(BULK), counting="data/")
        else:
            exit_status = invoke(project, *command, kill_at=kill_at)
        killed = exit_status == -signal.SIGKILL
        assert killed or not in_import
        assert killed or (exit_status in (0, 1, 3) and "Traceback" not in project.read("../output"))
        kills += killed
        approved |= set(pending[:1] if exit_status == 0 else [])
        result = status(project)
        if result and result["outcome"] == "verified":
            assert project.read("cart.py") == FIXED, "a false verified"
            break

    model.close()
    print(f"kills: {kills}")
    assert (result["outcome"], result["changed"]) == ("verified", ["a.txt", "cart.py"]), result["notice"]
    assert project.read("a.txt") == "a\n"
    assert not model.went_back, "a message that the model had seen was lost"
    assert len(project.pip_calls) == len(set(project.pip_calls)) <= len(result["checkpoints"])
    assert eventually(lambda: not survivors(project), 5), survivors(project)
    if packed:
        assert list(project.home.glob("**/*.git/objects/pack/*.idx"))
        assert (invoke(project, "undo"), project.read("cart.py")) == (0, FILES["cart.py"])
    invoke(project, "run", "Look around.", "--mode", "flash")
    # `tempfile.gettempdir` probes the folder with a file of four bytes, and a kill can leave that.
    assert [path for path in copies.iterdir() if path.is_dir() or path.stat().st_size > 4] == []
