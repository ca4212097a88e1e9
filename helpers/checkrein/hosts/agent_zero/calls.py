"""Agent Zero's tool calls in the core's neutral words."""

import json
import re
from pathlib import Path
from typing import Any

from plugins._text_editor.helpers.context_patch import apply_context_patch_with_metadata

from ... import prompts
from ...actions import Action, Actor, Call, Language, Other, Poll, Read, RunCode, WriteFile
from ...errors import ToolError

TERMINAL = "code_execution_tool"
KEYBOARD = "input"
EDITOR = "text_editor"
IN_SESSION = (TERMINAL, KEYBOARD)
RUNTIMES: dict[str, Language] = {"terminal": "shell", "python": "python", "nodejs": "node"}
# They change no file of the project.
READERS = frozenset(
    {
        "behaviour_adjustment", "document_query", "goal", "memory_delete", "memory_forget", "memory_load",
        "memory_save", "notify_user", "search_engine", "skills_tool", "vision_load",
    }
)  # fmt: skip
SECRET = re.compile(r"§§secret\((\w+)\)")

Arguments = dict[str, Any]


def describe(actor: Actor, tool: str, arguments: Arguments) -> Call:
    if tool == "shell":
        tool, arguments = TERMINAL, {"runtime": "terminal", "code": arguments.get("command")}
    if tool == EDITOR:
        arguments = with_absolute_path(arguments, actor.root)
    action, common_name = _translate(actor, tool, arguments)
    return Call(actor=actor, tool=tool, arguments=arguments, action=action, common_name=common_name)


def with_absolute_path(arguments: Arguments, root: Path) -> Arguments:
    """The editor would take a relative path from Agent Zero's own folder. Only a read may still fall back to that."""
    if not isinstance(path := arguments.get("path"), str) or not path:
        return arguments
    target = root / (Path(path).expanduser() if path.startswith("~/") else path)
    if keyword(arguments, "action") == "read" and not target.exists() and Path(path).exists():
        return arguments
    return {**arguments, "path": str(target)}


def within_copy(arguments: Arguments, project: Path, copy: Path) -> Arguments:
    """A worker that names a file of the project means the one in its own copy."""
    path = Path(str(arguments.get("path", "")))
    if copy != project and path.is_relative_to(project) and not path.is_relative_to(copy):
        return {**arguments, "path": str(copy / path.relative_to(project))}
    return arguments


def is_typed(tool: str, arguments: Arguments) -> bool:
    """Whether the text goes to whatever its session is running."""
    return tool == KEYBOARD or bool(arguments.get("allow_running") and not arguments.get("reset"))


def keyword(arguments: Arguments, key: str) -> str:
    """As the host's tools read one."""
    return str(arguments.get(key) or "").strip().lower().replace("-", "_")


def _translate(actor: Actor, tool: str, arguments: Arguments) -> tuple[Action, str | None]:
    match tool:
        case "code_execution_tool" | "code_execution_remote":
            language = RUNTIMES.get(keyword(arguments, "runtime"))
            return _code(actor, tool, arguments, "code", language) if language else Poll(), "shell"
        case "input" | "input_remote":
            return _code(actor, tool, arguments, "keyboard", "shell"), "shell"
        case "text_editor" | "text_editor_remote":
            return _edit(actor, tool, arguments)
        case "call_subordinate":
            return Read(), "task"  # the subordinate's own calls are judged one by one
        case "parallel":
            # So are its calls, except that a subordinate starts without passing any hook.
            delegates = "call_subordinate" in json.dumps(arguments)
            return Poll() if "job_ids" in arguments else Read(), "task" if delegates else None
        case "wait":
            return Poll(), None
        case "response":
            raise ToolError(prompts.text("agent_zero", "not_an_action", tool=tool))
    return Read() if tool in READERS else Other(), None


def _code(actor: Actor, tool: str, arguments: Arguments, key: str, language: Language) -> RunCode:
    """`cwd` and `typed_into` are added by `Terminal.situate`."""
    if tool in IN_SESSION and language == "shell":
        language = RUNTIMES.get(keyword(arguments, "typed_into"), language)
    cwd = actor.root / str(arguments.get("cwd", "")) if tool in IN_SESSION else actor.root
    # The brackets of a secret's placeholder are a syntax error in a shell.
    return RunCode(language=language, code=SECRET.sub(r"§§secret_\1", _text(tool, arguments, key)), cwd=cwd)


def _edit(actor: Actor, tool: str, arguments: Arguments) -> tuple[Action, str]:
    action = keyword(arguments, "action") or keyword(arguments, "op")
    if action not in ("write", "patch"):
        return Read(), "read_file"
    path = actor.root / _text(tool, arguments, "path")
    if action == "write":
        return WriteFile(path=path, content=str(arguments.get("content") or "")), "write_file"
    return WriteFile(path=path, content=_patched(path, arguments) if tool == EDITOR else None), "edit_file"


def _patched(path: Path, arguments: Arguments) -> str | None:
    """The file after the patch, so that the user can be shown a diff. Edits by line number are shown as they are."""
    try:
        content = path.read_text("utf-8", errors="replace") if path.is_file() else ""
        if patch := arguments.get("patch_text"):
            return str(apply_context_patch_with_metadata(content, str(patch)).content)
    except (OSError, ValueError):
        return None
    old = str(arguments.get("old_text") or "")
    return content.replace(old, str(arguments.get("new_text") or "")) if old and content.count(old) == 1 else None


def _text(tool: str, arguments: Arguments, key: str) -> str:
    if not isinstance(text := arguments.get(key, ""), str):
        raise ToolError(prompts.text("agent_zero", "not_text", tool=tool, key=key))
    return text
