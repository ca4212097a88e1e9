"""Takes over the settings and rules of the Agent Harness plugin, whose files are only ever read."""

import json
from collections.abc import Iterator, Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...config import Config, read_layer
from ...config.layers import Settings
from ...config.model import AcceptedRule
from ...errors import CheckreinError
from . import settings

PLUGIN = "agent_harness"
MARKER = ".imported"
BOTH_ENABLED = (
    "Agent Harness is enabled too. The two plugins offer tools of the same names, so a run may reach the wrong one. "
    "Open Plugins and switch Agent Harness off; its own files stay as they are."
)
ONLY_HERE = (
    "Checkrein is on here but off globally, so Agent Zero offers neither /harness nor the canvas, and nothing can be "
    "approved. Open Plugins and switch it on globally, then off for each project or profile that does not want it."
)
THEIR_DEFAULTS: Mapping[str, Any] = {
    "default_deep_mode": "pro",
    "ambient_assist_enabled": True,
    "dependency_install_requires_checkpoint": True,
    "destructive_actions_require_checkpoint": True,
    "git_mutations_require_checkpoint": True,
    "protected_paths": ["agent.py", "initialize.py", "usr/plugins/"],
    "max_auto_edit_files": 8,
    "mode_policies.flash.repair_limit": 0,
    "mode_policies.standard.repair_limit": 1,
    "mode_policies.pro.repair_limit": 1,
    "mode_policies.ultra.repair_limit": 3,
    "mode_policies.ultra.subagent_limit": 3,
    "cost_tracking_enabled": True,
    "token_budget": 0,
    "memory_curation_enabled": True,
    "workspace_enabled": True,
    "show_status_ui": True,
}


def conflict(project: str | None, profile: str | None) -> str | None:
    """What to tell the user if the host's switches get in Checkrein's way, in a project and profile that have it on."""
    if not settings.is_enabled(None, None):
        return ONLY_HERE
    return BOTH_ENABLED if settings.is_enabled(project, profile, PLUGIN) else None


def import_agent_harness() -> list[str]:
    """Returns notes for the user. An update imports nothing again, so what the user has removed stays removed."""
    from helpers import plugins

    marker = Path(plugins.find_plugin_dir(settings.PLUGIN), MARKER)
    if marker.exists():
        return []
    targets = {
        Path(asset["path"]): Path(
            plugins.determine_plugin_asset_path(
                settings.PLUGIN, asset["project_name"], asset["agent_profile"], settings.FILE
            )
        )
        for asset in plugins.find_plugin_assets(settings.FILE, plugin_name=PLUGIN)
    }
    notes = import_files(targets)
    marker.touch()
    return notes


def import_files(targets: Mapping[Path, Path]) -> list[str]:
    """Adds each of Agent Harness's files to Checkrein's file of the same scope. What is set there already wins."""
    notes: list[str] = []
    read = {}
    for source, target in targets.items():
        try:
            read_layer(target)
            theirs = read_layer(source).settings
        except CheckreinError as error:
            notes.append(f"Not imported: {error}")
        else:
            read[source] = dict(_values(theirs, source, notes)), list(_rules(theirs, source, notes))
    # Its form saves every key. A default counts as a choice only where it takes back another scope's change.
    chosen = {key for values, _ in read.values() for key, value in values.items() if value != THEIR_DEFAULTS[key]}
    for source, (values, rules) in read.items():
        taken = {key: value for key, value in values.items() if key in chosen}
        if taken or rules:
            _add(targets[source], taken, rules)
            notes.append(f"Imported {len(taken)} setting(s) and {len(rules)} rule(s) from {source}.")
    return notes


def _values(theirs: Settings, source: Path, notes: list[str]) -> Iterator[tuple[str, Any]]:
    for key in THEIR_DEFAULTS:
        steps = key.split(".")
        try:
            stated = _put({}, steps, reduce(getitem, steps, theirs))
            yield key, reduce(getitem, steps, Config.model_validate(stated).settings())
        except (KeyError, TypeError):
            continue
        except ValidationError as error:
            notes.append(f"Not imported: {key} in {source} ({error.errors()[0]['msg']}).")


def _rules(theirs: Settings, source: Path, notes: list[str]) -> Iterator[Settings]:
    rules = theirs.get("accepted_rules") or []
    for number, rule in enumerate(rules if isinstance(rules, list) else [rules], 1):
        stated = rule if isinstance(rule, dict) else {"rule_text": rule}
        known = {key: stated[key] for key in AcceptedRule.model_fields if stated.get(key) is not None}
        try:
            yield AcceptedRule.model_validate({"source": PLUGIN, **known}).model_dump()
        except ValidationError as error:
            notes.append(f"Not imported: rule {number} in {source} ({error.errors()[0]['msg']}).")


def _add(target: Path, values: Settings, rules: list[Settings]) -> None:
    own = read_layer(target).settings
    for key, value in values.items():
        _put(own, key.split("."), value)
    held = own.get("accepted_rules", [])
    texts = {rule["rule_text"].lower() for rule in held}
    if new := [rule for rule in rules if rule["rule_text"].lower() not in texts]:
        own["accepted_rules"] = [*held, *new]
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(json.dumps(own, indent=2), "utf-8")


def _put(into: Settings, steps: list[str], value: object) -> Settings:
    """Sets a nested key that is not set yet."""
    inner = into
    for step in steps[:-1]:
        inner = inner.setdefault(step, {})
    inner.setdefault(steps[-1], value)
    return into
