"""Who sent each file of a download, as far as its path tells."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...exercises.submission import folded
from .download import OUTSIDE, SUFFIX, File

# Jane Doe_123_assignsubmission_file
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_")
# Doe_Jane_jdoe_123
_ILIAS = re.compile(r"(?P<name>[^_]+_[^_]+)_(?P<login>.+)_(?P<number>\d+)$")
# doejane_LATE_12345_67890_exp3_ucb.ipynb, but not ann_2030_12_31.ipynb
_CANVAS = re.compile(
    r"(?P<name>.*?)_(?P<late>(?i:late)_)?(?!20\d\d_[01]\d_[0-3]\d)(?P<number>\d+)_(?P<upload>\d+)_"
)
_COPY = re.compile(r"( ?\((?P<number>\d+)\)|[ -]+copy ?\d*)+$", re.IGNORECASE)


@dataclass(eq=False)
class Sender:
    ids: list[str]  # what the path calls the student, with the best id first
    account: str = ""  # on the platform, such as "Canvas 12345"; "" for files named by hand
    files: list[File] = field(default_factory=list)  # the latest last

    @property
    def typed_id(self) -> str:
        return next((file.typed_id for file in reversed(self.files) if file.typed_id), "")


def senders(files: list[File], assignment: str, plugin: Callable[[File], str]) -> list[Sender]:
    """Group the files by sender. `plugin` gives an id by the instructor's own rule, or ""."""
    files = [file for file in files if not file.hidden and file.problem != OUTSIDE]
    notebooks = [file for file in files if file.content]
    shared, by_folder = _shared_folders(notebooks), _has_folder_per_student(notebooks, assignment)

    found: dict[str, Sender] = {}
    for file in sorted(files, key=_age):
        folders = [folder.name for folder in file.path.parents[:-1] if folder not in shared]
        sender = Sender([given]) if (given := plugin(file)) else _on_platform(file.path, folders)
        if not sender:
            if by_folder and folders:
                names = folders[::-1]
            elif file.content or ".ipynb" in file.path.name.lower():
                names = [file.path.name, *folders]
            else:  # a file beside the notebooks, such as notes.txt, does not make a student
                continue
            names = [name for part in names if (name := _bare(part, assignment))]
            typed = [name for name in names if folded(name) == folded(file.typed_id)]
            sender = Sender([[*typed, *names, file.typed_id][0]])
        if not sender.ids[0]:
            file.problem = file.problem or "neither its name nor its cells say whose it is"
            continue
        known = found.setdefault(sender.account or folded(sender.ids[0]), sender)
        known.ids = max(known.ids, sender.ids)  # ann, and not ANN
        known.files.append(file)
    return list(found.values())


def is_late(file: File) -> bool:
    return any((match := _CANVAS.match(part)) and match["late"] for part in file.path.parts)


def _on_platform(path: PurePosixPath, folders: list[str]) -> Sender | None:
    for part in path.parts:
        if match := _MOODLE.match(part):
            return Sender([match["name"], match["number"]], f"Moodle {match['number']}")
    # The platform's names are outside any zip that the student made, so look there first.
    levels: list[list[str]] = [[]]
    for part in [*reversed(folders), path.name]:
        levels[-1].append(part)
        levels += [[]] * part.lower().endswith(".zip")
    for parts in levels:
        for match in filter(None, map(_ILIAS.match, reversed(parts))):
            # A name of several words has more underscores, and so may a login.
            words = match["login"].split("_")
            logins = ["_".join(words[start:]) for start in reversed(range(len(words)))]
            return Sender([*logins, match["number"], match["name"]], f"ILIAS {match['number']}")
        for match in filter(None, map(_CANVAS.match, parts)):
            return Sender([match["number"], match["name"]], f"Canvas {match['number']}")
    return None


def _age(file: File) -> tuple[object, ...]:
    """Orders one student's files from the earliest to the latest."""
    upload = _CANVAS.match(file.path.name)
    stem = SUFFIX.sub("", file.path.name)
    copy = re.search(r"-(?P<number>\d+)$", stem) if upload else _COPY.search(stem)
    numbers = [upload and upload["upload"], copy and copy["number"]]
    return *(int(number or 0) for number in numbers), file.saved, file.path.name


def _bare(name: str, assignment: str) -> str:
    """A file's or folder's name, without a suffix, a copy's number or the assignment's name."""
    title = rf"(?i)^{re.escape(assignment)}([ _-]+|$)|[ _-]+{re.escape(assignment)}$"
    return re.sub(title, "", _COPY.sub("", SUFFIX.sub("", name))).strip()


def _shared_folders(notebooks: list[File]) -> set[PurePosixPath]:
    """The folders that hold several students' work. Their names are not students' names."""
    inside = defaultdict(list)
    for file in notebooks:
        for folder in file.path.parents:
            inside[folder].append(file)
    shared = set()
    for folder, files in inside.items():
        typed = {folded(file.typed_id) for file in files} - {""}
        several = len(typed or {file.path.parent for file in files}) > 1
        from_canvas = folder.suffix == ".zip" and _CANVAS.match(folder.name)
        if several and not (from_canvas or typed & {*folded(folder.stem).split("_")}):
            shared.add(folder)
    return shared


def _has_folder_per_student(notebooks: list[File], assignment: str) -> bool:
    """Whether the layout is ann/work.ipynb, and not week1/ann.ipynb. The typed ids decide."""
    votes, repeats = 0, Counter[str]()
    for file in notebooks:
        own, *folders = (folded(_bare(part, assignment)) for part in reversed(file.path.parts))
        if file.typed_id and any(folders):
            votes += (folded(file.typed_id) in folders) - (folded(file.typed_id) == own)
        repeats[own] += any(folders)
    return votes > 0 or (votes == 0 and max(repeats.values(), default=0) > 1)
