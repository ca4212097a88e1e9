"""What reaches the project, and what never does."""

import os

import pytest
from workers.crew import Pause, shell, task, write

LINES = "".join(f"{letter}\n" for letter in "abcdefgh")


def hidden(path, content="hidden"):
    """A write that no call's text shows."""
    return lambda run, actor, cancelled: (actor.root / path).write_text(content)


def test_every_kind_of_change_is_merged_and_owned(ultra):
    run = ultra({"old.txt": "old\n", "run.sh": "true\n", "thing": "a file\n"})
    changes = "rm old.txt thing; chmod +x run.sh; ln -s run.sh link; mkdir thing; printf '\\0\\1' > thing/data"
    run.script(a=[shell(changes)])
    run.plan(task("a"))
    run.collect()
    assert (run.read("old.txt"), run.read("thing/data"), run.read("link")) == (None, "\0\1", "true\n")
    assert os.access(run.root / "run.sh", os.X_OK)
    assert run.tasks["a"].changed == run.summary.ledger.changed == ["link", "old.txt", "run.sh", "thing", "thing/data"]


def test_a_users_edit_elsewhere_in_the_file_survives(ultra):
    run = ultra({"list.txt": LINES})
    run.script(a=[write("list.txt", LINES.replace("a", "A")), pause := Pause()])
    run.plan(task("a"))
    pause.reached()
    run.put("list.txt", LINES.replace("h", "H"))
    pause.release()
    run.collect()
    assert run.read("list.txt").split() == list("AbcdefgH")


@pytest.mark.parametrize("by_worker", [write("name.txt", "worker\n"), shell("rm name.txt")])
@pytest.mark.parametrize("by_other", ["put", "write"])
def test_a_clashing_edit_is_never_overwritten(ultra, by_worker, by_other):
    run = ultra({"name.txt": "old\n"})
    run.script(a=[by_worker, write("more.txt", "more\n"), pause := Pause()])
    run.plan(task("a"))
    pause.reached()
    getattr(run, by_other)("name.txt", "mine\n")
    pause.release()
    news = run.collect()
    assert (run.read("name.txt"), run.read("more.txt"), run.tasks["a"].conflicts) == ("mine\n", None, ["name.txt"])
    assert "mine" in news and ("worker\n" in news or "deleted file" in news)


def test_a_save_at_the_very_moment_of_the_merge_is_kept(ultra, monkeypatch):
    run = ultra({"name.txt": "old\n"})
    restore = run.session.snapshots.restore

    def save_first(entries):
        monkeypatch.setattr(run.session.snapshots, "restore", restore)
        run.put("name.txt", "mine\n")
        return restore(entries)

    monkeypatch.setattr(run.session.snapshots, "restore", save_first)
    run.script(a=[write("name.txt", "worker\n"), write("more.txt", "more\n")])
    run.plan(task("a"))
    run.collect()
    assert (run.read("name.txt"), run.read("more.txt"), run.states) == ("mine\n", None, {"a": "failed"})


def test_a_merge_that_cannot_be_written_leaves_no_part(ultra, monkeypatch):
    run = ultra()
    restore = run.session.snapshots.restore

    def disk_fills(entries):
        monkeypatch.setattr(run.session.snapshots, "restore", restore)
        restore({"a.txt": entries["a.txt"]})
        raise OSError("No space left on device")

    monkeypatch.setattr(run.session.snapshots, "restore", disk_fills)
    run.script(a=[write("a.txt", "a\n"), write("b.txt", "b\n")])
    run.plan(task("a"))
    assert "No space left" in run.collect()
    assert (run.read("a.txt"), run.states) == (None, {"a": "failed"})


def test_a_failed_workers_files_are_kept_whole(ultra):
    run = ultra()
    run.script(a=[shell("printf '\\0\\377' > logo.png; echo hunter2 > key.txt"), "FAILED: no time."])
    run.plan(task("a"))
    folder = run.chat.folder("scratch") / f"{run.session.id}-st_1"
    assert f"kept in {folder}," in run.collect()
    assert ((folder / "logo.png").read_bytes(), (folder / "key.txt").read_text()) == (b"\0\xff", "***\n")


