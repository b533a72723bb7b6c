"""The front page, and each lesson's page with the outputs that show until Python has loaded."""

import ast
import copy
import html
import json
import os
import re
from base64 import b64decode
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

from jinja2 import Environment, FileSystemLoader
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ...panels import catalogue
from ...panels.kit.stills import still_of
from ..cells import opens_panel, without_run_all
from .clients import WEB
from .edition import Lesson, exercise_in

_TEMPLATES = Environment(loader=FileSystemLoader(WEB), autoescape=True)
_VIEW = "application/vnd.jupyter.widget-view+json"
_STATE = "application/vnd.jupyter.widget-state+json"
_PREVIEW = f"""
from {__package__}.preview import preview_of
display({{"application/json": {{"preview": preview_of(_)}}}}, raw=True)
"""
# Seconds for one cell, on each try. In rare cases nbclient waits for ever on an idle kernel.
LIMITS = (120, 600)


def run_lesson(
    lesson: Lesson, preview: bool = False, limits: tuple[int, ...] = LIMITS
) -> NotebookNode:
    """The lesson with its outputs. With `preview`, its first panel also gets one."""
    notebook = copy.deepcopy(lesson.notebook)
    first = next(filter(_is_panel, notebook.cells), None) if preview else None
    if first:
        notebook.cells += [new_code_cell(first.source), new_code_cell(_PREVIEW)]
    started: list[NotebookNode] = []
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=limits[0],
        on_cell_execute=lambda cell, **_: started.append(cell),
        coalesce_streams=True,
        resources={"metadata": {"path": lesson.path.parent}},
        extra_arguments=["--log-level=ERROR", "--colors=nocolor"],
    )
    try:
        # The browser has no numba, and a stored picture should match the live one.
        # A busy machine would store a progress bar.
        client.execute(env=os.environ | {"BANDIT_TEACH_PATH": "numpy", "TQDM_DISABLE": "1"})
    except (CellTimeoutError, DeadKernelError) as error:
        if limits[1:]:
            return run_lesson(lesson, preview, limits[1:])
        died = isinstance(error, DeadKernelError)
        reason = "Python died in it" if died else f"it had not ended after {limits[0]} seconds"
        place = f"{lesson.path.name} stopped at code cell {len(started)}"
        raise ValueError(f"{place}: {reason}.\n{started[-1].source[:500]}") from None
    except CellExecutionError as error:
        raise ValueError(f"{lesson.path.name} does not run to its end.\n{error}") from None
    if first:
        first.metadata.preview = notebook.cells[-1].outputs[-1].data["application/json"].preview
        del notebook.cells[-2:]
    return notebook


def write_pages(lessons: list[Lesson], ran: list[NotebookNode], output: Path, version: str) -> None:
    def write(file: str, template: str, values: dict[str, Any]) -> None:
        text = _TEMPLATES.get_template(f"{template}.html.j2").render(values, version=version)
        (output / f"{file}.html").write_text(text, encoding="utf-8")

    names = {lesson.path.name for lesson in lessons}
    pages = [_page(lesson, notebook, names) for lesson, notebook in zip(lessons, ran, strict=True)]
    for page in pages:
        write(page["name"], "lesson", page)
    write("index", "contents", {"pages": pages})
    write("gallery", "gallery", {"entries": _write_gallery_pictures(lessons, output / "gallery")})
    listed = [[p["name"], p["title"], p["exercises"]] for p in pages if p["exercises"]]
    (output / "exercises.json").write_text(json.dumps(listed))  # for web/progress.js


def _write_gallery_pictures(lessons: list[Lesson], folder: Path) -> list[catalogue.Entry]:
    """Return their entries. A lesson that was saved with no pictures borrows the course's."""
    code = {each.path.name: "".join(c.source for c in each.notebook.cells) for each in lessons}
    known = [*catalogue.entries(), *catalogue.read([lesson.path for lesson in lessons])]
    entries = {e.name: e for e in known if f"panels.{e.name}(" in code.get(e.notebook, "")}
    folder.mkdir(exist_ok=True)
    for name, entry in entries.items():
        (folder / f"{name}.png").write_bytes(b64decode(entry.picture))
    return list(entries.values())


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
    page: dict[str, Any] = {"name": name, "title": title}
    page["question"] = _html(NotebookNode(source=question))
    cells = [_cell(cell, widgets) for cell in notebook.cells]
    page["exercises"] = {cell["exercise"]: cell["id"] for cell in cells if cell.get("exercise")}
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
