"""Holds risky actions for the user, and lets everyday work through.

`plugin` hands each call to `analysis`, which follows its code without running it. For `sudo rm -r build`:

1. `shell` parses the script and expands each command's words. `code` does the same for Python and JavaScript.
2. `programs` looks each command up in `tables`. It finds `sudo` to be a wrapper, and starts again with `rm -r build`.
3. `paths` judges each file that would change by where it lies in the `scene`.

Every step is given a `context`, on which it records what it finds, and through which it hands nested code back to
step 1 or 2. The sum is the call's `Effects`, and `policy` says which of its findings hold the call.

After the call, `aftermath` judges what really changed, with `footprint` and `unheld` for files that no snapshot holds.
"""

from .analysis import analyse
from .context import MAX_SIZE
from .plugin import Guard
from .policy import in_force, scene_of
from .scene import Scene

__all__ = ["MAX_SIZE", "Guard", "Scene", "analyse", "in_force", "scene_of"]
