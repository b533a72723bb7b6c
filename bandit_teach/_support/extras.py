"""What to tell a user who lacks one of the package's extras."""

import sys
from pathlib import Path

CLONE = Path(__file__).parents[2]


def missing_extra(extra: str, purpose: str) -> str:
    """A message that says how to add `extra` to this installation. `purpose` is its subject."""
    needs, install = f"{purpose} needs the extra `{extra}`.", f'install -q "bandit-teach[{extra}]"'
    if sys.platform == "emscripten":
        return f"{needs} The website cannot run it: install the course on your own computer."
    if (ipython := sys.modules.get("IPython")) and ipython.get_ipython():
        return f"{needs} To add it, run `%pip {install}` in a cell, and then try again."
    if Path(sys.prefix) == CLONE / ".venv" and (CLONE / "uv.lock").is_file():
        uv = Path(".uv/bin/uv") if (CLONE / ".uv").is_dir() else "uv"
        return f"{needs} To add it, go to {CLONE} and run `{uv} sync --inexact --extra {extra}`."
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{needs} To add it, run `{python} -m pip {install}`."
