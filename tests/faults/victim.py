"""Runs the `checkrein` command in a forked process that kills itself at a chosen step."""

import itertools
import multiprocessing
import os
import signal
import sqlite3
import sys

# Steps are these audit events, and every write to a file or to the store.
STEPS = {"subprocess.Popen", "os.rename", "os.remove", "os.mkdir", "os.chmod", "fcntl.flock", "socket.connect"}
PRELOADED = [
    "checkrein.features",
    "checkrein.hosts.terminal.turn",
    "jinja2",
    "jsonschema",
    "openai.resources.chat",
    "pydantic_ai.models.openai",
]


def invoke(project, *arguments, kill_at=None, counting=None):
    """The exit status, which is -SIGKILL if the command got as far as that step.

    With `counting`, the only steps are the opening of files whose path holds that text.
    """
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    process = context.Process(target=_main, args=(project.root, project.env, arguments, kill_at, counting))
    process.start()
    process.join(120)
    process.kill()
    return process.exitcode


def _main(root, env, arguments, kill_at, counting):
    from checkrein.hosts.terminal.cli import main

    os.chdir(root)
    os.environ.clear()
    os.environ.update(env)
    steps = itertools.count()

    def step(*_):
        if next(steps) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def audit(event, details):
        if counting:
            if event == "open" and counting in str(details[0]):
                step()
        elif event in STEPS or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
            step()

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: counting or sql.startswith("SELECT") or step())
        return connection

    connect, sqlite3.connect = sqlite3.connect, traced
    sys.addaudithook(audit)
    with (root.parent / "output").open("w") as sys.stdout:
        sys.stderr = sys.stdout
        main([*arguments, "--json"])
