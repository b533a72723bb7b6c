"""What to tell a user who lacks one of the package's extras."""

import sys
from importlib.util import find_spec
from pathlib import Path


def missing_extra(extra: str, purpose: str) -> str:
    """A message that says how to add `extra` to this installation. `purpose` is its subject."""
    needs, clone = f"{purpose} needs the extra `{extra}`.", Path(sys.prefix).parent
    if sys.platform == "emscripten":
        return f"{needs} The website cannot run it: install the course on your own computer."
    if find_spec("pip"):
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        return f'{needs} To add it, run `{python} -m pip install "bandit-teach[{extra}]"`.'
    if (clone / "pyproject.toml").is_file():
        uv = Path(".uv/bin/uv") if (clone / ".uv").is_dir() else "uv"
        return f"{needs} To add it, go to {clone} and run `{uv} sync --inexact --extra {extra}`."
    return f"{needs} Run your install command again with it added, as in `[fast,{extra}]`."
