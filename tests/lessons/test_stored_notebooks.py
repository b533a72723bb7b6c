"""The stored notebooks. nbval, which pytest also runs, compares their outputs."""

import base64
import re
from pathlib import Path

import jupytext
import nbformat
import pytest
from bs4 import BeautifulSoup
from build_notebooks import digest
from nbconvert import HTMLExporter, MarkdownExporter

FOLDER = Path(__file__).parents[2] / "notebooks"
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
    assert linked or not path.name[0].isdigit()
    assert set(linked) <= {notebook.name for notebook in NOTEBOOKS}


def stills(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output for output in outputs if "bandit_teach" in output.get("metadata", {})]


@each_notebook
def test_is_light_and_shows_every_panels_picture(path):
    notebook = nbformat.read(path, 4)
    assert path.stat().st_size <= 600_000
    calls = [c for c in notebook.cells if re.search(r"^panels\.\w+\(", c.source, re.MULTILINE)]
    assert len(stills(notebook)) >= len([c for c in calls if c.cell_type == "code"]) > 0
    for still in stills(notebook):
        assert still.data.keys() == {"image/png", "text/plain"}  # nbval compares the text
        assert base64.b64decode(still.data["image/png"]).startswith(b"\x89PNG")


def test_exports_carry_the_pictures():
    notebook = nbformat.read(FOLDER / "04_exp3.ipynb", 4)
    page, _ = HTMLExporter().from_notebook_node(notebook)
    text, files = MarkdownExporter().from_notebook_node(notebook)
    assert stills(notebook)
    assert all(still.data["image/png"] in page for still in stills(notebook))
    classic, _ = HTMLExporter(template_name="classic").from_notebook_node(notebook)
    described = [image["alt"] for image in BeautifulSoup(classic, "html.parser").select("img")]
    assert described == [still.metadata["image/png"]["alt"] for still in stills(notebook)]
    assert text.count("![png](") == len(files["outputs"]) == len(stills(notebook))


def test_a_picture_is_drawn_again_only_if_what_it_shows_has_changed():
    def named(*numbers):
        return digest({"picture": {"figure": str(numbers)}})

    assert named(0.1 + 0.2, 1e-17) == named(0.3, -0.0) != named(0.301, 0.0)
