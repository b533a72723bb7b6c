"""Copies of the project: as it is now, and as each release had it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
RELEASES = {"0.1.0": "fe7037b", "0.2.0": "d806bb8", "0.3.0": "2fe89ec"}


def lacking(what):
    """Skip the test, except in CI, where no test may go unrun."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def run(*command, **options):
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options)
    return done.stdout


def clone(folder):
    """A git repository of the checkout's files, with any changes not yet committed."""
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=CHECKOUT).splitlines():
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", *author, "-c", "commit.gpgsign=false", "commit", "-qm", "Release", cwd=folder)
    return folder


def unpack_release(version, folder):
    archive = folder.with_name(f"{folder.name}.zip")
    command = ["git", "archive", f"--output={archive}", RELEASES[version]]
    if not shutil.which("git") or subprocess.run(command, cwd=CHECKOUT).returncode:
        lacking("git, and the project's history")
    shutil.unpack_archive(archive, folder)
    return folder
