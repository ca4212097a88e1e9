import os
import subprocess
import sys
import threading

import psutil
import pytest
from checkrein.errors import Cancelled
from checkrein.processes import Process, run
from support import eventually


def gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_output_and_status(tmp_path):
    done = run(r"echo out; echo err >&2; printf '\xff'; cat; exit 7", tmp_path, os.environ, 30)
    assert (done.output, done.exit_code) == ("out\nerr\n\ufffd", 7)


def test_a_command_gets_the_variables_that_macos_hides_from_its_shells(tmp_path, monkeypatch):
    protected = tmp_path / "bash"
    protected.write_text('#!/bin/sh\nunset DYLD_LIBRARY_PATH\nexec /bin/sh "$@"\n')
    protected.chmod(0o755)
    env = {**os.environ, "DYLD_LIBRARY_PATH": "/Sam's libraries"}
    monkeypatch.setenv("PATH", str(tmp_path))
    command = f"""{sys.executable} -c 'import os; print(os.environ["DYLD_LIBRARY_PATH"])'"""
    assert run(command, tmp_path, env, 30).output == "/Sam's libraries\n"


def test_death_by_signal_is_a_failure(tmp_path):
    assert run("kill -SEGV $$", tmp_path, os.environ, 30).exit_code == 139


def test_the_time_limit_ends_children_even_in_another_session(tmp_path):
    escape = f"{sys.executable} -c 'import os, time; os.setsid(); time.sleep(60)'"
    done = run(f"sleep 60 & echo $!; {escape} & echo $!; wait", tmp_path, os.environ, 1)
    pids = done.output.split()
    assert (done.exit_code, len(pids)) == (None, 2)
    assert eventually(lambda: all(map(gone, pids)))


def test_a_background_process_neither_blocks_the_result_nor_outlives_it(tmp_path):
    with Process("sleep 60 & echo $!", tmp_path, os.environ) as process:
        done = process.wait(30)
        assert (done.exit_code, process.left_processes()) == (0, True)
    assert eventually(lambda: gone(done.output))


def test_a_plain_command_leaves_nothing(tmp_path):
    with Process("true", tmp_path, os.environ) as process:
        process.wait(30)
        assert not process.left_processes()


def test_cancelling_ends_the_command(tmp_path):
    cancelled = threading.Event()
    cancelled.set()
    with pytest.raises(Cancelled):
        run("sleep 60", tmp_path, os.environ, 60, cancelled)


def test_killing_checkrein_ends_its_commands(tmp_path):
    code = "import os; from checkrein.processes import run; run('sleep 60 & echo $! > pid; wait', '.', os.environ, 60)"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as owner:
        pid = eventually(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        owner.kill()
    assert eventually(lambda: gone(pid))


def test_long_output_keeps_its_start_and_its_end(tmp_path):
    done = run("echo first; yes | head -c 50000000; echo last", tmp_path, os.environ, 60, output_limit=1000)
    assert done.output.startswith("first\n") and done.output.endswith("last\n")
    assert "49,999,011 bytes cut" in done.output
