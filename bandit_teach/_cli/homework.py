"""`bandit-teach homework`: set an assignment and mark it."""

import argparse
from importlib.util import find_spec

from .._publish import homework
from .._support.extras import missing_extra
from .options import folder

COMMANDS = {
    "new": "set up a folder with an assignment on EXP3 and UCB, and release it",
    "release": "test the assignment's own solutions, and write the students' copy",
    "mark": "run what was handed in, and write the marks and the feedback",
    "formgrader": "open nbgrader's Formgrader, to mark by hand or to edit an assignment",
    "report": "write the marks and the feedback again, after marking by hand",
}


def main(arguments: list[str]) -> int:
    parser = _parser()
    options, for_jupyter = parser.parse_known_args(arguments)
    if for_jupyter and options.command != "formgrader":
        parser.error(f"unrecognized arguments: {' '.join(for_jupyter)}")
    if options.class_list and not options.collect:
        raise ValueError("--class-list is used while collecting. Give --collect too.")
    if bool(options.export) != bool(options.column):
        raise ValueError("Give both --export and --column: the platform's file, and its heading.")
    if not find_spec("nbgrader"):
        raise ValueError(missing_extra("homework", "Homework"))
    from .._publish.homework.assignments import Assignment

    if options.command == "new":
        homework.create(options.folder)
    homework.prepare(options.folder)
    if options.command == "formgrader":
        port = [] if options.port is None else [f"--port={options.port}"]
        homework.open_formgrader(options.folder, for_jupyter + port)
        return 0
    assignment = Assignment(options.folder, options.assignment)
    if options.command != "report":
        assignment.use_sandbox(not options.no_sandbox if options.command == "mark" else None)
    # The download is read first, so that a wrong one is refused quickly.
    hand_ins = assignment.read(options.collect, options.class_list) if options.collect else None
    if options.command != "report":
        # Also before marking, so that marking uses any test that was corrected since the release.
        print(f"The students' copy is in {assignment.release()}", flush=True)
    if options.command == "mark":
        collected = assignment.collect(*hand_ins) if hand_ins else []
        assignment.mark(options.student or collected or assignment.students())
    if options.command in ("mark", "report"):
        return assignment.report(options.export, options.column)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bandit-teach homework", description="Set and mark homework.")
    parser.set_defaults(assignment=None, collect=None, class_list=None, export=None, column=None)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, does in COMMANDS.items():
        command = commands.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
        default = {"default": "~/bandit-homework", "help": "default: %(default)s"}
        command.add_argument("folder", nargs="?", type=folder, **default)  # type: ignore[arg-type]
        if name == "formgrader":
            command.add_argument("--port", type=int)  # or its number would be taken for the folder
            command.epilog = "Other options go to JupyterLab, as in --no-browser."
        elif name != "new":
            command.add_argument("--assignment", help="which one, if source/ holds several")
        if name in ("mark", "report"):
            exported = "the table of marks from your platform: write a copy with the totals in it"
            command.add_argument("--export", type=folder, metavar="CSV", help=exported)
            command.add_argument("--column", metavar="HEADING", help="the column for those totals")
        if name == "mark":
            unsafe = "run the students' code with all of your permissions"
            command.add_argument("--no-sandbox", action="store_true", help=unsafe)
            command.add_argument(
                "--collect",
                type=folder,
                metavar="DOWNLOAD",
                help="a zip or folder from your learning platform, or one of ID.ipynb files",
            )
            command.add_argument(
                "--class-list", type=folder, metavar="CSV", help="each student's id and name"
            )
            command.add_argument(
                "--student", action="append", metavar="ID", help="mark only this one; may repeat"
            )
    return parser
