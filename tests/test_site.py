"""The static site, served from a sub-path with no request to any other host."""

import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import lab
import nbformat
import pytest
from playwright.sync_api import expect
from reading import LESSONS, each_lesson, formula_faults, panel_count, watch

pytestmark = [pytest.mark.browser, pytest.mark.site]
CELLS = """jupyterapp.shell.currentWidget.content.widgets.map(({ model }) => (
  { ...model.toJSON(), outputs: model.outputs?.toJSON() }
))"""
MAY_DIFFER = [
    "When does ln T beat √T?",  # without numba it stops at a shorter horizon
    "What if you do not know T?",  # a large η magnifies the last bit of WebAssembly's exp
]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("www")
    subprocess.run([lab.COMMAND, "site", root / "our" / "course"], check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/our/course/"
        server.shutdown()


@pytest.fixture(scope="module")
def visitor():
    """One browser for all, as a student would have: it keeps the site's files."""
    with lab.browser() as page:
        yield page, watch(page)


@pytest.fixture
def page(visitor):
    page, faults = visitor
    faults.clear()
    yield page
    assert faults == []


def live(lesson):
    return f"live/lab/index.html?path={lesson.name}&workspace={lesson.stem}"


def wait_for_notebook(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    )


def run_to_the_end(page):
    """Run All from a clean slate, and return the code cells."""
    wait_for_notebook(page)
    lab.run_command(page, "notebook:clear-all-cell-outputs")
    lab.run_all(page)
    return [cell for cell in page.evaluate(CELLS) if cell["cell_type"] == "code"]


def printed(cell):
    texts = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell["outputs"])
    return "".join("".join(text) for text in texts)


def comparable(cell):
    text = printed(cell)
    return next((question for question in MAY_DIFFER if text.startswith(question)), text)


def run_new_cell(page, code):
    lab.run_command(page, "notebook:insert-cell-below")
    active = "jupyterapp.shell.currentWidget.content.activeCell.model"
    page.evaluate(f"(code) => {active}.sharedModel.setSource(code)", code)
    lab.run_command(page, "notebook:run-cell")
    return page.evaluate(f"{active}.toJSON()")


def test_the_front_page_leads_to_every_lesson(site, page):
    page.goto(site)
    links = page.locator("a").evaluate_all("(links) => links.map((link) => link.href)")
    assert links == [
        site + path for lesson in LESSONS for path in (f"{lesson.stem}.html", live(lesson))
    ]


@each_lesson
def test_the_read_only_page_is_whole(lesson, site, page):
    page.goto(f"{site}{lesson.stem}.html")
    page.evaluate("MathJax.startup.promise")
    drawn = page.locator(".bt-view[data-drawn]:not(.bt-failed):has(.main-svg, .bt-table tr)")
    expect(drawn).to_have_count(panel_count(lesson), timeout=lab.PATIENCE)
    assert formula_faults(page, "main") == []
    assert "Choose Run ▸ Run All Cells to bring" not in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for link in set(page.locator("a").evaluate_all("(links) => links.map((link) => link.href)")):
        assert not link.startswith(site) or page.request.head(link).ok, link


@each_lesson
def test_the_live_lesson_runs_to_its_end(lesson, site, page):
    page.goto(f"{site}{lesson.stem}.html")
    page.get_by_role("link", name="Run this lesson").click()
    cells = run_to_the_end(page)
    assert page.locator(".jp-NotebookPanel").count() == 1  # no earlier lesson has reopened
    stored = [cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]
    assert [o for cell in cells for o in cell["outputs"] if o["output_type"] == "error"] == []
    assert [comparable(cell) for cell in cells] == [comparable(cell) for cell in stored]
    assert page.locator(".bt-view[data-drawn]:not(.bt-failed)").count() == panel_count(lesson)
    lab.run_command(page, "docmanager:save")  # or the browser asks before it leaves


def test_sliders_exercises_and_edits_work(site, page):
    page.goto(site + live(LESSONS[1]))
    run_to_the_end(page)
    panel = page.locator(".bt-panel", has_text="What defeats follow the leader?")
    before = lab.drawn_data(panel)
    with lab.redrawing(panel):
        lab.drag(panel, "rounds T", 0.9)
    assert lab.drawn_data(panel) != before

    check = "print(bool(exercises.check('weights_from_table', {})))".format
    soft = "lambda L, eta: (w := np.exp(-eta * (L.sum(0) - L.sum(0).min()))) / w.sum()"
    assert printed(run_new_cell(page, check(soft))) == "True\n"
    assert printed(run_new_cell(page, check("lambda L, eta: L.sum(0)"))) == "False\n"

    lab.run_command(page, "docmanager:save")
    page.reload()
    wait_for_notebook(page)
    assert check(soft) in [cell["source"] for cell in page.evaluate(CELLS)]
