"""A rough reading of Perl, Ruby, PHP, R, awk and other languages for which the guard has no grammar.

It sees only well-known calls whose argument is written out, as in `system("...")`.
"""

import re

from .. import paths
from ..context import Context
from ..text import UNKNOWN, quote

_STRING = r"""(?:"(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?)"""
_REGEX = r"(?:\bs/(?:\\.|[^/\\\n]){0,200}+|(?<=[ (~]))/(?!\s)(?:\\.|[^/\\\n]){0,200}+/"
# Strings and regular expressions are matched first, so that nothing inside them is taken for a call.
_CALL = re.compile(rf"""{_STRING}|{_REGEX}|([A-Za-z_][\w.:]*+)[ \t]*+(\(?)[ \t]*+((?:{_STRING}[ \t]*+,?[ \t]*+)*+)""")
_COMMANDS = re.compile(r"(^|[.:])(system2?|exec|execSync|shell_exec|passthru|popen|execute|spawn|script)$")
_TREES = re.compile(r"(^|[.:])(rm_rf?|rmtree|remove_tree|remove_dir|remove_entry|rmSync)$")
_FILES = re.compile(r"^(unlink|unlinkSync|File\.(delete|unlink)|FileUtils\.rm(_f)?|file\.remove|os\.remove)$")
_WRITES = re.compile(r"(^|\.)(File\.write|IO\.write|file_put_contents|writeFileSync|File\.binwrite)$")
_COPIES = re.compile(r"^((File|FileUtils|file|os)\.)?(copy|cp|cp_r|rename|move|mv|writeLines|write\.csv|saveRDS)$")
_WIPES = re.compile(r"(\.|::)(delete_all|destroy_all|drop_table|truncate(?=\(\)))\b")
_QUOTED_COMMAND = re.compile(rf"{_STRING}|{_REGEX}|`([^`]++)`|(?:%x|\bqx)[({{]([^(){{}}]++)")
_OPENS = re.compile(r"""\bf?open\b[^;'"]{0,40}(?:['"]>>?(?:['"], *['"])? *([^'"]++)|['"]([^'"]++)['"], *['"][wa])""")
_DELETES = re.compile(r"\bunlink\b|File\.delete|FileUtils\.rm|file\.remove")
_GLOBS = re.compile(r"""(?:\bglob[ (]*['"]|Dir\[['"]|\bunlink <)([^'">]++)""")
_INSTALLS = re.compile(
    r"^((install|remove|update)\.packages|\w+::(install(_\w+)?|pkg_install|pak|restore)|Pkg\.(add|rm|update|instantiate)"
    r"|pkg|Gem\.install|Mix\.install)$"
)


def read_sketch(context: Context, code: str) -> None:
    if code.strip() == UNKNOWN:
        context.hold_unknown("code", "The code that it would run")
    for after_sign, before_mode in _OPENS.findall(code):
        paths.change(context, after_sign or before_mode, "write")
    for pattern in _GLOBS.findall(code) if _DELETES.search(code) else ():
        paths.change(context, pattern, "delete")
    for quoted in _QUOTED_COMMAND.finditer(context.bounded(code)):
        if line := quoted[1] or quoted[2]:
            context.read("shell", line)
    for call in _CALL.finditer(code):
        if call[1]:
            _judge_call(context, call)


def _judge_call(context: Context, call: re.Match[str]) -> None:
    name, parenthesis, arguments = call.groups()
    strings = [each[1:-1] for each in re.findall(_STRING, arguments)]
    first, after = strings[0] if strings else UNKNOWN, call.string[call.end() : call.end() + 20]
    if _INSTALLS.search(name) and (name != "pkg" or re.match("add|rm|up", first)):
        context.hold("install", "install.library", f"{quote(name)} adds, removes or upgrades packages.")
    elif _WIPES.search(name + parenthesis + after[:1]):
        context.hold("destructive", "destructive.library", f"{quote(name)} drops or wipes stored data.")
    elif _TREES.search(name) or (name in ("rm", "unlink") and re.match(r"recursive ?= ?[Tt]", after)):
        paths.change(context, first, "delete", recursive=True)
    elif _COMMANDS.search(name) and strings:
        goes_on = parenthesis and not after.startswith(")")
        context.read("shell", " ".join(strings) + (UNKNOWN if goes_on else ""))
    elif name in ("eval", "system", "shell_exec") and not strings and (parenthesis or re.match(r"[$\w]", after)):
        context.hold_unknown("code", "The code that it would run")
    elif _COPIES.search(name) and len(strings) == 2:
        paths.transfer(context, first, strings[1], move=name.endswith(("rename", "move", "mv")))
    elif strings and (_FILES.search(name) or _WRITES.search(name)):
        paths.change(context, first, "delete" if _FILES.search(name) else "write")
