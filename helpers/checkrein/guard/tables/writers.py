"""How programs name the files that they change."""

from typing import NamedTuple

from ..paths import ChangeKind
from ..patterns import Index

ALL, FIRST, SECOND, LAST = slice(None), slice(1), slice(1, 2), slice(-1, None)
AFTER_FIRST, NONE = slice(1, None), slice(0)


class Writer(NamedTuple):
    operands: slice = ALL
    """Counted after the pattern's own words."""
    options: str = ""
    """Options whose value is such a file, or a folder that is written into."""
    kind: ChangeKind = "write"
    recursive: bool = False


def _output(options: str) -> Writer:
    return Writer(NONE, options)


_PERMISSIONS = "chmod|chown|chgrp|chattr|chflags|chcon"

_ROWS = {
    # Deleting, emptying and permissions
    "rm|wipe -r|-R|--recursive": Writer(kind="delete", recursive=True),
    "remove-item -Recurse|-recurse": Writer(kind="delete", recursive=True),
    "rm|remove-item|unlink|shred|trash|trash-put|wipe": Writer(kind="delete"),
    "gio trash|remove": Writer(kind="delete"),
    "rimraf|del-cli|del|premove": Writer(kind="delete", recursive=True),
    "rmdir": Writer(kind="move"),
    "truncate|fallocate|sudoedit": Writer(),
    "set-content|add-content|clear-content|out-file": Writer(FIRST),
    "sudo -e|--edit": Writer(),
    "setfacl -R|--recursive": Writer(kind="metadata", recursive=True),
    "setfacl": Writer(kind="metadata"),
    f"{_PERMISSIONS} -R|--recursive": Writer(AFTER_FIRST, kind="metadata", recursive=True),
    f"{_PERMISSIONS} -x|-w|-r|-i|--reference": Writer(kind="metadata"),
    _PERMISSIONS: Writer(AFTER_FIRST, kind="metadata"),
    "touch|mkdir|mkfifo|mktemp": Writer(kind="create"),
    "install -d|--directory": Writer(kind="create"),
    # Editing in place
    "sed -i|--in-place|-I -e|--expression|-f|--file": Writer(),
    "sed -i|--in-place|-I": Writer(AFTER_FIRST),
    "awk -i=inplace|--include=inplace": Writer(AFTER_FIRST),
    "yq|tomlq|dasel -i|--inplace|--in-place": Writer(LAST),
    "sd !-p|--preview": Writer(slice(2, None)),
    "rename !-n": Writer(AFTER_FIRST, kind="move"),
    "mmv !-n": Writer(kind="move"),
    "nano|emacs !-v|--view|--batch": Writer(),
    "strip !-o": Writer(),
    "dos2unix|unix2dos|mac2unix -n|--newfile": Writer(LAST),
    "dos2unix|unix2dos|mac2unix !-i|--info|-O|--to-stdout": Writer(),
    "patch -o|--output": _output("-o --output"),
    "patch !--check|-C": Writer(FIRST),
    "rpl": Writer(slice(2, None)),
    "crudini --set|--del|--merge": Writer(FIRST),
    "xmlstarlet ed -L|--inplace": Writer(LAST),
    "xattr -w|-d|-c": Writer(LAST, kind="metadata"),
    "ast-grep|fastmod|ruplacer -U|--update-all|--accept-all|--go": Writer(LAST),
    "jscodeshift|comby -t|--transform|-i !-d|--dry": Writer(LAST),
    "recode": Writer(AFTER_FIRST),
    "mogrify|optipng|jpegoptim": Writer(LAST),
    # Formatters and fixers
    "black|isort|rustfmt|pyupgrade|pycln|flynt|add-trailing-comma|django-upgrade|ssort|reorder-python-imports|nbstripout|mdformat|stylua|ktfmt"
    " !--check|--diff|--check-only|-c|--stdout|--emit=stdout": Writer(),
    "ruff|deno|dart|mix|zig|taplo|terraform|go|dprint format|fmt !--check|--diff|-check": Writer(),
    "ruff check --fix|--fix-only|--add-noqa !--diff|--no-fix": Writer(),
    "autopep8|autoflake|yapf|docformatter|clang-format|swift-format -i|--in-place": Writer(),
    "prettier|gofmt|goimports|gofumpt|shfmt|2to3|codespell|typos -w|--write|--write-changes": Writer(),
    "eslint|stylelint|standard|markdownlint|oxlint --fix": Writer(),
    "biome format|check|lint --write|--fix|--apply": Writer(),
    "rubocop -a|-A|--autocorrect|--autocorrect-all": Writer(),
    "sqlfluff|php-cs-fixer fix": Writer(),
    # Archives
    "gzip !-c|--stdout|-l|--list|-t|--test|-k|--keep": Writer(),
    "zip -m|--move": Writer(kind="delete"),
    "zip !-sf|--show-files": Writer(FIRST),
    "unzip !-l|-t|-p|-v|-Z|-c": Writer(AFTER_FIRST, "-d"),
    "7z|rar a|u|d": Writer(FIRST),
    "unrar x|e": Writer(SECOND),
    "cpio": _output("-D --directory -O"),
    "zstd --rm": Writer(options="-o"),
    "zstd": _output("-o"),
    "zipfile|tarfile -e": Writer(SECOND),
    "ar|jar c*|r*|u*": Writer(FIRST),
    "ditto": Writer(LAST),
    "unar": _output("-o"),
    # Downloads and copies from elsewhere
    "aria2c": _output("-d --dir -o --out"),
    "http": _output("-o --output"),
    "git clone": Writer(SECOND),
    "git archive|format-patch|diff|log|show": _output("-o --output --output-directory"),
    "svn export|checkout|co": Writer(SECOND),
    "gh repo clone": Writer(SECOND),
    "gh": _output("-D --dir -O --output"),
    "aws s3api get-object": Writer(LAST),
    "degit": Writer(SECOND),
    "git bundle create": Writer(FIRST),
    "pip download|wheel": _output("-d --dest -w --wheel-dir"),
    # Output files
    "uniq|xxd|split|pdftotext|json": Writer(SECOND),
    "csplit": _output("-f --prefix"),
    "sort|shuf|iconv|base64|tree|gpg|age|xmllint|psql|sqlcmd": _output("-o --output"),
    "openssl": _output("-out -keyout"),
    "ssh-keygen !-l|-y|-F|-e": _output("-f"),
    "pg_dump|pg_dumpall|pg_restore": _output("-f --file"),
    "mysqldump": _output("-r --result-file"),
    "redis-cli": _output("--rdb"),
    "terraform": _output("-out"),
    "magick identify": Writer(NONE),
    "ffmpeg|convert|magick|sox|pdfunite|objcopy": Writer(LAST),
    "venv|virtualenv --clear": Writer(LAST, kind="delete", recursive=True),
    "venv|virtualenv": Writer(LAST, kind="create"),
}

WRITERS = Index(_ROWS.items())
"""The first row that fits a command decides."""
