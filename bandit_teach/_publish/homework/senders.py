"""Whose each file of a download is. One rule serves every platform:

A file belongs to the student whom its path names first. If the path names nobody, it belongs to
the student whose id is typed in it, unless that id is another sender's too.
"""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from ...exercises.submission import folded
from .class_list import Names, is_half_a_name, plain, runs
from .download import FROM_DATE, SUFFIX, File

UNKNOWN = "cannot tell whose this is"
BY_TYPED_ID = "known only by the typed id"
MIXED = "check that one student sent all of these notebooks, whose typed ids differ"
_COPY = re.compile(r"( ?\(\d+\)|[ -]+copy ?\d*)+$", re.IGNORECASE)
Records = dict[str, dict[str, Any]]


@dataclass
class Sender:
    files: list[File] = field(default_factory=list)
    ids: set[str] = field(default_factory=set)  # what else they are called
    note: str = ""


def senders(
    files: list[File], assignment: str, listed: dict[str, list[str]], filed: Records
) -> dict[str, Sender]:
    """By id. `listed` is the class list, and `filed` are those who have handed in before."""
    notebooks = [file for file in files if file.content]
    parts = {file: _parts(file.given_id or file.path, assignment) for file in files}
    place = _places(files, assignment)
    label = {file: "".join(_parts(place[file].name, assignment)) for file in files}
    typed = {place[file]: file.typed_id for file in notebooks if file.typed_id}
    # With no class list, the ids are those that students typed and that their own paths confirm.
    confirmed = {file: _confirmed(file, label[file]) for file in files}
    ids = {folded(id): id for id in sorted(confirmed.values()) if id}
    students, renamed = _known(listed or {id: [] for id in ids.values()}, filed, assignment)
    names = Names(students, _common(notebooks, parts))

    def named(file: File) -> str:
        if listed:
            return names.whose(parts[file])
        name = confirmed[file] or label[file]
        if _is_by_hand(name) and plain(name) not in names.owners:
            return ""
        return names.whose([file.given_id or name])

    found = {file: named(file) or file.given_id for file in files}
    origin, users = _origins(place, label), defaultdict(set)
    for file in notebooks:
        users[folded(file.typed_id)].add(found[file] or origin[file])
    spelling = {folded(student): student for student in filed}

    def unnamed(file: File, id: str) -> tuple[str, str]:
        """The student and the note. A typed id is free if one sender alone has ever used it."""
        owner, *others = sorted(names.typed(id)) or ["" if listed else id]
        before = filed.get(spelling.get(folded(owner), ""), {}).get("file", origin[file])
        is_free = len(users[folded(id)]) == 1 and origin[file] in before
        is_free &= not others and owner not in found.values()
        in_path = plain(id) in runs(parts[file])
        if not listed and _is_by_hand(label[file]) and not (in_path and is_free):
            return label[file], ""
        if owner and is_free:
            return owner, BY_TYPED_ID * (not in_path)
        return FROM_DATE.sub("", label[file]) or file.path.stem, UNKNOWN

    result: dict[str, Sender] = defaultdict(Sender)
    for file in sorted(files, key=lambda file: not file.content):
        id = file.typed_id or typed.get(place[file], "")
        student, note = (found[file], "") if found[file] else unnamed(file, id)
        key = folded(student if student in filed else _folder_name(student))
        if not (file.content or key in spelling or found[file] or place[file] != file.path):
            continue  # a file beside the notebooks, such as notes.txt, does not make a student
        sender = result[spelling.setdefault(key, _folder_name(student))]
        sender.files.append(file)
        sender.ids |= {x for x in runs(parts[file]) if names.owners.get(x) == {student}}
        sender.ids |= {id} if names.typed(id) == {student} else set()
        first = sender.files[0]
        if student in renamed:
            sender.ids.add(renamed[student])
            note = f"is {renamed[student]} in the class list"
        elif listed and student not in listed:
            note = note or "not found in the class list"
        elif plain(origin[file]) != plain(origin[first]) and plain(id) != plain(first.typed_id):
            note = note or MIXED
        sender.note = sender.note or note * bool(file.content)
    return dict(result)


