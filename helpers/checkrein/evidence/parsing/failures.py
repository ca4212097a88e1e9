"""Boils a failing output down: to the part that helps a repair, and to a digest that tells one failure from another."""

import hashlib
import re

from .screen import matches, plain

_TROUBLE = (
    r"=++ (?:FAILURES|ERRORS) |(?:FAIL|ERROR): |Traceback \(|failures:$|Failures:$|There (?:was|were) \d++ |\[ERROR\] "
    r"| *+(?:● |--- FAIL|not ok |✖ |⎯++ Failed|\d++ failing$|1\) (?:Failure|Error):)|error(?:\[\w++\])?: |panic: "
    r"|[^\s:]++:(?:\d++:){0,2} (?:- )?error"
)
_NOISE = re.compile(
    r"\n(?: *+(?:at .{0,300}?(?:node:|node_modules/)|async .{0,80}?\(node:|[\w.]++ \(node:|[✓✔] |--- PASS|=== RUN)"
    r"|\[INFO\]|\[ERROR\] (?:$|-> \[Help|\[Help|To see the full|Re-run Maven|For more information|Please refer to)"
    r"|\tat (?:org\.junit|org\.apache\.maven|java\.base)|test \S++ \.\.\. ok$|\S++ PASSED\b).*+",
    re.MULTILINE,
)
_RULED_LINE = re.compile(r"([=_⎯*!-])\1{8,}")
_GAP = "\n[...]\n"
_LINE_COMPARED = 2000

# Lines on which a number may be what a test asserted, so that even a duration or a date is kept.
_ASSERTION = re.compile(r"^E |^\s*+[-+] |(?i:assert|expect|actual|received|\b(?:got|want|left|right)\b)| [!=]= ")
_VOLATILE = re.compile(
    r"0x[0-9a-fA-F]{9,}+|(?<= at )0x[0-9a-fA-F]++|(?<=@)[0-9a-f]{6,8}\b"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?<= id=')\d++"
    r"|(?:/private)?(?:/var/folders/[^/\s]++/[^/\s]++/T|(?:/var)?/tmp)/[^\s'\":,)]*+"
    r"|(?:localhost|127\.0\.0\.1):\d{5}\b|(?<=\w-)[0-9a-f]{16}\b"
    # The timing fields of JSON, XML and TeamCity reports.
    r"|\b(?i:(?:run_|start|end)?time(?:InSec|stamp)?|duration|elapsed|start(?:At)?|end|flowId)"
    r"(?:\": ?\"?|=[\"'])[\d.:TZe+-]++|\\t[\d.]++s\\n| \([\d.]++s\)\\n"
)
_TEST_TIME = re.compile(r" \(?\d[\d.]{0,20}+ ?m?s\)?$")
_RUN_DETAILS = re.compile(
    r"(?<![\w.])\d[\d.]{0,20}+ ?(?:[mµn]?s|secs?|seconds?|m|min|wallclock secs|runs/s|assertions/s|[KM]i?B)\b"
    r"|\b\d{4}-\d\d-\d\d(?:T|\b)|(?<!\d)\d\d?:\d\d[:.][\d:.,]++Z?|\[ *+\d++%\]|\[?gw\d++\]?"
    r"|\[\d++/\d++\]|\+0x[0-9a-f]++"
    r"|(?i:seed|pid|goroutine|duration_ms|thread|process|node:)[\"=: -]{0,3}\d[\d.]*+|(?<=' )\(\d++\)"
    r"|^ *+(?:\d++\) |(?:not )?ok \d++|\d++/\d++ Test|Start ++\d++)"
)
# Progress, and what is printed only when a build is cold or a test is slow.
_INCIDENTAL = re.compile(
    r"(?:\S++ )?[.FEsSxXR*]++ *+(?:\[ *+\d++%\]|\d++ / \d++ .*+)?$|ok |Files=\d|Time: |Duration |\S++: (?:OK|FAIL) "
    r"|(?:Compiling|Checking|Download(?:ing|ed)|Blocking|Building|Updating|Locking|Finished|go: downloading) "
    r"|npm (?:error|ERR!) A complete log|[\d.]++s (?:call|setup|teardown) |(?:rootdir|cachedir): "
)


def excerpt(output: str, limit: int) -> str:
    """At most `limit` characters: from the first sign of trouble, and the end, where runners sum up."""
    text = _RULED_LINE.sub(r"\1\1\1", _NOISE.sub("", plain(output)))
    if len(text) > limit and (trouble := next(matches(_TROUBLE, text), None)):
        text = text[trouble.start() :]
    text = re.sub(r"\n{3,}", "\n\n", text).strip("\n")
    if len(text) <= limit:
        return text
    room = limit - len(_GAP)
    if room < 3:
        return text[: max(limit, 0)]
    head, tail = text[: room - room // 3], text[-(room // 3) :]
    return (head.rpartition("\n")[0] or head) + _GAP + (tail.partition("\n")[2] or tail)


def signature(output: str) -> str:
    """The same for two runs that fail alike, whatever their timings, addresses, temporary paths, seeds and order."""
    lines = {_steady(line.strip()[:_LINE_COMPARED]) for line in set(_NOISE.sub("", plain(output)).split("\n"))} - {""}
    return hashlib.sha256("\n".join(sorted(lines)).encode(errors="replace")).hexdigest()


def _steady(line: str) -> str:
    if _INCIDENTAL.match(line):
        return ""
    line = _VOLATILE.sub("", _RULED_LINE.sub("", line))
    if line.startswith(("✖", "✕", "\u00d7", "--- FAIL")):
        return _TEST_TIME.sub("", line)
    return line if _ASSERTION.search(line) else " ".join(_RUN_DETAILS.sub("", line).split())
