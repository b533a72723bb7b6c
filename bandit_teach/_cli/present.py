"""`bandit-teach present`: a notebook as slides."""

from .._publish.server import Server
from .._publish.slides import present
from . import course
from .options import course_parser


def main(arguments: list[str]) -> int:
    parser = course_parser("present", "Show the lecture or a lesson as slides, with live panels.")
    parser.add_argument("lesson", help="lecture, a lesson's number, or the path of a notebook")
    parser.epilog = "Other options go to Voilà, as in --no-browser, --port=9000 or --theme=dark."
    options, for_voila = parser.parse_known_args(_joined(arguments))
    if stray := [word for word in for_voila if not word.startswith("-")]:
        raise ValueError(f"Give one lesson, not both {options.lesson!r} and {stray[0]!r}.")
    present(course.find(options.lesson, options.dir), for_voila)
    return 0


def _joined(arguments: list[str]) -> list[str]:
    """Write `--port 9000` as `--port=9000`, or argparse would take the 9000 for the lesson."""
    switches = {"--", "--help", *(f"--{flag}" for flag in Server.flags)}
    joined: list[str] = []
    for word in arguments:
        last = joined[-1] if joined else ""
        if last.startswith("--") and "=" not in last and last not in switches and word[:1] != "-":
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
