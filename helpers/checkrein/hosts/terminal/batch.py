"""The input of `--batch`: a question on each line, answered as it arrives."""

from collections.abc import Iterator
from typing import IO


def lines(stream: IO[bytes], limit: int) -> Iterator[bytes]:
    """Each line that is not blank. One that is too long is cut short at `limit`, so that it gets one refusal."""
    while line := stream.readline(limit):
        if not line.isspace():
            yield line
        while len(line) == limit and not line.endswith(b"\n"):
            line = stream.readline(limit)
