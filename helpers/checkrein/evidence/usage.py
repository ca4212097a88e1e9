"""Tells tests from source by who uses a file, where its name and place mislead or say nothing."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from heapq import nlargest
from posixpath import commonpath

from .files import ROOT, Files, name_of, parent, stem_of
from .naming import is_code

MAX_FILES_READ = 2000
"""With more code than this, it takes too long to show that no source names a file."""
_DATA = re.compile(r"\.(?:jsonl?|[ct]sv|txt|ya?ml|xml|dat|out)$")
_READ_BY_TOOLS = re.compile(r"(?i)(?:^|/)\.|config|manifest|package|lock|requirements|version|pom\.xml")
_LISTS_SHIPPED_FILES = ("package.json", "pyproject.toml", "setup.cfg", "MANIFEST.in", "Dockerfile")
_IMPORTABLE = re.compile(r"\.(?:py|[cm]?[jt]s)$")
_IMPORT_OR_STRING = re.compile(r"""(?m)^[ \t]*+(?:import|from) (?:.*\([^)]*+|.*+)|(["'`]).*?\1""")
_FILE_NAME = re.compile(r"(?<![\w-])[\w-]++(?:\.\w++)++")
_DEFINES_BEHAVIOUR = re.compile(r"\b(?:def|class|lambda|function|import|require)\b|=>")
_CLAIM = re.compile(r"\bassert .*==|\bassert\.?\w*[eE]qual|\bexpect\(|\bpytest\.(?:fixture|fail|raises)")
_RESULT = re.compile(r"\breturn +[^\s;]")
_DECLARES_TESTS = re.compile(r"(?m)\bdef test|^class Test|^assert\b|\b(?:pytest|unittest)\b|\b(?:describe|it|test)\(")


class Usage:
    """Other files are read only when a file's own name and text leave a doubt."""

    def __init__(self, files: Files, looks_like_tests: Callable[[str], bool]) -> None:
        self._files, self._looks_like_tests = files, looks_like_tests
        self._text = cache(files.text)
        self._mentions = cache(lambda path: _mentions(self._text(path)))

    def only_looks_like_a_test(self, path: str) -> bool:
        """As `ab_test.py` does, if it declares no test and is imported. `test_data.py` must be imported by source."""
        if not _IMPORTABLE.search(path):
            return "/src/main/" in f"/{path}"
        text, stem = self._files.text(path), stem_of(path)
        if not re.fullmatch(r"[\w-]+[_-]\w+", stem) or _DECLARES_TESTS.search(text) or _mostly_asserts(text):
            return False
        among = self._source if stem.startswith("test") else self._source + self._tests
        nearest = nlargest(MAX_FILES_READ, among, key=lambda each: len(commonpath([each, path])))
        return any(self._users(path, {stem}, nearest))

    def is_test_material(self, path: str) -> bool:
        """Data, constants or assertions that no source names, and that the tests of other source load."""
        names = self._names_as_material(path) if len(self._code) <= MAX_FILES_READ else set()
        tests = list(self._users(path, names, self._tests)) if names else []
        if not tests or any(stem_of(path) in re.sub("tests?|spec", "", stem_of(test)) for test in tests):
            return False
        others = [each for each in self._source if each != path]
        other_names = {name for each in others for name in (stem_of(each), name_of(parent(each)))}
        if not any(self._mentions(each) & other_names for each in filter(is_code, [path, *tests])):
            return False
        manifests = [each for each in self._files.paths if name_of(each) in _LISTS_SHIPPED_FILES]
        return not any(self._users(path, {name_of(path), stem_of(path), name_of(parent(path))}, manifests + others))

    def _names_as_material(self, path: str) -> set[str]:
        """The words by which a test would load it. Empty if it is not the kind of file that tests lean on."""
        folder = parent(path)
        if _DATA.search(path) and not _READ_BY_TOOLS.search(path):
            is_data_folder = folder != ROOT and not any(map(is_code, self._files.under(folder)))
            return {name_of(path), name_of(folder)} if is_data_folder else {name_of(path)}
        if not _IMPORTABLE.search(path):
            return set()
        text, is_in_a_package = self._files.text(path), self._files.has(folder, "__init__.py")
        is_constants = not _DEFINES_BEHAVIOUR.search(text) and not is_in_a_package
        return {stem_of(path)} if is_constants or _mostly_asserts(text) else set()

    def _users(self, path: str, names: set[str], among: Iterable[str]) -> Iterable[str]:
        likely = (each for each in among if each != path and any(name in self._text(each) for name in names))
        return (each for each in likely if names & self._mentions(each))

    @cached_property
    def _code(self) -> list[str]:
        return list(filter(is_code, self._files.paths))

    @cached_property
    def _tests(self) -> list[str]:
        return [path for path in self._code if self._looks_like_tests(path)]

    @cached_property
    def _source(self) -> list[str]:
        return [path for path in self._code if not self._looks_like_tests(path)]


def _mentions(text: str) -> set[str]:
    """The words of its imports and strings, and whatever is spelt like a file's name."""
    quoted = " ".join(found[0] for found in _IMPORT_OR_STRING.finditer(text))
    return {*re.findall(r"[\w-]+", quoted), *_FILE_NAME.findall(text)}


def _mostly_asserts(text: str) -> bool:
    """A product may assert too, but mostly it computes."""
    return len(_CLAIM.findall(text)) > len(_RESULT.findall(text))
