"""`bandit-teach handout`: a notebook as a PDF."""

from importlib.util import find_spec
from pathlib import Path

from .._publish.handout import as_pdf
from .._support.extras import missing_extra
from .._support.files import write_whole
from . import course
from .options import course_parser, folder


def main(arguments: list[str]) -> int:
    parser = course_parser("handout", "Run the lecture or a lesson, and print it as a PDF.")
    parser.add_argument("lesson", help="lecture, a lesson's number, or the path of a notebook")
    parser.add_argument("--solutions", action="store_true", help="add answers and solutions")
    parser.add_argument("-o", "--output", type=folder, help="default: the notebook's name, here")
    parser.add_argument("--paper", type=str.lower, choices=["a4", "letter"], default="a4")
    options = parser.parse_args(arguments)
    if not find_spec("playwright"):
        raise ValueError(missing_extra("handout", "Printing a handout"))
    if options.output and options.output.suffix.lower() != ".pdf":
        raise ValueError(f"The output {options.output} must be a file name that ends in .pdf.")
    if options.output and not options.output.parent.is_dir():
        raise ValueError(f"There is no folder {options.output.parent}.")
    notebook = course.find(options.lesson, options.dir)
    output = options.output or Path(f"{notebook.stem}{'_solutions' * options.solutions}.pdf")
    print(f"Running {notebook.name}…", flush=True)
    write_whole(output, as_pdf(notebook, options.solutions, options.paper))
    print(f"The handout is {output.resolve()}")
    return 0
