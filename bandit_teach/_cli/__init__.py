"""The `bandit-teach` command. Each subcommand imports its own machinery, so that all start fast."""

import argparse
import sys
from pathlib import Path

from . import course

COMMANDS = """\
other commands, each with its own --help:
  present LESSON   show a lesson as slides, for a projector
  fresh LESSON     put a new copy of a lesson beside yours
  site             build the course as a static website

Other options go to JupyterLab, as in --no-browser or --port=9000."""


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    commands = {"present": _present, "fresh": _fresh, "site": _site}
    name = _command_word(arguments)
    try:
        if name is None:
            return _open(arguments)
        if name not in commands:
            raise ValueError(f"There is no command {name!r}. There are: {', '.join(commands)}.")
        arguments.remove(name)
        return commands[name](arguments)
    except ValueError as error:
        print(f"bandit-teach: {error}", file=sys.stderr)
    except OSError as error:
        print(f"bandit-teach: {error}. Try another folder.", file=sys.stderr)
    return 2


def _command_word(arguments: list[str]) -> str | None:
    """The first word, --dir aside. argparse's subcommands would take the 9000 of --port 9000."""
    rest = _parser("", "", add_help=False).parse_known_args(arguments)[1]
    return rest[0] if rest and not rest[0].startswith("-") else None


def _open(arguments: list[str]) -> int:
    from .lab import open_lab

    parser = _parser("", "Copy the course to a folder of yours, and open it in JupyterLab.")
    parser.epilog = COMMANDS
    options, for_jupyter = parser.parse_known_args(arguments)
    _update(options.dir)
    return open_lab(options.dir, for_jupyter)


def _present(arguments: list[str]) -> int:
    parser = _parser("present", "Show your copy of a lesson as slides, with every panel live.")
    parser.add_argument("lesson", help="a lesson's number, or the path of a notebook of your own")
    parser.epilog = "Other options go to Voilà, as in --no-browser, --port=9000 or --theme=dark."
    options, for_voila = parser.parse_known_args(arguments)
    if options.lesson.endswith(".ipynb") and Path(options.lesson).is_file():
        notebook = Path(options.lesson).resolve()
    else:
        notebook = options.dir / course.lesson(options.lesson).name
        _update(options.dir)

    from .slides import present

    present(notebook, for_voila)
    return 0


def _fresh(arguments: list[str]) -> int:
    parser = _parser("fresh", "Put a new copy of a lesson beside yours, which stays as it is.")
    parser.add_argument("lesson", help="the lesson's number")
    options = parser.parse_args(arguments)
    print(f"The fresh copy is {course.fresh_copy(course.lesson(options.lesson), options.dir)}")
    return 0


def _site(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "bandit-teach site", description="Build the course as a static website. Needs npm."
    )
    parser.add_argument("output", nargs="?", type=_folder, default="site", help="default: site")
    parser.add_argument("--dir", type=_folder, help="publish your edited lessons from this folder")
    options = parser.parse_args(arguments)

    from .site import build_site

    build_site(course.lessons(options.dir), options.output)
    print(f"The site is in {options.output}. To see it, run python -m http.server there.")
    return 0


def _parser(command: str, description: str, add_help: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"bandit-teach {command}".strip(),
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        add_help=add_help,
    )
    where = "the folder with your copy of the course (default: %(default)s)"
    parser.add_argument("--dir", type=_folder, default="~/bandit-course", help=where)
    return parser


def _folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _update(folder: Path) -> None:
    for name in course.update(folder):
        print(
            f"{name} has a new version. Yours is kept; see it with: bandit-teach fresh {name[:2]}"
        )
    print(f"Your copy of the course is in {folder}", flush=True)
