"""The id under which each sender's work is filed, and the id whose numbers it is marked on."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

from ...exercises.submission import folded
from .class_list import Candidate, ClassList
from .senders import Sender

Records = dict[str, dict[str, Any]]


@dataclass
class Match:
    sender: Sender
    student: str
    confirmed: bool  # by the typed id, the class list or an earlier collection
    note: str = ""
    ids: tuple[str, ...] = ()  # all that the student is known by


def match(
    senders: list[Sender], listed: ClassList | None, filed: list[str], records: Records
) -> list[Match]:
    """`filed` are the students who have handed in before. Two accounts never share an id."""
    spelling = {folded(student): student for student in filed}
    accounts = {folded(s): r["account"] for s, r in records.items() if r.get("account")}
    typed = Counter(folded(sender.typed_id) for sender in senders)
    candidates = {sender: listed.candidates(sender) if listed else [] for sender in senders}

    def is_free(student: str, sender: Sender) -> bool:
        return not sender.account or accounts.get(_key(student)) in (None, sender.account)

    def choose(sender: Sender) -> Match:
        row = _clear_best([c for c in candidates[sender] if is_free(c.student, sender)])
        if student := _as_filed_before(sender, filed, records):
            if row and row.fitting:
                note = f"is {row.student} in the class list" * (
                    _key(row.student) != folded(student)
                )
                return Match(sender, student, True, note, (row.student,))
            return Match(sender, student, True, records.get(student, {}).get("id_note", ""))
        if row:
            if row.fitting:
                return Match(sender, row.student, True)
            if typed[folded(sender.typed_id)] == 1 and _key(row.student) not in spelling:
                return Match(sender, row.student, True, "found in the class list by typed id only")
        ids = [id for id in [*sender.ids, sender.account] if id and is_free(id, sender)]
        same = [id for id in ids if folded(id) == folded(sender.typed_id)]
        if listed:
            return Match(sender, [*same, *ids][0], False, "not found in the class list")
        in_doubt = sender.account and sender.typed_id and not same
        return Match(sender, [*same, *ids][0], not in_doubt)

    matches = []
    for sender in sorted(senders, key=lambda sender: candidates[sender][:1], reverse=True):
        found = choose(sender)
        in_row = any(
            c.typed and c.student in (found.student, *found.ids) for c in candidates[sender]
        )
        found.ids += (*sender.ids, *[sender.typed_id] * in_row)
        if found.student not in filed:
            found.student = spelling.setdefault(_key(found.student), _folder_name(found.student))
        if sender.account:
            accounts[folded(found.student)] = sender.account
        matches.append(found)
    _refuse_if_most_fail(matches, listed is not None)
    return matches


def accept_typed_ids(records: Records, students: list[str]) -> list[str]:
    """Set each record's `accepted_id`, and return the students whose numbers this changes.

    Students are marked on the numbers that they were shown, which are those of the id that they
    typed. The exception is an id that another student has or typed too: the work may be a copy.
    """
    owners = {student: {student, *records.get(student, {}).get("ids", ())} for student in students}
    owned = Counter(id for ids in owners.values() for id in {*map(folded, ids)})
    typed = Counter(folded(record.get("typed_id", "")) for record in records.values())
    changed = []
    for student in students:
        if id := records.get(student, {}).get("typed_id"):
            own = folded(id) in map(folded, owners[student])
            accepted = id if own or (not owned[folded(id)] and typed[folded(id)] == 1) else ""
            changed += [student] * (accepted != records[student].get("accepted_id", accepted))
            records[student]["accepted_id"] = accepted
    return changed


def _as_filed_before(sender: Sender, filed: list[str], records: Records) -> str:
    """A student keeps their id. Version 0.2.0 took the whole of a Canvas file's name for it."""
    stems = [file.path.stem for file in sender.files if len(file.path.parts) == 1]
    for student in filed:
        account = records.get(student, {}).get("account")
        if (account == sender.account) if account else (student in stems):
            return student
    return ""


def _clear_best(candidates: list[Candidate]) -> Candidate | None:
    tied = len(candidates) > 1 and candidates[0][:2] == candidates[1][:2]
    return candidates[0] if candidates and not tied else None


def _refuse_if_most_fail(matches: list[Match], has_list: bool) -> None:
    failed = [each.sender for each in matches if not each.confirmed]
    if 2 * len(failed) > len(matches):
        examples = "".join(
            f"\n  {sender.files[-1].path}, with the id {sender.typed_id!r}" for sender in failed[:5]
        )
        raise ValueError(
            f"Nothing was marked, because the ids of {len(failed)} of the {len(matches)} students "
            f"cannot be matched{' with the class list' * has_list}. For example:{examples}\n"
            "Give --class-list FILE.csv with a row for each student. A row needs the id that the "
            "student was told to type, and their name or number on the platform."
        )


def _folder_name(student: str) -> str:
    """Replace what Windows does not allow in a name, and the brackets that nbgrader misreads."""
    name = re.sub(r'[\\/:*?"<>|\[\]\x00-\x1f]', "_", unicodedata.normalize("NFC", student))
    return name[:80].strip(". ") or "_"


def _key(student: str) -> str:
    return folded(_folder_name(student))
