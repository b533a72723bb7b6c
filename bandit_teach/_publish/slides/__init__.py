"""A notebook as slides. Voilà runs it, and slides.js arranges its cells into screens."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from ..._support import shipped
from ..cells import cut_into_slides, without_exercises, without_run_all
from ..server import serve


def present(notebook: Path, for_voila: list[str]) -> None:
    def announce(address: str) -> None:
        print(f"The slides are at {address}\nPress Ctrl-C to stop.", flush=True)

    serve(notebook, "slides.html.j2", _as_slides, for_voila, announce)


def present_panel(name: str, values: dict[str, Any], for_voila: list[str]) -> None:
    """One slide. The values are plain data, so their repr is a literal and runs nothing."""
    code = ["from bandit_teach import panels", f"panels.{name}(**{values!r})"]
    with TemporaryDirectory() as folder:
        notebook = Path(folder, f"{name}.ipynb")
        nbformat.write(new_notebook(cells=[*map(new_code_cell, code)]), notebook)
        present(notebook, for_voila)


def _as_slides(notebook: NotebookNode, path: Path) -> None:
    notebook.cells = cut_into_slides(without_exercises(without_run_all(notebook.cells)))
    names = [lesson.name for lesson in shipped.lessons() if path.with_name(lesson.name).is_file()]
    if path.name in names:
        place = names.index(path.name)
        notebook.metadata["previous"] = ["", *names][place]
        notebook.metadata["next"] = [*names, ""][place + 1]
