"""Programs that run code: given inline, on standard input, or in a file."""

import re

from ...actions import Language
from .. import paths
from ..argv import canonical, split
from ..code.sketch import read_sketch
from ..text import NOTHING, UNKNOWN, UNSEEN, Stream
from .invocation import Handler, Invocation

_NODE_VALUED = "-e --eval -p --print -r --require --import --loader --input-type --env-file -C --conditions"
_LANGUAGES: dict[str, Language] = {"sh": "shell", "python": "python", "node": "node", "bun": "node"}
_SUFFIXES: dict[str, Language] = {"py": "python", "js": "node", "mjs": "node", "cjs": "node"}
_INLINE = {"perl": "-e -E", "ruby": "-e", "php": "-r", "lua": "-e", "rscript": "-e", "julia": "-e", "osascript": "-e"}
_INLINE |= {"elixir": "-e", "expect": "-c", "tclsh": "-c", "groovy": "-e"}


def run_file(call: Invocation) -> None:
    """A program that is named by its path may be a script that this run wrote."""
    if not (code := call.context.script(call.program)):
        return
    if language := _language_of(call.program, code):
        call.context.read(language, code, call.words, call.program)
    else:
        read_sketch(call.context, code)


def _language_of(script: str, code: str) -> Language | None:
    """By its first line, or else by its suffix."""
    shebang = code.partition("\n")[0][2:].split() if code.startswith("#!") else []
    for word in shebang:
        if not word.endswith("env") and not word.startswith("-"):
            return _LANGUAGES.get(canonical([word])[0])
    return _SUFFIXES.get(script.rpartition(".")[2], "shell")


def _source(call: Invocation, operands: list[str]) -> str:
    """The code of the script that is named first, or else of standard input."""
    if operands and operands[0] not in ("-", "/dev/stdin"):
        if "://" in operands[0] or re.fullmatch(f"{UNKNOWN}[^./]*", operands[0]):
            call.context.hold_unknown("script", "The script that it would run")
        return call.context.script(operands[0]) or ""
    return call.input()


def _run(call: Invocation, language: Language, code: str, words: list[str]) -> Stream:
    """`words` are the name of the script, and then its arguments."""
    context, (name, *arguments) = call.context, words or [UNKNOWN]
    if not code:  # as at a prompt, where it runs its start-up files and whatever is typed later
        context.runs_unseen_code()
        return UNSEEN
    if code == context.stdin.text:
        context = context.child(stdin=NOTHING)
    return context.read(language, code, arguments, name)


def _shell(call: Invocation) -> Stream:
    # `+x` and `+o name` are options too.
    words = ["-" + word[1:] if word.startswith("+") and index < 4 else word for index, word in enumerate(call.words)]
    arguments = split(words, "-o -O --rcfile --init-file", options_first=True)
    operands = arguments.operands
    if arguments.has("-n --help --version"):
        return NOTHING
    if arguments.has("-c --command") and operands:
        return _run(call, "shell", operands[0], operands[1:])
    if arguments.has("-s"):
        return _run(call, "shell", call.input(), [UNKNOWN, *operands])
    return _run(call, "shell", _source(call, operands), operands)


def _python(call: Invocation) -> Stream:
    own = _count_pythons_words(call.words)
    arguments = split(call.words[:own], "-c -m -W -X", options_first=True)
    rest = [*arguments.operands, *call.words[own:]]
    if arguments.has("-V --version -h --help"):
        return UNSEEN
    if arguments.has("-c"):
        return _run(call, "python", arguments.value("-c"), [UNKNOWN, *rest])
    if module := arguments.value("-m"):
        return _module(call, module, rest)
    _as_program(call, rest)
    return _run(call, "python", _source(call, rest), rest)


def _count_pythons_words(words: list[str]) -> int:
    """Everything after `-c CODE` or `-m MODULE` belongs to the program."""
    for count, word in enumerate(words, start=1):
        if re.match(r"-[A-Za-z]*[cm]", word):
            is_value_next = re.fullmatch(r"-[A-Za-z]*[cm]", word)
            return count + 1 if is_value_next else count
    return len(words)


def _module(call: Invocation, module: str, rest: list[str]) -> Stream:
    stem = module.replace(".", "/")
    for file in (f"{stem}.py", f"{stem}/__main__.py"):
        if call.context.written_text(file):
            return _run(call, "python", call.context.script(file) or "", [file, *rest])
    if module in ("pdb", "cProfile", "profile", "trace", "runpy"):
        return call.context.run(["python", *split(rest, "-o -s -c", options_first=True).operands])
    package = "checkrein" if "checkrein" in module.split(".") else module.partition(".")[0]
    return call.context.run([package, *rest])


