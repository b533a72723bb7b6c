"""A notebook as slides. Voilà runs it, and slides.js arranges its cells into screens."""

from pathlib import Path

from nbformat import NotebookNode

from ..._support import shipped
from ..cells import cut_into_slides, only_imports, opens_panel, without_exercises, without_run_all
from ..server import serve


def present(notebook: Path, for_voila: list[str]) -> None:
    def announce(address: str) -> None:
        print(f"The slides are at {address}\nPress Ctrl-C to stop.", flush=True)

    serve(notebook, "slides.html.j2", _as_slides, for_voila, announce)


def _as_slides(notebook: NotebookNode, path: Path) -> None:
    notebook.cells = cut_into_slides(without_exercises(without_run_all(notebook.cells)))
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.metadata["worth_reading"] = not (opens_panel(cell) or only_imports(cell))
    names = [lesson.name for lesson in shipped.lessons() if path.with_name(lesson.name).is_file()]
    if path.name in names:
        place = names.index(path.name)
        notebook.metadata["previous"] = ["", *names][place]
        notebook.metadata["next"] = [*names, ""][place + 1]
