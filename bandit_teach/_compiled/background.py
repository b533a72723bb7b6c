"""Start the process that fills the disk's cache, unless that is full or another is at work."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir

from .source import package_stamp


def supervise() -> None:
    folder = Path(jupyter_runtime_dir())
    with suppress(ImportError, OSError, sqlite3.Error):  # then a loop is compiled when it is needed
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        done, stamp = folder / "bandit-teach-compiled.txt", package_stamp()
        stamp += os.environ.get("NUMBA_CACHE_DIR", "")
        # A transaction is a lock that works on every system, and ends with its process.
        with closing(sqlite3.connect(folder / "bandit-teach-compiling.db", timeout=3600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            first, *files = done.read_text("utf-8").split("\n") if done.exists() else [""]
            if first != stamp or not all(map(os.path.exists, files)):
                done.write_text("\n".join([stamp, *_compile()]), "utf-8")


def _compile() -> list[str]:
    """The files that were made. The process ends when its input closes, as it does if we end."""
    command = [sys.executable, "-X", "utf8", "-m", str(__package__), "--until-input-ends"]
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=quiet, encoding="utf-8"
    ) as child:
        assert child.stdout
        files = child.stdout.read().splitlines()
        if child.wait():
            raise ChildProcessError
    return files