def _as_program(call: Invocation, operands: list[str]) -> None:
    """`python manage.py flush` is judged as `manage.py flush` too."""
    name = operands[0].rpartition("/")[2] if operands else ""
    if name in ("manage.py", "setup.py", "get-pip.py", "artisan", "console", "composer.phar", "checkrein", "pip"):
        call.context.run([name, *operands[1:]])


def _node(call: Invocation) -> Stream:
    words = ["-p" if word == "-pe" else word for word in call.words]
    arguments = split(words, _NODE_VALUED, options_first=True)
    if arguments.has("-v --version -h --help -c --check"):
        return UNSEEN
    if arguments.has("-e --eval -p --print"):
        return _run(call, "node", arguments.value("-e --eval -p --print"), [UNKNOWN, *arguments.operands])
    if arguments.has("--run") and arguments.operands:
        return call.context.run(["npm", "run", *arguments.operands])
    code = _source(call, arguments.operands)
    if arguments.operands and arguments.operands[0].endswith(("ts", "tsx")):
        read_sketch(call.context, code)
        return UNSEEN
    return _run(call, "node", code, arguments.operands)


def _sketched(call: Invocation) -> Stream:
    """A language that the guard has no grammar for."""
    inline = _INLINE[call.name]
    # `-pi.bak` is `-pi`, and no cluster of further options.
    words = [re.sub(r"^(-[a-z\d]*?i)[.~_]\S*$", r"\1", word) for word in call.words]
    if call.name == "php" and "--" in words:  # what follows is never the script's name
        words = words[: words.index("--")]
    arguments = split(words, f"{inline} -I -M -r -F", options_first=call.name != "perl")
    if arguments.has("-v --version --help") and not arguments.has(inline):
        return UNSEEN
    if call.name == "rscript" and arguments.operands[:2] in (["CMD", "INSTALL"], ["CMD", "REMOVE"]):
        call.context.hold("install", "install.r", "It adds or removes an R package.")
    if "CPAN" in arguments.values("-M") and "install" in arguments.value(inline):
        call.context.hold("install", "install.perl", "It installs a Perl module.")
    _as_program(call, arguments.operands)
    codes = arguments.values(inline)
    read_sketch(call.context, "\n".join(codes) if codes else _source(call, arguments.operands))
    if call.name in ("perl", "ruby") and arguments.has("-i"):
        for name in arguments.operands if codes else arguments.operands[1:]:
            paths.change(call.context, name, "write")
    return UNSEEN


def _powershell(call: Invocation) -> Stream:
    """Its simple statements read like commands, and the tables know the common cmdlets."""
    arguments = split([word.lower() if word.startswith("-") else word for word in call.words], "-executionpolicy")
    if arguments.has("-encodedcommand -enc -ec"):
        call.context.hold_unknown("code", "The code that it would run")
    elif not arguments.has("-version -help --version"):
        start = arguments.positions[0] if arguments.operands else len(call.words)
        is_inline = arguments.has("-command") or "-c" in call.words[:start]
        rest = call.words[start:]
        code = " ".join(rest) if is_inline and rest != ["-"] else _source(call, arguments.operands)
        for statement in re.split(r"[;|{}()\n]", re.sub(r"""'[^']*'|"[^"]*\"""", _as_one_word, code)):
            call.context.run(statement.split())
    return UNSEEN


def _as_one_word(string: re.Match[str]) -> str:
    return re.sub(r"[\s;|{}()>]", "_", string[0][1:-1])


def _django(call: Invocation) -> None:
    if call.operands[:1] == ["shell"]:
        _run(call, "python", call.arguments.value("-c --command") or call.input(), [])
    elif call.operands[:1] == ["dbshell"]:
        call.context.run(["psql", *call.operands[1:]])


def _console(call: Invocation) -> None:
    """`rails runner` and `artisan tinker`."""
    if call.operands[:1] in (["runner"], ["r"], ["tinker"]):
        read_sketch(call.context, "\n".join([*call.operands[1:], *call.arguments.values("--execute")]))


_INTERPRETERS: dict[str, Handler] = {"sh": _shell, "python": _python, "node": _node, "pwsh": _powershell}
NAMES = frozenset([*_INTERPRETERS, *_INLINE])
HANDLERS = _INTERPRETERS | dict.fromkeys(_INLINE, _sketched) | {"django-admin": _django, "rails artisan": _console}
