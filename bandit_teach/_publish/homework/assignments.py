"""One assignment in a homework folder, taken through nbgrader's steps."""

import glob
import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Grade, Gradebook, MissingEntry
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import FileNameCollectorPlugin
from nbgrader.utils import parse_utc, rmtree
from tqdm import tqdm
from traitlets.config import PyFileConfigLoader

from ..._sandbox.walls import fault
from ..._support.files import write_whole
from ...exercises.marking import Execute, require_sandbox
from ...exercises.submission import folded, name_of, read_records, records_file
from . import CONFIG, notes
from .class_list import Table
from .download import OUTSIDE, Download, File, date_in
from .hand_ins import HandIns, accept_typed_ids
from .senders import UNKNOWN, Records, Sender, senders
from .table import write_table
from .upload import write_upload

STEPS = ("source", "release", "submitted", "earlier", "autograded", "feedback")


class Marker(Autograde):
    """nbgrader logs why a notebook failed, and then raises an error that does not say."""

    failure = ""

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:
            self.failure = str(error).partition("\n")[0][:200]
            raise


class Assignment:
    def __init__(self, folder: Path, name: str | None) -> None:
        names = sorted({path.parent.name for path in folder.glob("source/*/*.ipynb")})
        if not names:
            raise ValueError(f"There is no assignment. Save one as {folder}/source/NAME/NAME.ipynb")
        if name not in names and (name or len(names) > 1):
            raise ValueError(f"Say which with --assignment. There are: {', '.join(names)}.")
        self.folder, self.name = folder, name or names[0]
        self.sources = sorted((folder / "source" / self.name).glob("*.ipynb"))
        self.config = PyFileConfigLoader(str(folder / CONFIG)).load_config()
        self.log_file = folder / "marking.log"
        self.log = logging.Logger("nbgrader", logging.INFO)
        self.log.addHandler(logging.FileHandler(self.log_file, "a", "utf-8", errors="replace"))
        self.records = read_records(folder, self.name)
        self.config.CourseDirectory.root = str(folder)

    def use_sandbox(self, wanted: bool | None) -> None:
        """None is for the instructor's own solutions, which get the sandbox if there is one."""
        is_on = self.config.Execute.get("sandbox", True)
        self.config.Execute.sandbox = is_on and (not fault() if wanted is None else wanted)
        if self.config.Execute.sandbox:
            require_sandbox()

    def release(self) -> Path:
        for source in self.sources:
            self._try_solutions(source)
        if self._run(GenerateAssignment):
            raise ValueError(f"nbgrader cannot release {self.name}. {self.log_file} says why.")
        return self.folder / "release" / self.name

    def read(self, source: Path, class_list: Path | None) -> tuple[list[File], dict[str, Sender]]:
        """The files of a download, and whose they are. This writes nothing."""
        if (count := len(self.sources)) != 1:
            raise ValueError(f"--collect needs an assignment of one notebook, not {count}.")
        files = Download(source, [self.folder, *(self.folder / step for step in STEPS)]).files
        theirs = [file for file in files if not file.hidden and file.problem != OUTSIDE]
        if not any(file.content for file in theirs):
            raise ValueError(f"No student's notebook was found in {source}.{_listed(files[:20])}")
        for file in theirs if "named_regexp" in self.config.FileNameCollectorPlugin else ():
            self._read_by_settings(file)
        listed: dict[str, list[str]] = {}
        if class_list:
            for id, *spellings in Table(class_list).students([x.typed_id for x in files]).values():
                listed.setdefault(id, []).extend(spellings)
        found = senders(theirs, self.sources[0].stem, listed, self._filed())

        sent = [sender for sender in found.values() if sender.files[0].content]
        unknown = [sender.files[0] for sender in sent if sender.note == UNKNOWN]
        if 2 * len(unknown) > len(sent):
            examples = "".join(f"\n  {x.path}, with the id {x.typed_id!r}" for x in unknown[:5])
            raise ValueError(
                f"Nothing was marked, because {len(unknown)} of the {len(sent)} hand-ins cannot be "
                f"matched with {'the class list' if listed else 'a student'}. For example:"
                f"{examples}\nGive --class-list FILE.csv with a row for each student. A row needs "
                "the id that they were told to type, and their name or number on the platform."
            )
        seen = {folded(x) for id, sender in found.items() for x in (id, *sender.ids)}
        seen |= {*map(folded, self._filed())}
        if absent := [id for id in listed if folded(id) not in seen]:
            print(f"In the class list, but with no hand-in: {', '.join(absent)}")
        return files, found

    def collect(self, files: list[File], found: dict[str, Sender]) -> list[str]:
        """File the notebooks, say what is in doubt, and return the students to mark."""
        released = nbformat.read(self.folder / "release" / self.name / self.sources[0].name, 4)
        for student, sender in sorted(found.items()):
            self._hand_ins(student).add(sender, released)
            record = self.records[student]
            if record.get("filed") != record.get("marked"):
                self._remove(student, "autograded")
            self._save_records()
            typed, own = record.get("typed_id"), map(folded, [student, *record["ids"]])
            if sender.note:
                print(f"{sender.files[0].path} is filed under {student}: {sender.note}.")
            elif typed and folded(typed) not in own:
                print(f"The ids do not match: {record['file']} is {student}'s, and has {typed!r}.")
        changed = accept_typed_ids(self._filed())
        self._save_records()
        if skipped := _listed(files):
            print(f"These files are not marked:{skipped}", flush=True)
            self.log.warning("These files are not marked:%s", skipped)
        return sorted({*found, *changed})

    def students(self) -> list[str]:
        if not (students := list(self._filed())):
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
            student = spelling.get(typed) or spelling[folded(typed)]
            hand_ins, record = self._hand_ins(student), self.records[student]
            contents, filed = hand_ins.contents(), record.get("filed", "")
            # The one that is filed comes last, and stays unless another is better.
            rivals = [key for key in record.get("rivals", ()) if key in contents and key != filed]
            scores = {
                key: self._mark(student, hand_ins, contents.get(key)) for key in [*rivals, filed]
            }
            if (best := max(reversed(scores), key=scores.__getitem__)) != filed:
                self._mark(student, hand_ins, contents[best])
            if record.get("marked") != best:
                hand_marks = {grade.name: grade.manual_score for grade in self._grades(student)}
                record["hand_marks"] = {k: x for k, x in hand_marks.items() if x is not None}
            record["marked"] = best
            self._save_records()

    def report(self, exported: Path | None = None, column: str = "") -> int:
        """Write the feedback and the tables. Return 1 if anyone's mark is missing from them."""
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
        totals = {row["student"]: row["total"] for row in rows if "total" in row}
        missing = [student for student in students if student not in totals]
        if exported:
            upload = self.folder / f"{self.name}_upload.csv"
            missing += write_upload(exported, column, totals, self._filed(), upload)
            print(f"The file to upload, with {len(rows) - len(missing)} totals, is {upload}")
            if missing:
                print(
                    f"It has no total for these, who have no mark or no row: {', '.join(missing)}"
                )
            if waiting := sum("to be marked by hand" in row["note"] for row in rows):
                print(f"{waiting} of the totals lack an answer that is still to be marked by hand.")
        return int(bool(missing))

    def _mark(self, student: str, hand_ins: HandIns, content: bytes | None) -> float:
        """Mark one notebook, and return its automatic marks."""
        if content:
            hand_ins.choose(content)
        accept_typed_ids(self._filed())
        self._save_records()
        self.records[student]["failure"] = failure = self._run(Marker, student)
        if failure:
            self._remove(student, "autograded")
        return -1 if failure else sum(grade.auto_score or 0 for grade in self._grades(student))

    def _row(self, book: Gradebook, student: str) -> dict[str, Any]:
        record = self.records.get(student, {})
        marks: dict[str, Any] = {}
        if notebooks := sorted(self._of(student, "autograded").glob("*.ipynb")):
            marks, said = notes.marks(book.find_submission(self.name, student), notebooks, record)
        elif not any(self._of(student, "submitted").glob("*.ipynb")):
            said = ["not marked: handed in no notebook"]
        else:
            said = [f"not marked: {record.get('failure') or 'run `homework mark`'}"]
        said += notes.about_files(record, self._of(student, "earlier"))
        about = {"note": "; ".join(dict.fromkeys(said)), "file": record.get("file", "")}
        return {"student": student} | marks | about

    def _grades(self, student: str) -> Iterator[Grade]:
        with Gradebook(self._course().db_url) as book, suppress(MissingEntry):
            for notebook in book.find_submission(self.name, student).notebooks:
                yield from notebook.grades

    def _hand_ins(self, student: str) -> HandIns:
        name = self.sources[0].name
        target, marked = (self._of(student, step) / name for step in ("submitted", "autograded"))
        record = self.records.setdefault(student, {})
        return HandIns(record, target, self._of(student, "earlier"), marked)

    def _read_by_settings(self, file: File) -> None:
        """nbgrader's setting `named_regexp` finds the id, and perhaps the time, in a path."""
        plugin = FileNameCollectorPlugin(config=self.config, log=self.log)
        plugin.valid_ext = [file.path.suffix]
        groups = plugin.collect(str(file.path)) or {}
        file.given_id = groups.get("student_id") or ""
        if stamp := groups.get("timestamp"):
            try:
                # parse_utc takes the seconds of 2026-10-05-14-02-11 for a time zone.
                exact = "" if ":" in stamp else date_in(stamp)
                file.date = file.timestamp = exact or str(parse_utc(stamp))
            except (ValueError, OverflowError):
                raise ValueError(f"The timestamp {stamp!r} in {file.path} is not a date.") from None

    def _save_records(self) -> None:
        content = json.dumps(self.records, indent=1, sort_keys=True).encode()
        write_whole(records_file(self.folder, self.name), content)

    def _filed(self) -> Records:
        found = self.folder.glob(f"submitted/*/{glob.escape(self.name)}")
        students = sorted(path.parent.name for path in found)
        return {student: self.records.setdefault(student, {}) for student in students}

    def _remove(self, student: str, step: str) -> None:
        if self._of(student, step).is_dir():
            rmtree(str(self._of(student, step)))  # nbgrader's, which removes read-only files too

    def _try_solutions(self, source: Path) -> None:
        """A broken test, or a kernel that lacks the course, would give the whole class nothing."""
        notebook = nbformat.read(source, 4)
        about = {"student": "example", "assignment": self.name, "notebook": source.stem}
        resources = {"nbgrader": about, "metadata": {"path": str(source.parent)}}
        try:
            Execute(config=self.config, log=self.log).preprocess(notebook, resources)
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"With its own solutions, {source} fails: {error}") from None
        for number, cell in enumerate(notebook.cells, 1):
            for output in cell.get("outputs", []):
                if output.output_type == "error":
                    raise ValueError(
                        f"With its own solutions, cell {name_of(cell) or number} of {source} "
                        f"fails: {output.ename}: {output.evalue}\nOpen it, and run all its cells. "
                        "If they pass there, see in the manual what a test can use."
                    )

    def _run(self, step: type, student: str | None = None) -> str:
        """Return why the step failed, or ""."""
        course = self._course(glob.escape(student) if student else "*")
        converter = step(coursedir=course, config=self.config, log=self.log, force=True)
        try:
            with warnings.catch_warnings():  # nbgrader's use of SQLAlchemy, and harmless
                warnings.filterwarnings("ignore", "Object of type .* not in session")
                converter.start()
        except NbGraderException:
            return getattr(converter, "failure", "") or f"see {self.log_file.name}"
        return ""

    def _course(self, student: str = "*") -> CourseDirectory:
        return CourseDirectory(config=self.config, assignment_id=self.name, student_id=student)

    def _of(self, student: str, step: str) -> Path:
        return self.folder / step / student / self.name


def _listed(files: list[File]) -> str:
    return "".join(f"\n  {file.path}: {file.problem}" for file in files if file.problem)
