"""The `bandit-teach` command. To start quickly, it imports only the subcommand that is run."""

import sys
from importlib import import_module
from io import TextIOWrapper

from . import course
from .options import course_parser

# command: (the module whose `main` runs it, what it does)
COMMANDS = {
    "present": (".present", "show the lecture, a lesson or one panel on a projector"),
    "handout": (".handout", "print the lecture or a lesson as a PDF"),
    "homework": (".homework", "set and mark homework"),
    "fresh": (".fresh", "put an unedited copy of a lesson next to yours"),
    "site": (".site", "build the course as a static website"),
}


def main(arguments: list[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, TextIOWrapper):  # on Windows, a pipe cannot take every letter
        sys.stdout.reconfigure(errors="backslashreplace")
    name = _command_word(arguments)
    try:
        if name is None:
            return _open(arguments)
        if name not in COMMANDS:
            raise ValueError(
                f"There is no command {name!r}. The commands are: {', '.join(COMMANDS)}."
            )
        arguments.remove(name)
        return import_module(COMMANDS[name][0], __package__).main(arguments)
    except ValueError as error:
        print(f"bandit-teach: {error}", file=sys.stderr)
    except OSError as error:
        print(f"bandit-teach: {error}. Try another folder.", file=sys.stderr)
    return 2


def _command_word(arguments: list[str]) -> str | None:
    """The first word after any --dir. argparse would read the 9000 of --port 9000 as a command."""
    rest = course_parser("", "", add_help=False).parse_known_args(arguments)[1]
    return rest[0] if rest and not rest[0].startswith("-") else None


def _open(arguments: list[str]) -> int:
    from .lab import open_lab

    parser = course_parser("", "Copy the course to a folder of yours, and open it in JupyterLab.")
    parser.epilog = "other commands, each with its own --help:\n"
    parser.epilog += "".join(f"  {name:<10}{does}\n" for name, (_, does) in COMMANDS.items())
    parser.epilog += "\nOther options go to JupyterLab, as in --no-browser or --port=9000."
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    options, for_jupyter = parser.parse_known_args(arguments)
    course.prepare(options.dir)
    return 0 if options.copy_only else open_lab(options.dir, for_jupyter)
