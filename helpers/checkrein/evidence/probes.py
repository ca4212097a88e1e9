"""Whether a pass means what it seems to. A probe spoils some files in a copy, and the check must notice."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from ..phrasing import listed
from ..records.evidence import Check
from .bench import Bench
from .files import Files, join
from .naming import is_code
from .scripts import drivers, is_named_as_a_check, package_scripts
from .splitting import Split
from .trials import Trial

PURPOSE = "Spoilt on purpose"
_DECLARES_A_TEST = re.compile(r"""(?m)^(?:await )?(?:test|it|describe|require\(["']node:test["']\))\(""")
_NODE_FILTER = re.compile(r"--test-(?:name|skip|only)")
_EXIT = re.compile(r"(?:\b_?exit|(?<![\w.])quit|(?<=raise )SystemExit)\b(\()?")
_SYNTAX_ERROR = ")( <?php )(\n"
"""In every language, and in PHP too, which reads nothing before its tag."""
_COMMENT_MARKS = dict.fromkeys((".py", ".sh", ".bash", ".rb", ".pl", ".pm", ".ex", ".exs"), "#")
_COMMENT_MARKS |= {".lua": "--", ".sql": "--"}


def unless_cut_short(bench: Bench, check: Check, trial: Trial) -> Trial:
    """Source that exits 0 can end a test before its assertions, and leave no summary to be missed."""
    if not trial.passed or check.kind != "test":
        return trial
    if trial.reading.runner == "node-test" and (files := _node_files_that_never_began(check, trial, bench.files)):
        return Trial.without_verdict(f"{listed(files)} exited before any test in it ran")
    if not trial.ran and (why := _early_exit(bench, check)):
        return Trial.without_verdict(why)
    return trial


def only_reads_text(bench: Bench, split: Split) -> bool:
    """Whether the check passes with changed code that cannot run, or with the change as a mere comment."""
    old, new = split.old, split.new
    code = [path for path in split.source if is_code(path) and path in new]
    broken = {path: _SYNTAX_ERROR + new.text(path) for path in code}
    quoted = {path: f"{old.text(path)}\n{_as_comment(path, new.text(path))}" for path in code if path in old}
    old_source = Files(new.snapshots, split.with_old_source)
    return _passes_with(bench, split.check, new, broken) or _passes_with(bench, split.check, old_source, quoted)


def _node_files_that_never_began(check: Check, trial: Trial, files: Files) -> list[str]:
    """Node's runner counts such a file as one passing test, named after the file."""
    if _NODE_FILTER.search(" ".join([check.command, *package_scripts(files, check.folder).values()])):
        return []
    paths = (path for name in trial.reading.passing_ids for path in (name, join(check.folder, name)))
    return sorted({path for path in paths if _DECLARES_A_TEST.search(files.text(path))})


def _early_exit(bench: Bench, check: Check) -> str:
    """A script whose every ending is made to fail still passes, until the source's new exits are made to fail too."""
    split = Split(check, bench.base, bench.files)
    old, new = split.old, split.new
    exiting = [path for path in filter(is_code, split.source) if _exits(new.text(path)) > _exits(old.text(path))]
    source = {path: _with_failing_exits(path, new) for path in exiting}
    for script in sorted(drivers(check.command, new, check.folder).difference(source)):
        is_a_test = is_named_as_a_check(script) or "assert" in new.text(script)  # and not the program's entry point
        if is_a_test and _suffix(script) in map(_suffix, source):
            doomed = {script: _with_failing_exits(script, new) + "\nthe_end_was_reached()\n"}
            if _passes_with(bench, check, new, doomed) and not _passes_with(bench, check, new, doomed | source):
                return f"{listed(exiting)} exits before {script} reaches its end"
    return ""


def _exits(text: str) -> int:
    return len(_EXIT.findall(text))


def _passes_with(bench: Bench, check: Check, files: Files, texts: Mapping[str, str]) -> bool:
    return bool(texts) and bench.once(check, files.with_texts(texts), PURPOSE).passed


def _with_failing_exits(path: str, files: Files) -> str:
    """The arguments stay, since `exit(main())` has the tests in them."""
    bare = " 1" if _suffix(path) in (".sh", ".bash") else "(1)"
    return _EXIT.sub(lambda call: call[0] + ("1, " if call[1] else bare), files.text(path))


def _as_comment(path: str, text: str) -> str:
    mark = _COMMENT_MARKS.get(_suffix(path), "//")
    return "".join(f"{mark} {line}\n" for line in text.splitlines())


def _suffix(path: str) -> str:
    return re.sub(r"\.[cm]?[jt]s$", ".js", PurePosixPath(path).suffix)