def test_a_conflict_in_a_long_file_shows_the_clash(ultra):
    filler = "line\n" * 20_000
    run = ultra({"long.txt": f"{filler}old\n"})
    run.script(a=[write("long.txt", f"{filler}omega\n"), pause := Pause()])
    run.plan(task("a"))
    pause.reached()
    run.put("long.txt", f"{filler}alpha\n")
    pause.release()
    news = run.collect()
    assert "alpha" in news and "omega" in news and len(news) < 2000


@pytest.mark.parametrize("isolation", ["copy", "shared"])
def test_foreseeable_writes_outside_the_boundary_are_refused(ultra, isolation):
    run = ultra(worker_isolation=isolation)
    outside = [write("README.md", "x"), shell("echo x > README.md"), shell("cd src && rm ../README.md")]
    run.script(a=[shell("mkdir -p src/new && echo a > src/new/a.py"), *outside])
    run.plan(task("a", ["src/new/*.py"]))
    run.collect()
    assert ["outside your task's boundary" in reply for reply in run.host.heard["a"]] == [False, True, True, True]
    assert (run.read("README.md"), run.read("src/new/a.py")) == ("Read me.\n", "a\n")
    assert run.tasks["a"].changed == ["src/new/a.py"]


def test_a_worker_cannot_reach_past_its_copy(ultra):
    run = ultra()
    direct = run.root / "README.md"
    run.script(a=[write(str(direct), "x"), shell(f"echo x > {direct}"), shell(f"cd {run.root} && echo x > README.md")])
    run.plan(task("a"))
    run.collect()
    assert ["Write only in your copy" in reply for reply in run.host.heard["a"]] == [True] * 3
    assert run.read("README.md") == "Read me.\n"


@pytest.mark.parametrize(("role", "merged"), [("code", "hidden"), ("research", None)])
def test_unforeseen_writes_are_dropped_and_named(ultra, role, merged):
    run = ultra()
    run.script(a=[hidden("README.md"), hidden("a.txt")])
    run.plan(task("a", ["a.txt"], role=role))
    assert "outside its boundary or ignored: README.md" in run.collect()
    assert (run.read("README.md"), run.read("a.txt")) == ("Read me.\n", merged)


def test_an_ignored_file_is_not_lost_in_silence(ultra):
    run = ultra({".gitignore": "*.local\n"})
    run.script(a=[write("settings.local", "x")])
    run.plan(task("a"))
    assert "settings.local" in run.collect()
    assert "not merged" in run.host.heard["a"][0]


def test_in_a_shared_folder_tasks_that_could_clash_take_turns(ultra, copies):
    run = ultra(worker_isolation="shared")
    run.script(first=[write("src/a.py", "a\n"), pause := Pause()], apart=[Pause()])
    run.plan(task("first", ["src"]), task("second", ["src/a.py"]), task("apart", ["docs"]))
    pause.reached()
    assert run.states == {"first": "running", "second": "pending", "apart": "running"}
    assert (run.read("src/a.py"), list(copies.iterdir())) == ("a\n", [])
    pause.release()
    run.until(second="done")


def test_a_merge_during_the_main_agents_command_is_not_the_commands_doing(ultra):
    run = ultra(protected_paths=["/secret.txt"])
    run.script(a=[write("secret.txt", "approved\n"), pause := Pause()])
    run.plan(task("a"))
    run.until(a="waiting")
    run.harness.decide(None, approve=True)
    pause.reached()
    command = run.harness.before_tool(run.session.main, "mystery", {}).call
    pause.release()
    run.until(a="done")
    run.harness.after_tool(command, "")
    assert (run.read("secret.txt"), run.pending) == ("approved\n", [])
