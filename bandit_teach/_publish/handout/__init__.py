"""`bandit-teach handout`: Voilà runs a notebook and typesets it, and Chromium prints the page."""

import os
import re
import shutil
import sys
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ... import exercises
from ..._cli import course
from ..._cli.options import course_parser, folder
from ..._support.files import write_whole
from ..cells import only_imports, opens_panel, without_answers, without_run_all
from ..server import Server, serve

_CHECKED = re.compile(r"""\bexercises\.check\(\s*["'](\w+)["']""")
_HELPED = re.compile(r"\bexercises\.(check|hint|solution)\(")
_MARGIN = dict.fromkeys(("top", "right", "bottom", "left"), "16mm")
_WINDOW = {"width": 890, "height": 1300}  # handout.css has the same width
_SCALE = 0.75  # so that this fills an A4 page
_FOOTER = '<p style="width:100%;text-align:center;font:8pt sans-serif" class=pageNumber></p>'
_PATIENCE = 300_000  # milliseconds for the page to draw, once the notebook has run


def main(arguments: list[str]) -> int:
    parser = course_parser("handout", "Run the lecture or a lesson, and print it as a PDF.")
    parser.add_argument("lesson", help="lecture, a lesson's number, or the path of a notebook")
    parser.add_argument("--solutions", action="store_true", help="add answers and solutions")
    parser.add_argument("-o", "--output", type=folder, help="default: the notebook's name, here")
    parser.add_argument("--paper", type=str.lower, choices=["a4", "letter"], default="a4")
    options = parser.parse_args(arguments)
    if not find_spec("playwright"):
        raise ValueError("Handouts need the `handout` extra: pip install playwright")
    if options.output and options.output.suffix.lower() != ".pdf":
        raise ValueError(f"The output {options.output} must be a file name that ends in .pdf.")
    if options.output and not options.output.parent.is_dir():
        raise ValueError(f"There is no folder {options.output.parent}.")
    notebook = course.find(options.lesson, options.dir)
    output = options.output or Path(f"{notebook.stem}{'_solutions' * options.solutions}.pdf")
    printed: Future[bytes] = Future()

    def visit(address: str) -> None:
        try:
            printed.set_result(_print(address, options.paper))
        except Exception as error:  # raised again below, on the main thread
            printed.set_exception(error)
        loop = Server.instance().ioloop
        loop.add_callback(loop.stop)

    print(f"Running {notebook.name}…", flush=True)
    rewrite = partial(_as_handout, solutions=options.solutions)
    quiet = ["--Voila.log_level=ERROR", "--Voila.open_browser=True"]
    serve(notebook, "handout.html.j2", rewrite, quiet, visit)
    if not printed.done():
        raise ValueError("Stopped, and nothing was written.")
    write_whole(output, printed.result())
    print(f"The handout is {output.resolve()}")
    return 0


def _as_handout(notebook: NotebookNode, path: Path, solutions: bool) -> None:
    cells, notebook.cells = without_run_all(notebook.cells), []
    for cell in cells if solutions else without_answers(cells):
        notebook.cells.append(cell)
        if cell.cell_type != "code":
            continue
        cell.metadata["worth_reading"] = not (opens_panel(cell) or only_imports(cell))
        cell.metadata["silent"] = bool(_HELPED.search(cell.source))
        for name in _CHECKED.findall(cell.source):
            # A proof's lines and facts are in the reply to a blank answer.
            if name in exercises.names() and exercises.check(name, ...).html:
                notebook.cells.append(new_code_cell(f"exercises.check({name!r}, ...)"))
            if solutions:
                shown = f"exercises.solution({name!r})"
                notebook.cells.append(new_code_cell(shown, metadata={"solution": True}))


def _print(address: str, paper: str) -> bytes:
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        page = _browser(playwright.chromium, Error).new_page(viewport=_WINDOW)
        page.emulate_media(media="print")
        try:
            if not ((reply := page.goto(address, timeout=0)) and reply.ok):
                raise ValueError("The notebook could not be run. The reason is above.")
            page.wait_for_function("window.readyToPrint?.() ?? true", timeout=_PATIENCE)
            for fault in page.evaluate("window.prepareToPrint()"):
                print(f"A cell failed, and the handout says so: {fault}", file=sys.stderr)
        except Error as error:
            raise ValueError(f"The notebook did not run to its end. {error.message}") from None
        return page.pdf(
            format=paper,
            margin=_MARGIN,
            scale=_SCALE,
            print_background=True,
            display_header_footer=True,
            header_template="<p></p>",
            footer_template=_FOOTER,
            tagged=True,
            outline=True,
        )


def _browser(chromium: Any, failure: type[Exception]) -> Any:
    """Most machines have Chrome or Edge, which saves downloading Playwright's own."""
    named = os.environ.get("CHROMIUM") or shutil.which("chromium")
    for choice in ({"executable_path": named}, {"channel": "chrome"}, {"channel": "msedge"}):
        with suppress(failure):
            return chromium.launch(**choice)
    raise ValueError(
        "Handouts need Chromium, Chrome or Edge, and none would start. Set CHROMIUM to the path "
        f"of one, or run: {sys.executable} -m playwright install chromium"
    )
