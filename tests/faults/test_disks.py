"""Storage that is full, damaged or read-only gives a clear message, and never a pass."""

import os
import resource
import subprocess

import pytest
from sample import BUGGY, FIXED, RED, VERIFIED
from scripted_model import collect, plan, say, shell, task, write


def with_files_limited_to(project, size, *arguments):
    """To the program, a cap on the size of files is a full disk."""
    return subprocess.run(
        ["checkrein", *arguments],
        cwd=project.root,
        env=project.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )


@pytest.mark.parametrize("size", [0, 150_000, 400_000])
def test_a_full_disk_stops_the_run_and_it_goes_on_once_there_is_room(project, model, size):
    project.create(RED)
    model.script(*[shell(f"echo {number}") for number in range(12)])
    done = with_files_limited_to(project, size, "run", "Fix it.", "--mode", "flash")
    assert done.returncode in (1, 2) and "Traceback" not in done.stderr
    assert "free space" in done.stdout + done.stderr
    model.script(write("cart.py", FIXED))
    started = project.cli("status").returncode == 0
    assert (project.resume() if started else project.run()).ending == VERIFIED


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs to limit a running process")
def test_a_disk_that_fills_under_a_worker_gives_one_message(project, model):
    def fill():
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))

    project.create(RED)
    model.script(plan(task("fix")), collect())
    model.script(write("cart.py", FIXED), say(before=fill), write("cart.py", FIXED), actor="fix")
    with project.start("run", "Fix it.", "--mode", "ultra") as process:
        output, error = process.communicate(timeout=120)
    assert (process.returncode, error.count("\n"), "free space" in error) == (2, 1, True), output + error
    assert project.resume().ending == VERIFIED


def test_a_write_that_does_not_fit_leaves_the_file_whole(project, model):
    project.create(RED)
    model.script(write("cart.py", "#" * 3_000_000), say())
    with_files_limited_to(project, 2_000_000, "run", "Fix it.", "--mode", "flash")
    assert project.read("cart.py") == BUGGY
    assert project.git("status", "--porcelain") == ""


def test_a_damaged_store_is_named_and_can_be_moved_aside(project, model):
    project.create(RED)
    project.run()
    state = project.home / "state" / "checkrein"
    for path in state.glob("checkrein.db*"):
        path.write_bytes(b"\xde\xad" * 4096)
    for command in (["status"], ["run", "Fix it."], ["undo"], ["verify"]):
        done = project.cli(*command)
        assert (done.returncode, "checkrein.db, is damaged" in done.stderr) == (2, True)
    for path in state.glob("checkrein.db*"):
        path.unlink()
    model.script(write("cart.py", FIXED))
    assert project.run().ending == VERIFIED


def test_a_read_only_project_is_left_alone_and_not_verified(project, model):
    project.create(RED)
    model.script(write("cart.py", FIXED), write("new.py", ""))
    for path in (project.root, *project.root.rglob("*")):
        path.chmod(0o555)
    # Root ignores modes unless it gives up the right to.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*unprivileged, "checkrein", "run", "Fix it.", "--mode", "flash"]
    done = subprocess.run(command, cwd=project.root, env=project.env, capture_output=True, text=True)
    for path in (project.root, *project.root.rglob("*")):
        path.chmod(0o755)
    assert (done.returncode, done.stderr, project.read("cart.py")) == (1, "", BUGGY)
    assert "Unchanged" in done.stdout and "can be written" in model.requests[1].news
