"""In a shared folder, a write outside the boundary is taken back where it is surely the worker's."""

import pytest
from workers.crew import Pause, crash, shell, task, write

FILES = {"old.txt": "old\n", "format.sh": "echo formatted >> README.md; rm -f old.txt; printf '\\0\\377' > new.bin"}
FORMAT = shell("sh format.sh")


@pytest.fixture
def run(ultra):
    return ultra(FILES, worker_isolation="shared")


def during_a_call(*steps):
    """The steps happen while the worker has a call under way."""

    def play(run, actor, cancelled):
        call = run.harness.before_tool(actor, "mystery", {}).call
        for step in steps:
            step(run, actor, cancelled)
        return run.harness.after_tool(call, "")

    return play


@pytest.mark.parametrize("ending", ["Done.", "FAILED: no time.", crash])
def test_a_stray_write_is_taken_back_and_kept(run, ending):
    run.script(a=[write("src/a.py", "a\n"), FORMAT, FORMAT, ending])
    run.plan(task("a", ["src"]))
    assert "outside its boundary or ignored: README.md, new.bin, old.txt" in run.collect()
    assert "outside your task's boundary" in run.host.heard["a"][1]
    assert [run.read(name) for name in ("README.md", "old.txt", "new.bin")] == ["Read me.\n", "old\n", None]
    assert run.tasks["a"].changed == run.summary.ledger.changed == ["src/a.py"]
    assert [path.read_bytes() for path in run.chat.folder("outputs").glob("*/new.bin")] == [b"\0\xff"]


def test_an_earlier_tasks_work_is_what_comes_back(run):
    run.script(first=[write("README.md", "First.\n")], a=[FORMAT])
    run.plan(task("first"), task("a", role="verify", after=[0]))
    run.collect()
    assert (run.read("README.md"), run.summary.ledger.changed) == ("First.\n", ["README.md"])


def test_a_stop_does_not_make_it_forgotten(run):
    run.script(a=[FORMAT, pause := Pause()])
    run.plan(task("a", ["src"]))
    pause.reached()
    run.harness.stop()
    run.script(a=[])
    run.harness.resume()
    run.collect()
    assert run.read("README.md") == "Read me.\n"


@pytest.mark.parametrize(("afterwards", "text"), [([], "Mine.\n"), ([FORMAT], "Mine.\nformatted\n")])
def test_a_file_that_the_user_changed_too_stays(run, afterwards, text):
    run.script(a=[FORMAT, lambda *_: run.put("README.md", "Mine.\n"), *afterwards])
    run.plan(task("a", ["src"]))
    assert "Changed: README.md" in run.collect()
    assert (run.read("README.md"), run.read("old.txt")) == (text, "old\n")


def test_what_the_main_agent_may_have_written_stays(run):
    run.script(a=[during_a_call(pause := Pause())], b=[FORMAT])
    run.plan(task("a", ["src"]))
    pause.reached()
    command = run.harness.before_tool(run.session.main, "mystery", {}).call
    run.put("notes.txt", "By the main agent.\n")
    pause.release()
    run.until(a="done")
    run.harness.after_tool(command, "")
    run.plan(task("b", ["src"]))
    run.collect()
    assert (run.read("notes.txt"), run.read("README.md")) == ("By the main agent.\n", "Read me.\n")


def test_a_neighbours_write_stays_and_is_the_neighbours(run):
    looking, writing = Pause(), Pause()
    run.script(look=[during_a_call(looking)])
    run.script(a=[during_a_call(lambda *_: looking.reached(), lambda *_: run.put("src/a.py", "a\n"), writing)])
    run.plan(task("look", role="research"), task("a", ["src"]))
    writing.reached()
    looking.release()
    run.until(look="done")
    writing.release()
    run.collect()
    assert (run.read("src/a.py"), run.tasks["a"].changed, run.tasks["look"].changed) == ("a\n", ["src/a.py"], [])


def test_a_neighbour_that_sees_the_taking_back_does_not_reverse_it(run, monkeypatch):
    strayed, looking, looked = Pause(), Pause(), Pause()
    revert = run.session.snapshots.revert

    def revert_as_a_call_ends(changes):
        restored = revert(changes)
        looking.release()
        looked.reached()
        return restored

    monkeypatch.setattr(run.session.snapshots, "revert", revert_as_a_call_ends)
    run.script(a=[FORMAT, strayed], look=[lambda *_: strayed.reached(), during_a_call(looking), looked])
    run.plan(task("a", ["src"]), task("look", role="research"))
    looking.reached()
    strayed.release()
    run.until(a="done")
    looked.release()
    run.collect()
    assert (run.read("README.md"), run.summary.ledger.changed) == ("Read me.\n", [])
