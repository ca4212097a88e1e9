"""The name by which a file is imported. Of two files with one name, only one is loaded."""

import re

from .files import ROOT, Files, lineage, parent, relative

_PYTHON = re.compile(r"\.(?:py[ic]?|(?:[\w-]+\.)?so)$")
_JAVASCRIPT = re.compile(r"(?:/index)?\.[cm]?[jt]sx?$")


def module_of(path: str, files: Files) -> str | None:
    """Python's dotted name, or JavaScript's path with no ending."""
    if _JAVASCRIPT.search(path):
        return _JAVASCRIPT.sub("", f"./{path}")
    if not _PYTHON.search(path):
        return None
    module = _PYTHON.sub("", path).removesuffix("/__init__")
    outside_packages = (each for each in lineage(parent(module)) if not files.has(each, "__init__.py", "__init__.pyi"))
    return relative(module, next(outside_packages, ROOT)).replace("/", ".")
