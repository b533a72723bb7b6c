"""A lecturer's site, served from a sub-path by a plain host, with no request to any other.

With BANDIT_TEACH_SITE naming a site that is already built, that one is tested instead.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import lab
import nbformat
import pytest
from hosting import hosted
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect
from reading import LESSONS, each_lesson, formula_faults, panel_count, watch

from bandit_teach import exercises

pytestmark = [pytest.mark.browser, pytest.mark.site]

MAY_DIFFER = [  # between Pyodide and the stored notebook
    "When does ln T beat √T?",  # without numba it stops at a shorter horizon
    "What if you do not know T?",  # a large η magnifies the last bit of WebAssembly's exp
]
DOT = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
ADDED = [
    new_markdown_cell(
        "# 99. Ours\n\n![](attachment:dot.gif) ![](img/square.svg)",
        attachments={"dot.gif": {"image/gif": DOT}},
    ),
    new_code_cell("import numpy as np\nclicks = np.loadtxt('clicks.csv')\nprint(clicks.sum())"),
    new_code_cell("import plotly.graph_objects as go\ngo.Figure(go.Bar(y=clicks))"),
    new_code_cell(
        "from ipywidgets import interact\ninteract(lambda n: f'twice is {2 * n}', n=(1, 9));"
    ),
]
EXP3, LITE = "04_exp3.html", "live/lab/index.html?path=04_exp3.ipynb&workspace=04_exp3"
UPDATE, TUNING = "#exercise-exp3_update", "#exercise-exp3_tuning"
RIGHT = 'exercises.check("exp3_tuning", (2 * np.log(8) / 40_000) ** 0.5)'
NOTEBOOK = "jupyterapp.shell.currentWidget.context.model.sharedModel"
LIVE = ".bt-panel:not(.still):not([inert]):has(.bt-view[data-drawn])"


def lecturers_folder(folder):
    (folder / "img").mkdir(parents=True)
    for lesson in LESSONS:
        shutil.copy(lesson, folder)
    nbformat.write(new_notebook(cells=ADDED), folder / "99_ours.ipynb")
    square = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    (folder / "img" / "square.svg").write_text(square)
    (folder / "clicks.csv").write_text("3\n4\n")
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    if "BANDIT_TEACH_SITE" in os.environ:
        return Path(os.environ["BANDIT_TEACH_SITE"]).resolve()
    root = tmp_path_factory.mktemp("site")
    folder = lecturers_folder(root / "lessons")
    subprocess.run([lab.COMMAND, "site", root / "course", "--dir", folder], check=True)
    return root / "course"


@pytest.fixture(scope="module")
def site(built):
    with hosted(built.parent) as (address, _):
        yield f"{address}{built.name}/"


@pytest.fixture(scope="module")
def chromium():
    with lab.browser() as page:
        yield page.context.browser


def visit(chromium, **device):
    context = chromium.new_context(**device)
    context.set_default_timeout(lab.PATIENCE)
    page = context.new_page()
    faults = watch(page)
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def page(chromium):
    yield from visit(chromium)


@pytest.fixture
def phone(chromium):
    size = {"width": 390, "height": 800}
    yield from visit(chromium, viewport=size, has_touch=True, is_mobile=True)


def without_python(page):
    """For tests that have no need to wait for it."""
    page.context.route("**/static/worker.js*", lambda route: route.abort())


def type_into(page, cell, code):
    page.locator(cell).scroll_into_view_if_needed()
    page.locator(f"{cell} .cm-content").fill(code)


def press(page, cell, button):
    page.locator(cell).get_by_role("button", name=button, exact=True).click()


def shows(page, cell, text):
    expect(page.locator(cell)).to_contain_text(text, timeout=lab.PATIENCE)


def open_lite(page, address):
    page.goto(address)
    page.wait_for_selector("body[data-keeping]", state="attached")


def lite_sources(page):
    return page.evaluate(f"{NOTEBOOK}.cells.map((cell) => cell.getSource())")


def lite_shows(page, source):
    found = f"(source) => {NOTEBOOK}.cells.some((cell) => cell.getSource() === source)"
    page.wait_for_function(found, arg=source)


def printed(outputs):
    texts = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)
    return "".join(texts)


# Every lesson


def pasted_solution(name):
    """Code that gives an exercise its printed solution, if that is a function, number or chain."""
    text = exercises.solution(name).text
    if defined := re.search(r"^def (\w+)", text, re.MULTILINE):
        given = re.search(r"# Give (\S+) as your answer", text) or defined
        return f"{text}\nexercises.check({name!r}, {given[1]})"
    if re.fullmatch(r"[-\d., e\[\]]+", first := text.splitlines()[0]):
        return f"exercises.check({name!r}, {first})"
    if name.startswith("prove_"):
        chain = text.split("\n\n")[0]
        return f'exercises.check({name!r}, """\n{chain}\n""")'
    return None


def code_cells(lesson):
    return [cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]


def solutions(lesson):
    number = int(lesson.name[:2])
    return [*filter(None, map(pasted_solution, exercises.names(number) if number else []))]


@pytest.fixture(scope="module")
def in_pyodide(built):
    work = {x.stem: [cell.source for cell in code_cells(x)] + solutions(x) for x in LESSONS}
    command = ["node", Path(__file__).with_name("in_pyodide.mjs"), built / "live/static/pyodide"]
    done = subprocess.run(command, input=json.dumps(work).encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return json.loads(done.stdout)


@each_lesson
def test_a_lesson_gives_its_stored_results_in_pyodide(lesson, in_pyodide):
    def comparable(outputs):
        text = printed(output for output in outputs if output.get("name") != "stderr")
        return next((question for question in MAY_DIFFER if text.startswith(question)), text)

    stored, results = code_cells(lesson), in_pyodide[lesson.stem]
    assert [o for outputs in results for o in outputs if o["output_type"] == "error"] == []
    assert [*map(comparable, results[: len(stored)])] == [comparable(c.outputs) for c in stored]
    verdicts = [printed(outputs) for outputs in results[len(stored) :]]
    assert [verdict for verdict in verdicts if not verdict.startswith("✓")] == []


@each_lesson
def test_a_lesson_can_be_read_on_a_phone_even_without_python(lesson, site, phone):
    without_python(phone)
    phone.goto(f"{site}{lesson.stem}.html")
    phone.wait_for_selector("body[data-typeset]")
    phone.evaluate("document.querySelectorAll('.prose details').forEach((d) => (d.open = true))")
    assert phone.locator(".still").count() >= panel_count(lesson)
    assert formula_faults(phone, ".prose") == []
    assert not re.search(r"^(Choose Run ▸|Press ▶ Bring)", phone.inner_text("main"), re.MULTILINE)
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    too_wide = """(all) => all.filter((f) => f.scrollWidth > f.clientWidth + 2)
        .map((f) => f.querySelector("[data-latex]").dataset.latex)"""
    assert phone.locator("mjx-container[display]").evaluate_all(too_wide) == []
    for link in set(phone.locator("a").evaluate_all("(links) => links.map((link) => link.href)")):
        assert not link.startswith(site) or phone.request.head(link).ok, link


# A lesson's page


def test_the_first_lesson_comes_alive(site, page):
    """The workflow runs this before it publishes."""
    page.goto(site)
    page.get_by_role("link", name="Start the course").click()
    page.locator(".bt-panel").first.scroll_into_view_if_needed()
    panel = page.locator(LIVE).filter(has=page.locator(".noUi-handle")).first
    before = lab.drawn_data(panel)
    with lab.redrawing(panel):
        panel.locator(".noUi-handle").first.press("ArrowRight")
    assert lab.drawn_data(panel) != before
    page.go_back()
    assert page.url == site


def test_a_failure_is_told_and_can_be_tried_again_by_touch(site, phone):
    phone.context.route("**/course-*.zip", lambda route: route.abort())
    phone.goto(site + EXP3)
    phone.locator(".still").first.scroll_into_view_if_needed()
    phone.locator(".still .main-svg").first.wait_for()
    shows(phone, "#status", "Python has failed")
    phone.context.unroute("**/course-*.zip")
    phone.context.route("**/*.wasm", lambda route: route.fulfill(status=404), times=1)
    phone.tap("#retry")
    shows(phone, "#status", "could not be fetched")
    phone.tap("#retry")
    panel = phone.locator(LIVE).first
    before = lab.drawn_data(panel)
    with lab.redrawing(panel):
        panel.locator(".noUi-base").first.tap()
    assert lab.drawn_data(panel) != before


def test_an_answer_outlives_an_endless_loop_and_a_reload(site, page):
    page.goto(site + EXP3)
    type_into(page, TUNING, RIGHT)
    press(page, TUNING, "Check")
    shows(page, TUNING, "✓ Correct")
    press(page, UPDATE, "Hint")
    shows(page, UPDATE, "Hint 1")
    endless = "def f(*_):\n    while True: pass\nexercises.check('exp3_update', f)"
    type_into(page, UPDATE, endless)
    press(page, UPDATE, "Check")
    shows(page, UPDATE, "was stopped after")

    type_into(page, UPDATE, "while True: print(6 * 7)")
    page.keyboard.press("Shift+Enter")
    shows(page, UPDATE, "The rest is not shown")
    shows(page, "#status", "Working")
    page.click("#stop")
    shows(page, UPDATE, "Stopped")
    press(page, TUNING, "Check")
    shows(page, TUNING, "✓ Done")

    page.reload()
    page.locator(TUNING).scroll_into_view_if_needed()
    shows(page, TUNING, "✓ Correct")  # so the loop above it was not run unasked
    shows(page, UPDATE, "while True")
    page.goto(site)
    expect(page.locator(".exercises .done")).to_have_attribute("href", EXP3 + TUNING)

    without_python(page)  # until it runs again, the answer has no verdict, least of all a blank's
    page.goto(site + EXP3)
    shows(page, TUNING, "✓ Done")
    expect(page.locator(TUNING)).not_to_contain_text("Not attempted")


def test_two_tabs_keep_each_others_edits_and_the_download_has_both(site, page):
    without_python(page)
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(site + EXP3)
    type_into(page, UPDATE, "first = 'é'")
    type_into(other, TUNING, "second = 2")
    shows(page, TUNING, "second = 2")
    press(page, UPDATE, "Reset")
    shows(other, UPDATE, "def exp3_update")
    press(page, UPDATE, "Undo reset")
    other.close()
    page.reload()

    page.click("#menu summary")
    with page.expect_download() as download:
        page.click("#download")
    notebook = nbformat.read(download.value.path(), 4)
    nbformat.validate(notebook)
    original = nbformat.read(LESSONS[4], 4).cells
    changed = [
        a.source for a, b in zip(notebook.cells, original, strict=True) if a.source != b.source
    ]
    assert changed == ["first = 'é'", "second = 2"]


def test_a_checked_proof_is_typeset(site, page):
    page.goto(f"{site}14_prove_it_yourself.html")
    cell = "#exercise-prove_overhead"
    type_into(page, cell, pasted_solution("prove_overhead"))
    press(page, cell, "Check")
    shows(page, cell, "✓ Done")
    page.locator(f"{cell} [data-passed=true] mjx-container").first.wait_for()


def test_the_front_pages_game_gives_the_regret_of_its_pulls(site, phone):
    phone.goto(site)
    for machine in [0] * 12 + [1] * 5 + [2] * 3:
        phone.locator(".machine").nth(machine).tap()
    pays = [int(text[5:-1]) / 100 for text in phone.locator(".chance").all_inner_texts()]
    shows(phone, "#score", f"{20 * max(pays) - 12 * pays[0] - 5 * pays[1] - 3 * pays[2]:.2f}")
    phone.evaluate("MathJax.startup.promise")
    assert formula_faults(phone, "main") == []
    assert phone.evaluate("document.documentElement.scrollWidth") == 390


def test_a_lecturers_pictures_data_and_figures_are_there(site, page):
    page.context.route("**/static/worker.js*", lambda route: route.abort(), times=1)
    page.goto(f"{site}99_ours.html")
    assert page.locator(".prose img").evaluate_all("(all) => all.map((i) => i.width)") == [1, 9]
    expect(page.locator(".barlayer .point")).to_have_count(2, timeout=lab.PATIENCE)
    page.click("#retry")
    page.locator(".noUi-handle").press("ArrowRight")
    shows(page, "main", "twice is 12")
    expect(page.locator(".error")).to_have_count(0)
    expect(page.locator(".barlayer .point")).to_have_count(2)


# JupyterLite


def test_jupyterlite_runs_and_keeps_edits_with_no_save(site, page):
    without_python(page)
    page.goto(site + EXP3)
    type_into(page, UPDATE, "from_the_page = 1")
    page.click("#menu summary")
    page.get_by_role("link", name="Open as a notebook").click()
    page.wait_for_selector("body[data-keeping]", state="attached")
    lite_shows(page, "from_the_page = 1")
    stored = page.evaluate(f"{NOTEBOOK}.cells.flatMap((cell) => cell.getOutputs?.() ?? [])")
    assert [o for o in stored if "\n," in "".join(o.get("text", ""))] == []

    other = page.context.new_page()
    open_lite(other, page.url)  # a copied address
    imports = "import numpy as np\nfrom bandit_teach import exercises, panels\n"
    code = f"{imports}display(panels.first_look())\n{RIGHT}"
    tuning = f"{NOTEBOOK}.cells.findIndex((cell) => cell.id === '{TUNING[1:]}')"
    other.evaluate(f"{NOTEBOOK}.insertCell(1, {{cell_type: 'code', source: 'mine = 1'}}) && 0")
    lite_shows(page, "mine = 1")
    other.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty")
    other.close()
    page.evaluate(f"(code) => {NOTEBOOK}.cells[{tuning}].setSource(code)", code)
    page.reload()
    page.wait_for_selector("body[data-keeping]", state="attached")
    assert {"from_the_page = 1", "mine = 1", code} <= set(lite_sources(page))

    page.get_by_role("button", name="Bring to life").wait_for()
    lab.wait_for_kernel(page)
    page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {tuning}")
    lab.run_command(page, "notebook:run-cell")
    page.locator(".bt-view[data-drawn]").wait_for(state="attached")
    page.wait_for_function("Object.values(localStorage).some((v) => v.includes('\"done\":true'))")
    page.go_back()
    assert page.url == site + EXP3
    shows(page, TUNING, "✓ Done")
    shows(page, ".own", "mine = 1")


def hold(owner, method, when):
    """A script that makes the first such call wait for `release()`, as on a slow machine."""
    return f"""{{
        const call = {owner}.{method}.bind({owner});
        {owner}.{method} = async (path, options) => {{
            const answer = await call(path, options);
            if (!window.release && {when}) await new Promise((go) => (window.release = go));
            return answer;
        }};
    }}"""


def test_an_edit_is_kept_while_another_tabs_save_is_read(site, page):
    without_python(page)
    open_lite(page, site + LITE)
    other = page.context.new_page()
    open_lite(other, page.url)
    reading = "path === '04_exp3.ipynb' && options?.content"
    page.evaluate(hold("jupyterapp.serviceManager.contents", "get", reading) + "; 0")
    other.evaluate(f"{NOTEBOOK}.cells[1].setSource('there = 1')")
    page.wait_for_function("!!window.release")
    page.evaluate(f"{NOTEBOOK}.cells[2].setSource('here = 1'), release()")
    page.wait_for_function("!jupyterapp.shell.currentWidget.model.dirty")
    assert lite_sources(page)[1:3] == ["there = 1", "here = 1"]
    lite_shows(other, "here = 1")
    open_lite(page, page.url)
    assert lite_sources(page)[1:3] == ["there = 1", "here = 1"]


def test_a_text_file_follows_another_tab_and_can_then_be_saved(site, page):
    without_python(page)
    open_lite(page, site + LITE)
    file = {"type": "file", "format": "text", "content": "one\r\n"}
    page.evaluate("(file) => jupyterapp.serviceManager.contents.save('notes.txt', file)", file)
    other = page.context.new_page()
    for tab in (page, other):
        open_lite(tab, site + "live/lab/index.html?path=notes.txt&workspace=notes")
        tab.locator(".jp-FileEditor").click()
    for writer, reader, text in [(page, other, "two\n"), (other, page, "three\n")]:
        writer.evaluate(f"(text) => {NOTEBOOK}.setSource(text)", text)
        reader.wait_for_function(f"(text) => {NOTEBOOK}.source === text", arg=text)
    saved = page.evaluate("jupyterapp.serviceManager.contents.get('notes.txt', {content: true})")
    assert saved["content"] == "three\r\n"


def test_jupyterlite_takes_no_typing_until_the_readers_work_is_in(site, page):
    without_python(page)
    page.add_init_script(hold("window", "fetch", "options?.cache && /exp3.ipynb/.test(path)"))
    page.goto(site + LITE)
    page.wait_for_function("!!window.release")
    page.locator(".jp-CodeCell .cm-content").first.click()
    before = lite_sources(page)
    page.keyboard.type("early")
    page.keyboard.press("Backspace")
    assert lite_sources(page) == before
    page.evaluate("release()")
    page.wait_for_selector("body[data-keeping]", state="attached")
    page.keyboard.type("in_time")
    assert any("in_time" in source for source in lite_sources(page))


def test_work_from_the_first_release_is_kept_and_corrections_show(site, phone):
    """That release left whole notebooks in JupyterLite's store, their cells named by position."""
    without_python(phone)
    old = [
        new_code_cell("panels.exp3_steps()", id="cell-3"),
        new_markdown_cell("My own note.", id="a-note"),
        new_code_cell(RIGHT, id="cell-27"),
    ]
    file = {"type": "notebook", "format": "json", "content": new_notebook(cells=old)}
    open_lite(phone, site + LITE.replace("04_exp3", "00_start_here"))
    phone.wait_for_function("document.querySelector('.jp-NotebookPanel').clientWidth > 300")
    phone.evaluate("(file) => jupyterapp.serviceManager.contents.save('04_exp3.ipynb', file)", file)

    phone.goto(site + EXP3)
    shows(phone, TUNING, "40_000")
    shows(phone, ".own", "My own note.")
    open_lite(phone, site + LITE)
    latest = [cell.source for cell in nbformat.read(LESSONS[4], 4).cells]
    expected = [RIGHT if 'check("exp3_tuning"' in source else source for source in latest]
    assert sorted(lite_sources(phone)) == sorted([*expected, "My own note."])
    listing = phone.evaluate("jupyterapp.serviceManager.contents.get('')")["content"]
    assert sum(file["name"].startswith("04_exp3 (until") for file in listing) == 1
