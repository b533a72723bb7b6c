"""The stored notebooks. nbval, which pytest also runs, compares their outputs."""

import re
from pathlib import Path

import jupytext
import nbformat
import pytest

FOLDER = Path(__file__).parent.parent / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def test_every_source_is_built():
    assert [path.stem for path in NOTEBOOKS] == sorted(p.stem for p in FOLDER.glob("src/*.md"))


@each_notebook
def test_agrees_with_its_source(path):
    def cells(notebook):
        return [(cell.cell_type, cell.source) for cell in notebook.cells]

    assert cells(nbformat.read(path, 4)) == cells(jupytext.read(FOLDER / f"src/{path.stem}.md"))


@each_notebook
def test_stores_real_outputs_and_no_widget_state(path):
    notebook = nbformat.read(path, 4)
    assert "widgets" not in notebook.metadata
    assert "jupyter.widget" not in path.read_text(encoding="utf-8")
    for cell in notebook.cells:
        if cell.cell_type == "code":
            assert cell.execution_count
            assert all(o.output_type != "error" and o.get("name") != "stderr" for o in cell.outputs)
            assert "This panel failed" not in str(cell.outputs)


@each_notebook
def test_links_lead_to_lessons(path):
    linked = re.findall(r"\]\(([^)#]+\.ipynb)", path.read_text(encoding="utf-8"))
    assert linked
    assert set(linked) <= {notebook.name for notebook in NOTEBOOKS}
