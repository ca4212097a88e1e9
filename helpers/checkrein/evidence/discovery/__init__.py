"""Finds the checks that answer for a set of changed files."""

from .moves import as_if_moved, find_moves
from .scope import Survey
from .succession import brought_up_to_date

__all__ = ["Survey", "as_if_moved", "brought_up_to_date", "find_moves"]
