"""npm and uv, which fetch the site's parts from wherever the user has pointed them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

WEB = Path(__file__).parent / "web"
PINS = WEB / "pins"  # the exact version of every part


def run(command: list[str | Path], folder: Path) -> str:
    # Bytecode for this Python would be useless in the browser's.
    env = {name: value for name, value in os.environ.items() if name != "UV_COMPILE_BYTECODE"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    if done.returncode:
        words = " ".join(map(str, command))
        raise ValueError(f"This step failed: {words}\n{done.stdout}{done.stderr}")
    return done.stdout


def uv(*arguments: str | Path, folder: Path) -> None:
    run([sys.executable, "-m", "uv", *arguments], folder)


def npm(*arguments: str, folder: Path) -> None:
    run([shutil.which("npm") or "npm", *arguments], folder)  # on Windows it is npm.cmd