def _known(
    listed: dict[str, list[str]], filed: Records, assignment: str
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Everyone's spellings; and the list's id for those who keep the id that they were filed by."""
    students, renamed, names = dict(listed), {}, Names(listed)
    by_key = {folded(_folder_name(id)): id for id in listed}
    taken = {by_key.get(folded(student)) for student in filed}
    for student, record in filed.items():
        if not (row := by_key.get(folded(student), "")):
            row = names.whose(_parts(record.get("file", student), assignment))
            if row and row not in taken:
                renamed[student] = row
                taken.add(row)
            else:
                row = ""
        own = [*_parts(student, assignment), *record.get("ids", ())]
        students[student] = [row, *students.pop(row, []), *own]
    return students, renamed


def _parts(path: PurePosixPath | str, assignment: str) -> list[str]:
    """Each name in a path, without a suffix, a copy's number or the assignment's name."""
    title = rf"(?i)^{re.escape(assignment)}([ _-]+|$)|[ _-]+{re.escape(assignment)}$"
    names = PurePosixPath(path).parts
    return [re.sub(title, "", _COPY.sub("", SUFFIX.sub("", name))).strip() for name in names]


def _places(files: list[File], assignment: str) -> dict[File, PurePosixPath]:
    """For each file, the outermost folder that is one sender's alone, or else the file itself."""
    inside: dict[PurePosixPath, list[str]] = defaultdict(list)
    count = sum(bool(file.content) for file in files)
    for file in files:
        for folder in file.path.parents:
            inside[folder] += [plain(file.typed_id)] * bool(file.content)
    shared = set()
    for folder, ids in inside.items():
        typed = {*ids} - {""}
        several = len(typed) > 1 if typed else len(ids) == count > 1
        if several and not typed & {*runs([folder.name])}:
            shared.add(folder)
    places = {}
    for file in files:
        own = (x for x in file.path.parents[-2::-1] if x not in shared)
        places[file] = next((x for x in own if any(_parts(x.name, assignment))), file.path)
    return places


def _confirmed(file: File, label: str) -> str:
    if folded(label) == folded(file.typed_id):
        return label
    is_there = plain(file.typed_id) in runs([label]) and not is_half_a_name(file.typed_id)
    return file.typed_id if is_there else ""


def _is_by_hand(label: str) -> bool:
    """Every platform puts a number of its own beside the name."""
    return bool(label) and not re.search(r"(^|[\W_])\d+[_ -].|[_ ]\d{2,}$", label)


def _common(notebooks: list[File], parts: dict[File, list[str]]) -> set[str]:
    """The words in most students' paths, such as the year, which name nobody."""
    users = defaultdict(set)
    for file in notebooks:
        for run in ["", *runs(parts[file])]:
            users[run].add(folded(file.typed_id) or file.path.parts[0])
    return {run for run, ids in users.items() if len(ids) > max(2, len(users[""]) / 2)}


def _origins(place: dict[File, PurePosixPath], label: dict[File, str]) -> dict[File, str]:
    """What tells senders apart: their folder, or else a file's first field that is not shared."""
    fields, ids = {file: re.split("_| - ", label[file]) for file in label}, defaultdict(set)
    for file in label:
        for each in fields[file] if file.typed_id else ():
            ids[each].add(folded(file.typed_id))
    return {
        file: next((each for each in fields[file] if len(ids[each]) < 2), "")
        if SUFFIX.search(place[file].name)
        else FROM_DATE.sub("", label[file])
        for file in label
    }


def _folder_name(student: str) -> str:
    """Replace what Windows does not allow in a name, and the brackets that nbgrader misreads."""
    name = re.sub(r'[\\/:*?"<>|\[\]\x00-\x1f]', "_", unicodedata.normalize("NFC", student))
    return name[:80].strip(". ") or "_"
