"""Which exercises a reader has passed, read from the verdicts in their saved lessons."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

_CHECK = re.compile(r"""^[^#\n]*\bcheck\(\s*["'](\w+)""", re.MULTILINE)
_PASS = re.compile(r'<div data-exercise="(\w+)" data-passed="true"')
_FIRST_PASS = '<pre style="border-left:4px solid #009988'  # as saved by 0.1.0, with no name


@dataclass
class _Lesson:
    """What the saved copies of one lesson hold."""

    exercises: Sequence[str]
    title: str = ""
    links: dict[str, str] = field(default_factory=dict)  # to the cell of each exercise
    passed: set[str] = field(default_factory=set)

    def read(self, path: Path) -> None:
        cells = json.loads(path.read_text(encoding="utf-8-sig"))["cells"]
        heading = re.search(r"^# (.+)", "\n".join(_text(c["source"]) for c in cells), re.MULTILINE)
        self.passed |= {name for cell in cells for name in _passes(cell)}
        self.title = self.title or (heading[1] if heading else path.stem)
        address = quote(Path(os.path.relpath(path)).as_posix())
        for cell in cells:
            for name in _checked(cell):
                self.links.setdefault(name, f"{address}#cell-id={quote(cell.get('id', ''))}")

    def link(self, name: str, text: str) -> str:
        address = self.links.get(name)
        return f'<a href="{address}" title="{name}">{text}</a>' if address else text


def _text(lines: str | list[str]) -> str:
    return "".join(lines)


def _checked(cell: dict[str, Any]) -> list[str]:
    return _CHECK.findall(_text(cell["source"])) if cell["cell_type"] == "code" else []


def _passes(cell: dict[str, Any]) -> Iterator[str]:
    for output in cell.get("outputs", []):
        shown = _text(output.get("data", {}).get("text/html", ""))
        if verdict := _PASS.match(shown):
            yield verdict[1]
        elif shown.startswith(_FIRST_PASS):
            yield from _checked(cell)[-1:]  # 0.1.0 showed only a cell's last value


class Progress:
    """The passed exercises of a folder. A notebook shows them as a table, with links.

    Attributes
    ----------
    done : list of str
        The names of the exercises that have passed, in the course's order.
    notes : list of str
        What could not be read.
    """

    def __init__(self, folder: Path, course: Mapping[int, Sequence[str]]) -> None:
        self.notes: list[str] = []
        self._lessons: list[_Lesson] = []
        missing = []
        for number, exercises in course.items():
            lesson, paths = _Lesson(exercises), sorted(folder.glob(f"{number:02}_*.ipynb"))
            for path in paths:  # with copies, such as 04_exp3_fresh1.ipynb
                try:
                    lesson.read(path)
                except (OSError, ValueError, LookupError, TypeError, AttributeError):
                    self.notes.append(f"{path.name} is damaged or cannot be read, and is skipped.")
            self._lessons += [lesson] if lesson.title else []
            missing += [] if paths else [str(number)]
        if missing:
            self.notes.append(f"Lessons that are missing from this folder: {', '.join(missing)}.")
        self.done = [
            name for lesson in self._lessons for name in lesson.exercises if name in lesson.passed
        ]

    def __repr__(self) -> str:
        rows = [
            f"{len(lesson.passed & {*lesson.exercises})} of {len(lesson.exercises)}: {lesson.title}"
            for lesson in self._lessons
        ]
        return "\n".join([self._total(), *rows, *self.notes])

    def _repr_html_(self) -> str:
        rows = []
        for lesson in self._lessons:
            marks = [
                lesson.link(name, "✓" if name in self.done else str(number))
                for number, name in enumerate(lesson.exercises, 1)
            ]
            cells = (escape(lesson.title), " &nbsp; ".join(marks))
            rows.append("".join(f'<td style="text-align:left">{cell}</td>' for cell in cells))
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f'<div class="bt-progress"><p>{self._total()}</p><table>{table}</table>{notes}</div>'

    def _total(self) -> str:
        total = sum(len(lesson.exercises) for lesson in self._lessons)
        return f"You have passed {len(self.done)} of {total} exercises."
