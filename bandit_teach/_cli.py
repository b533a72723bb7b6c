"""The `bandit-teach` command."""

import argparse
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from ._engine.paths import load_compiled
from ._learners import EXP3, UCB


def lessons() -> list[Path]:
    """The course's notebooks: inside the wheel, or beside the package in a checkout."""
    package = Path(__file__).parent
    folder = package / "_notebooks"
    return sorted((folder if folder.is_dir() else package.parent / "notebooks").glob("*.ipynb"))


def copy_course(folder: Path) -> None:
    """Add the lessons that `folder` lacks. A file that is there is never touched."""
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in lessons():
        with suppress(FileExistsError), (folder / lesson.name).open("xb") as copy:
            copy.write(lesson.read_bytes())


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="bandit-teach",
        description="Copy the course to a folder of yours, and open it in JupyterLab.",
        epilog="Other options go to JupyterLab, as in --no-browser or --port=9000.",
        allow_abbrev=False,
    )
    parser.add_argument("--dir", type=Path, default="~/bandit-course", help="default: %(default)s")
    options, for_jupyter = parser.parse_known_args()
    folder = options.dir.expanduser().resolve()
    try:
        copy_course(folder)
    except OSError as error:
        parser.error(f"cannot put the course in {folder}: {error.strerror}. Choose another --dir.")
    print(f"Your copy of the course is in {folder}")

    first = f"--LabApp.default_url=/lab/tree/{lessons()[0].name}"
    root = f"--ServerApp.root_dir={os.fspath(folder)}"
    lab = subprocess.Popen([sys.executable, "-m", "jupyterlab", root, first, *for_jupyter])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches JupyterLab, which asks first
    signal.signal(signal.SIGTERM, lambda *_: lab.terminate())
    # Fill numba's cache while the student reads lesson 0.
    threading.Thread(target=load_compiled, args=(UCB(), EXP3())).start()
    return lab.wait()
