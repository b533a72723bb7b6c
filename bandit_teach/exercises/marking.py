"""What homework adds to nbgrader, which keeps the marks. It needs the extra `homework`."""

import copy
import inspect
import json
import math
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbconvert import NotebookExporter
from nbformat import NotebookNode, v4
from nbgrader import preprocessors as steps
from nbgrader.converters import Autograde, GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import find_all_files, is_grade, is_locked, is_solution
from traitlets import Bool, Float, Integer
from traitlets.config import Config

from .._sandbox import CELLS_OF_TIME, FEW_THREADS, python, walls
from .._sandbox.pages import Inert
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
    # The course is the folder of that file, whatever the user's other settings of nbgrader say.
    course = CourseDirectory(root=str(Path(inspect.stack(0)[1].filename).absolute().parent))
    for name in course.trait_names(config=True):
        if name in ("root", "db_url", "course_id") or "directory" in name:
            c.CourseDirectory.setdefault(name, getattr(course, name))
    c.ClearSolutions.code_stub = {"python": "# Replace the ... with your answer."}
    c.Autograde.exporter_class = Reader
    c.Autograde.sanitize_preprocessors = [
        steps.DeduplicateIds,
        Rebuild,
        *Autograde.sanitize_preprocessors.default(),
    ]
    # If nbgrader's own step, which has no sandbox, is not where we expect it, this raises an error.
    c.Autograde.autograde_preprocessors = marking = Autograde.autograde_preprocessors.default()
    marking[marking.index(steps.Execute)] = Execute
    c.GenerateFeedback.preprocessors = [HideTests, *GenerateFeedback.preprocessors.default()]
    c.HTMLExporter.preprocessors = [Inert]  # for the feedback and for Formgrader


def is_test(cell: NotebookNode) -> bool:
    return is_grade(cell) and not is_solution(cell) and cell.cell_type == "code"


def require_sandbox() -> None:
    if fault := walls.fault():
        raise ValueError(
            f"Nothing was marked. The students' code must run in a sandbox, and {fault}.\n"
            "On Linux, install bubblewrap 0.8 or later, as in `sudo apt install bubblewrap`, and "
            "allow it to make user namespaces. On Windows, mark inside WSL.\n"
            "If you are already in a container, or trust the class, add --no-sandbox."
        )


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
        about, course = resources["nbgrader"], CourseDirectory(config=self.config)
        fresh = nbformat.read(_path(course, course.release_directory, about), 4)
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


