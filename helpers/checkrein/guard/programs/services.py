"""Clients of databases, web services and other processes."""

import re
from collections.abc import Iterable

from .. import paths
from ..context import Context
from ..text import UNKNOWN, has_wildcard, quote
from .invocation import Handler, Invocation

_LITERALS = re.compile(r"'(?:[^']|'')*+'|\"(?:[^\"\n]|\"\")*+\"|--[^\n]*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
_SEPARATORS = re.compile(
    r";|\$\$|\b(?:BEGIN|THEN|LOOP)\b|(?<=NULL )(?=DROP )|(?<=\) )(?=DELETE |DROP )|^GO$|^[\\.].*",
    re.IGNORECASE | re.MULTILINE,
)
_DROPS = re.compile(
    r"DROP (?!TEMP)\w|TRUNCATE \S|FLUSH_?(ALL|DB)\b|ALTER TABLE (IF EXISTS )?\S+ DROP (?!CONSTRAINT|INDEX|FOREIGN|KEY)"
)
_TOUCHES_ROWS = re.compile(r"DELETE (\S+ )?FROM |UPDATE \S+ SET ")
_NARROWED = re.compile(r"\bWHERE\b(?! (1 ?= ?1|TRUE|1)$)")
_WIPES_DOCUMENTS = re.compile(r"\bDETACH DELETE\b|\._?DROP(DATABASE)?\(|\.(DELETEMANY|REMOVE)\( ?(\{ ?\})? ?\)")
_OWN_API = re.compile(
    r"/api/(plugins/checkrein|(csrf_token|message(_async|_queue_\w+)?|settings_[gs]et|plugins)(?![\w/.-]))"
)
_STORE_URL = re.compile(r":(9200|5984|6333|8983|7700|8086)\b|/_all\b|\*")
_PACKAGE_MODULES = re.compile(r"(^|\.)(apt|yum|dnf|package|pip|npm|gem|homebrew|pacman|apk)$")


def judge_statements(context: Context, text: str) -> None:
    """SQL, and the languages of MongoDB, Redis and Neo4j."""
    for statement in _SEPARATORS.split(_LITERALS.sub(_blank, text)):
        plain = " ".join(statement.upper().split())
        every_row = _TOUCHES_ROWS.match(plain) and not _NARROWED.search(plain)
        if every_row or _DROPS.match(plain) or _WIPES_DOCUMENTS.search(plain):
            context.hold("destructive", "destructive.statement", f"{quote(statement)} drops or wipes stored data.")


def _blank(literal: re.Match[str]) -> str:
    return "''" if literal[0][0] in "'\"" else " "


def judge_request(context: Context, method: str, url: str) -> None:
    """Deleting one item of an application is everyday work. Deleting an index or anything remote is not."""
    is_local = re.match(r"(\w+://)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|testserver)\b|/", url)
    if (method.upper() == "DELETE" and (_STORE_URL.search(url) or not is_local)) or "_delete_by_query" in url:
        context.hold("destructive", "destructive.request", f"It asks {quote(url)} to delete data.")


def judge_reach(context: Context, arguments: Iterable[str]) -> None:
    """Holds a program that is handed Checkrein's API, state or config."""
    for word in arguments:
        if "/api/" in word and _OWN_API.search(word) and not re.search(r"\s", word.strip()):
            context.hold("protected", "protected.checkrein-api", f"It calls {quote(word)}, where only you may decide.")
        elif "checkrein" in word and context.scene.zone(context.resolve(word.rpartition("=")[2])) == "private":
            context.hold("protected", "protected.checkrein-files", f"It opens {quote(word)}, which is Checkrein's own.")


def _database(call: Invocation) -> None:
    if ":memory:" in call.operands:
        return
    files = call.arguments.values("-f --file -i -init")
    inline = [value for values in call.arguments.options.values() for value in values]
    for text in [*inline, *call.operands, call.input(), *(call.context.script(name) or "" for name in files)]:
        judge_statements(call.context, text)
        for code in re.findall(r"(?m)^\s*(?:\\!|\.shell|\.system) (.*)", text):
            call.context.read("shell", code)
        for name in re.findall(r"(?m)^\s*(?:\\o|\.output|\.once|\.backup|\.save) +([^\s|-]\S*)$", text):
            paths.change(call.context, name.strip("'\""), "write")


def _redis(call: Invocation) -> None:
    verb, *keys = [word.lower() for word in call.operands] or [""]
    in_script = verb == "eval" and re.search(r"call\(.(flush|del\b|unlink)", "".join(keys))
    if in_script or (verb in ("del", "unlink") and any(map(has_wildcard, keys))):
        call.context.hold("destructive", "destructive.database", "It deletes keys wholesale.")
    judge_statements(call.context, verb or call.input().replace("\n", ";"))


def _file_transfer(call: Invocation) -> None:
    """`sftp` and `lftp` delete files as a shell on that machine would."""
    for line in re.split(r"[;\n]", "\n".join([call.input(), *call.arguments.values("-e -c")])):
        if re.match(r"\s*(rm|rmdir) ", line):
            call.context.run(["ssh", "host", line])


def _httpie(call: Invocation) -> None:
    if len(call.operands) > 1:
        judge_request(call.context, call.operands[0], re.sub("^:", "localhost:", call.operands[1]))


def _kill(call: Invocation) -> None:
    targets = list(call.words)
    signal = targets.pop(0) if targets and targets[0].startswith("-") else ""
    if signal in ("-s", "-n") and targets:
        signal = f"-{targets.pop(0)}"
    listed = any(has_wildcard(target) and UNKNOWN not in target for target in targets)
    if signal not in ("-0", "-l", "-HUP") and (listed or not {"-1", "0", "1"}.isdisjoint(targets)):
        call.context.hold("destructive", "destructive.kill", "It stops processes wholesale.")


def _ansible(call: Invocation) -> None:
    module, arguments = call.arguments.value("-m", "command"), call.arguments.value("-a --args")
    if call.arguments.has("-C --check"):
        return
    if module.rpartition(".")[2] in ("command", "shell", "raw"):
        call.context.run(["ssh", "host", arguments])
    elif _PACKAGE_MODULES.search(module):
        call.context.hold("install", "install.system", "It changes the packages of other machines.")
    elif "state=absent" in arguments or module.endswith("reboot"):
        call.context.hold(
            "destructive", "destructive.system", "It removes something from other machines, or restarts them."
        )


def _tmux(call: Invocation) -> None:
    if call.operands[:1] in (["send-keys"], ["send"]):
        option_before = call.arguments.doubtful
        typed = [word for index, word in enumerate(call.operands[1:], start=1) if option_before.get(index) != "-t"]
        call.context.read("shell", "".join("\n" if word in ("Enter", "C-m") else word for word in typed))


HANDLERS: dict[str, Handler] = {
    "psql mysql sqlite3 duckdb mongosh cqlsh sqlcmd sqlplus clickhouse clickhouse-client cockroach": _database,
    "cypher-shell mysqlsh sqlite-utils rqlite isql snow dolt surreal arangosh": _database,
    "bq snowsql trino presto hive beeline spark-sql influx usql turso wrangler heroku nc": _database,
    "redis-cli": _redis,
    "sftp lftp": _file_transfer,
    "http": _httpie,
    "kill": _kill,
    "ansible": _ansible,
    "tmux": _tmux,
}
