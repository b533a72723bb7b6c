"""A reader comes back to a lesson in JupyterLab, and Python has not yet run any of it."""

import json
from contextlib import contextmanager

import lab
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from bandit_teach._cli.lab import EXTENSIONS

pytestmark = pytest.mark.browser
IMPORTS = "import numpy as np\n\nfrom bandit_teach import exercises, panels"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def page():
    with lab.browser() as page:
        yield page


@pytest.fixture(scope="module")
def opened(folder, page):
    """A function that opens a notebook with a new kernel, and returns the page."""
    with lab.course(folder) as address:

        def open_alone(name, button=True):
            lab.switch_notebook(page, address, name)
            expect(page.get_by_role("button", name="Bring to life")).to_have_count(int(button))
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
    told(page)

    opened("mine.ipynb")
    shows(prompt, "Bring to life")
    prompt.click()
    live.wait_for(state="attached")
    assert prompt.count() == 0
    told(page)


def test_a_lesson_describes_its_pictures_and_has_no_validate_button(opened, folder):
    page = opened("00_start_here.ipynb")
    cells = nbformat.read(folder / "00_start_here.ipynb", 4).cells
    stored = next(output for cell in cells for output in cell.get("outputs", []))
    picture = page.locator(".jp-OutputArea img").first
    expect(picture).to_have_attribute("alt", stored.metadata["image/png"].alt)
    expect(page.locator(".validate-button")).to_be_hidden()
    told(page)


# Runs after the extension's file. It hides some exports from the extension, and from it alone.
HIDE = """{
  const container = _JUPYTERLAB["bandit-teach"], { init } = container;
  const without = (exports, name) => (HIDDEN.includes(name) ? undefined : exports[name]);
  const censored = ({ get }) => ({ get: async () => {
    const exports = (await get())();
    return () => new Proxy({}, { get: (_, name) => without(exports, name) });
  } });
  const each = (object, change) => Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key, change(value)]));
  container.init = (scope) => init(new Proxy(scope, {
    get: (_, name) => without(scope, name) && each(scope[name], censored),
  }));
}"""


@contextmanager
def hiding(page, *names):
    script = f"{(EXTENSIONS / 'bandit-teach/index.js').read_text('utf-8')}\n{HIDE}"
    body = script.replace("HIDDEN", json.dumps(names))
    page.goto("about:blank")  # so that JupyterLab is loaded again
    kind = "text/javascript; charset=utf-8"
    with page.route("**/bandit-teach/index.js*", lambda r: r.fulfill(body=body, content_type=kind)):
        yield


def told(page, *losses):
    """Expect one notice for each loss, and no other."""
    notices = page.locator(".jp-toast-message", has_text="In this version of Jupyter")
    for loss in losses:
        expect(notices.filter(has_text=loss)).to_have_count(1)
    assert notices.count() == len(losses)


def test_if_internals_change_only_their_conveniences_are_lost(opened, page, folder):
    lab.write_notebook(folder / "changed.ipynb", IMPORTS, "panels.first_look()")
    gone = "@jupyter-widgets/jupyterlab-manager", "IRenderMimeRegistry", "NotebookActions"
    with hiding(page, *gone):
        opened("changed.ipynb")
    losses = "may fail to appear", "screen reader", "Run the cells in order"
    told(page, *losses)

    page.evaluate("""() => {
      const { model, content } = jupyterapp.shell.currentWidget;
      delete model.toJSON; // as if saving no longer called it
      const scroller = content.outerNode;
      Object.defineProperty(content, "outerNode", {
        get: () => (new Error().stack.includes("bandit-teach/index.js") ? undefined : scroller),
      });
    }""")
    page.get_by_role("button", name="Bring to life").click()
    page.locator(".bt-view[data-drawn]").wait_for()
    lab.run_command(page, "docmanager:save")
    told(page, *losses, "the page may move", "in place of its pictures")
    assert nbformat.read(folder / "changed.ipynb", 4).cells[1].outputs


def test_if_the_extension_finds_no_notebooks_run_all_still_works(opened, page, folder):
    lab.write_notebook(folder / "alone.ipynb", IMPORTS, "panels.first_look()")
    with hiding(page, "@jupyterlab/notebook"):
        opened("alone.ipynb", button=False)
    told(page, "Use Run ▸ Run All Cells")
    assert lab.run_all(page).count() == 1
