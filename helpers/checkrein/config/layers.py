"""Reads config files and merges them, key by key, later places winning."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..environment import xdg_folder
from ..errors import CheckreinError
from ..validation import Invalid, respell, validate
from .agents import AgentConfig, ChainConfig
from .model import Config
from .podcode import from_podcode, plain_json
from .trust import confine

APPS = ("podcode", "checkrein")
SIZE_LIMIT = 4 * 2**20
UNITED_LISTS = {"accepted_rules": "rule_text", "guard_rules": "id"}

Settings = dict[str, Any]


@dataclass(frozen=True)
class Layer:
    source: str
    settings: Settings
    trusted: bool = True
    """False for a file that came with the project."""
    podcode: bool = False


def user_config_folder() -> Path:
    return xdg_folder("XDG_CONFIG_HOME", ".config")


def file_layers(root: Path, read_project: Callable[[str], bytes | None] | None = None) -> list[Layer]:
    """The user's files, then the project's. `read_project` stands in for the disk, to read them as of a ref."""
    layers = [read_layer(user_config_folder() / app / "config.json") for app in APPS]
    for name in (f".{app}/config.json" for app in APPS):
        layers.append(_layer(root / name, read_project(name) if read_project else _read(root / name), trusted=False))
    return layers


def read_layer(path: Path) -> Layer:
    """One of the user's own files. A missing one sets nothing."""
    return _layer(path, _read(path), trusted=True)


def resolve(layers: Iterable[Layer]) -> Config:
    merged = Config().settings()
    sources: dict[str, str] = {}
    problems: dict[str, str] = {}
    warnings: list[str] = []
    models: dict[bool, dict[str, str]] = {True: {}, False: {}}  # by whether the file is the user's own
    for layer in layers:
        if not layer.settings:
            continue
        settings = _checked(layer, problems)
        if not layer.trusted:
            warnings += [f"{layer.source}: {note}" for note in confine(settings, merged)]
        sources |= {f"{kind}.{name}": layer.source for kind in ("agent", "harness") for name in settings.get(kind, ())}
        models[layer.trusted] |= dict.fromkeys(_models(settings), layer.source)
        merged = _merge(merged, settings)
    # A bad chain, or a bad agent of podcode's, is an error only for the run that selects it.
    for kind, model in (("agent", AgentConfig), ("harness", ChainConfig)):
        for name, definition in list(merged[kind].items()):
            key = f"{kind}.{name}"
            try:
                validate(model, definition, under=key)
            except Invalid as error:
                problems[key] = f"{sources[key]}: {error}"
                del merged[kind][name]
    project_models = {model: source for model, source in models[False].items() if model not in models[True]}
    found = {"sources": sources, "problems": problems, "warnings": warnings, "project_models": project_models}
    return Config.model_validate(merged | found)


def _models(settings: Settings) -> list[str]:
    return [
        str(agent["model"])
        for agent in settings.get("agent", {}).values()
        if isinstance(agent, dict) and "model" in agent
    ]


def _read(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(SIZE_LIMIT + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise CheckreinError(f"{path} cannot be read ({error.strerror}). Make it a readable file.") from None


def _layer(path: Path, content: bytes | None, *, trusted: bool) -> Layer:
    podcode = path.parent.name in ("podcode", ".podcode")
    return Layer(str(path), _parse(path, content, podcode), trusted, podcode)


def _parse(path: Path, content: bytes | None, podcode: bool) -> Settings:
    if content is None or not content.strip():
        return {}
    if len(content) > SIZE_LIMIT:
        raise CheckreinError(f"{path} is larger than {SIZE_LIMIT // 2**20} MiB. Shorten it.")
    try:
        settings = json.loads(plain_json(content) if podcode else content)
    except (ValueError, RecursionError) as error:
        raise CheckreinError(f"{path} is not valid JSON: {error}. Mend it or remove it.") from None
    if not isinstance(settings, dict):
        raise CheckreinError(f'{path} must hold one JSON object, such as {{"token_budget": 50000}}.')
    return settings


def _checked(layer: Layer, problems: dict[str, str]) -> Settings:
    """A private copy of the layer's settings, valid in all but the entries that `resolve` judges one by one."""
    settings: Settings = respell(Config, json.loads(json.dumps(layer.settings)))
    settings.pop("$schema", None)
    if layer.podcode:
        settings = respell(Config, from_podcode(settings, Path(layer.source), layer.trusted, problems))
    lenient = ("agent", "harness") if layer.podcode else ("harness",)
    try:
        validate(Config, {**settings, **{kind: {} for kind in lenient if isinstance(settings.get(kind), dict)}})
        _check_patterns(settings.get("protected_paths", []))
    except Invalid as error:
        raise CheckreinError(f"{layer.source}: {error}") from None
    return settings


def _check_patterns(patterns: list[str]) -> None:
    """A pattern that does not compile would make the guard hold every write."""
    for index, pattern in enumerate(patterns):
        from pathspec import GitIgnoreSpec  # slow to import, and few users set a pattern

        try:
            GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error):
            raise Invalid(f"protected_paths[{index}]: {pattern!r} is no gitignore pattern; mend or remove it") from None


def _merge(base: Settings, over: Settings) -> Settings:
    merged = dict(base)
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merge(base[key], value)
        elif key in UNITED_LISTS and isinstance(value, list) and isinstance(base.get(key), list):
            merged[key] = list({item[UNITED_LISTS[key]].lower(): item for item in [*base[key], *value]}.values())
        else:
            merged[key] = value
    return merged
