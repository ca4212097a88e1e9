"""Files that hold both source and tests, such as package.json with its test script, or Rust with inline tests."""

import json
import re
from typing import Any, NamedTuple

from ..records.evidence import Check
from . import inline
from .files import Files, name_of, parent
from .scripts import TYPE_SCRIPTS, named_in, package_scripts, reached

_PACKAGE_KEYS = ("jest", "mocha", "ava", "tap", "vitest", "nyc", "c8")
_TOOLS = {"test": ("pytest", "coverage", "tox"), "typecheck": ("mypy", "pyright")}
_GRADLE_DEPENDENCY = re.compile(r"(?m)^[ \t]*+(?:\w*(?:[iI]mplementation|Only|[aA]pi)\b|version\b).*+")
_MAVEN_TESTING = re.compile(r"(?s)(?:surefire|failsafe)-plugin.*?</plugin>|<(?:skip|maven\.test|test)[^>]*+>[^<]*+")


class Sides(NamedTuple):
    """Each in a form that compares."""

    source: object = None
    """None where it cannot be parted from the tests."""
    tests: object = None


def sides(check: Check, files: Files, path: str) -> Sides:
    name, tools = name_of(path), _TOOLS[check.kind]
    if name == "package.json":
        return Sides(*_package_sides(check, files, path))
    if name == "pyproject.toml":
        return Sides(tests=[files.table(path, "tool", tool) for tool in tools])
    if name == "setup.cfg":
        section = rf"(?m)^\[(?:tool:)?(?:{'|'.join(tools)}).*+(?:\n(?!\[).*+)*+"
        return Sides(tests=re.findall(section, files.text(path) + "\n"))
    if check.kind == "typecheck":
        return Sides()
    if name.endswith(".rs"):
        return Sides(*(side.strip() for side in inline.separate(files.text(path))))
    return Sides(tests=_runner_settings(files, path))


def joined(check: Check, path: str, source: Files, tests: Files) -> str:
    """The source side of one snapshot's file, with the test side of another's."""
    if path.endswith(".rs"):
        return f"{inline.separate(source.text(path))[0]}\n{inline.separate(tests.text(path))[1]}\n"
    ours, theirs = _package_sides(check, source, path)[0], _package_sides(check, tests, path)[1]
    return json.dumps(ours | theirs | {"scripts": ours["scripts"] | theirs["scripts"]}, indent=2) + "\n"


def _package_sides(check: Check, files: Files, path: str) -> tuple[dict[str, Any], dict[str, Any]]:
    whole, scripts = files.table(path), package_scripts(files, parent(path))
    usual, keys = (("test",), _PACKAGE_KEYS) if check.kind == "test" else (TYPE_SCRIPTS, ())
    own = reached(scripts, (*usual, *named_in(check.command, scripts)))
    rest = {name: body for name, body in scripts.items() if name not in own}
    return (
        {key: value for key, value in whole.items() if key not in keys} | {"scripts": rest},
        {key: value for key, value in whole.items() if key in keys} | {"scripts": own},
    )


def _runner_settings(files: Files, path: str) -> list[str] | None:
    name = name_of(path)
    if name.startswith("vite.config."):
        return re.findall(r"(?s)\btest\s*+:.*", files.text(path))
    if name.endswith((".gradle", ".gradle.kts")):
        return _GRADLE_DEPENDENCY.sub("", files.text(path)).split()
    return _MAVEN_TESTING.findall(files.text(path)) if name == "pom.xml" else None
