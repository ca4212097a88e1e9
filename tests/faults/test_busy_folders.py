"""A second command, a flood of output or the user's editor disturbs no run, and never makes a false pass."""

import os
import sys

from sample import BUGGY, FIXED, RED, VERIFIED, halted, wrong
from scripted_model import say, write
from support import eventually

GIGABYTE = 10**9


def test_a_run_is_not_disturbed_by_others_in_its_folder(project, model):
    others = []
    commands = (["run", "Meddle."], ["run", "--continue"], ["undo"])
    project.create(RED)
    model.script(write("cart.py", FIXED), say(before=lambda: others.extend(project.cli(*one) for one in commands)))
    assert project.run(mode="flash").ending == VERIFIED
    assert [(other.returncode, "going" in other.stderr) for other in others] == [(2, True)] * 3
    project.cli("undo")
    assert project.read("cart.py") == BUGGY


def test_a_check_that_prints_a_gigabyte_is_read_in_bounded_memory(project, model):
    project.create(RED)
    project.configure(checks={"test": f"yes noise | head -c {GIGABYTE}; python -m pytest"})
    model.script(write("cart.py", FIXED))
    with project.start("run", "Fix it.", "--mode", "flash", "--json") as process:
        result = process.stdout.read()
        peak = os.wait4(process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    assert '"verified"' in result
    assert peak < GIGABYTE / 2


def test_an_edit_after_the_tests_passed_but_before_the_check_ends_is_judged_and_kept(project, model):
    project.create(RED)
    project.configure(
        checks={"test": "python -m pytest && touch ~/passed && until [ -e ~/saved ]; do sleep 0.05; done"}
    )
    model.script(write("cart.py", FIXED))
    with project.start("run", "Fix it.", "--mode", "flash") as process:
        eventually((project.home / "passed").exists, 120)
        project.write({"cart.py": wrong(2)})
        (project.home / "saved").touch()
        process.communicate(timeout=120)
    status = project.json("status")
    assert (status["outcome"], status["reason"], process.returncode) == halted("not-converging")
    project.cli("undo")
    assert project.read("cart.py") == wrong(2)
