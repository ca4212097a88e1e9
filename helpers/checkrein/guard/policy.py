"""What the config and the chat mean for the guard, with or without a run."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pluggy

from ..actions import Finding
from ..config import Config, user_config_folder
from ..host import Chat
from .rules import Rule
from .scene import Scene
from .text import has_wildcard

_SETTINGS_IN_PROJECT = (".checkrein", ".podcode/config.json", ".a0proj")


def scene_of(chat: Chat, config: Config, hook: pluggy.HookRelay, root: Path | None = None) -> Scene:
    """The scene before any run has changed a file. `root` is a worker's copy of the project."""
    root, settings = root or chat.root, user_config_folder()
    extra = chain(config.guard_rules, *hook.guard_rules())
    return Scene(
        root=root,
        cwd=root,
        home=Path.home(),
        protected=config.protected_paths,
        other_roots=[chat.root, *filter(None, [chat.host_root])],
        private=[
            chat.state,
            settings / "checkrein",
            settings / "podcode/config.json",
            *chat.guarded,
            *(folder / name for folder in {root, chat.root} for name in _SETTINGS_IN_PROJECT),
        ],
        free=[chat.folder("scratch"), chat.folder("outputs")],
        rules=[
            Rule(each.id, each.command, each.category, each.reason or f"The rule {each.id} asks.") for each in extra
        ],
    )


def watched_places(root: Path, config: Config) -> set[Path]:
    """Where protected files are known to be without a search. Agent Zero itself writes to the rest of `.a0proj`."""
    places = {root / ".checkrein", root / ".a0proj/plugins", user_config_folder().resolve() / "checkrein/config.json"}
    for pattern in config.protected_paths:
        name = pattern.strip("/")
        if name and not pattern.startswith("!") and "**" not in pattern:
            places.update(root.glob(name) if has_wildcard(name) else [root / name])
    return places


def in_force(findings: Iterable[Finding], config: Config) -> list[Finding]:
    """Without those whose category is switched off. A rule that the user wrote always holds."""
    switches = {
        "install": config.dependency_install_requires_checkpoint,
        "destructive": config.destructive_actions_require_checkpoint,
        "git": config.git_mutations_require_checkpoint,
    }
    own = {rule.id for rule in config.guard_rules}
    return [finding for finding in findings if switches.get(finding.category, True) or finding.rule in own]
