"""What a notebook's cells become on paper. handout.html.j2 reads the metadata that is set here."""

import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ... import exercises, panels
from ...panels import kit
from ..cells import cut_into_slides, only_imports, opens_panel, without_answers, without_run_all
from .instructions import without_instructions

_CHECKED = re.compile(r"""\bexercises\.check\(\s*["'](\w+)["']""")
_HELPED = re.compile(r"\bexercises\.(check|hint|solution)\(")


def as_handout(notebook: NotebookNode, path: Path, solutions: bool) -> None:
    cells, notebook.cells = without_run_all(notebook.cells), []
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    labels = [getattr(control, "label", "") or name for name, control in _controls(code)]
    labels += re.findall(r"""\bkit\.\w+\(\s*["'](.*?)["']""", code)  # of the notebook's own panels
    # Cutting at each heading and caption lets the page keep them with their panel.
    for cell in cut_into_slides(cells if solutions else without_answers(cells)):
        if cell.cell_type == "markdown":
            cell.source = without_instructions(cell.source, "\n".join(labels))
        if cell.source.strip():
            notebook.cells.append(cell)
        if cell.cell_type != "code":
            continue
        cell.metadata["worth_reading"] = not (opens_panel(cell) or only_imports(cell))
        cell.metadata["silent"] = bool(_HELPED.search(cell.source))
        cell.metadata["has_moves"] = bool(re.search(r"\bmoves\s*=\s*[\[(]", cell.source)) or any(
            isinstance(control, kit.Moves) and control.start
            for _, control in _controls(cell.source)
        )
        for name in _CHECKED.findall(cell.source):
            # The reply to a blank answer lists a proof's claim, facts and lines.
            if name in exercises.names() and exercises.check(name, ...).html:
                task = f"exercises.check({name!r}, ...)"
                notebook.cells.append(new_code_cell(task, metadata={"task": True}))
            if solutions:
                shown = f"exercises.solution({name!r})"
                notebook.cells.append(new_code_cell(shown, metadata={"solution": True}))


def _controls(code: str) -> list[tuple[str, object]]:
    """The controls of the course's panels that this code opens, with their names."""
    opened = (getattr(panels, name, None) for name in re.findall(r"\bpanels\.(\w+)\(", code))
    return [pair for panel in opened for pair in getattr(panel, "controls", {}).items()]
