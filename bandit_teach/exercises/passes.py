"""Which exercises a reader has passed, read from the verdicts in their saved lessons."""

import json
import os
import re
import sys
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

_CHECK = re.compile(r"""^[^#\n]*\bcheck\(\s*["'](\w+)""", re.MULTILINE)
_VERDICT = re.compile(r'<div data-exercise="(\w*)" data-passed="(\w+)"')
_MARK = "display:inline-block;min-width:1.6em;text-align:center"


class _Lesson(NamedTuple):
    title: str
    addresses: dict[str, str]  # of each exercise's cell
    passed: set[str]


def _read(path: Path) -> _Lesson:
    cells = json.loads(path.read_bytes())["cells"]
    heading = re.match("# (.+)", "".join(cells[0]["source"]))
    lesson = _Lesson(heading[1] if heading else path.stem, {}, set())
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        checked = set(_CHECK.findall("".join(cell["source"])))
        lesson.passed.update(_passes(cell["outputs"], checked))
        address = f"{quote(Path(os.path.relpath(path)).as_posix())}#cell-id={cell.get('id', '')}"
        lesson.addresses.update(dict.fromkeys(checked - lesson.addresses.keys(), address))
    return lesson


def _passes(outputs: list[dict[str, Any]], checked: set[str]) -> set[str]:
    shown = [output.get("data", {"text/plain": output.get("text", "")}) for output in outputs]
    verdicts = [_VERDICT.match("".join(data.get("text/html", ""))) for data in shown]
    if any(verdicts) or not shown or len(checked) > 1:
        return {verdict[1] for verdict in verdicts if verdict and verdict[2] == "true"}
    # A verdict that was printed, or saved by 0.1.0, does not name its exercise.
    return checked if "".join(shown[-1].get("text/plain", "")).startswith("✓ ") else set()


def read_progress(folder: Path, course: Mapping[int, Sequence[str]]) -> "Progress":
    """`course` has the names of each lesson's exercises."""
    if not (folder := folder.expanduser()).is_dir():
        raise ValueError(f"There is no folder {folder}. Give the one that holds your lessons.")
    if sys.platform == "emscripten":  # the browser keeps the work, and the website lists it
        if not (listed := folder / ".progress.json").exists():
            raise ValueError("The website's front page shows which exercises you have passed.")
        return Progress([_Lesson(*row) for row in json.loads(listed.read_bytes())], [])
    lessons, notes, missing = [], [], []
    for number, names in course.items():
        copies = []  # such as 04_exp3.ipynb and 04_exp3_fresh1.ipynb
        paths = sorted(folder.glob(f"{number:02}_*.ipynb"), key=lambda path: len(path.name))
        missing += [] if paths else [str(number)]
        for path in paths:
            try:
                copies.append(_read(path))
            except (OSError, ValueError, LookupError, TypeError, AttributeError):
                notes.append(f"{path.name} is damaged or cannot be read, and is skipped.")
        if copies:
            copies.sort(key=lambda copy: -len(copy.passed))  # link to where the work is
            addresses = ChainMap(*(copy.addresses for copy in copies))
            passed = {name for copy in copies for name in copy.passed}
            lessons.append(
                _Lesson(copies[0].title, {n: addresses.get(n, "") for n in names}, passed)
            )
    if missing:
        notes.append(f"These lessons are missing from the folder: {', '.join(missing)}.")
    return Progress(lessons, notes)


class Progress:
    """What `progress` returns. `done` lists the passed exercises, and `notes` what was skipped."""

    def __init__(self, lessons: list[_Lesson], notes: list[str]) -> None:
        self._lessons, self.notes = lessons, notes
        self._addresses = {name: at for each in lessons for name, at in each.addresses.items()}
        self.done = [name for name in self._addresses if any(name in e.passed for e in lessons)]

    def _headline(self, link: Callable[[str, str], str]) -> str:
        places = [
            (name, f"exercise {number} of “{title}”")
            for title, names, _ in self._lessons
            for number, name in enumerate(names, 1)
        ]
        # Go on from the furthest pass, since a route may skip lessons.
        start = [*self._addresses].index(self.done[-1]) if self.done else 0
        to_do = [place for place in places[start:] + places[:start] if place[0] not in self.done]
        following = f" Next is {link(*to_do[0])}." if to_do else ""
        return f"You have passed {len(self.done)} of {len(places)} exercises.{following}"

    def __repr__(self) -> str:
        rows = [
            f"{title} ({sum(name in self.done for name in names)} of {len(names)})"
            for title, names, _ in self._lessons
        ]
        return "\n".join([self._headline(lambda name, text: text), *self.notes, *rows])

    def _link(self, name: str, text: str, style: str = "") -> str:
        address = f'href="{escape(self._addresses[name])}"' if self._addresses[name] else ""
        return f'<a {address} title="{escape(name)}" style="{style}">{escape(text)}</a>'

    def _repr_html_(self) -> str:
        table, cell = "", '<td style="text-align:left">'
        for title, names, _ in self._lessons:
            marks = [
                self._link(name, "✓", f"{_MARK};color:white;background:#007766")
                if name in self.done
                else self._link(name, str(number), _MARK)
                for number, name in enumerate(names, 1)
            ]
            table += f"<tr>{cell}{escape(title)}</td>{cell}{' '.join(marks)}</td></tr>"
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        top = f"<p><b>{self._headline(self._link)}</b></p>"
        return f'<div class="bt-progress">{top}{notes}<table>{table}</table></div>'
