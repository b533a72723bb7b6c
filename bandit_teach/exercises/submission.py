"""Reading a student's notebook, and copying its answers into a fresh one."""

import ast
import json
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4
from nbgrader.utils import is_grade, is_solution

ID_CELL = "student"  # the cell in which students type their id, and the variable that holds it


def read_notebook(content: bytes) -> NotebookNode:
    """Ignores a byte-order mark, and the stored outputs, which some editors write wrongly."""
    try:
        stored = json.loads(content)
        for cell in stored["cells"]:
            cell.setdefault("metadata", {})
            if cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
        notebook = v4.to_notebook(stored)
        if all(isinstance(cell.source, str) for cell in notebook.cells):
            return notebook
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise ValueError("the file is damaged, or is not a notebook")


def name_of(cell: NotebookNode) -> str:
    """The cell's id in nbgrader, or "" if it has none."""
    return cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", "")


def typed_id(notebook: NotebookNode) -> str:
    """The id that the student typed, or "". It is read without running their code."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    for line in reversed(re.findall(rf"(?m)^{ID_CELL} *(?:: *str *)?=(?!=).*", code)):
        with suppress(SyntaxError, ValueError):
            values = [n.value for n in ast.walk(ast.parse(line)) if isinstance(n, ast.Constant)]
            if len(values) == 1 and isinstance(values[0], str | int):
                return str(values[0]).strip()
    return ""


def folded(student: str) -> str:
    """Two ids are the same if they differ only in case, or in how an accent is stored."""
    return unicodedata.normalize("NFC", student.strip().lower())


def records_file(folder: Path, assignment: str) -> Path:
    return folder / f"{assignment}_hand_ins.json"


def read_records(folder: Path, assignment: str) -> dict[str, dict[str, Any]]:
    """What is known about each student's hand-in. See _publish/homework/hand_ins.py."""
    path = records_file(folder, assignment)
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise ValueError(f"{path} is damaged ({error}). Delete it, and collect again.") from None


def note(notebook: NotebookNode, text: str, cell: NotebookNode | None = None) -> None:
    """Leave a note for the table of marks. One about a cell is shown if its question lost marks."""
    place = next((i for i, each in enumerate(notebook.cells) if each is cell), len(notebook.cells))
    question = next(map(name_of, filter(is_grade, notebook.cells[place:])), "")
    notebook.metadata.setdefault("marker_notes", []).append([question, text])


def copy_answers(theirs: NotebookNode, fresh: NotebookNode) -> None:
    """Put the student's answers, and the cells that they added, into the released notebook."""
    stubs = {name_of(cell): cell.source for cell in fresh.cells if is_solution(cell)}
    named = {name_of(cell): cell for cell in fresh.cells if name_of(cell)}
    present = set(map(name_of, theirs.cells)) - {""}
    missing = [cell for cell in fresh.cells if name_of(cell) not in present]
    if not shares_cells(theirs, fresh):
        raise ValueError("the notebook has none of this assignment's cells")

    place, elsewhere, recovered = 0, [], []
    for cell in theirs.cells:
        later = [each for each in fresh.cells[place:] if each in missing]
        original = named.get(name_of(cell)) or _original(cell, later, fresh.cells[place:][:1])
        if original is None or not (is_solution(original) or name_of(original)):
            if original is None or original.source != cell.source:
                cell.metadata, cell.id = NotebookNode(), v4.new_raw_cell().id
                fresh.cells.insert(place, cell)
                elsewhere.append(cell.source)
                place += 1
        elif is_solution(original):
            recovered += [name_of(original)] * (original in missing)
            original.source = cell.source
            if cell.get("attachments") and original.cell_type == "markdown":
                original.attachments = cell.attachments
        elif original.source.split() != cell.source.split():
            elsewhere.append(cell.source)
        if original is not None:
            place = fresh.cells.index(original) + 1

    if recovered:
        cells = ", ".join(recovered) if len(recovered) < 4 else f"{len(recovered)} answers"
        note(fresh, f"marked from cells that had lost their metadata ({cells})")
    stubs.pop(ID_CELL, None)
    _note_misplaced(fresh, stubs, "\n".join(elsewhere))


def shares_cells(theirs: NotebookNode, released: NotebookNode) -> bool:
    def traces(notebook: NotebookNode) -> set[str]:
        return {text for cell in notebook.cells for text in (name_of(cell), cell.source) if text}

    return bool(traces(theirs) & traces(released))


def _original(
    cell: NotebookNode, missing: list[NotebookNode], next_cell: list[NotebookNode]
) -> NotebookNode | None:
    """The released cell that a cell with no metadata stands for: by its id, text or place."""
    found = [each for each in missing if "id" in cell and each.get("id") == cell.id]
    found += [each for each in missing if each.source == cell.source]
    found += [
        each
        for each in next_cell
        if each in missing and is_solution(each) and each.cell_type == cell.cell_type
    ]
    return found[0] if found and cell.source.strip() else None


def _note_misplaced(notebook: NotebookNode, stubs: dict[str, str], elsewhere: str) -> None:
    """Point out each answer that may be in `elsewhere`, the text outside the answer cells."""

    def defined(code: str) -> set[str]:
        return set(re.findall(r"(?m)^(?:def )?(\w+)(?=\(.*:| *=)", code))

    answers = [cell for cell in notebook.cells if name_of(cell) in stubs]
    blank = [cell for cell in answers if cell.source.split() == stubs[name_of(cell)].split()]
    if blank == answers and not elsewhere.strip():
        note(notebook, "nothing is answered")
    for cell in answers:
        name = name_of(cell)
        if (cell in blank and elsewhere.strip()) or defined(stubs[name]) & defined(elsewhere):
            note(notebook, f"the answer for {name} may be in an added or edited cell", cell)
        elif cell not in blank and re.search(r"(?m)(=|return) *\.\.\. *$", cell.source):
            note(notebook, f"{name} was edited, but still has its ...", cell)
