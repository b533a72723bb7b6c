"""Which exercises a reader has passed, read from the verdicts in their saved lessons."""

import json
import os
import re
import sys
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from .._support.checks import InputError

_CHECK = re.compile(r"""^[^#\n]*\bcheck\(\s*["'](\w+)""", re.MULTILINE)
_VERDICT = re.compile(r'<div data-exercise="(\w*)" data-passed="(\w+)"')
_MARK = "display:inline-block;min-width:1.6em;text-align:center"


class _Lesson(NamedTuple):
    title: str
    addresses: dict[str, str]  # of each exercise's question
    passed: set[str]


def _read(path: Path) -> _Lesson:
    cells = json.loads(path.read_bytes())["cells"]
    heading = re.match("# (.+)", "".join(cells[0]["source"]))
    lesson = _Lesson(heading[1] if heading else path.stem, {}, set())
    file = quote(Path(os.path.relpath(path)).as_posix())
    for above, cell in pairwise([cells[0], *cells]):
        if cell["cell_type"] == "code":
            checked = set(_CHECK.findall("".join(cell["source"])))
            lesson.passed.update(_passes(cell["outputs"], checked))
            question = above if above["cell_type"] == "markdown" else cell
            for name in checked:
                lesson.addresses.setdefault(name, f"{file}#cell-id={question.get('id', '')}")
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
        raise InputError(f"There is no folder {folder}. Give the one that holds your lessons.")
    if sys.platform == "emscripten":  # the browser keeps the work, and the website lists it
        if not (listed := folder / ".progress.json").exists():
            raise InputError("The website's front page shows which exercises you have passed.")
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


def _link(address: str, text: str, title: str = "", style: str = "") -> str:
    href = f'href="{escape(address)}"' if address else ""
    return f'<a {href} title="{escape(title)}" style="{style}">{escape(text)}</a>'


class Progress:
    """What `progress` returns. `done` lists the passed exercises, and `notes` what was skipped."""

    def __init__(self, lessons: list[_Lesson], notes: list[str]) -> None:
        self._lessons, self.notes = lessons, notes
        self._homes = {name: lesson for lesson in lessons for name in lesson.addresses}
        self.done = [name for name in self._homes if any(name in e.passed for e in lessons)]

    def _headline(self, link: Callable[[str, str], str]) -> str:
        names = [*self._homes]
        total = f"You have passed {len(self.done)} of {len(names)} exercises."
        start = names.index(self.done[-1]) if self.done else 0  # a route may skip lessons
        for name in names[start:] + names[:start]:
            if name not in self.done:
                title, address = self._homes[name].title, self._homes[name].addresses[name]
                lesson = link(address.partition("#")[0], f"lesson {title}")
                return f"{total} The next is {link(address, name)}, in {lesson}"
        return total

    def __repr__(self) -> str:
        rows = [
            f"{title} ({sum(name in self.done for name in names)} of {len(names)})"
            for title, names, _ in self._lessons
        ]
        return "\n".join([self._headline(lambda _, text: text), *self.notes, *rows])

    def _repr_html_(self) -> str:
        table, cell = "", '<td style="text-align:left">'
        for title, addresses, _ in self._lessons:
            marks = [
                _link(address, "✓", name, f"{_MARK};color:white;background:#007766")
                if name in self.done
                else _link(address, str(number), name, _MARK)
                for number, (name, address) in enumerate(addresses.items(), 1)
            ]
            table += f"<tr>{cell}{escape(title)}</td>{cell}{' '.join(marks)}</td></tr>"
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        top = f"<p><b>{self._headline(_link)}</b></p>"
        return f'<div class="bt-progress">{top}{notes}<table>{table}</table></div>'
