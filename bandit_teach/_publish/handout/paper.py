"""What a notebook's cells become on paper. handout.html.j2 reads the metadata that is set here."""

import re
from html import escape
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ... import exercises, panels
from ...panels import kit
from ..cells import cut_into_slides, only_imports, opens_panel, without_answers, without_run_all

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
        cell.metadata["worth_reading"] = not (opens_panel(cell) or only_imports(cell))
        cell.metadata["silent"] = bool(_HELPED.search(cell.source))
        cell.metadata["has_moves"] = bool(re.search(r"\bmoves\s*=\s*[\[(]", cell.source)) or any(
            isinstance(control, kit.Moves) and control.start for control in _controls(cell.source)
        )
        for name in _CHECKED.findall(cell.source):
            # The reply to a blank answer lists a proof's claim, facts and lines.
            if name in exercises.names() and exercises.check(name, ...).html:
                task = f"exercises.check({name!r}, ...)"
                notebook.cells.append(new_code_cell(task, metadata={"task": True}))
            if solutions:
                shown = f"exercises.solution({name!r})"
                notebook.cells.append(new_code_cell(shown, metadata={"solution": True}))


def _controls(code: str) -> list[object]:
    """The controls of the course's panels that this code opens."""
    opened = (getattr(panels, name, None) for name in re.findall(r"\bpanels\.(\w+)\(", code))
    return [each for panel in opened for each in getattr(panel, "controls", {}).values()]
