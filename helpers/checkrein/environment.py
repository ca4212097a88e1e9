"""Environment variables: those that name the user's folders, and those that give a command the project's tools."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

_USUAL_NAMES = (".venv", "venv", "env", ".env")


def fold_case(path: str) -> str:
    """The spelling by which paths are compared: macOS opens `Agent.py` as `agent.py`."""
    return path.lower() if sys.platform == "darwin" else path


def xdg_folder(variable: str, under_home: str) -> Path:
    """The XDG specification has a relative path ignored. It would lead into whichever project is current."""
    named = Path(os.environ.get(variable, ""))
    return named if named.is_absolute() else Path.home() / under_home


def project_env(root: Path, base: Mapping[str, str] = os.environ) -> dict[str, str]:
    """What to add to `base` to put the project's venv and node_modules/.bin first on PATH."""
    venv = _virtual_environment(root)
    first = [venv / "bin"] if venv else []
    first += [tools for folder in (root, *root.parents) if (tools := folder / "node_modules" / ".bin").is_dir()]
    env = {"PATH": os.pathsep.join([*map(str, first), base.get("PATH", os.defpath)])} if first else {}
    return env | ({"VIRTUAL_ENV": str(venv)} if venv else {})


def _virtual_environment(root: Path) -> Path | None:
    """One made on another machine, and mounted here without its interpreter, does not count."""
    for folder in (root / name for name in _USUAL_NAMES):
        if os.access(folder / "pyvenv.cfg", os.R_OK) and os.access(folder / "bin" / "python", os.X_OK):
            return folder
    return None
