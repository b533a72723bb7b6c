"""What homework adds to nbgrader, which does the marking. It needs the extra `homework`."""

import re
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import DeadKernelError
from nbconvert import NotebookExporter
from nbformat import NotebookNode, v4
from nbgrader import preprocessors as steps
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.utils import is_grade, is_locked, is_solution
from traitlets.config import Config

from .submission import (
    ID_CELL,
    copy_answers,
    folded,
    name_of,
    note,
    read_notebook,
    read_records,
    typed_id,
)

Processed = tuple[NotebookNode, Any]


def configure(c: Config) -> None:
    """Set nbgrader up. A homework folder's nbgrader_config.py calls this."""
    c.ClearSolutions.code_stub = {"python": "# Replace the ... with your answer."}
    c.Execute.extra_arguments = ["--log-level=ERROR"]  # or each kernel prints its warnings
    c.Autograde.exporter_class = Reader
    c.Autograde.sanitize_preprocessors = [
        steps.DeduplicateIds,
        Rebuild,
        *Autograde.sanitize_preprocessors.default(),
    ]
    c.Autograde.autograde_preprocessors = [
        Execute if step is steps.Execute else step
        for step in Autograde.autograde_preprocessors.default()
    ]
    c.GenerateFeedback.preprocessors = [HideTests, *GenerateFeedback.preprocessors.default()]


def is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell) and cell.cell_type == "code"


class Reader(NotebookExporter):
    """Reads a notebook however the student's editor encoded it."""

    def from_file(self, file_stream: Any, resources: Any = None, **options: Any) -> Any:
        notebook = read_notebook(file_stream.buffer.read())
        return self.from_notebook_node(notebook, resources, **options)


class Rebuild(steps.NbGraderPreprocessor):
    """Replace the student's notebook by the released one, with their answers copied in.

    nbgrader alone restores a test's text, but gives full marks to one that is tagged to be skipped.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> Processed:
        about, course = resources["nbgrader"], self.parent.parent.coursedir
        folder = course.format_path(course.release_directory, ".", about["assignment"])
        fresh = nbformat.read(Path(folder, f"{about['notebook']}.ipynb"), 4)
        typed, student = typed_id(nb), about["student"]
        copy_answers(nb, fresh)
        if ID_CELL in map(name_of, fresh.cells):
            record = read_records(Path(course.root), about["assignment"]).get(student, {})
            if typed and folded(typed) in map(folded, [student, record.get("accepted_id", "")]):
                fresh.metadata["marked_id"] = typed
            elif typed:
                fresh.metadata["another_id"] = typed
            else:
                note(fresh, f"typed no id, and is marked on the numbers of {student}")
        return fresh, resources


class Execute(steps.Execute):
    """Run the notebook. Before each test, set `marked_id` and run the read-only cells again."""

    def preprocess(self, nb: NotebookNode, resources: Any, km: Any = None) -> Processed:
        student, cells = nb.metadata.get("marked_id", resources["nbgrader"]["student"]), nb.cells
        renewal, nb.cells = [f"marked_id = {student!r}"], []
        for cell in cells:
            if is_test(cell):
                nb.cells += map(v4.new_code_cell, renewal)
            elif is_locked(cell) and cell.cell_type == "code":
                renewal.append(cell.source)
            nb.cells.append(cell)
        try:
            super().preprocess(nb, resources, km)
        except DeadKernelError:
            raise ValueError("Python crashed or was ended while it ran the notebook") from None
        nb.cells = cells
        _note_failures(nb, self.timeout)

        for cell in filter(is_test, cells):
            # nbgrader gives nothing for a warning, and a traceback would quote the hidden lines.
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            cell.outputs.sort(key=lambda output: output.output_type == "error")  # the reply first
            for error in (output for output in cell.outputs if output.output_type == "error"):
                error.traceback = [f"{error.ename}: {error.evalue or 'no reason is given'}"]
        _note_another_id(nb, student)
        return nb, resources


class HideTests(steps.ClearHiddenTests):
    """Feedback gives each test's reply, but not its code, which holds the solution."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Processed:
        if is_test(cell):
            super().preprocess_cell(cell, resources, index)
        return cell, resources


def _note_failures(nb: NotebookNode, timeout: int | None) -> None:
    """Note the marks that were lost to an error or a time limit, and not to a wrong answer."""
    for cell in nb.cells:
        name, outputs = name_of(cell) or "an added cell", cell.get("outputs", [])
        errors = [output.ename for output in outputs if output.output_type == "error"]
        if "CellTimeoutError" in errors:
            note(nb, f"{name} timed out after {timeout} seconds")
        elif is_test(cell):
            # An exercise catches what goes wrong in the student's function, and puts it in a reply.
            replies = [output.get("data", {}).get("text/plain", "") for output in outputs]
            said = " ".join([*replies, *(error for error in errors if error != "AssertionError")])
            if "was stopped after" in said:
                note(nb, f"{name} timed out in its test", cell)
            elif error := re.search(r"\b[A-Z]\w+Error\b", said):
                note(nb, f"{name} raised {error[0]} in its test", cell)
        elif errors and not is_locked(cell):
            note(nb, f"{name} raised {errors[0]}", cell)


def _note_another_id(nb: NotebookNode, student: str) -> None:
    """Tell the student, in the feedback, whose numbers they were marked on."""
    for cell in nb.cells:
        if name_of(cell) == ID_CELL and "another_id" in nb.metadata:
            text = f"This was handed in by {student!r}, and is marked on the numbers of that id."
            cell.outputs.append(v4.new_output("stream", name="stderr", text=text))
