"""Which exercises a reader has passed, read from the verdicts in their saved lessons."""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

_CHECK = re.compile(r"""^[^#\n]*\bcheck\(\s*["'](\w+)""", re.MULTILINE)
_VERDICT = re.compile(r'<div data-exercise="(\w*)" data-passed="(\w+)"')
_MARK = "display:inline-block;min-width:1.6em;text-align:center"
_WEBSITE = "The website's front page also has the exercises that you passed on its own pages."


class _Saved(NamedTuple):
    title: str
    addresses: dict[str, str]  # of each exercise's cell
    passed: set[str]


def _read(path: Path) -> _Saved:
    cells = json.loads(path.read_bytes())["cells"]
    heading = re.match("# (.+)", "".join(cells[0]["source"]))
    saved = _Saved(heading[1] if heading else path.stem, {}, set())
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        checked = set(_CHECK.findall("".join(cell["source"])))
        saved.passed.update(_passes(cell["outputs"], checked))
        address = f"{quote(Path(os.path.relpath(path)).as_posix())}#cell-id={cell.get('id', '')}"
        saved.addresses.update(dict.fromkeys(checked - saved.addresses.keys(), address))
    return saved


def _passes(outputs: list[dict[str, Any]], checked: set[str]) -> set[str]:
    shown = [output.get("data", {"text/plain": output.get("text", "")}) for output in outputs]
    verdicts = [_VERDICT.match("".join(data.get("text/html", ""))) for data in shown]
    if any(verdicts) or not shown or len(checked) > 1:
        return {verdict[1] for verdict in verdicts if verdict and verdict[2] == "true"}
    # A verdict that was printed, or saved by 0.1.0, does not name its exercise.
    return checked if "".join(shown[-1].get("text/plain", "")).startswith("✓ ") else set()


class Progress:
    """What `progress` returns. `done` lists the passed exercises, and `notes` what was skipped."""

    def __init__(self, folder: Path, course: Mapping[int, Sequence[str]]) -> None:
        if not (folder := folder.expanduser()).is_dir():
            raise ValueError(f"There is no folder {folder}. Give the one that holds your lessons.")
        self.notes = [_WEBSITE] if sys.platform == "emscripten" else []
        self._rows: list[tuple[str, Sequence[str]]] = []
        self._addresses: dict[str, str] = {}
        passed, missing = set(), []
        for number, names in course.items():
            copies = []  # such as 04_exp3.ipynb and 04_exp3_fresh1.ipynb
            paths = sorted(folder.glob(f"{number:02}_*.ipynb"), key=lambda path: len(path.name))
            missing += [] if paths else [str(number)]
            for path in paths:
                try:
                    copies.append(_read(path))
                except (OSError, ValueError, LookupError, TypeError, AttributeError):
                    self.notes.append(f"{path.name} is damaged or cannot be read, and is skipped.")
            copies.sort(key=lambda copy: -len(copy.passed))  # link to where the work is
            self._rows += [(copy.title, names) for copy in copies[:1]]
            for copy in copies:
                self._addresses = copy.addresses | self._addresses
                passed |= copy.passed
        if missing:
            self.notes.append(f"These lessons are missing from the folder: {', '.join(missing)}.")
        self._all = [name for names in course.values() for name in names]
        self.done = [name for name in self._all if name in passed]

    def _next(self) -> tuple[str, str] | None:
        """The first open exercise after the furthest pass, since a route may skip lessons."""
        furthest = self._all.index(self.done[-1]) if self.done else 0
        places = {
            name: f"exercise {number} of “{title}”"
            for title, names in self._rows
            for number, name in enumerate(names, 1)
            if name not in self.done
        }
        order = self._all[furthest:] + self._all[:furthest]
        return next(((name, places[name]) for name in order if name in places), None)

    def _total(self) -> str:
        return f"You have passed {len(self.done)} of {len(self._all)} exercises."

    def __repr__(self) -> str:
        following = f" Next is {found[1]}." if (found := self._next()) else ""
        rows = [f"{t}: {len({*names} & {*self.done})} of {len(names)}" for t, names in self._rows]
        return "\n".join([self._total() + following, *rows, *self.notes])

    def _repr_html_(self) -> str:
        def link(name: str, text: str, style: str = "") -> str:
            address = f'href="{escape(self._addresses[name])}"' if name in self._addresses else ""
            return f'<a {address} title="{name}" style="{style}">{escape(text)}</a>'

        following = f" Next is {link(*found)}." if (found := self._next()) else ""
        table, cell = "", '<td style="text-align:left">'
        for title, names in self._rows:
            marks = [
                link(name, "✓", f"{_MARK};color:white;background:#007766")
                if name in self.done
                else link(name, str(number), _MARK)
                for number, name in enumerate(names, 1)
            ]
            table += f"<tr>{cell}{escape(title)}</td>{cell}{' '.join(marks)}</td></tr>"
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        top = f"<p><b>{self._total()}</b>{following}</p>"
        return f'<div class="bt-progress">{top}{notes}<table>{table}</table></div>'
