"""What a notebook's cells become on paper. handout.html.j2 reads the metadata that is set here."""

import re
from html import escape
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ... import exercises
from ..cells import cut_into_slides, without_answers, without_run_all

_CHECKED = re.compile(r"""\bexercises\.check\(\s*["'](\w+)["']""")
_HELPED = re.compile(r"\bexercises\.(check|hint|solution)\(")
_WHERE = "*To move the controls and run the cells, open the notebook <code>{}</code>.*"


def as_handout(notebook: NotebookNode, path: Path, solutions: bool) -> None:
    cells = [
        cell
        for cell in without_run_all(notebook.cells)
        if "screen-only" not in cell.metadata.get("tags", [])
    ]
    notebook.cells = [new_markdown_cell(_WHERE.format(escape(path.name)))]
    # Cutting at each heading and caption lets the page keep them with their panel.
    for cell in cut_into_slides(cells if solutions else without_answers(cells)):
        notebook.cells.append(cell)
        if cell.cell_type != "code":
            continue
        cell.metadata["silent"] = bool(_HELPED.search(cell.source))
        for name in _CHECKED.findall(cell.source):
            # The reply to a blank answer lists a proof's claim, facts and lines.
            if name in exercises.names() and exercises.check(name, ...).html:
                task = f"exercises.check({name!r}, ...)"
                notebook.cells.append(new_code_cell(task, metadata={"task": True}))
            if solutions:
                shown = f"exercises.solution({name!r})"
                notebook.cells.append(new_code_cell(shown, metadata={"solution": True}))
