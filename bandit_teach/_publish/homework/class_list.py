"""A class list: any table with a row for each student, in which one column holds the ids."""

import csv
import re
import unicodedata
import zipfile
from itertools import permutations
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from bs4 import UnicodeDammit

from ...exercises.submission import folded
from .senders import Sender

MAX_SIZE = 5 * 10**6  # bytes
Row = list[str]


class Candidate(NamedTuple):
    fitting: int  # how many of the names and numbers in the sender's path are in the row
    typed: bool  # whether the id that the sender typed is in the row
    student: str


class ClassList:
    """Finds each sender's row. No column needs a particular heading, so any language will do."""

    def __init__(self, path: Path, senders: list[Sender]) -> None:
        rows = _read(path)
        widths = [sum(map(bool, row)) for row in rows]
        # A title above the table fills fewer cells than the header does.
        self._header = next(i for i, width in enumerate(widths) if width >= median_low(widths))
        # Students may have been told to type what stands before the @ of their e-mail address.
        self.rows = [row + [cell.rpartition("@")[0] for cell in row] for row in rows]
        self._spellings = [_spellings(row) for row in self.rows]

        typed = {_plain(sender.typed_id) for sender in senders} - {""}
        votes = [
            (len(typed & {*map(_plain, column)}), column[self._header].lower() == "id")
            for column in zip(*self.rows, strict=True)
        ]
        self.column = votes.index(max(votes))  # the one that most students typed their id from

    def candidates(self, sender: Sender) -> list[Candidate]:
        """The students who might be the sender, with the likeliest first."""
        ids, typed = {*map(_plain, sender.ids)}, _plain(sender.typed_id)
        found = set()
        for row, spellings in zip(self.rows, self._spellings, strict=True):
            student, fitting = row[self.column], len(ids & spellings)
            if student and (fitting or typed in spellings):
                exact = folded(student) in map(folded, sender.ids)  # tells ann.b from annb
                found.add(Candidate(fitting + exact, typed in spellings, student))
        return sorted(found, reverse=True)

    def students(self) -> list[str]:
        return [row[self.column] for row in self.rows[self._header + 1 :] if row[self.column]]


def _read(path: Path) -> list[Row]:
    if not path.is_file():
        raise ValueError(f"There is no class list {path}.")
    if path.stat().st_size > MAX_SIZE:
        raise ValueError(f"{path} is too large: a class list may have {MAX_SIZE // 10**6} MB.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if zipfile.is_zipfile(path) or "\0" in text:
        raise ValueError(f"{path} is not a CSV file. Save the class list as CSV UTF-8.")
    lines = text.splitlines()
    # In a tie the comma loses, because names are often written as Doe, Jane.
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"The class list {path} cannot be read: {error}.") from None
    # A program that took the ids for numbers may have written 1001 as 1001.0.
    rows = [[re.sub(r"^(\d+)[.,]0+$", r"\1", cell.strip()) for cell in row] for row in rows]
    rows = list(filter(any, rows))
    if not rows:
        raise ValueError(f"The class list {path} is empty.")
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def _spellings(row: Row) -> set[str]:
    """Each cell, and the full name in either order, whether it fills one cell or two."""
    names = [cell for cell in row if not re.search(r"[\d@]", cell) and cell][:10]
    spellings = {*row, *map(" ".join, permutations(names, 2))}
    for name in names:
        words = name.replace(",", " ").split()
        spellings |= {" ".join(words[i:] + words[:i]) for i in range(len(words))}
    spellings |= {m[1] for cell in row if (m := re.fullmatch(r"\D+ (\d+)", cell))}  # Participant 7
    return {*map(_plain, spellings)} - {""}


def _plain(text: str) -> str:
    """Without what platforms and spreadsheets drop: case, accents, punctuation, leading zeros."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.casefold())).lstrip("0")
