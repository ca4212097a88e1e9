"""Agent Zero matches every write under `usr/` against all of its watches, in Python, holding up every other thread.

None of them concerns Checkrein's state, whose writes would cost the host several times what they cost Checkrein.
"""

import os
from typing import Any

from helpers import watchdog


def pass_over(folder: str) -> None:
    """The host has no setting for this. One that watches in another way is left as it is, and is only slower."""
    registry: Any = getattr(watchdog, "_registry", None)
    # From the class, so that a second call replaces the first.
    if (dispatch := getattr(type(registry), "dispatch", None)) is None:
        return
    inside = folder + os.sep

    def dispatch_others(root: str, event: Any) -> None:
        if not all(str(path).startswith(inside) for path in (event.src_path, event.dest_path) if path):
            dispatch(registry, root, event)

    registry.dispatch = dispatch_others
