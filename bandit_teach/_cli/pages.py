"""A read-only page for each lesson. The panels' own script draws their opening pictures."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import nbformat
from jinja2 import Environment, FileSystemLoader
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert.filters import markdown2html_mistune
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .cells import opens_panel, without_exercises, without_run_all
from .clients import npm_package
from .course import PACKAGE

MATHJAX = "3.2.2"  # the version in JupyterLab, so that the same TeX is understood
WEB = Path(__file__).parent / "web"
_VIEW = "application/vnd.jupyter.widget-view+json"
_STATE = "application/vnd.jupyter.widget-state+json"


def build_pages(lessons: list[Path], output: Path, scratch: Path) -> None:
    static = output / "static"
    static.mkdir(parents=True)
    shutil.copy(npm_package("mathjax", MATHJAX, scratch) / "es5" / "tex-svg-full.js", static)
    shutil.copy(str(files("plotly") / "package_data" / "plotly.min.js"), static)
    kit = PACKAGE / "panels" / "_kit"
    for file in (kit / "view.js", kit / "view.css", WEB / "page.js", WEB / "page.css"):
        shutil.copy(file, static)
    (static / "code.css").write_text(HtmlFormatter().get_style_defs(".highlight"))

    templates = Environment(loader=FileSystemLoader(WEB), autoescape=True)
    templates.filters["markdown"] = _markdown
    templates.filters["python"] = lambda code: highlight(code, PythonLexer(), HtmlFormatter())
    with ThreadPoolExecutor(2) as kernels:
        pages = list(kernels.map(_page, lessons))
    for page in pages:
        text = templates.get_template("lesson.html.j2").render(page)
        (output / f"{page['name']}.html").write_text(text, encoding="utf-8")
    text = templates.get_template("contents.html.j2").render(pages=pages)
    (output / "index.html").write_text(text, encoding="utf-8")


def _page(lesson: Path) -> dict[str, Any]:
    """Run a lesson, and gather what its page shows."""
    notebook = nbformat.read(lesson, 4)
    notebook.cells = without_run_all(notebook.cells)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        resources={"metadata": {"path": lesson.parent}},
        extra_arguments=["--log-level=ERROR"],
    )
    try:
        client.execute()
    except CellExecutionError as error:
        raise ValueError(f"{lesson.name} does not run to its end.\n{error}") from None

    widgets = notebook.metadata.get("widgets", {}).get(_STATE, {}).get("state", {})
    taught = {cell.id for cell in without_exercises(notebook.cells)}
    for cell in notebook.cells:
        # An exercise's output says only that nobody has tried it.
        outputs = cell.get("outputs", []) if cell.id in taught else []
        cell.shown = [_shown(output, widgets) for output in outputs]
        cell.code = cell.source if cell.cell_type == "code" and not opens_panel(cell) else ""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.*)(?:\s+\*\*([^*]+)\*\*)?", prose, re.MULTILINE)
    title, question = heading.groups("") if heading else (lesson.stem, "")
    # In a shared workspace, every lesson read before would reopen too, each with its own Python.
    live = "live/lab/index.html?" + urlencode({"path": lesson.name, "workspace": lesson.stem})
    page = {"name": lesson.stem, "title": title, "question": question, "live": live}
    return page | {"cells": notebook.cells}


def _shown(output: Any, widgets: dict[str, Any]) -> dict[str, Any]:
    data = output.get("data", {})
    text = output.get("text") or data.get("text/plain", "")
    if _VIEW in data:
        panel = widgets[data[_VIEW]["model_id"]]["state"]
        if "bt-panel" in panel.get("_dom_classes", ()):
            view = widgets[panel["children"][-1].removeprefix("IPY_MODEL_")]["state"]
            return {"question": text.splitlines()[0], "picture": view["picture"]}
    return {"text": text, "html": data.get("text/html"), "png": data.get("image/png")}


def _markdown(source: str) -> str:
    """As HTML, with each link to a lesson leading to that lesson's page."""
    return re.sub(r'(href="\d\d_\w+)\.ipynb', r"\1.html", markdown2html_mistune(source))
