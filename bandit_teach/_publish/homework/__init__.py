"""A homework folder, which nbgrader keeps. The other modules here need the extra `homework`."""

import os
import shutil
import sysconfig
from pathlib import Path

EXAMPLE = Path(__file__).parent / "exp3_ucb.ipynb"
CONFIG = "nbgrader_config.py"
SETTINGS = """\
# nbgrader's settings for this folder. Both `bandit-teach homework` and Formgrader read them.
from bandit_teach.exercises.marking import configure

c = get_config()
configure(c)

c.Execute.timeout = 30  # seconds for one cell
"""


def create(target: Path) -> None:
    if target.exists() and any(target.iterdir()):
        raise ValueError(f"{target} is not empty. Name a new one: bandit-teach homework new FOLDER")
    source = target / "source" / EXAMPLE.stem
    source.mkdir(parents=True)
    shutil.copyfile(EXAMPLE, source / EXAMPLE.name)
    (target / CONFIG).write_text(SETTINGS, encoding="utf-8")
    print(f"Your copy, with the solutions, is in {source}")
    print("This assignment is public: its solutions come with the course. Change it, or add yours.")


def prepare(folder: Path) -> None:
    """Check that this is a homework folder, and let nbgrader find the programs that it calls."""
    if not (folder / CONFIG).is_file():
        raise ValueError(
            f"{folder} is not a homework folder: it has no {CONFIG}. Name yours, or make "
            "one with: bandit-teach homework new FOLDER"
        )
    # nbgrader calls alembic by name, and an environment that is not activated is not on PATH.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])


def open_formgrader(folder: Path, for_jupyter: list[str]) -> None:
    """Run JupyterLab's server in the folder, and open nbgrader's page for marking by hand."""
    from jupyterlab.labapp import LabApp

    os.chdir(folder)  # Formgrader reads its settings from the current folder
    options = [f"--ServerApp.root_dir={folder}", "--LabApp.default_url=/formgrader/gradebook"]
    LabApp.launch_instance([*options, *for_jupyter])
