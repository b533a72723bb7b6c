"""Filing a student's notebooks where nbgrader looks for them, without losing any.

NAME_hand_ins.json has a record for each student. Every key is optional:

    notebooks              by SHA-256: each one's `file`, and any `date` or `timestamp` in its path
    filed, marked          the SHA-256 of the one in submitted/, and of the one last marked
    rivals                 those of which any may be the latest
    file                   the path of the filed one, in its download
    ids, id_note           what else the student is called; any doubt about who they are
    typed_id, accepted_id  the id in the notebook; the same, if they are marked on its numbers
    unused                 their other files that are not notebooks
    hand_marks             the marks that were given by hand to an earlier notebook
    failure                why the notebook could not be marked
"""

from collections import Counter
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from ..._support.copies import add_copy, digest
from ..._support.files import write_whole
from ...exercises.submission import folded, read_notebook, shares_cells, typed_id
from .download import File
from .senders import Records, Sender


class HandIns:
    """One student's notebooks. One is at `target`, and the others are in the folder `earlier`."""

    def __init__(self, record: dict[str, Any], target: Path, earlier: Path, marked: Path) -> None:
        self.record, self.target, self.earlier = record, target, earlier
        self.about = record.setdefault("notebooks", {})
        if not target.is_file():
            return
        key = digest(target.read_bytes())
        if "filed" not in record and _has_the_answers_of(marked, target):  # before version 0.4.0
            self.about[key], record["marked"] = {"file": record.get("file", "")}, key
        if record.get("filed") != key:  # the instructor has chosen another
            record["rivals"] = []
            self.choose(target.read_bytes())

    def contents(self) -> dict[str, bytes]:
        paths = [*self.earlier.glob("*.ipynb"), *[self.target] * self.target.is_file()]
        return {digest(content): content for content in map(Path.read_bytes, paths)}

    def add(self, sender: Sender, released: NotebookNode) -> None:
        """Keep every notebook, and choose the latest. Each file that is not used gets a problem."""
        record, known = self.record, self.contents()
        self.target.parent.mkdir(parents=True, exist_ok=True)
        unused = (f"{file.path.name} ({file.problem})" for file in sender.files if not file.content)
        record["unused"] = sorted({*record.get("unused", ()), *unused})
        record |= {"ids": sorted({*record.get("ids", ()), *sender.ids}), "id_note": sender.note}

        # Of two copies of one notebook, the later stands for both.
        ordered = sorted(sender.files, key=lambda file: (file.date, file.saved))
        files = {digest(file.content): file for file in ordered if file.content}
        for key, file in files.items():
            about = {"file": str(file.path), "date": file.date, "timestamp": file.timestamp}
            self.about[key] = about
        filed, rivals = record.get("filed"), {k: x for k, x in files.items() if k not in known}
        if filed in known:
            date = self.about.get(filed, {}).get("date", "")
            earlier = File(PurePosixPath(), content=known[filed], date=date)
            rivals[filed] = files.get(filed, earlier)
        if latest := _latest(rivals, released):
            if latest != [filed]:
                record["rivals"] = latest if len(latest) > 1 else []
            self.choose(rivals[latest[-1]].content)

        for file in (file for file in sender.files if file.content):
            if (key := digest(file.content)) != record.get("filed"):
                add_copy(file.content, self.earlier / "*.ipynb")
            if key not in (record.get("filed"), *record.get("rivals", ())):
                file.problem = f"another of their notebooks is marked; this is in {self.earlier}"
            elif file is not files[key]:
                file.problem = f"it is the same as {files[key].path}"

    def choose(self, content: bytes) -> None:
        """Make this the notebook that nbgrader marks."""
        if (old := self.target.read_bytes() if self.target.is_file() else b"") != content:
            if old:
                add_copy(old, self.earlier / "*.ipynb")
            write_whole(self.target, content)
            for path in self.earlier.glob("*.ipynb"):
                if path.read_bytes() == content:
                    path.unlink()
        about = self.about.get(key := digest(content), {})
        file = about.get("file") or "/".join(self.target.parts[-4:])
        self.record |= {"filed": key, "file": file, "typed_id": ""}
        with suppress(ValueError):  # work that was put in place by hand has the folder's id
            if any(each["file"] for each in self.about.values()):
                self.record["typed_id"] = typed_id(read_notebook(content))
        stamp = self.target.with_name("timestamp.txt")  # from which nbgrader computes lateness
        if about.get("timestamp"):
            write_whole(stamp, about["timestamp"].encode())
        elif any(each.get("timestamp") for each in self.about.values()):
            stamp.unlink(missing_ok=True)


def accept_typed_ids(records: Records) -> list[str]:
    """Set each record's `accepted_id`, and return the students whose numbers this changes.

    Students are marked on the numbers that they were shown, which are those of the id that they
    typed. The exception is an id that another student has or typed too: the work may be a copy.
    """
    owners = {id: {*map(folded, [id, *record.get("ids", ())])} for id, record in records.items()}
    owned = set().union(*owners.values())
    typed = Counter(folded(record.get("typed_id", "")) for record in records.values())
    changed = []
    for student, record in records.items():
        if id := record.get("typed_id"):
            is_free = folded(id) not in owned and typed[folded(id)] == 1
            accepted = id if is_free or folded(id) in owners[student] else ""
            changed += [student] * (accepted != record.get("accepted_id", accepted))
            record["accepted_id"] = accepted
    return changed


def _has_the_answers_of(marked: Path, handed_in: Path) -> bool:
    with suppress(OSError, ValueError):
        ours, theirs = (read_notebook(path.read_bytes()).cells for path in (marked, handed_in))
        return {x.source for x in theirs if is_solution(x)} <= {cell.source for cell in ours}
    return True


def _latest(files: dict[str, File], released: NotebookNode) -> list[str]:
    """The keys of those that may be the latest, among the soundest."""
    worth = {key: _worth(file.content, released) for key, file in files.items()}
    sound = {key: file for key, file in files.items() if worth[key] == max(worth.values())}
    latest = [key for key, file in sound.items() if not any(map(file.is_before, sound.values()))]
    return latest or list(sound)  # the dates may contradict each other


def _worth(content: bytes, released: NotebookNode) -> int:
    """Least if it is damaged or another notebook, and most if it has an answer."""
    with suppress(ValueError):
        if shares_cells(notebook := read_notebook(content), released):
            blank = {"", *(cell.source.strip() for cell in released.cells)}
            return 1 if all(cell.source.strip() in blank for cell in notebook.cells) else 2
    return 0
