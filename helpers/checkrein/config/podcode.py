"""Takes from a podcode config file the parts that Checkrein reads, in Checkrein's own spelling."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..errors import CheckreinError
from ..record import Value
from .agents import Acceptance, AgentConfig, ChainConfig, Permission, Stage

# A string comes first in each, so that nothing inside one is touched. No part can backtrack.
STRING = rb'("(?:[^"\\]|\\.)*+"?)'
COMMENT = re.compile(STRING + rb"|//[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
TRAILING_COMMA = re.compile(STRING + rb"|,(?=\s*+[]}])", re.DOTALL)
FILE_REFERENCE = re.compile(r"\{file:([^{}]++)}")
PROMPT_LIMIT = 2**18

# Any other provider is a server of the user's own, so its model is asked for by name on the run's server.
PUBLIC_PROVIDERS = {
    **{name: name for name in ("anthropic", "openai", "google", "azure", "openrouter", "deepseek", "groq", "mistral")},
    **{name: name for name in ("xai", "cerebras", "moonshotai", "huggingface", "vercel")},
    "amazon-bedrock": "bedrock",
    "togetherai": "together",
    "fireworks-ai": "fireworks",
}


def plain_json(content: bytes) -> bytes:
    """Blanks comments and trailing commas, so that an error still names the right line and column."""
    for pattern in (COMMENT, TRAILING_COMMA):
        content = pattern.sub(lambda found: found[1] or re.sub(rb"[^\n]", b" ", found[0]), content)
    return content


def from_podcode(settings: dict[str, Any], file: Path, trusted: bool, problems: dict[str, str]) -> dict[str, Any]:
    """What has the wrong type is passed on as it is, for validation to name. Other faults are added to `problems`."""
    taken: dict[str, Any] = {key: settings[key] for key in ("agent", "harness") if settings.get(key) is not None}
    if isinstance(agents := taken.get("agent"), dict):
        taken["agent"] = {}
        for name, agent in agents.items():
            try:
                if not isinstance(agent, dict):
                    taken["agent"][name] = agent
                elif _lowered(agent).get("disable") is not True:
                    taken["agent"][name] = _agent(agent, file, trusted)
            except CheckreinError as error:
                problems[f"agent.{name}"] = f"{file}: agent.{name}.prompt: {error}"
    if isinstance(chains := taken.get("harness"), dict):
        taken["harness"] = {name: _known(chain, ChainConfig) for name, chain in chains.items()}
    return taken


def _known(entry: Any, model: type[Value]) -> Any:
    """Drops the keys that only podcode uses. A near miss stays to be reported, or a typo would lose a gate."""
    if not isinstance(entry, dict):
        return entry
    known = {
        key: value
        for key, value in entry.items()
        if value is not None and get_close_matches(key.lower(), model.model_fields, cutoff=0.8)
    }
    if isinstance(known.get("chain"), list):
        known["chain"] = [_known(stage, Stage) for stage in known["chain"]]
    if "acceptance" in known:
        known["acceptance"] = _known(known["acceptance"], Acceptance)
    return known


def _agent(agent: dict[str, Any], file: Path, trusted: bool) -> dict[str, Any]:
    known: dict[str, Any] = _known(agent, AgentConfig)
    if isinstance(known.get("model"), str) and "base_url" not in known:
        known["model"] = _model(known["model"])
    if isinstance(known.get("prompt"), str):
        known["prompt"] = FILE_REFERENCE.sub(lambda found: _included(found[1], file, trusted), known["prompt"])
    if isinstance(permission := known.get("permission"), str | dict):
        rules = {"*": permission} if isinstance(permission, str) else _lowered(permission)
        known["permission"] = {key: rule for key in Permission.model_fields if (rule := rules.get(key, rules.get("*")))}
        # Checkrein has rules for commands and edits only. Denying any other tool switches it off.
        denied = [tool for tool, rule in rules.items() if rule == "deny" and tool not in ("*", *known["permission"])]
        if denied and isinstance(tools := known.get("tools", {}), dict):
            known["tools"] = tools | dict.fromkeys(denied, False)
    return known


def _lowered(entry: dict[str, Any]) -> dict[str, Any]:
    """For the words that only podcode knows, which `respell` leaves as they were typed."""
    return {key.lower(): value.lower() if isinstance(value, str) else value for key, value in entry.items()}


def _model(name: str) -> str:
    provider, slash, model = name.partition("/")
    if not slash or ":" in provider:
        return name
    return f"{PUBLIC_PROVIDERS[provider]}:{model}" if provider in PUBLIC_PROVIDERS else model


def _included(reference: str, file: Path, trusted: bool) -> str:
    """A file that came with the project can read only the project's files."""
    try:
        path = (file.parent / Path(reference).expanduser()).resolve()
        if not trusted and not path.is_relative_to(file.parents[1]):
            raise ValueError("it is outside the project")
        if not path.is_file() or path.stat().st_size > PROMPT_LIMIT:
            raise ValueError(f"it is no file of at most {PROMPT_LIMIT // 2**10} KiB")
        return path.read_text("utf-8-sig", errors="replace").strip()
    except (OSError, ValueError, RuntimeError) as error:
        raise CheckreinError(f"{reference} cannot be included: {error}; mend the path") from None
