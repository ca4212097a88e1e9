"""Judges one command, given as its words.

`dispatch` names the program as the tables do, has `unwrap` find the command inside a wrapper, and applies the tables.
Where a table is not enough, it passes the `Invocation` to one of the `HANDLERS` that each other module here lists.
"""

from .dispatch import launch

__all__ = ["launch"]
