"""Agent Zero's terminal sessions: where they stand, opening one elsewhere, and ending them with all that they run."""

import itertools
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from plugins._code_execution.tools.code_execution_tool import _get_config

from helpers import files, runtime

START_SECONDS = 20
MARK = "checkrein-environment:"
SITUATION = ("cwd", "typed_into")
KEPT_SHELLS = "_checkrein_shells"
"""On an agent: by leader, the lone shell of each session that has run no code since it was found."""
SHELL = re.compile(r"(ba|da|z|k)?sh")
PROMPTS = {"python": re.compile(r"i?python[\d.]*"), "nodejs": re.compile(r"node(js)?")}


def are_local(agent: Any) -> bool:
    return not _get_config(agent)["ssh_enabled"]


def environment() -> dict[str, str]:
    """What a new session has once its start-up files have run. In Agent Zero's image they activate another venv."""
    dump = f"import json, os; print('\\n{MARK}' + json.dumps(dict(os.environ)))"
    command = [runtime.get_terminal_executable(), "-ic", shlex.join([sys.executable, "-ISc", dump])]
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        shown = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=START_SECONDS, start_new_session=True
        )
        return dict(json.loads(shown.stdout.rpartition(MARK.encode())[2].partition(b"\n")[0]))
    return dict(os.environ)


class Terminal:
    """One agent's sessions. The methods that look at processes may block."""

    def __init__(self, agent: Any) -> None:
        state = agent.get_data("_cet_state")
        self._shells: dict[int, Any] = dict(state.shells) if state else {}
        self._kept: dict[int, psutil.Process] = agent.data.setdefault(KEPT_SHELLS, {})
        self._found: dict[int, psutil.Process] = {}

    def situate(self, arguments: dict[str, Any], typed: bool) -> dict[str, Any]:
        """Adds what the call's own arguments do not say: its folder, and whether an interpreter would read it."""
        arguments = {key: value for key, value in arguments.items() if key not in SITUATION}
        if arguments.get("reset") and not typed:
            return arguments
        with suppress(psutil.Error):
            if reader := self._reader(arguments, typed):
                arguments["cwd"] = reader.cwd()
                if typed and (language := _interpreter(reader)):
                    arguments["typed_into"] = language
        return arguments

    def keep_reader(self) -> None:
        """Spares the next call its search. Only for a call that runs no code, and so starts no other reader."""
        self._kept.update(self._found)

    def stand_in(self, arguments: dict[str, Any], typed: bool) -> int | None:
        """A free session, if the call's own has moved to another folder or become busy since it was situated."""
        number, now = _number(arguments), self.situate(arguments, typed)
        same = all(now.get(key) == arguments.get(key) for key in SITUATION)
        if number not in self._shells or (
            same and (typed or arguments.get("reset") or not self._shells[number].running)
        ):
            return None
        return next(free for free in itertools.count() if free not in self._shells)

    def end(self, *, only_busy: bool = False) -> None:
        """The host leaves commands running when it kills an agent, and its own `close` misses a shell's jobs."""
        for number, shell in self._shells.items():
            if (shell.running or not only_busy) and (processes := self._processes(number)):
                for pid in _in_session(processes[0].pid):
                    with suppress(psutil.Error):
                        processes.append(psutil.Process(pid))
                for process in processes:
                    with suppress(psutil.Error):
                        process.kill()

    async def close(self) -> None:
        """On the loop that opened the sessions."""
        for shell in self._shells.values():
            await shell.session.close()

    def _reader(self, arguments: dict[str, Any], typed: bool) -> psutil.Process | None:
        """The process that would read the call's text: an interpreter at its prompt, or else the innermost shell."""
        leader = self._leader(_number(arguments))
        if leader and (shell := self._kept.pop(leader, None) or _lone_shell(leader)):
            self._found[leader] = shell
            return shell
        processes = self._processes(_number(arguments))
        interpreters = [process for process in processes if typed and _interpreter(process)]
        interactive = [process for process in processes if _at_prompt(process, SHELL)]
        return next(reversed(interpreters or interactive or processes[:1]), None)

    def _processes(self, number: int) -> list[psutil.Process]:
        """Parents first."""
        with suppress(psutil.Error):
            if leader := self._leader(number):
                shell = psutil.Process(leader)
                return [shell, *shell.children(recursive=True)]
        return []

    def _leader(self, number: int) -> int | None:
        """The id of a session's first process. None if the session is closed, or is on another machine."""
        with suppress(KeyError, AttributeError):
            if not (session := self._shells[number].session).is_terminated():
                return int(session.session._proc.pid)
        return None


def relocate(tool: Any, cwd: Path, env: Mapping[str, str]) -> None:
    """Makes a terminal tool open its sessions in `cwd`, with `env`. The host has no setting for either."""
    prepare_state = tool.prepare_state
    opened = False

    async def ensure_cwd() -> str:
        nonlocal opened
        opened = True
        return str(files.normalize_a0_path(str(cwd)))

    async def prepare_and_export(config: Any, reset: bool = False, session: int | None = None) -> Any:
        nonlocal opened
        opened = False
        state = await prepare_state(config, reset=reset, session=session)
        if opened and env:
            shell = state.shells[session].session
            await shell.send_command("; ".join(f"export {name}={shlex.quote(value)}" for name, value in env.items()))
            await shell.session.read(timeout=START_SECONDS)  # the prompt, which would pass for the command's end
            await shell.read_output(timeout=1)
        return state

    tool.ensure_cwd, tool.prepare_state = ensure_cwd, prepare_and_export


def _in_session(leader: int) -> Iterator[int]:
    """Also finds what a command left behind when its parent exited."""
    for pid in psutil.pids():
        try:
            if os.getsid(pid) == leader:
                yield pid
        except OSError:
            continue


def _lone_shell(leader: int) -> psutil.Process | None:
    """The shell of a session that runs nothing else. Telling that is much quicker than listing its children."""
    # The host starts it through `sh -c`, which may or may not stay.
    pid, *others = [pid for pid in _in_session(leader) if pid != leader] or [leader]
    with suppress(psutil.Error):
        if not others and _at_prompt(shell := psutil.Process(pid), SHELL):
            return shell
    return None


def _number(arguments: dict[str, Any]) -> int:
    with suppress(TypeError, ValueError):
        return int(arguments.get("session", 0))
    return 0  # the host's tool refuses the call


def _interpreter(process: psutil.Process) -> str | None:
    return next((name for name, program in PROMPTS.items() if _at_prompt(process, program)), None)


def _at_prompt(process: psutil.Process, program: re.Pattern[str]) -> bool:
    """Whether it is that program, given no script to run."""
    with suppress(psutil.Error):
        words = [word.rpartition("/")[2] for word in process.cmdline() if not word.startswith("-")]
        return bool(words) and all(map(program.fullmatch, words))
    return False
