"""A reader comes back to a lesson in JupyterLab, and Python has not yet run any of it."""

import lab
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
IMPORTS = "import numpy as np\n\nfrom bandit_teach import exercises, panels"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def opened(folder):
    """A function that opens a notebook with a new kernel, and returns the page."""
    with lab.course(folder) as address, lab.browser() as page:

        def open_alone(name):
            page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
            lab.open_notebook(page, address, name)
            page.get_by_role("button", name="Bring to life").wait_for()
            return page

        yield open_alone


def run_cell(page, index):
    page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {index}")
    lab.run_command(page, "notebook:run-cell")
    return page.locator(".jp-CodeCell .jp-OutputArea").nth(index)


def shows(place, text):
    expect(place).to_contain_text(text, timeout=lab.PATIENCE)


def test_cells_can_be_run_in_any_order_and_an_edited_panel_asks_to_be_run(opened, folder):
    right = 'exercises.check("exp3_tuning", np.sqrt(2 * np.log(8) / 40_000))'
    sources = [IMPORTS, "arms = 8", right, "arms * 2", "mistyped", "panels.first_look(gap=0.15)"]
    cells = [*map(new_code_cell, sources)]
    cells[2].metadata.nbgrader = {"grade": True}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=cells, metadata=kernel), folder / "mine.ipynb")
    page = opened("mine.ipynb")
    expect(page.locator(".validate-button")).to_be_visible()
    prompt, live = page.locator(".bt-run-prompt"), page.locator(".bt-view[data-drawn]")

    shows(run_cell(page, 2), "✓")
    shows(run_cell(page, 4), "NameError")
    assert prompt.count() == 0
    output = run_cell(page, 3)
    shows(output, "needs “arms”, from a cell above")
    assert output.inner_text().count("is not defined") == 1
    prompt.click()
    expect(output.locator("pre")).to_have_text("16", timeout=lab.PATIENCE)
    live.wait_for(state="attached")
    lab.run_command(page, "docmanager:save")

    opened("mine.ipynb")
    shows(prompt, "Bring to life")
    prompt.click()
    live.wait_for(state="attached")
    assert prompt.count() == 0


def test_a_lesson_describes_its_pictures_and_has_no_validate_button(opened, folder):
    page = opened("00_start_here.ipynb")
    cells = nbformat.read(folder / "00_start_here.ipynb", 4).cells
    stored = next(output for cell in cells for output in cell.get("outputs", []))
    picture = page.locator(".jp-OutputArea img").first
    expect(picture).to_have_attribute("alt", stored.metadata["image/png"].alt)
    expect(page.locator(".validate-button")).to_be_hidden()
