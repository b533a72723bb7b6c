"""The front page, and each lesson's page with the outputs that show until Python has loaded."""

import ast
import copy
import html
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

from jinja2 import Environment, FileSystemLoader
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ...panels.kit.stills import still_of
from ..cells import opens_panel, without_run_all
from .clients import WEB
from .edition import Lesson, exercise_in

_VIEW = "application/vnd.jupyter.widget-view+json"
_STATE = "application/vnd.jupyter.widget-state+json"
_PREVIEW = f"""
from {__package__}.preview import preview_of
display({{"application/json": {{"preview": preview_of(_)}}}}, raw=True)
"""


def run_lesson(lesson: Lesson, preview: bool = False, timeout: int | None = 120) -> NotebookNode:
    """The lesson with its outputs. With `preview`, its first panel also gets one."""
    notebook = copy.deepcopy(lesson.notebook)
    first = next(filter(_is_panel, notebook.cells), None) if preview else None
    if first:
        notebook.cells += [new_code_cell(first.source), new_code_cell(_PREVIEW)]
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=timeout,
        coalesce_streams=True,
        resources={"metadata": {"path": lesson.path.parent}},
        extra_arguments=["--log-level=ERROR", "--colors=nocolor"],
    )
    try:
        # The browser has no numba, and a stored picture should match the live one.
        # A busy machine would store a progress bar.
        client.execute(env=os.environ | {"BANDIT_TEACH_PATH": "numpy", "TQDM_DISABLE": "1"})
    except CellTimeoutError:
        # In rare cases nbclient waits for ever on an idle kernel. But the cell may only be slow.
        return run_lesson(lesson, preview, timeout=None)
    except CellExecutionError as error:
        raise ValueError(f"{lesson.path.name} does not run to its end.\n{error}") from None
    if first:
        first.metadata.preview = notebook.cells[-1].outputs[-1].data["application/json"].preview
        del notebook.cells[-2:]
    return notebook


def write_pages(lessons: list[Lesson], ran: list[NotebookNode], output: Path, version: str) -> None:
    templates = Environment(loader=FileSystemLoader(WEB), autoescape=True)
    names = {lesson.path.name for lesson in lessons}
    pages = [_page(lesson, notebook, names) for lesson, notebook in zip(lessons, ran, strict=True)]
    for page in pages:
        text = templates.get_template("lesson.html.j2").render(page, version=version)
        (output / f"{page['name']}.html").write_text(text, encoding="utf-8")
    text = templates.get_template("contents.html.j2").render(pages=pages, version=version)
    (output / "index.html").write_text(text, encoding="utf-8")


def _page(lesson: Lesson, notebook: NotebookNode, lessons: set[str]) -> dict[str, Any]:
    name = lesson.path.stem
    widgets = notebook.metadata.get("widgets", {}).get(_STATE, {}).get("state", {})
    markdown = [cell for cell in without_run_all(notebook.cells) if cell.cell_type == "markdown"]
    prose = {cell.id: _relinked(_html(cell), lesson, lessons) for cell in markdown}
    heading = re.search(
        r"^# (.*)(?:\s+\*\*([^*]+)\*\*)?", "\n".join(c.source for c in markdown), re.MULTILINE
    )
    title, question = heading.groups("") if heading else (name, "")
    # In a shared workspace, every lesson read before would reopen too, each with its own Python.
    live = "live/lab/index.html?" + urlencode({"path": lesson.path.name, "workspace": name})
    page = {"name": name, "title": title, "question": _html(NotebookNode(source=question))}
    cells = [_cell(cell, widgets) for cell in notebook.cells]
    return page | {"live": live, "files": lesson.files, "prose": prose, "cells": cells}


def _cell(cell: NotebookNode, widgets: dict[str, Any]) -> dict[str, Any]:
    """What web/cell.js needs to know about a cell."""
    told = {key: cell[key] for key in ("id", "cell_type", "source")}
    told["metadata"] = {"published": cell.metadata.published}
    if cell.cell_type != "code":
        return told
    for output in cell.outputs:
        data = output.get("data", {})
        if (view := data.pop(_VIEW, None)) and (still := still_of(widgets, view["model_id"])):
            data["still"] = still | {"preview": cell.metadata.get("preview")}
    alone = opens_panel(cell) and _names(cell.source) <= {"panels", "bt", "np"}
    told |= {"outputs": cell.outputs, "exercise": exercise_in(cell)}
    return told | {"panel": _is_panel(cell), "alone": alone}


def _is_panel(cell: NotebookNode) -> bool:
    """Whether a cell only calls a panel, after any imports. The page folds its code away."""
    rest = re.sub(r"^(import|from) .*", "", cell.source, flags=re.MULTILINE)
    return cell.cell_type == "code" and opens_panel(NotebookNode(source=rest))


def _names(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _html(cell: NotebookNode) -> str:
    source = cell.source
    for name, picture in cell.get("attachments", {}).items():  # pasted into the cell
        kind, data = next(iter(picture.items()))
        for written in (name, name.replace(" ", "%20")):
            source = source.replace(f"attachment:{written}", f"data:{kind};base64,{data}")
    source = source.replace("(attachment:", "(missing:")  # the renderer fails on a lost one
    return str(MarkdownWithMath(renderer=IPythonRenderer(escape=False)).render(source))


def _relinked(text: str, lesson: Lesson, lessons: set[str]) -> str:
    """Point each link to a lesson at its page, and each link to a file at the site's copy."""

    def moved(link: re.Match[str]) -> str:
        name = unquote(html.unescape(link["path"]))
        if name in lessons:
            return link["opening"] + link["path"].removesuffix(".ipynb") + ".html"
        return f"{link['opening']}live/files/{link['path']}" if name in lesson.linked else link[0]

    return re.sub(r"""(?P<opening>\b(?:src|href)=["']?)(?:\./)?(?P<path>[^"'#?>]+)""", moved, text)
