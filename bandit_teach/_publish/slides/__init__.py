"""`bandit-teach present`: a notebook as slides. web/slides.js deals its cells out to screens."""

from pathlib import Path

from nbformat import NotebookNode

from ..._cli import course
from ..._cli.options import course_parser
from ..._support import shipped
from ..cells import cut_into_slides, only_imports, opens_panel, without_exercises, without_run_all
from ..server import Server, serve


def main(arguments: list[str]) -> int:
    parser = course_parser("present", "Show the lecture or a lesson as slides, every panel live.")
    parser.add_argument("lesson", help="lecture, a lesson's number, or the path of a notebook")
    parser.epilog = "Other options go to Voilà, as in --no-browser, --port=9000 or --theme=dark."
    options, for_voila = parser.parse_known_args(_joined(arguments))
    if stray := [word for word in for_voila if not word.startswith("-")]:
        raise ValueError(f"Give one lesson, not both {options.lesson!r} and {stray[0]!r}.")
    serve(course.find(options.lesson, options.dir), "slides.html.j2", _as_slides, for_voila)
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


def _as_slides(notebook: NotebookNode, path: Path) -> None:
    notebook.cells = cut_into_slides(without_exercises(without_run_all(notebook.cells)))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.metadata["worth_reading"] = not (opens_panel(cell) or only_imports(cell))
    names = [lesson.name for lesson in shipped.lessons() if path.with_name(lesson.name).is_file()]
    if path.name in names:
        place = names.index(path.name)
        notebook.metadata["previous"] = ["", *names][place]
        notebook.metadata["next"] = [*names, ""][place + 1]
