"""What a file's name alone says about it."""

import re

from .files import name_of, relative

_CODE = re.compile(
    r"\.(?:py[ix]?|[cm]?[jt]sx?|vue|svelte|rs|go|java|kts?|scala|groovy|[ch](?:c|pp|xx)?|cs|swift|rb|php|p[lm]|lua|exs?"
    r"|(?:ba)?sh|sql)$"
)
_PROSE = re.compile(r"(?i)\.(?:md|rst|adoc)$|(?:^|/)(?:licen[cs]e|change(?:log|s)|authors|readme|\.gitignore)[^/]*$")
_TEST_FILE = re.compile(
    r"test_.+\.(?:py|c|cc|cpp|rb|lua|sh)|tests?\.(?:py|rs|[cm]?[jt]sx?|c|sh)|.+[._-](?:tests?|spec|test-d)\.(?!json|ya?ml|md)\w+"
    r"|test-.+\.[cm]?[jt]s|.+(?:Tests?|IT)\.(?:java|kt|scala|groovy|cs|swift|php)|.+\.(?:snap|ambr|golden|bats|t)"
)
_RUNNER_FILE = re.compile(
    r"conftest\.py|\.?pytest\.(?:ini|toml)|\.coveragerc|\.env\.test.*|setupTests\..+|\.mocharc.*|\.(?:nyc|c8|tap)rc.*"
    r"|(?:jest|vitest|ava|karma|playwright)[.-].*(?:config|conf|setup|workspace).*\.\w+|phpunit\.xml.*|\.rspec"
    r"|pyvenv\.cfg"  # pytest does not enter a folder that has one
)
_TYPE_SETTINGS = re.compile(r"\.?mypy\.ini|pyrightconfig\.json|[jt]sconfig.*\.json")
_RUNNER_MODULE = re.compile(r"(?:src/)?(?:_?pytest|unittest|pluggy|mypy|(?:site|user)customize)(?:\.py$|/)")
"""Python would import these in place of the runner, or before it."""
_LAUNCHER_FILE = re.compile(r"(?:^|/)(?:\.npmrc|\.cargo/config(?:\.toml)?|\.mvn/.*\.config|noxfile\.py|tox\.ini)$")
_MAY_HOLD_SETTINGS = re.compile(
    r"pyproject\.toml|setup\.cfg|(?:vite|babel)\.config\..+|\.babelrc.*|GNUmakefile|build\.rs"
)


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path)) and not is_code(path)


def is_named_as_a_test(path: str) -> bool:
    return bool(_TEST_FILE.fullmatch(name_of(path)))


def is_runner_setting(path: str) -> bool:
    return bool(_RUNNER_FILE.fullmatch(name_of(path)))


def is_launcher_setting(path: str) -> bool:
    """One that decides how any check is started, as `.npmrc` does."""
    return bool(_LAUNCHER_FILE.search(path))


def is_type_setting(path: str) -> bool:
    return bool(_TYPE_SETTINGS.fullmatch(name_of(path)))


def shadows_a_runner(path: str, folder: str) -> bool:
    return bool(_RUNNER_MODULE.match(relative(path, folder)))


def is_loaded_unasked(path: str) -> bool:
    """Whether a check would load it just because it is there. A `.env` file is the user's own business."""
    name = name_of(path)
    is_setting = is_runner_setting(path) or is_launcher_setting(path) or is_type_setting(path)
    is_code_that_runs = is_code(path) and (is_named_as_a_test(path) or _RUNNER_MODULE.match(name))
    return bool(is_setting or is_code_that_runs or _MAY_HOLD_SETTINGS.fullmatch(name)) and not name.startswith(".env")
