"""One assignment in a homework folder, taken through nbgrader's steps."""

import csv
import glob
import logging
import shutil
import warnings
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from tqdm import tqdm
from traitlets.config import PyFileConfigLoader

from ...exercises.marking import Execute, name_of


class Assignment:
    def __init__(self, folder: Path, name: str | None) -> None:
        names = sorted({path.parent.name for path in folder.glob("source/*/*.ipynb")})
        if not names:
            raise ValueError(f"There is no assignment. Save one as {folder}/source/NAME/NAME.ipynb")
        if name not in names and (name or len(names) > 1):
            raise ValueError(f"Say which with --assignment. There are: {', '.join(names)}.")
        self.folder, self.name = folder, name or names[0]
        self.config = PyFileConfigLoader(str(folder / "nbgrader_config.py")).load_config()
        self.log_file = folder / "marking.log"
        self.log = logging.Logger("nbgrader", logging.INFO)
        self.log.addHandler(logging.FileHandler(self.log_file, "a", "utf-8"))

    def release(self) -> Path:
        for source in sorted((self.folder / "source" / self.name).glob("*.ipynb")):
            self._try_solutions(source)
        if not self._run(GenerateAssignment):
            raise ValueError(f"nbgrader cannot release {self.name}. {self.log_file} says why.")
        return self.folder / "release" / self.name

    def collect(self, downloads: Path) -> list[str]:
        """File each ID.ipynb where nbgrader looks for it, and return the ids."""
        notebooks = sorted(downloads.glob("*.ipynb"))
        released = list((self.folder / "release" / self.name).glob("*.ipynb"))
        if not notebooks or len(released) != 1:
            raise ValueError(
                f"--collect needs an assignment of one notebook, and ID.ipynb for each student in "
                f"{downloads}. There are {len(released)} and {len(notebooks)}."
            )
        students = [notebook.stem.strip() for notebook in notebooks]
        for student, notebook in zip(students, notebooks, strict=True):
            self._of(student, "submitted").mkdir(parents=True, exist_ok=True)
            shutil.copyfile(notebook, self._of(student, "submitted") / released[0].name)
        return students

    def students(self) -> list[str]:
        found = self.folder.glob(f"submitted/*/{glob.escape(self.name)}")
        if not (students := sorted(path.parent.name for path in found)):
            raise ValueError(
                "Nothing has been handed in. Put each student's notebook in one folder, as "
                "ID.ipynb, and run: bandit-teach homework mark --collect THAT_FOLDER"
            )
        return students

    def mark(self, students: list[str]) -> None:
        if unknown := set(students) - set(self.students()):
            known = ", ".join(self.students())
            raise ValueError(f"Nothing was handed in by {min(unknown)!r}. There are: {known}.")
        for student in tqdm(students, "Marking", unit="student", disable=None):
            if not self._run(Autograde, student):
                shutil.rmtree(self._of(student, "autograded"), ignore_errors=True)

    def report(self) -> int:
        """Write the feedback and the table of marks. Return 1 if anyone could not be marked."""
        students = self.students()
        for student in students:  # so that none is left from an earlier submission
            shutil.rmtree(self._of(student, "feedback"), ignore_errors=True)
        self._run(GenerateFeedback)
        with Gradebook(self._course().db_url) as book:
            rows = [self._row(book, student) for student in students]
        columns = list(dict.fromkeys(key for row in sorted(rows, key=len)[::-1] for key in row))
        table = self.folder / f"{self.name}_marks.csv"
        with table.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(rows)

        for row in rows:
            mark = f"{row['total']:g} of {row['out_of']:g}" if "total" in row else "no mark"
            print(f"{row['student']:<20} {mark:<10} {row['note']}".rstrip())
        print(f"The marks are in {table}, and the feedback in {self.folder / 'feedback'}")
        return int(any("total" not in row for row in rows))

    def _row(self, book: Gradebook, student: str) -> dict[str, Any]:
        notebooks = sorted(self._of(student, "autograded").glob("*.ipynb"))
        if not notebooks:
            return {"student": student, "note": f"not marked: see {self.log_file.name}"}
        row: dict[str, Any] = {"student": student}
        notes = []
        for path in notebooks:
            notebook = nbformat.read(path, 4)
            marked = book.find_submission_notebook(path.stem, self.name, student)
            grades = {grade.name: grade for grade in marked.grades}
            for name in filter(grades.__contains__, map(name_of, notebook.cells)):
                column = f"{path.stem}.{name}" if len(notebooks) > 1 else name
                if grades[name].auto_score is None and grades[name].manual_score is None:
                    row[column] = ""
                    notes.append(f"{column} is to be marked by hand")
                else:
                    row[column] = grades[name].score
            notes += ["gives another id"] * ("another_id" in notebook.metadata)
        submission = book.find_submission(self.name, student)
        total = max(0.0, submission.score - submission.late_submission_penalty)
        return row | {"total": total, "out_of": submission.max_score, "note": "; ".join(notes)}

    def _try_solutions(self, source: Path) -> None:
        """A broken test, or a kernel that lacks the course, would give the whole class nothing."""
        notebook = nbformat.read(source, 4)
        resources = {"nbgrader": {"student": "example"}, "metadata": {"path": str(source.parent)}}
        Execute(config=self.config, log=self.log).preprocess(notebook, resources)
        for number, cell in enumerate(notebook.cells, 1):
            for output in cell.get("outputs", []):
                if output.output_type == "error":
                    raise ValueError(
                        f"With its own solutions, cell {name_of(cell) or number} of {source} "
                        f"fails: {output.ename}: {output.evalue}\nOpen it, and run all its cells."
                    )

    def _run(self, step: type, student: str | None = None) -> bool:
        course = self._course(glob.escape(student) if student else "*")
        try:
            with warnings.catch_warnings():  # nbgrader's use of SQLAlchemy, and harmless
                warnings.filterwarnings("ignore", "Object of type .* not in session")
                step(coursedir=course, config=self.config, log=self.log, force=True).start()
        except NbGraderException:
            return False
        return True

    def _course(self, student: str = "*") -> CourseDirectory:
        return CourseDirectory(
            config=self.config, root=str(self.folder), assignment_id=self.name, student_id=student
        )

    def _of(self, student: str, step: str) -> Path:
        return self.folder / step / student / self.name
