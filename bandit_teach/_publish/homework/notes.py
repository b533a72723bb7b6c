"""One student's row in the table of marks, with a note of all that a person should look at."""

from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader.api import SubmittedAssignment

from ...exercises.submission import folded, name_of


def marks(
    submission: SubmittedAssignment, notebooks: list[Path], record: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The marks by column, and the notes about them. `notebooks` are the ones that were run."""
    row: dict[str, Any] = {}
    notes, graded = [], {each.name: each for each in submission.notebooks}
    for path in notebooks:
        notebook = nbformat.read(path, 4)
        grades = {grade.name: grade for grade in graded[path.stem].grades}
        notes += _about_id(notebook, submission.student.id, record)
        for question, text in notebook.metadata.get("marker_notes", ()):
            grade = grades.get(question)
            if not grade or (grade.manual_score is None and grade.score < grade.max_score):
                notes.append(text)
        for name in filter(grades.__contains__, map(name_of, notebook.cells)):
            grade, column = grades[name], f"{path.stem}.{name}" if len(notebooks) > 1 else name
            row[column] = grade.score
            if grade.auto_score is None and grade.manual_score is None:
                row[column] = ""
                notes.append(f"{column} is to be marked by hand")
            elif name in (earlier := record.get("hand_marks", {})):
                # Marking again sets this flag, and saving the mark in Formgrader clears it.
                if grade.needs_manual_grade and grade.manual_score == earlier[name]:
                    notes.append(f"check the hand mark for {column}: it is for an earlier hand-in")
                else:
                    del earlier[name]
    notes += [f"{name} was not handed in" for name in graded.keys() - {p.stem for p in notebooks}]
    if penalty := submission.late_submission_penalty:
        notes.append(f"{penalty:g} marks are taken off for lateness")
    total = max(0.0, submission.score - penalty)
    return row | {"total": total, "out_of": submission.max_score}, notes


def about_files(record: dict[str, Any], earlier: Path) -> list[str]:
    notes = [record.get("id_note", ""), "late" * ("_late_" in record.get("file", "").lower())]
    if rivals := record.get("rivals"):
        files = ", ".join(sorted(record["notebooks"][key]["file"] for key in rivals))
        notes.append(f"cannot tell which is later, so each was marked and the best counts: {files}")
    if others := len(list(earlier.glob("*.ipynb"))):
        where = "/".join(earlier.parts[-3:])
        notes.append(f"handed in {others + 1} notebooks: those not marked are in {where}")
    notes += [f"not used: {file}" for file in record.get("unused", ())]
    return list(filter(None, notes))


def _about_id(notebook: NotebookNode, student: str, record: dict[str, Any]) -> list[str]:
    if typed := notebook.metadata.get("another_id"):
        which = f" ({typed})" * isinstance(typed, str)  # version 0.2.0 stored only True
        return [f"gives another id{which}, and is marked on the numbers of {student}"]
    typed = notebook.metadata.get("marked_id", student)
    if folded(typed) in map(folded, [student, *record.get("ids", ())]):
        return []
    return [f"gives another id ({typed}) that no one else has, and is marked on its numbers"]
