"""Follows a shell script from its syntax tree down to the programs that it starts.

`parse`, with `heredocs` and `words`, turns the text into `syntax`. `walk` steps through that, has `expand` work out
each command's words, and launches whatever is no function or builtin.
"""

from .walk import read_shell

__all__ = ["read_shell"]
