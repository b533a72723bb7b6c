"""A class list: any table with a row for each student, in which one column holds the ids."""

import csv
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import permutations
from pathlib import Path
from statistics import median_low

from bs4 import UnicodeDammit

from ...exercises.submission import folded

MAX_SIZE = 5 * 10**6  # bytes


class Table:
    """A CSV file, with each row's own text beside its cells."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise ValueError(f"There is no file {path}.")
        if path.stat().st_size > MAX_SIZE:
            raise ValueError(f"{path} is too large: a class list may have {MAX_SIZE // 10**6} MB.")
        decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
        text, self.encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
        if zipfile.is_zipfile(path) or "\0" in text:
            raise ValueError(f"{path} is not a CSV file. Save it as CSV UTF-8.")
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|.+", text)
        # In a tie the comma loses, because names are often written as Doe, Jane.
        self.separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        self.rows: list[list[str]] = []
        self.texts: list[str] = []
        try:
            start = 0
            for row in reader:
                self.rows.append([cell.strip() for cell in row])
                self.texts.append("".join(lines[start : (start := reader.line_num)]))
        except csv.Error as error:
            raise ValueError(f"{path} cannot be read: {error}.") from None
        widths = [sum(map(bool, row)) for row in self.rows]
        if not any(widths):
            raise ValueError(f"{path} is empty.")
        # A title above the table fills fewer cells than the header does.
        usual = median_low(filter(None, widths))
        self.header = next(i for i, width in enumerate(widths) if width >= usual)

    def students(self, known: Collection[str]) -> dict[int, list[str]]:
        """By row: the id, and then whatever else may stand for that student in a path.

        The ids are in the column that has most of `known`, so the headings can be in any language.
        """
        width, rows = max(map(len, self.rows)), {}
        for number, row in enumerate(self.rows):
            # Brightspace writes #jdoe, and a spreadsheet may write 1001 as 1001.0.
            row = [re.sub(r"^#|(?<=\d)[.,]0+$", "", x) for x in row + [""] * (width - len(row))]
            # Students may have been told to type what stands before the @ of their e-mail address.
            rows[number] = row + [cell.rpartition("@")[0] for cell in row]
        known = {*map(plain, known)} - {""}
        votes = [
            (len(known & {*map(plain, column)}), column[self.header].lower() == "id")
            for column in zip(*rows.values(), strict=True)
        ]
        ids = votes.index(max(votes))
        if plain(rows[self.header][ids]) not in known:  # else the list has no header
            rows = {number: row for number, row in rows.items() if number > self.header}
        return {number: [row[ids], *_spellings(row)] for number, row in rows.items() if row[ids]}


class Names:
    """Finds the student whom a path names."""

    def __init__(
        self, students: Mapping[str, Iterable[str]], ignored: Collection[str] = ()
    ) -> None:
        self.owners: dict[str, set[str]] = defaultdict(set)
        for student, spellings in students.items():
            for spelling in {*map(plain, [student, *spellings])} - {"", *ignored}:
                self.owners[spelling].add(student)

    def whose(self, parts: list[str]) -> str:
        """The first name in the path decides. Later ones settle a tie."""
        clues = [self.owners[run] for run in runs(parts) if run in self.owners]
        if not clues:
            return ""
        exact = {student for student in clues[0] if folded(student) in map(folded, parts)}
        found = clues[0]
        for clue in [exact, *clues]:
            found = found & clue or found
        return min(found) if len(found) == 1 else ""

    def typed(self, id: str) -> set[str]:
        found = self.owners.get(plain(id), set())
        return {student for student in found if folded(student) == folded(id)} or found


def runs(parts: list[str]) -> list[str]:
    """Each run of whole words in a path's parts. A platform writes its own words first.

    Dates and counters are short numbers, so those come last, and the shortest count only alone.
    """
    found = []
    for depth, part in enumerate(parts):
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", part))[:30]
        for start in range(len(words)):
            for end in range(start + 1, len(words) + 1):
                run = plain("".join(words[start:end]))
                digits = len(run) if run.isdigit() else 99
                if end - start == len(words) or digits == 99 or (digits > 2 and end == start + 1):
                    found.append((depth, digits < 6, start, -end, run))
    return [run for *_, run in sorted(found)]


def plain(text: str) -> str:
    """Without what platforms and spreadsheets drop: case, accents, punctuation, leading zeros."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold())).lstrip("0")


def is_half_a_name(text: str) -> bool:
    return text.isalpha() and text.istitle()


def _spellings(row: list[str]) -> set[str]:
    """Each cell, and the full name in either order, whether it fills one cell or two."""
    names = [cell for cell in row if not re.search(r"[\d@]", cell) and cell][:10]
    spellings = {*row, *map(" ".join, permutations(names, 2))}
    for name in names:
        words = name.replace(",", " ").split()
        spellings |= {" ".join(words[i:] + words[:i]) for i in range(len(words))}
    spellings |= {m[1] for cell in row if (m := re.fullmatch(r"\D+ (\d+)", cell))}  # Participant 7
    return {x for x in spellings if not (is_half_a_name(x) or re.fullmatch(r"\d+[.,]\d+", x))}