class Execute(steps.NbGraderPreprocessor):
    """Run the student's cells in a sandbox, and the tests outside it."""

    sandbox = Bool(True).tag(config=True)
    timeout = Float(30, allow_none=True, help="Seconds for one cell.").tag(config=True)
    memory = Integer(2000, help="Megabytes for a student's code.").tag(config=True)
    processes = Integer(64, help="Processes and threads for a student's code.").tag(config=True)

    def preprocess(self, nb: NotebookNode, resources: Any) -> Processed:
        if self.sandbox:
            require_sandbox()
        about, course = resources["nbgrader"], CourseDirectory(config=self.config)
        source = _path(course, course.source_directory, about)
        cells = [cell for cell in nb.cells if cell.cell_type == "code"]
        cells = [cell for cell in cells if "skip-execution" not in cell.metadata.get("tags", ())]
        folder, ignored = resources["metadata"]["path"], [*course.ignore, "*.ipynb"]
        job = {
            "cells": self._described(cells, nbformat.read(source, 4)),
            "student": nb.metadata.get("marked_id", about["student"]),
            "files": {os.path.relpath(x, folder): x for x in find_all_files(folder, ignored)},
            "private": course.root,
            "timeout": self.timeout if self.timeout and self.timeout > 0 else math.inf,
        }
        for number, (cell, result) in enumerate(zip(cells, self._run(job, source), strict=True), 1):
            cell.execution_count, cell.outputs = number, _outputs(result["outputs"], number)
            _note_failures(nb, cell, result["limits"], result["errors"])
            if is_test(cell):
                _tidy_test(cell)
            if name_of(cell) == ID_CELL and "another_id" in nb.metadata:
                text = f"This was handed in by {job['student']!r}, "
                text += "and is marked on the numbers of that id."
                cell.outputs.append(v4.new_output("stream", name="stderr", text=text))
        return nb, resources

    def _described(self, cells: list[NotebookNode], source: NotebookNode) -> list[dict[str, str]]:
        """Each cell's role and code. The student's process is sent only what is `visible`."""
        released = copy.deepcopy(source)
        for step in steps.ClearSolutions, steps.ClearHiddenTests, steps.ClearMarkScheme:
            step(config=self.config).preprocess(released, {})
        solutions = {name_of(cell): cell.source for cell in source.cells}
        stubs = {name_of(cell): cell.source for cell in released.cells if name_of(cell)}
        given = {cell.source for cell in released.cells if not name_of(cell)}
        described = []
        for cell in cells:
            name, about = name_of(cell), {"source": cell.source, "visible": cell.source}
            if is_solution(cell):
                about |= {"role": "answer", "solution": solutions[name], "stub": stubs[name]}
            elif is_locked(cell):
                about["role"] = "test" if is_test(cell) else "locked"
                about["visible"] = stubs.get(name, "" if is_test(cell) else cell.source)
            else:
                about["role"] = "given" if cell.source in given else "added"
            described.append(about)
        return described

    def _run(self, job: dict[str, Any], source: Path) -> list[dict[str, Any]]:
        job |= {name: getattr(self, name) for name in ("sandbox", "memory", "processes")}
        seconds = (CELLS_OF_TIME + 5) * job["timeout"] + 60
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            ours = shutil.copytree(source.parent, Path(folder, "tests"))
            os.mkdir(job.setdefault("scratch", os.path.join(folder, "student")))
            try:
                done = subprocess.run(
                    python("examiner"),
                    input=json.dumps(job).encode(),
                    capture_output=True,
                    cwd=ours,
                    env=os.environ | FEW_THREADS | {"IPYTHONDIR": folder},
                    timeout=seconds if seconds < math.inf else None,
                )
            except subprocess.TimeoutExpired:
                raise ValueError("a test did not stop at the time limit") from None
        self.log.info("%s", done.stderr.decode(errors="replace"))
        result = json.loads(done.stdout or '{"failure": "the tests crashed: see marking.log"}')
        if result["failure"]:
            raise ValueError(result["failure"])
        return result["cells"]


class HideTests(steps.ClearHiddenTests):
    """Feedback gives each test's reply, but not its code, which holds the solution."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Processed:
        if is_test(cell):
            super().preprocess_cell(cell, resources, index)
        return cell, resources


def _path(course: CourseDirectory, step: str, about: dict[str, str]) -> Path:
    return Path(course.format_path(step, ".", about["assignment"]), f"{about['notebook']}.ipynb")


def _outputs(outputs: list[dict[str, Any]], number: int) -> list[NotebookNode]:
    """Only those that a notebook may hold."""
    valid = []
    for output in outputs:
        count = {"execution_count": number} if output["output_type"] == "execute_result" else {}
        with suppress(ValueError, TypeError, nbformat.ValidationError):
            valid.append(v4.new_output(**output | count))
    return valid


def _tidy_test(cell: NotebookNode) -> None:
    """nbgrader gives nothing for a warning, and reads no further than the first result."""
    cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    for error in [output for output in cell.outputs if output.output_type == "error"]:
        # A whole traceback would quote the hidden lines.
        error.traceback = [f"{error.ename}: {error.evalue or 'no reason is given'}"]
        cell.outputs = [output for output in cell.outputs if output.output_type != "execute_result"]


def _note_failures(
    nb: NotebookNode, cell: NotebookNode, limits: list[str], errors: list[str]
) -> None:
    """Note each limit that was reached, and the marks that were lost to an error."""
    name = name_of(cell) or "an added cell"
    for limit in limits:
        note(nb, f"{name} {limit}")
    errors = [error for error in errors if not (is_test(cell) and error == "AssertionError")]
    if errors and not limits and (is_test(cell) or not is_locked(cell)):
        what = "timed out" if errors[0] == "Overdue" else f"raised {errors[0]}"
        note(nb, f"{name} {what}{' in its test' * is_test(cell)}", cell)
