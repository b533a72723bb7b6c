"""`bandit-teach present`: a notebook as slides, or one panel on the whole screen."""

import re
from difflib import get_close_matches
from typing import Any

from .._publish.server import Server
from .._publish.slides import present, present_panel
from . import course
from .options import course_parser


def main(arguments: list[str]) -> int:
    parser = course_parser("present", "Show a lesson as slides, or one panel on the whole screen.")
    what = "lecture, a lesson's number, the path of a notebook, or a panel's name"
    parser.add_argument("lesson", metavar="what", help=what)
    parser.epilog = "A panel takes values, as in: bandit-teach present ucb_steps alpha=1 T=500\n"
    parser.epilog += "Other options go to Voilà, as in --no-browser, --port=9000 or --theme=dark."
    options, rest = parser.parse_known_args(_joined(arguments))
    for_voila = [word for word in rest if word.startswith("-")]
    words = [word for word in rest if word not in for_voila]
    if not _is_notebook(options.lesson):
        present_panel(options.lesson, _values(options.lesson, words, for_voila), for_voila)
    elif words:
        raise ValueError(
            f"Give one lesson, not both {options.lesson!r} and {words[0]!r}. Only a panel takes "
            "values, as in: bandit-teach present ucb_steps alpha=1"
        )
    else:
        present(course.find(options.lesson, options.dir), for_voila)
    return 0


def _is_notebook(word: str) -> bool:
    """Whether a word is the lecture, a lesson's number or a file's path, and so no panel's name."""
    return bool(re.search(r"^\d|^lecture$|[/\\]|\.\w+$", word))


def _values(name: str, words: list[str], for_voila: list[str]) -> dict[str, Any]:
    """Read a panel's values, and draw it once, so that a mistake is told before the class."""
    from .. import panels
    from ..lessons import PANELS
    from ..panels.kit.calls import read_values

    names = " ".join(PANELS.values()).split()
    if name not in names:
        near = get_close_matches(name.lower(), [*names, "lecture"], 4)
        near = near or [entry.name for entry in panels.gallery(name)[:4]]
        advice = f"Did you mean {', '.join(near)}? " * bool(near)
        raise ValueError(
            f"There is no lesson or panel {name!r}. {advice}panels.gallery() lists the panels."
        )
    opened = getattr(panels, name)
    wrong = [word for word in words if "=" not in word]
    wrong += [word for word in for_voila if word.lstrip("-").split("=")[0] in opened.controls]
    if wrong:
        raise ValueError(
            f"Write each value as name=value, not as {wrong[0]!r}. Put quotes around one that has "
            'spaces, as in "means=[0.5, 0.4]".'
        )
    values = read_values((word.partition("=")[::2] for word in words), opened.controls)
    opened(**values).figure  # noqa: B018  (with no picture, it raises the reason)
    return values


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
