"""What a site publishes: its lessons, with cell names that last, and the files that they use."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote
from zlib import crc32

import nbformat
from nbformat import NotebookNode

_EXERCISE = re.compile(r"""exercises\.check\(\s*["'](\w+)""")  # as in web/work.js
_FRESH_COPY = re.compile(r".*_fresh\d*\.ipynb")


@dataclass
class Lesson:
    path: Path
    notebook: NotebookNode
    files: list[str]  # those that its code names, relative to its folder
    linked: list[str]  # those that its prose shows or links to


def gather(folder: Path, output: Path) -> tuple[list[Lesson], list[str]]:
    """The lessons of a folder, and the names of the files that are left out.

    A lesson is a notebook whose name starts with a digit, or to which a lesson links. A file is
    published only if a lesson names it, for the folder may also hold marks and solutions.
    """
    names = _files(folder, output)
    notebooks = [name for name in names if name.endswith(".ipynb") and "/" not in name]
    chosen = [name for name in notebooks if name[0].isdigit() and not _FRESH_COPY.fullmatch(name)]
    if not chosen:
        raise ValueError(f"{folder} has no lessons. It needs files such as 00_start_here.ipynb.")
    lessons, used = [], set()
    for name in chosen:  # which grows as links are found
        notebook = read(folder / name)
        code, prose = (
            "\n".join(cell.source for cell in notebook.cells if cell.cell_type == kind)
            for kind in ("code", "markdown")
        )
        linked = [other for other in names if _links_to(unquote(prose), other)]
        chosen += [other for other in linked if other in notebooks and other not in chosen]
        linked = [other for other in linked if other not in notebooks]
        files = _used_by(code, [other for other in names if other not in notebooks], folder)
        lessons.append(Lesson(folder / name, notebook, files, linked))
        used |= {name, *files, *linked}
    return lessons, [name for name in names if name not in used]


def read(path: Path) -> NotebookNode:
    """A notebook whose cells are named so that a reader's edits find them in a later edition."""
    try:
        notebook = nbformat.read(path, 4)
    except (ValueError, nbformat.ValidationError) as error:
        raise ValueError(f"{path.name} is not a notebook: {error}") from None
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        cell.metadata.published = crc32(cell.source.encode())
        if cell.get("outputs") and "exercises.progress(" in cell.source:
            cell.outputs = []  # they are not the visitor's
        exercise = exercise_in(cell)
        name = f"exercise-{exercise[:50]}" if exercise else f"c{cell.metadata.published}"
        cell.id = f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1
    edition = crc32(str([cell.metadata.published for cell in notebook.cells]).encode())
    kernel = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
    notebook.metadata = {"kernelspec": kernel, "bandit_teach": {"edition": edition}}
    notebook.nbformat_minor = 5
    return notebook


def exercise_in(cell: NotebookNode) -> str | None:
    found = _EXERCISE.search(cell.source) if cell.cell_type == "code" else None
    return found[1] if found else None


def _files(folder: Path, output: Path) -> list[str]:
    """Every file below a folder, but hidden ones and the site itself."""
    names = []
    for place, folders, files in os.walk(folder):
        hidden = (".", "__pycache__")
        folders[:] = [f for f in folders if not f.startswith(hidden) and Path(place, f) != output]
        paths = (Path(place, file) for file in files if not file.startswith(hidden))
        names += [path.relative_to(folder).as_posix() for path in paths]
    return sorted(names)


def _links_to(prose: str, name: str) -> bool:
    opening = r"""(\]\(<?|\]: +<?|(src|href)=["']?)(\./)?"""
    return name in prose and bool(
        re.search(rf"""{opening}{re.escape(name)}([)>"'#?\s]|$)""", prose)
    )


def _used_by(code: str, names: list[str], folder: Path) -> list[str]:
    """The files that code imports or names in a string, and those that such modules use in turn."""
    quoted = {
        text.removeprefix("./") for text in re.findall(r"""(?<=["'])[^"'\n]+(?=["'])""", code)
    }
    imported = set(re.findall(r"^\s*(?:import|from) +(\w+)", code, re.MULTILINE))
    used = [
        name
        for name in names
        if name in quoted
        or set(name.split("/")) <= quoted  # Path("data") / "clicks.csv"
        or (name.endswith(".py") and name.removesuffix(".py").split("/")[0] in imported)
    ]
    modules = [(folder / name).read_text(encoding="utf-8") for name in used if name.endswith(".py")]
    rest = [name for name in names if name not in used]
    return used + (_used_by("\n".join(modules), rest, folder) if modules else [])
