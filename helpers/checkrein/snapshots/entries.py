"""What a snapshot says about one file, in a form that any record can store."""

import os
import re
import stat

from ..record import Value

Tree = str
"""A fingerprint of all the files: equal trees hold equal names, bytes, modes and links."""
UNKEPT = stat.S_ISVTX
"""The sticky bit means nothing on a file. Here it marks a blob that only describes one too large or locked to keep."""

# JSON, SQLite and terminals refuse the surrogates by which Python spells a byte that is not UTF-8,
# so such a byte travels as a private-use character.
_STAND_IN = 0x10FE00
_STAND_INS = re.compile("[\U0010fe80-\U0010feff]")
_UNPORTABLE = re.compile("[\udc80-\udcff\U0010fe80-\U0010feff]")


class Entry(Value):
    mode: int
    """The file's type and permissions, as in `st_mode`."""
    blob: str
    """Names its bytes, or a link's target."""

    @property
    def unkept(self) -> bool:
        return bool(self.mode & UNKEPT)


class Change(Value):
    path: str
    before: Entry | None
    after: Entry | None


def portable(name: str) -> str:
    """A path from the operating system, as snapshots spell it. Only a name that is not UTF-8 changes."""
    return _UNPORTABLE.sub(lambda found: "".join(chr(_STAND_IN + byte) for byte in os.fsencode(found[0])), name)


def native(path: str) -> str:
    """A path from a snapshot, as the operating system spells it."""
    if path.isascii():
        return path
    return os.fsdecode(os.fsencode(_STAND_INS.sub(lambda found: chr(ord(found[0]) - _STAND_IN + 0xDC00), path)))
