"""A list of the course's panels, read from the lessons' stored outputs. It runs no panel."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from .._support import shipped
from .._support.checks import InputError, show

# The browser edition has no notebooks. Its build writes the entries here, without their pictures.
LISTING = Path(__file__).with_name("gallery.json")


class Entry(NamedTuple):
    """One panel, as the first lesson that opens it shows it. Every field is plain text."""

    name: str
    question: str
    call: str  # needs only `from bandit_teach import panels`
    notebook: str  # such as "06_ucb.ipynb"
    lesson: str  # such as "6. Confidence intervals and UCB"
    section: str
    introduction: str  # the Markdown cell above it
    description: str  # the picture in words
    picture: str  # a PNG file in base64, or ""
    note: str = ""

    @property
    def words(self) -> str:
        """What the website's gallery searches, besides the card's own text."""
        text = " ".join([self.lesson, self.section, self.description, self.introduction])
        return " ".join([text, *_words(f"{self.question} {text}")])


class Gallery(tuple[Entry, ...]):
    """What `gallery` returns: its entries, which Jupyter shows with their pictures."""

    def __repr__(self) -> str:
        lines = [f"{each.call}  # {each.question} Lesson {each.lesson}" for each in self]
        return "\n".join(lines) or "No panel has all these words. panels.gallery() lists them all."

    def _repr_html_(self) -> str:
        parts = []
        for notebook, lesson in dict.fromkeys((each.notebook, each.lesson) for each in self):
            title = f"Lesson {escape(lesson)}"
            if Path(notebook).is_file():
                title = f'<a href="{escape(notebook)}">{title}</a>'
            cards = "".join(_card(each) for each in self if each.notebook == notebook)
            parts.append(f'<h3>{title}</h3><div style="{_GRID}">{cards}</div>')
        return "".join(parts) or repr(self)


def gallery(words: str = "") -> Gallery:
    """Find a panel. Each is shown with its picture, its question, its lesson and the call to copy.

    Parameters
    ----------
    words : str
        A panel is listed if its name, question, lesson, picture or introduction has all these
        words. A number is a lesson's. With no words, all are listed, lesson by lesson.

    Examples
    --------
    >>> gallery("Thompson")[0].call
    'panels.thompson_steps()'
    """
    if not isinstance(words, str):
        raise InputError(f'words must be text, such as "Thompson" or "6", not {show(words)}.')

    wanted = [word for word in _words(words) if word != "lesson"]

    def has_words(entry: Entry, *more: str) -> bool:
        text = " ".join(_words(" ".join([entry.name, entry.question, entry.lesson, *more])))
        return all(entry.notebook[:2] == w.zfill(2) if w.isdigit() else w in text for w in wanted)

    best = [each for each in entries() if has_words(each, each.notebook, each.section)]
    others = [each for each in entries() if has_words(each, each.description, each.introduction)]
    return Gallery(dict.fromkeys(best + others))


def _words(text: str) -> list[str]:
    """In lower case and with no plural s, and with Greek letters spelt out."""
    text = re.sub("[α-ω]", lambda greek: unicodedata.name(greek[0]).split()[-1], text.lower())
    text = text.lower().replace("lamda", "lambda")  # Unicode's name for λ has no b
    return [re.sub(r"(?<=...)s$", "", word) for word in re.findall(r"[^\W_]+", text)]


@cache
def entries() -> list[Entry]:
    """Every panel of the course, in the order of the lessons."""
    if LISTING.is_file():
        return [Entry(*fields) for fields in json.loads(LISTING.read_bytes())]
    return read(shipped.lessons())


def read(notebooks: Sequence[Path]) -> list[Entry]:
    """The panels that these notebooks open."""
    found: dict[str, Entry] = {}
    for entry in (each for path in notebooks for each in _opened_in(path)):
        found.setdefault(entry.name, entry)
    for one, other in permutations(list(found.values()), 2):
        if one.name.replace("_", "") == other.name.replace("_", ""):
            note = f"This is not {other.name}, which is in lesson {other.lesson}."
            found[one.name] = one._replace(note=note)
    return list(found.values())


def _opened_in(path: Path) -> Iterator[Entry]:
    headings, prose = {"#": path.stem, "##": ""}, ""
    for cell in json.loads(path.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            headings |= re.findall(r"(?m)^(##?) +(.*)", re.sub(r"(?s)```.*?```", "", source))
            prose = source
        calls = re.findall(r"(?m)^panels\.(?!compare|sweep|gallery)(\w+)(\(.*\))$", source)
        drawn = [o for o in cell.get("outputs", []) if "bandit_teach" in o.get("metadata", {})]
        for (name, arguments), output in zip(calls[-1:], drawn[-1:], strict=False):
            question = "".join(output["data"]["text/plain"]).partition("\n")[0]
            description = output["metadata"].get("image/png", {}).get("alt", question)
            picture = "".join(output["data"].get("image/png", ""))
            place = path.name, headings["#"], headings["##"], prose
            yield Entry(name, question, _alone(name, arguments), *place, description, picture)


def _alone(name: str, arguments: str) -> str:
    """The call, without the arguments that need the lesson's variables."""
    kept = [
        ast.unparse(node)
        for node in ast.walk(ast.parse(name + arguments))
        if isinstance(node, ast.keyword)
        and not any(isinstance(n, ast.Name) for n in ast.walk(node))
    ]
    return f"panels.{name}({', '.join(kept)})"


_GRID = "display: grid; grid-template-columns: repeat(auto-fill, minmax(20em, 1fr)); gap: 1em"
_CARD = "padding: 0.6em; border: 1px solid rgba(128, 128, 128, 0.4); border-radius: 4px"


def _card(entry: Entry) -> str:
    picture = f'<img src="data:image/png;base64,{entry.picture}" alt="{escape(entry.description)}">'
    return (
        f'<div style="{_CARD}"><div><b>{escape(entry.question)}</b></div>'
        f'<div><code style="user-select: all">{escape(entry.call)}</code></div>'
        f"<div><i>{escape(entry.note)}</i></div>{picture if entry.picture else ''}</div>"
    )
