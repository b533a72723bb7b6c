"""`bandit-teach homework`: set an assignment and mark it, with nbgrader."""

import argparse
import os
import shutil
import sysconfig
from importlib.util import find_spec
from pathlib import Path

from ..._cli.options import folder

EXAMPLE = Path(__file__).parent / "exp3_ucb.ipynb"
CONFIG = "nbgrader_config.py"
SETTINGS = """\
# nbgrader's settings for this folder. Both `bandit-teach homework` and Formgrader read them.
from bandit_teach.exercises.marking import configure

c = get_config()
configure(c)

c.Execute.timeout = 30  # seconds for one cell
"""
COMMANDS = {
    "new": "set up a folder with an assignment on EXP3 and UCB, and release it",
    "release": "try the assignment's own solutions, and write the students' copy",
    "mark": "run what was handed in, and write the marks and the feedback",
    "report": "write the marks and the feedback again, after marking by hand",
}


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    if not find_spec("nbgrader"):
        raise ValueError(
            "Homework needs nbgrader. Install the course with its extra `homework`, or run: "
            "python -m pip install nbgrader"
        )
    from .assignments import Assignment

    # nbgrader calls alembic by name, and an environment that is not activated is not on PATH.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if options.command == "new":
        _new(options.folder)
    if not (options.folder / CONFIG).is_file():
        raise ValueError(
            f"{options.folder} is not a homework folder: it has no {CONFIG}. Name yours, or make "
            "one with: bandit-teach homework new FOLDER"
        )
    assignment = Assignment(options.folder, options.assignment)
    if options.command != "report":
        # Also before marking, so that a test that was mended since the release is the one used.
        print(f"The students' copy is in {assignment.release()}", flush=True)
    if options.command == "mark":
        collected = assignment.collect(options.collect) if options.collect else []
        assignment.mark(options.student or collected or assignment.students())
    return assignment.report() if options.command in ("mark", "report") else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bandit-teach homework", description="Set and mark homework.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, does in COMMANDS.items():
        command = commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
        command.add_argument(
            "folder",
            nargs="?",
            type=folder,
            default="~/bandit-homework",
            help="default: %(default)s",
        )
        command.set_defaults(assignment=None)
        if name != "new":
            command.add_argument("--assignment", help="which one, if source/ holds several")
        if name == "mark":
            command.epilog = "Marking runs the students' code, with all of your permissions."
            command.add_argument(
                "--collect", type=folder, metavar="FOLDER", help="take each ID.ipynb from here"
            )
            command.add_argument(
                "--student", action="append", metavar="ID", help="mark only this one; may repeat"
            )
    return parser


def _new(target: Path) -> None:
    if target.exists() and any(target.iterdir()):
        raise ValueError(f"{target} is not empty. Name a new one: bandit-teach homework new FOLDER")
    source = target / "source" / EXAMPLE.stem
    source.mkdir(parents=True)
    shutil.copyfile(EXAMPLE, source / EXAMPLE.name)
    (target / CONFIG).write_text(SETTINGS, encoding="utf-8")
    print(f"Your copy, with the solutions, is in {source}")
    print("This assignment is public: its solutions come with the course. Change it, or add yours.")
