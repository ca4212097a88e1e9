"""Package scripts and make targets."""

import json
import re
from collections.abc import Iterator

from ..argv import without_leading
from ..context import Context
from ..text import NOTHING, UNKNOWN, words
from .invocation import Handler, Invocation

_RUN = words("run run-script rum urn task")
_NPM_SHORTHANDS = {"t": "test", "tst": "test"}
_YARN_SCOPES = words("workspace workspaces")
_LOCAL_TOOLS = words(
    "prisma rimraf playwright cypress prettier eslint biome knex sequelize sequelize-cli typeorm cdk wrangler sst"
    " serverless supabase vercel firebase lerna expo ng node tsx ts-node"
)
_TARGET = re.compile(r"(?m)^([^\s:#=][^:#=\n]*)::?(?!=)([^\n]*)\n((?:(?:[\t ][^\n]*|#[^\n]*|)\n)*+)")
_SETTING = re.compile(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*(.*)$")
_REFERENCE = re.compile(r"(?<!\$)\$[({](\w+)[)}]")
_COMPUTED = re.compile(r"(?<!\$)\$(?:[@<^*?]|\((?!shell )[^()]*\))")


def _package_manager(call: Invocation) -> None:
    operands = call.operands
    context = call.context.child(cwd=call.arguments.value("--prefix -C --dir --cwd"), stdin=NOTHING)
    if not operands:
        return
    if call.name == "yarn" and operands[0] in _YARN_SCOPES and operands[1:2] != ["focus"]:
        if operands[2:]:
            context.run(["yarn", *call.words_from(2)])
        return
    if call.name in ("bun", "deno") and _runs_source(call):
        return
    name, *rest = call.words_from(1 if operands[0] in _RUN and operands[1:] else 0)
    name = _NPM_SHORTHANDS.get(name, name)
    if name in _LOCAL_TOOLS and call.name != "npm":
        context.run([name, *rest])
    _run_script(context, name, [word for word in rest if word != "--"])


def _runs_source(call: Invocation) -> bool:
    """Judges `bun` or `deno` as an interpreter. False if it is used as a package manager."""
    operands = without_leading("run", call.operands)
    if call.arguments.has("-e --eval") or operands[:1] == ["eval"]:
        call.context.run(["node", "-e", call.operands[-1]])
    elif operands and "://" in operands[0]:
        call.context.hold_unknown("download", "The code that it would download and run")
    elif operands and operands[0].endswith((".js", ".mjs", ".cjs", ".ts", "-")):
        call.context.run(["node", *operands])
    else:
        return False
    return True


def _run_script(context: Context, name: str, arguments: list[str]) -> None:
    """The user's own scripts are followed too, since they may start one that this run wrote."""
    try:
        scripts = json.loads(context.written_text("package.json", or_users=True) or "{}")["scripts"]
        codes = [scripts.get(each) for each in (f"pre{name}", name, f"post{name}")]
    except (ValueError, LookupError, TypeError, AttributeError):
        return  # It has no scripts, or the package manager cannot read it either.
    for code, extra in zip(codes, ([], arguments, []), strict=True):
        if isinstance(code, str):
            context.script("package.json")
            context.read("shell", f'{code} "$@"' if extra else code, extra)


def _make(call: Invocation) -> None:
    context = call.context.child(cwd=call.arguments.value("-C --directory"), stdin=NOTHING)
    names = call.arguments.values("-f --file") or ["GNUmakefile", "makefile", "Makefile"]
    file = next((name for name in names if context.written_text(name) is not None), None)
    if file is None or call.arguments.has("-n --just-print"):
        return
    text = (context.script(file) or "").replace("\r\n", "\n").replace("\\\n", " ") + "\n"
    settings = {"MAKE": "true", "CC": "cc", "CXX": "c++", "RM": "rm -f"} | dict(_SETTING.findall(text))
    settings |= dict(word.split("=", 1) for word in call.operands if "=" in word)
    for line in _recipes(text, [word for word in call.operands if "=" not in word]):
        context.read("shell", _as_shell(context, line, settings))


def _as_shell(context: Context, line: str, settings: dict[str, str]) -> str:
    """A line of a recipe as make would hand it to the shell."""
    for _ in range(4):  # Settings refer to one another, but seldom more deeply than this.
        line = _REFERENCE.sub(lambda match: context.bounded(settings.get(match[1], UNKNOWN)), line)
    return _COMPUTED.sub(UNKNOWN, line).replace("$$", "$").replace("$(shell ", "$(")


def _recipes(makefile: str, goals: list[str]) -> Iterator[str]:
    """The command lines of these targets, or of the first one, and of all that they depend on."""
    rules = {name: (needs, recipe) for names, needs, recipe in _TARGET.findall(makefile) for name in names.split()}
    pending = goals or [name for name in rules if not name.startswith(".")][:1]
    while pending:
        needs, recipe = rules.pop(pending.pop(), ("", ""))
        pending += needs.split()
        yield from (line.lstrip("\t @-+") for line in recipe.splitlines() if line.startswith("\t"))


HANDLERS: dict[str, Handler] = {"npm yarn pnpm bun deno": _package_manager, "make": _make}
