"""npm and uv, which fetch the site's parts from wherever the user has pointed them."""

import shutil
import subprocess
import sys
from pathlib import Path


def run(command: list[str | Path], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        words = " ".join(map(str, command))
        raise ValueError(f"This step failed: {words}\n{done.stdout}{done.stderr}")
    return done.stdout


def uv(*arguments: str | Path, folder: Path) -> None:
    run([sys.executable, "-m", "uv", *arguments], folder)


def npm_package(name: str, version: str, scratch: Path) -> Path:
    """Install one package in the scratch folder, without running any script of its own."""
    npm = shutil.which("npm") or "npm"  # on Windows it is npm.cmd
    options = ["--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix=."]
    (folder := scratch / name).mkdir()
    run([npm, "install", *options, f"{name}@{version}"], folder)
    return folder / "node_modules" / name
