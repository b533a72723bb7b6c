"""What slides and read-only pages need to know about a lesson's cells."""

import re

from nbformat import NotebookNode

_RUN_ALL = re.compile(r"^\*Choose Run ▸ Run All Cells.*\*$", re.MULTILINE)
# Fenced code is matched too, so that a comment in it is not taken for a heading.
_HEADING = re.compile(r"^```[\s\S]*?^```|^## +(?P<title>.*)", re.MULTILINE)


def without_run_all(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Leave out the line that tells the reader to use JupyterLab's menu."""
    kept = [
        _with_source(cell, _RUN_ALL.sub("", cell.source)) if cell.cell_type == "markdown" else cell
        for cell in cells
    ]
    return [cell for cell in kept if cell.source.strip()]


def without_exercises(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Leave out all from `## Exercises` to the next such heading, even in the middle of a cell."""
    kept, skipping = [], False
    for cell in cells:
        text, start = "", 0
        for heading in _HEADING.finditer(cell.source if cell.cell_type == "markdown" else ""):
            if heading["title"] is not None:
                text += "" if skipping else cell.source[start : heading.start()]
                start, skipping = heading.start(), heading["title"].strip() == "Exercises"
        text += "" if skipping else cell.source[start:]
        if text.strip():
            kept.append(_with_source(cell, text))
    return kept


def opens_panel(cell: NotebookNode) -> bool:
    """Whether a code cell does nothing but call a panel."""
    return bool(re.fullmatch(r"panels\.\w+\([\s\S]*\)", cell.source.strip()))


def only_imports(cell: NotebookNode) -> bool:
    return all(re.match(r"import |from |$", line) for line in cell.source.splitlines())


def _with_source(cell: NotebookNode, source: str) -> NotebookNode:
    return NotebookNode(cell, source=source.strip("\n"))
