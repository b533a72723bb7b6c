"""One assignment in a homework folder, taken through nbgrader's steps."""

import glob
import json
import logging
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import FileNameCollectorPlugin
from nbgrader.utils import rmtree
from tqdm import tqdm
from traitlets.config import PyFileConfigLoader

from ..._support.files import write_whole
from ...exercises.marking import Execute
from ...exercises.submission import folded, name_of, read_records, records_file
from . import CONFIG, ids, notes
from .class_list import ClassList
from .download import Download, File
from .hand_ins import file_away
from .senders import senders
from .table import write_table

STEPS = ("source", "release", "submitted", "earlier", "autograded", "feedback")
HandIns = tuple[list[File], list[ids.Match]]


class Assignment:
    def __init__(self, folder: Path, name: str | None) -> None:
        names = sorted({path.parent.name for path in folder.glob("source/*/*.ipynb")})
        if not names:
            raise ValueError(f"There is no assignment. Save one as {folder}/source/NAME/NAME.ipynb")
        if name not in names and (name or len(names) > 1):
            raise ValueError(f"Say which with --assignment. There are: {', '.join(names)}.")
        self.folder, self.name = folder, name or names[0]
        self.config = PyFileConfigLoader(str(folder / CONFIG)).load_config()
        self.log_file = folder / "marking.log"
        self.log = logging.Logger("nbgrader", logging.INFO)
        self.log.addHandler(logging.FileHandler(self.log_file, "a", "utf-8", errors="replace"))
        self.log.addFilter(self._remember_error)
        self.records = read_records(folder, self.name)
        self._error = ""

    def release(self) -> Path:
        for source in sorted((self.folder / "source" / self.name).glob("*.ipynb")):
            self._try_solutions(source)
        if not self._run(GenerateAssignment):
            raise ValueError(f"nbgrader cannot release {self.name}. {self.log_file} says why.")
        return self.folder / "release" / self.name

    def read(self, source: Path, class_list: Path | None) -> HandIns:
        """The files of a download, and whose they are. This writes nothing."""
        if len(notebooks := list((self.folder / "source" / self.name).glob("*.ipynb"))) != 1:
            raise ValueError(
                f"--collect needs an assignment of one notebook, not {len(notebooks)}."
            )
        files = Download(source, [self.folder, *(self.folder / step for step in STEPS)]).files
        found = senders(files, notebooks[0].stem, self._id_by_settings)
        if not found:
            raise ValueError(f"No student's notebook was found in {source}.{_listed(files[:20])}")
        listed = ClassList(class_list, found) if class_list else None
        matches = ids.match(found, listed, self._filed(), self.records)
        seen = {folded(id) for match in matches for id in (match.student, *match.ids)}
        seen |= {*map(folded, self._filed())}
        if listed and (absent := [id for id in listed.students() if folded(id) not in seen]):
            print(f"In the class list, but with no hand-in: {', '.join(absent)}")
        return files, matches

    def collect(self, hand_ins: HandIns) -> list[str]:
        """File the notebooks, say what is in doubt, and return the students to mark."""
        (files, matches), by_student = hand_ins, defaultdict(list)
        for match in matches:
            by_student[match.student].append(match)
        [path] = (self.folder / "release" / self.name).glob("*.ipynb")
        released = nbformat.read(path, 4)
        for student, theirs in by_student.items():
            record = self.records.setdefault(student, {})
            target, earlier = (
                self._of(student, "submitted") / path.name,
                self._of(student, "earlier"),
            )
            if file_away(theirs, record, target, earlier, released):
                record["hand_marks"] = self._hand_marks(student)
                self._remove(student, "autograded")
            self._save_records()
        changed = ids.accept_typed_ids(self.records, self._filed())
        self._save_records()

        for student in sorted(by_student):
            record = self.records[student]
            typed, own = record.get("typed_id"), map(folded, [student, *record["ids"]])
            if typed and folded(typed) not in own:
                print(f"The ids do not match: {record['file']} is {student}'s, and has {typed!r}.")
        if skipped := _listed(files):
            print(f"These files are not marked:{skipped}", flush=True)
            self.log.warning("These files are not marked:%s", skipped)
        return sorted({*by_student, *changed})

    def students(self) -> list[str]:
        if not (students := self._filed()):
            raise ValueError(
                "Nothing has been handed in. Download the students' notebooks, and run: "
                "bandit-teach homework mark --collect ZIP_OR_FOLDER"
            )
        return students

    def mark(self, students: list[str]) -> None:
        known = self.students()
        spelling = {folded(id): id for id in known} | {id: id for id in known}
        if unknown := [id for id in students if folded(id) not in spelling]:
            raise ValueError(
                f"Nothing was handed in by {unknown[0]!r}. There are: {', '.join(known)}."
            )
        for typed in tqdm(students, "Marking", unit="student", disable=None):
            student, self._error = spelling.get(typed) or spelling[folded(typed)], ""
            if not self._run(Autograde, student):
                self._remove(student, "autograded")
            self.records.setdefault(student, {})["failure"] = self._error
            self._save_records()

    def report(self) -> int:
        """Write the feedback and the table of marks. Return 1 if anyone could not be marked."""
        students = self.students()
        for student in students:  # so that none is left from an earlier submission
            self._remove(student, "feedback")
        self._run(GenerateFeedback)
        with Gradebook(self._course().db_url) as book:
            rows = [self._row(book, student) for student in students]
        self._save_records()
        for row in rows:
            mark = f"{row['total']:g} of {row['out_of']:g}" if "total" in row else "no mark"
            print(f"{row['student']:<20} {mark:<10} {row['note']}".rstrip())
        table = self.folder / f"{self.name}_marks.csv"
        write_table(table, rows)
        print(f"The marks are in {table}, and the feedback in {self.folder / 'feedback'}")
        return int(any("total" not in row for row in rows))

    def _row(self, book: Gradebook, student: str) -> dict[str, Any]:
        record = self.records.get(student, {})
        marks: dict[str, Any] = {}
        if notebooks := sorted(self._of(student, "autograded").glob("*.ipynb")):
            marks, said = notes.marks(book.find_submission(self.name, student), notebooks, record)
        elif not any(self._of(student, "submitted").glob("*.ipynb")):
            said = ["not marked: handed in no notebook"]
        else:
            said = [f"not marked: {record.get('failure') or f'see {self.log_file.name}'}"]
        said += notes.about_files(record, self._of(student, "earlier"))
        about = {"note": "; ".join(dict.fromkeys(said)), "file": record.get("file", "")}
        return {"student": student} | marks | about

    def _hand_marks(self, student: str) -> dict[str, float]:
        with Gradebook(self._course().db_url) as book:
            try:
                notebooks = book.find_submission(self.name, student).notebooks
            except MissingEntry:
                return {}
            grades = [grade for notebook in notebooks for grade in notebook.grades]
            return {g.name: g.manual_score for g in grades if g.manual_score is not None}

    def _id_by_settings(self, file: File) -> str:
        """For any other platform, nbgrader's setting `named_regexp` finds the id in a path."""
        if "named_regexp" not in self.config.FileNameCollectorPlugin:
            return ""
        plugin = FileNameCollectorPlugin(config=self.config, log=self.log)
        plugin.valid_ext = [file.path.suffix]
        return (plugin.collect(str(file.path)) or {}).get("student_id", "")

    def _remember_error(self, entry: logging.LogRecord) -> bool:
        """nbgrader logs why a notebook failed, and raises an error that does not say."""
        if "Traceback" in (message := entry.getMessage()) and entry.levelno >= logging.ERROR:
            self._error = message.strip().splitlines()[-1].removeprefix("ValueError: ")[:200]
        return True

    def _save_records(self) -> None:
        content = json.dumps(self.records, indent=1, sort_keys=True).encode()
        write_whole(records_file(self.folder, self.name), content)

    def _filed(self) -> list[str]:
        found = self.folder.glob(f"submitted/*/{glob.escape(self.name)}")
        return sorted(path.parent.name for path in found)

    def _remove(self, student: str, step: str) -> None:
        if self._of(student, step).is_dir():
            rmtree(str(self._of(student, step)))  # nbgrader's, which removes read-only files too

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


def _listed(files: list[File]) -> str:
    return "".join(f"\n  {file.path}: {file.problem}" for file in files if file.problem)
