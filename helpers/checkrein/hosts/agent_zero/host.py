"""One Agent Zero chat as the core sees it: where its things are, and the `Host` protocol."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from helpers.settings import get_settings

from helpers import files, persist_chat, projects, secrets, subagents

from ...actions import Actor, Call
from ...config import AgentConfig, Layer
from ...host import Chat, Host
from ...store import Event
from . import calls, settings, shells, watcher, web

# Under usr/: what decides whether Checkrein runs and who may call it, and code that the host would load.
GUARDED = (".env", "secrets.env", "settings.json", "plugins/checkrein", "agents", "extensions", "tools", "scheduler")
STATE = "checkrein"
SHOWN = {"stage": "Stage", "task": "Task", "subagent": "Sub-agent"}


def chat_of(context: Any) -> Chat:
    project = projects.get_context_project_name(context)
    usr = Path(files.get_abs_path(files.USER_DIR)).resolve()
    folder = projects.get_project_folder(project) if project else files.fix_dev_path(get_settings()["workdir_path"])
    root = Path(files.get_abs_path(folder)).resolve()
    if not project:
        root.mkdir(parents=True, exist_ok=True)  # as the host does for its first shell
    return Chat(
        id=context.id,
        root=root,
        state=usr / STATE,
        storage=Path(persist_chat.get_chat_folder_path(context.id)).resolve() / "checkrein",
        profile=context.config.profile,
        host_root=Path(files.get_base_dir()).resolve(),
        guarded=(*(usr / name for name in GUARDED), root / projects.PROJECT_META_DIR),
        command="/harness",
        how_to_continue="`/harness continue`",
        decisions_wake=True,
    )


class AgentZero(Host):
    def __init__(self, context: Any, run_agent: Callable[[Actor, str, threading.Event], str | None]) -> None:
        self._context = context
        self._run_agent = run_agent
        self._secrets: dict[str | None, Any] = {}
        watcher.pass_over(files.get_abs_path(files.USER_DIR, STATE))

    def describe(self, actor: Actor, tool: str, arguments: dict[str, Any]) -> Call:
        return calls.describe(actor, tool, arguments)

    def show(self, event: Event) -> None:
        if event.kind == "check" and self._context.is_running():
            self._context.log.set_progress(event.text)
        elif event.kind in SHOWN and self._context.is_running():
            self._context.log.log(type="info", heading=f"{SHOWN[event.kind]}: {event.text}")
        web.push(self._context)

    def settings(self) -> list[Layer]:
        return settings.layers(projects.get_context_project_name(self._context), self._context.config.profile)

    def agents(self) -> dict[str, AgentConfig]:
        """The profiles. Each brings its own prompts, so its definition here has none."""
        project = projects.get_context_project_name(self._context)
        switches = projects.load_project_subagents(project) if project else {}
        return {
            name: AgentConfig(mode="primary", description=profile.description or profile.title)
            for name, profile in subagents.get_agents_dict(project).items()
            if switches.get(name, {}).get("enabled", profile.enabled) and not name.startswith("_")
        }

    def environment(self) -> dict[str, str]:
        return dict(self._environment)

    def shares_files(self) -> bool:
        return shells.are_local(self._context.agent0)

    def mask(self, text: str) -> str:
        project = projects.get_context_project_name(self._context)
        if project not in self._secrets:  # slow to look up, and it notices new secrets by itself
            self._secrets[project] = secrets.get_secrets_manager(self._context)
        return str(self._secrets[project].mask_values(text))

    def run_agent(self, actor: Actor, prompt: str, cancelled: threading.Event) -> str | None:
        return self._run_agent(actor, prompt, cancelled)

    @cached_property
    def _environment(self) -> dict[str, str]:
        return shells.environment()
