"""The site as the Pages workflow builds it in a clean clone, with two lessons added.

It is served below a path by a plain host, and makes no request to any other.
With BANDIT_TEACH_SITE naming a site that is already built, that one is tested instead.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE
from urllib.parse import urlencode, urlsplit
from zlib import crc32

import lab
import nbformat
import other_browsers
import pytest
import yaml
from check_site import LIVE
from checkouts import CHECKOUT, clone
from hosting import hosted
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect
from reading import LESSONS, each_lesson, formula_faults, panel_count, watch

from bandit_teach import exercises, panels
from bandit_teach._publish.site.clients import npm
from bandit_teach.lessons import PANELS

pytestmark = [pytest.mark.browser, pytest.mark.site]

WORKFLOW = yaml.safe_load((CHECKOUT / ".github/workflows/pages.yml").read_text("utf-8"))
JOB = WORKFLOW["jobs"]["build"]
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
# Most tests use this lesson, since a real one takes far longer to typeset, draw and run.
SHORT_CELLS = [
    new_markdown_cell("# 98. Short"),
    new_code_cell("import numpy as np\nfrom bandit_teach import exercises, panels"),
    new_code_cell("exercises.progress()"),
    new_code_cell("panels.ucb_steps(alpha=0.5, T=200, t=30)"),
    new_code_cell('def exp3_update(*_): ...\nexercises.check("exp3_update", exp3_update)'),
    new_code_cell('exercises.check("exp3_tuning", ...)'),
    new_code_cell('exercises.check("prove_overhead", "")'),
    new_markdown_cell("The end.\n\n" * 30),
]
EXP3, SHORT = "04_exp3.html", "98_short.html"
LITE = "live/lab/index.html?path=98_short.ipynb&workspace=98_short"
UPDATE, TUNING = "#exercise-exp3_update", "#exercise-exp3_tuning"
RIGHT = 'exercises.check("exp3_tuning", (2 * np.log(8) / 40_000) ** 0.5)'
NOTEBOOK = "jupyterapp.shell.currentWidget.context.model.sharedModel"
SAVED = "!jupyterapp.shell.currentWidget.model.dirty"
PROOF = "#exercise-prove_overhead"


def add_lessons(folder):
    nbformat.write(new_notebook(cells=SHORT_CELLS), folder / "98_short.ipynb")
    (folder / "img").mkdir()
    nbformat.write(new_notebook(cells=ADDED), folder / "99_ours.ipynb")
    square = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    (folder / "img" / "square.svg").write_text(square)
    (folder / "clicks.csv").write_text("3\n4\n")


def runners_environment(programs):
    """uv and Python, and nothing else of the environment in which the tests run."""
    (programs / "uv").symlink_to(pytest.importorskip("uv").find_uv_bin())
    others = [folder for folder in os.get_exec_path() if not folder.startswith(sys.prefix)]
    kept = {k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "PYTHONPATH")}
    kept["PATH"] = os.pathsep.join([str(programs), *others])
    kept["UV_PYTHON"] = os.path.realpath(sys.executable)
    return kept | JOB["env"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Runs the workflow's commands, the last of which moves a slider of the first lesson."""
    if "BANDIT_TEACH_SITE" in os.environ:
        return Path(os.environ["BANDIT_TEACH_SITE"]).resolve()
    folder = clone(tmp_path_factory.mktemp("clone"))
    add_lessons(folder / "notebooks")
    project = folder / "pyproject.toml"  # compiling every library takes longer than installing it
    project.write_text(project.read_text("utf-8").replace("compile-bytecode = true", ""), "utf-8")
    environment = runners_environment(tmp_path_factory.mktemp("programs"))
    for step in JOB["steps"]:
        if "run" in step:
            subprocess.run(step["run"], shell=True, cwd=folder, env=environment, check=True)
    return folder / JOB["steps"][-1]["with"]["path"]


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


PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def phone(chromium):
    yield from visit(chromium, **PHONE)


@pytest.fixture(scope="module")
def reader(chromium, axe):
    """One phone for all the lessons, so that it fetches and compiles their scripts once."""
    with chromium.new_context(**PHONE) as context:
        context.set_default_timeout(lab.PATIENCE)
        phone = context.new_page()
        without_python(phone)
        yield phone, watch(phone)


NO_WORKERS = """window.Worker = class extends EventTarget {
    constructor() { super(), setTimeout(() => this.onerror?.()); }
    postMessage() {}
    terminate() {}
}"""


def without_python(page):
    """For tests that have no need of it. No page starts one, and neither does JupyterLite."""
    page.context.add_init_script(NO_WORKERS)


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


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    npm("install", "--no-audit", "--ignore-scripts", "--prefix=.", "axe-core@4.14.1", folder=folder)
    return folder / "node_modules/axe-core/axe.min.js"


def violations(page, axe, part="html", schemes=("light", "dark")):
    """What axe-core finds against WCAG 2.1 AA. With no `schemes`, colours are not checked."""
    check = """async ([part, options]) => (await axe.run(part, options)).violations.flatMap(
        ({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))"""
    page.add_script_tag(path=axe)
    rules = {"color-contrast": {"enabled": False}}
    options = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "rules": rules}
    found = page.evaluate(check, [part, options | {"resultTypes": ["violations"]}])
    for scheme in schemes:
        page.emulate_media(color_scheme=scheme)
        found += page.evaluate(check, [part, {"runOnly": ["color-contrast"]}])
    return found


# The names that are split over two lines.
BROKEN_NAMES = r"""(all) => all.flatMap((code) => [...code.childNodes])
    .filter((node) => node.data)
    .flatMap((node) => [...node.data.matchAll(/\w+/g)].filter((name) => {
        const range = new Range();
        range.setStart(node, name.index);
        range.setEnd(node, name.index + name[0].length);
        return new Set([...range.getClientRects()].map((box) => box.top)).size > 1;
    }).map(String))"""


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


@each_lesson
def test_a_lesson_can_be_read_on_a_phone_even_without_python(lesson, site, reader, axe):
    phone, faults = reader
    faults.clear()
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
    assert phone.locator("main code").evaluate_all(BROKEN_NAMES) == []
    phone.locator("mjx-container").evaluate_all("(all) => all.forEach((f) => (f.innerText = 'x'))")
    assert violations(phone, axe, schemes=()) == []  # the formulas' parts would take it seconds
    assert broken_links(phone, site) == []
    assert faults == []


def broken_links(page, site):
    links = page.locator("a[href], img").evaluate_all("(all) => all.map((a) => a.href ?? a.src)")
    files = {link.partition("#")[0] for link in links if link.startswith(site)}
    return [file for file in files if not page.request.head(file).ok]


def test_the_gallery_links_to_every_panel(site, built, reader, axe):
    phone, faults = reader
    phone.goto(site)
    phone.get_by_role("link", name="gallery").tap()
    phone.locator("#found:not(:empty)").wait_for()
    links = phone.locator("article a").evaluate_all("(all) => all.map((a) => a.href)")
    pages = dict(link.removeprefix(site).split("#")[::-1] for link in links)
    assert sorted(pages) == sorted(" ".join(PANELS.values()).split())
    for name, file in pages.items():
        assert f'"name": "{name}"' in (built / file).read_text("utf-8")  # what links.js looks for
    assert broken_links(phone, site) == []
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    phone.fill("#words", "lambda")  # the pages write λ
    expect(phone.locator("article:visible")).to_have_count(len(panels.gallery("lambda")))
    phone.fill("#words", "Thompson_steps")
    assert violations(phone, axe) == []
    phone.locator("article:visible a").tap()
    expect(phone.locator(".cell", has_text="panels.thompson_steps(").first).to_be_in_viewport()
    assert faults == []


# A lesson's page


def test_a_phone_can_play_on_the_first_screen_before_python_has_loaded(site, phone):
    waiting = []
    phone.context.route("**/*.wasm", lambda route: waiting.append(route))
    phone.goto(site)
    phone.get_by_role("link", name="Start the course").tap()
    slider, sentence = phone.locator("#preview"), phone.locator(".bt-sentence").first
    phone.locator(".bt-view[data-drawn]").first.wait_for()
    expect(slider).to_be_in_viewport(ratio=1)
    expect(phone.locator(".bt-plot").first).to_be_in_viewport(ratio=0.3)
    expect(phone.locator(".cm-editor").first).not_to_be_in_viewport()
    before, still = sentence.inner_text(), phone.locator(".still").first
    with lab.redrawing(still):
        slider.tap(position={"x": slider.bounding_box()["width"] - 3, "y": 10})
    stored = sentence.inner_text()
    assert stored != before

    shows(phone, "#status", "Loading Python")
    phone.context.unroute("**/*.wasm")
    expect(phone.locator(LIVE).first).to_contain_text(stored, timeout=lab.PATIENCE)
    phone.go_back()
    assert phone.url == site


@pytest.mark.parametrize(
    "start",
    [
        pytest.param(other_browsers.firefox, marks=pytest.mark.firefox),
        pytest.param(other_browsers.webkit, marks=pytest.mark.webkit),
    ],
)
def test_a_typed_value_is_drawn_in_other_browsers(start, site, tmp_path):
    panel = f"document.querySelector('{LIVE}')"
    box = f"{panel}.querySelectorAll('.widget-readout')[1]"  # the number of pulls
    with start(f"{site}00_start_here.html", tmp_path) as browser:
        browser.wait_for(f"!!{panel}")
        browser.evaluate(f"{box}.focus()")
        browser.type("1234" + other_browsers.ENTER)
        browser.wait_for(f"{panel}.querySelector('.bt-sentence').textContent.includes('1,234')")
        browser.wait_for(f"JSON.stringify({panel}.querySelector('.bt-plot').data).includes(1234)")


def test_a_phone_tries_again_after_a_failure_and_gets_help_with_a_proof(site, phone, axe):
    phone.context.route("**/course-*.zip", lambda route: route.abort())
    phone.goto(site + SHORT)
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
        panel.locator(".noUi-base").first.tap(position={"x": 5, "y": 1})
    assert lab.drawn_data(panel) != before

    # A panel that is run again clears its old picture away, and raises no error.
    plot = panel.locator(".bt-plot").element_handle()
    plot.evaluate("(plot) => plot.closest('.cell').querySelector('.primary').click()")
    phone.wait_for_function("(plot) => !plot.isConnected", arg=plot)
    panel.locator(".bt-view[data-drawn]").wait_for()
    assert plot.evaluate("(plot) => plot.data") is None

    # Help appears under its button, and a checked proof is typeset.
    for label in ("Hint", "Solution"):
        press(phone, PROOF, label)
        box = phone.locator(f"{PROOF} .help").filter(has=phone.locator("summary", has_text=label))
        box.locator("[data-exercise]").wait_for()
        expect(box.locator("summary").first).to_be_in_viewport()
        expect(box.locator("[data-exercise]")).to_be_in_viewport()
    assert phone.locator("main code").evaluate_all(BROKEN_NAMES) == []

    type_into(phone, PROOF, pasted_solution("prove_overhead"))
    press(phone, PROOF, "Check")
    shows(phone, PROOF, "✓ Done")
    verdict = phone.locator(f"{PROOF} [data-passed=true]")
    verdict.locator("mjx-container, math").first.wait_for()
    expect(phone.locator(f"{PROOF} .help[open]")).to_have_count(0)
    assert violations(phone, axe, PROOF) == []


def test_a_link_opens_a_panel_at_its_values_and_leaves_the_visitors_work_alone(site, page):
    page.goto(site + "bandit-teach-site.txt")
    cell, mine = f"c{crc32(SHORT_CELLS[3].source.encode())}", "panels.first_look()  # mine"
    keep(page, site, "98_short", {cell: {"source": mine, "ran": mine}})
    work = page.evaluate("({ ...localStorage })")
    values = {"alpha": 1, "T": 500, "means": {"a&b": 0.2, "<i>": 0.4}, "t": 77, "seed": 3}
    page.goto(f"{site}{SHORT}#ucb_steps?{urlencode(values)}")
    panel = page.locator(LIVE)
    sentence = panel.locator(".bt-sentence")
    expect(sentence).to_have_text(panels.ucb_steps(**values).sentence)

    # The keyboard leaves no highlight behind it, and the link follows the controls.
    panel.locator(".widget-readout").first.press("Tab")
    assert page.evaluate("getSelection().toString()") == ""
    expect(page.locator(".noUi-handle:focus")).to_have_css("outline-offset", "2px")
    panel.get_by_role("button", name="Draw again").click()
    expect(panel.locator(".bt-link")).to_have_attribute("href", re.compile("seed=4"))
    panel.locator(".bt-link").click()
    link = panel.locator(".bt-call code").inner_text()
    assert page.url == link

    page.goto(f"{site}{SHORT}#ucb_steps?T=500&alpha=print(1)")
    expect(panel.locator(".bt-notice")).to_contain_text("alpha: 'print(1)' is not a number")
    expect(sentence).to_have_text(panels.ucb_steps(alpha=0.5, T=200, t=30).sentence)
    page.goto(link)
    expect(sentence).to_have_text(panels.ucb_steps(**values | {"seed": 4}).sentence)
    page.goto(f"{site}{SHORT}#gone?T=5")
    shows(page, "#notices", "no panel called “gone”")
    shows(page, f"#{cell}", "# mine")
    assert page.evaluate("({ ...localStorage })") == work


def test_an_answer_outlives_an_early_stop_an_endless_loop_and_a_reload(site, page):
    page.add_init_script("""{
        const post = Worker.prototype.postMessage;  // the imports never end, the first time
        Worker.prototype.postMessage = function (message) {
            if (sessionStorage.caught || !message.text?.includes("import "))
                post.call(this, message);
            else sessionStorage.caught = true;
        };
    }""")
    page.goto(site + SHORT)
    page.wait_for_function("sessionStorage.caught")
    page.click("#stop")
    type_into(page, TUNING, RIGHT)
    press(page, TUNING, "Check")
    shows(page, TUNING, "✓ Correct")
    expect(page.locator(".error")).to_have_count(0)  # so no cell was left out

    # "Done" stands only above the answer that passed.
    type_into(page, TUNING, RIGHT.replace("40_000", "4"))
    press(page, TUNING, "Check")
    shows(page, TUNING, "✗")
    expect(page.locator(f"{TUNING} .note")).to_have_text("You passed this exercise earlier.")
    press(page, TUNING, "Reset")
    shows(page, TUNING, "Not attempted")
    expect(page.locator(f"{TUNING} .note")).to_have_text("You passed this exercise earlier.")
    type_into(page, TUNING, RIGHT)
    press(page, TUNING, "Check")
    shows(page, TUNING, "✓ Done")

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
    shows(page, "#status", "a cell is stopped")
    press(page, TUNING, "Check")
    shows(page, TUNING, "✓ Done")

    page.reload()
    page.locator(TUNING).scroll_into_view_if_needed()
    shows(page, TUNING, "✓ Correct")  # so the loop above it was not run unasked
    shows(page, UPDATE, "while True")
    expect(page.locator(f".bt-progress a[href='{SHORT}{TUNING}']")).to_have_text("✓")
    page.goto(site)
    expect(page.locator(".exercises .done")).to_have_attribute("href", SHORT + TUNING)

    without_python(page)  # until it runs again, the answer has no verdict, least of all a blank's
    page.goto(site + SHORT)
    shows(page, TUNING, "✓ Done")
    expect(page.locator(TUNING)).not_to_contain_text("Not attempted")
    assert page.evaluate("Object.values(localStorage).some((v) => JSON.parse(v).stopped)")


def test_two_tabs_keep_each_others_edits_and_the_download_has_both(site, page):
    without_python(page)
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(site + SHORT)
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
    changed = [
        a.source for a, b in zip(notebook.cells, SHORT_CELLS, strict=True) if a.source != b.source
    ]
    assert changed == ["first = 'é'", "second = 2"]


@pytest.mark.parametrize("name", ["index.html", EXP3])
def test_a_page_is_accessible_before_and_after_it_comes_alive(name, site, page, axe):
    page.context.route("**/static/worker.js*", lambda route: route.abort(), times=1)
    page.goto(site + name)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")  # draws every picture
    expect(page.locator(".bt-panel:not(:has([data-drawn]))")).to_have_count(0, timeout=lab.PATIENCE)
    assert violations(page, axe) == []
    if name == EXP3:
        page.click("#retry")
        page.wait_for_selector("body[data-python=ready][data-waiting='0']")
        expect(page.locator(LIVE)).to_have_count(panel_count(LESSONS[4]), timeout=lab.PATIENCE)
    else:
        for _ in range(20):
            page.locator(".machine").first.press("Enter")
        expect(page.locator("#replay")).to_be_focused()
    assert violations(page, axe) == []


def test_the_keyboard_passes_through_an_editor_and_can_indent_in_it(site, page):
    without_python(page)
    page.goto(site + SHORT)
    editor = page.locator(f"{TUNING} .cm-content")
    check = page.locator(TUNING).get_by_role("button", name="Check")
    editor.wait_for()
    before = editor.inner_text()
    check.press("Shift+Tab")
    expect(editor).to_be_focused()
    page.keyboard.press("Tab")
    expect(check).to_be_focused()
    for key in ("Shift+Tab", "Home", "Tab", "Escape", "Tab"):
        page.keyboard.press(key)
    expect(check).to_be_focused()
    assert editor.inner_text() == "    " + before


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
    page.context.route("**/static/worker.js*", lambda route: route.abort())  # the page's own Python
    page.goto(site + SHORT)
    type_into(page, UPDATE, "from_the_page = 1")
    page.click("#menu summary")
    page.get_by_role("link", name="Open as a notebook").click()
    page.wait_for_selector("body[data-keeping]", state="attached")
    lite_shows(page, "from_the_page = 1")
    stored = page.evaluate(f"{NOTEBOOK}.cells.flatMap((cell) => cell.getOutputs?.() ?? [])")
    assert [o for o in stored if "\n," in "".join(o.get("text", ""))] == []

    other = page.context.new_page()
    other.add_init_script(NO_WORKERS)
    open_lite(other, page.url)  # a copied address
    imports = "import numpy as np\nfrom bandit_teach import exercises, panels\n"
    code = f"{imports}display(panels.first_look())\n{RIGHT}"
    tuning = f"{NOTEBOOK}.cells.findIndex((cell) => cell.id === '{TUNING[1:]}')"
    other.evaluate(f"{NOTEBOOK}.insertCell(1, {{cell_type: 'code', source: 'mine = 1'}}) && 0")
    lite_shows(page, "mine = 1")
    other.wait_for_function(SAVED)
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
    progress = f"{NOTEBOOK}.cells.findIndex((cell) => cell.source.includes('.progress('))"
    page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {progress}")
    lab.run_command(page, "notebook:run-cell")
    passed = page.locator(".bt-progress a", has_text="✓").last
    expect(passed).to_have_attribute("href", f"98_short.ipynb#cell-id={TUNING[1:]}")
    expect(page.locator("#notices")).to_have_count(0)
    page.go_back()
    assert page.url == site + SHORT
    shows(page, TUNING, "✓ Done")
    shows(page, ".own", "mine = 1")


def test_jupyterlite_leaves_out_a_stopped_loop_and_can_end_another(site, page):
    page.goto(site + "bandit-teach-site.txt")
    endless = "while True: pass"
    work = {TUNING[1:]: {"source": RIGHT}, UPDATE[1:]: {"source": endless, "stopped": endless}}
    keep(page, site, "98_short", work)
    open_lite(page, site + LITE)
    tuning, update = (f"{NOTEBOOK}.cells.find((c) => c.id === '{x[1:]}')" for x in (TUNING, UPDATE))
    assert page.evaluate(f"{tuning}.getOutputs()") == []  # not the published verdict
    loop = "print('looping', flush=True)\nwhile True: pass"
    page.evaluate(
        f"""(source) => {{
            {NOTEBOOK}.insertCell({NOTEBOOK}.cells.length, {{ cell_type: "code", source }});
            for (const cell of {NOTEBOOK}.cells)  // to save time
                if (cell.cell_type === "code" && !/import |_tuning|while True/.test(cell.source))
                    cell.setSource("");
            const wait = setTimeout;
            window.setTimeout = (call, ms, ...rest) =>
                wait(call, rest[0] === source ? 500 : ms, ...rest);
        }}""",
        loop,
    )
    page.get_by_role("button", name="Bring to life").click()
    page.wait_for_function(f"{NOTEBOOK}.cells.at(-1).getOutputs().length")
    assert "left out" in printed(page.evaluate(f"{update}.getOutputs()"))
    assert "✓ Correct" in printed(page.evaluate(f"{tuning}.getOutputs()"))
    page.get_by_role("button", name="Restart Python").click()
    page.get_by_role("button", name="Bring to life").wait_for()
    lab.wait_for_kernel(page)
    page.get_by_role("button", name="Bring to life").click()
    page.wait_for_function(f"/left out/.test({NOTEBOOK}.cells.at(-1).getOutputs()[0]?.text)")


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


def test_no_edit_is_lost_while_jupyterlite_opens_or_follows_another_tab(site, page):
    without_python(page)
    other = page.context.new_page()

    # It takes no typing until the reader's work is in.
    other.add_init_script(hold("window", "fetch", "options?.cache && /short.ipynb/.test(path)"))
    other.goto(site + LITE)
    other.wait_for_function("!!window.release")
    other.locator(".jp-CodeCell .cm-content").first.click()
    before = lite_sources(other)
    other.keyboard.type("early")
    other.keyboard.press("Backspace")
    assert lite_sources(other) == before
    other.evaluate("release()")
    other.wait_for_selector("body[data-keeping]", state="attached")
    other.keyboard.type("in_time")
    assert any("in_time" in source for source in lite_sources(other))
    other.wait_for_function(SAVED)

    # An edit is kept while another tab's save is read.
    open_lite(page, other.url)
    reading = "path === '98_short.ipynb' && options?.content"
    page.evaluate(hold("jupyterapp.serviceManager.contents", "get", reading) + "; 0")
    other.evaluate(f"{NOTEBOOK}.cells[1].setSource('there = 1')")
    page.wait_for_function("!!window.release")
    page.evaluate(f"{NOTEBOOK}.cells[2].setSource('here = 1'), release()")
    page.wait_for_function(SAVED)
    assert lite_sources(page)[1:3] == ["there = 1", "here = 1"]
    lite_shows(other, "here = 1")
    open_lite(page, page.url)
    assert lite_sources(page)[1:3] == ["there = 1", "here = 1"]

    # A text file follows another tab, and can then be saved.
    file = {"type": "file", "format": "text", "content": "one\r\n"}
    page.evaluate("(file) => jupyterapp.serviceManager.contents.save('notes.txt', file)", file)
    for tab in (page, other):
        lab.run_command(tab, "docmanager:open", path="notes.txt")
        tab.wait_for_selector("body[data-keeping='notes.txt']", state="attached")
    # By its path, since a JupyterLite that is still starting may bring the notebook to the front.
    notes = "[...jupyterapp.shell.widgets('main')].find((w) => w.context?.path === 'notes.txt')"
    notes += ".context.model.sharedModel"
    for writer, reader, text in [(page, other, "two\n"), (other, page, "three\n")]:
        writer.evaluate(f"(text) => {notes}.setSource(text)", text)
        reader.wait_for_function(f"(text) => {notes}.source === text", arg=text)
    saved = page.evaluate("jupyterapp.serviceManager.contents.get('notes.txt', {content: true})")
    assert saved["content"] == "three\r\n"


def test_a_change_in_jupyterlite_costs_one_convenience_and_is_told(site, built, chromium):
    """Its private method and its database get other names, and other parts are taken away."""
    renamed = {"_updateContentsModel": "_renamed", "JupyterLite Storage - ": "Renamed - "}
    with chromium.new_context(service_workers="block") as context:  # which would hide the requests
        context.set_default_timeout(lab.PATIENCE)
        for file in (built / "live/build").glob("*.js"):
            changed = script = file.read_text("utf-8")
            for old, new in renamed.items():
                changed = changed.replace(old, new)
            if changed != script:
                reply = {"body": changed, "content_type": "text/javascript"}
                context.route(f"**/{file.name}*", lambda route, _, r=reply: route.fulfill(**r))
        page, other = context.new_page(), context.new_page()
        faults = watch(page)
        other.add_init_script(NO_WORKERS)
        for tab in (page, other):
            open_lite(tab, site + LITE)
        shows(page, "#notices", "keeps its files in a new way")
        other.evaluate(f"{NOTEBOOK}.cells[1].setSource('print(6 * 7)')")
        shows(page, "#notices", "saved in another tab")
        lite_shows(page, "print(6 * 7)")
        page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
        lab.wait_for_kernel(page)
        lab.run_command(page, "notebook:run-cell")
        assert printed(page.evaluate(f"{NOTEBOOK}.cells[1].getOutputs()")) == "42\n"

        page.evaluate("jupyterapp.shell.currentWidget.context.save = undefined")
        page.evaluate(f"{NOTEBOOK}.cells[2].setSource('still_kept = 1')")
        shows(page, "#notices", "Choose File ▸ Save")

        database = f"JupyterLite Storage - {urlsplit(site).path}live/"  # with no table of files
        make = "(name) => new Promise((made) => (indexedDB.open(name).onsuccess = () => made()))"
        other.evaluate(make, database)
        other.goto(site + SHORT)
        shows(other, "#notices", "could not read the notebooks")
        shows(other, "main", "still_kept = 1")
        assert set(faults) <= {"undefined"}  # what JupyterLite throws with no service worker


@pytest.mark.parametrize("late", ["", "98_short.ipynb"], ids=["list of files", "notebook"])
def test_a_notebook_gets_a_phones_width_whichever_loads_last(late, site, phone):
    without_python(phone)
    loading = f"path === '{late}' && options?.content && document.querySelector('.jp-Notebook')"
    phone.add_init_script(f"""Object.defineProperty(window, "jupyterapp", {{
        set(app) {{
            Object.defineProperty(window, "jupyterapp", {{ value: app }});
            app.commands.commandExecuted.connect((_, {{ id, result }}) => {{
                if (id === "filebrowser:go-to-path") result.then(() => (window.listed = true));
            }});
            {hold("app.serviceManager.contents", "get", loading)}
        }},
        configurable: true,
    }})""")
    phone.goto(site + LITE)
    phone.wait_for_function("window.release && (window.listed || document.body.dataset.keeping)")
    phone.evaluate("release()")
    phone.wait_for_function("window.listed && document.body.dataset.keeping")
    assert phone.evaluate("jupyterapp.shell.leftCollapsed")
    phone.wait_for_function("document.querySelector('.jp-NotebookPanel').clientWidth > 300")

    lab.run_command(phone, "docmanager:show-in-file-browser")  # the reader can still ask for it
    assert not phone.evaluate("jupyterapp.shell.leftCollapsed")


def test_work_from_the_first_release_is_kept_and_corrections_show(site, phone):
    """That release left whole notebooks in JupyterLite's store, their cells named by position."""
    without_python(phone)
    old = [
        new_code_cell("panels.exp3_steps()", id="cell-3"),
        new_markdown_cell("My own note.", id="a-note"),
        new_code_cell(RIGHT, id="cell-27"),
    ]
    file = {"type": "notebook", "format": "json", "content": new_notebook(cells=old)}
    open_lite(phone, site + LITE)
    phone.evaluate("(file) => jupyterapp.serviceManager.contents.save('04_exp3.ipynb', file)", file)

    phone.goto(site + EXP3)
    shows(phone, TUNING, "40_000")
    shows(phone, ".own", "My own note.")
    open_lite(phone, site + LITE.replace("98_short", "04_exp3"))
    latest = [cell.source for cell in nbformat.read(LESSONS[4], 4).cells]
    expected = [RIGHT if 'check("exp3_tuning"' in source else source for source in latest]
    assert sorted(lite_sources(phone)) == sorted([*expected, "My own note."])
    listing = phone.evaluate("jupyterapp.serviceManager.contents.get('')")["content"]
    assert sum(file["name"].startswith("04_exp3 (until") for file in listing) == 1


def keep(page, site, lesson, entries):
    """Store entries as the pages have done since 0.2.0."""
    prefix = f"bandit-teach:/{site.split('/', 3)[3]}{lesson}/"
    old = {"time": 1, "cell_type": "code"}
    stored = {prefix + id: json.dumps(old | entry) for id, entry in entries.items()}
    page.evaluate("(stored) => void Object.assign(localStorage, stored)", stored)


@pytest.mark.parametrize("layout", [{}, {"layout": ["gone"]}], ids=["0.2.0", "0.3.0"])
def test_later_releases_work_shows_in_the_page_and_in_its_download(layout, site, page):
    """test_site_work.py does this for every cell of every lesson."""
    without_python(page)
    page.goto(site + "bandit-teach-site.txt")
    answer = {"source": RIGHT, "ran": RIGHT, "done": True}
    mine = {"source": "mine = 1", "ran": "mine = 1", "after": TUNING[1:], "based": 1}
    keep(page, site, "98_short", {TUNING[1:]: answer | layout, "gone": mine | layout})
    page.goto(site + SHORT)
    shows(page, TUNING, "You passed this exercise earlier.")
    shows(page, f"{TUNING} + .own", "in an earlier version of the lesson")
    page.click("#menu summary")
    with page.expect_download() as download:
        page.click("#download")
    cells = nbformat.read(download.value.path(), 4).cells
    assert [cell.source for cell in cells[5:7]] == [RIGHT, "mine = 1"]


# Every lesson in Pyodide. These come last, because Node runs the lessons during the tests above.


@pytest.fixture(scope="module", autouse=True)
def node_at_work(built, request, tmp_path_factory):
    chosen = (
        item for item in request.session.items if "in_pyodide" in getattr(item, "fixturenames", ())
    )
    lessons = [item.callspec.params["lesson"] for item in chosen]
    work = {x.stem: [cell.source for cell in code_cells(x)] + solutions(x) for x in lessons}
    file = tmp_path_factory.mktemp("pyodide") / "work.json"
    file.write_text(json.dumps(work))
    command = ["node", Path(__file__).with_name("in_pyodide.mjs"), built / "live/static/pyodide"]
    with (
        file.open() as given,
        subprocess.Popen(command, stdin=given, stdout=PIPE, stderr=PIPE) as node,
    ):
        yield node
        node.terminate()


@pytest.fixture(scope="module")
def in_pyodide(node_at_work):
    results, errors = node_at_work.communicate()
    assert node_at_work.returncode == 0, errors.decode()[-3000:]
    return json.loads(results)


@each_lesson
def test_a_lesson_gives_its_stored_results_in_pyodide(lesson, in_pyodide):
    def comparable(outputs):
        """Without stderr, where a busy machine shows a progress bar."""
        text = printed(output for output in outputs if output.get("name") != "stderr")
        text = "" if text.startswith("You have passed") else text  # a visitor's own record
        return next((question for question in MAY_DIFFER if text.startswith(question)), text)

    stored, results = code_cells(lesson), in_pyodide[lesson.stem]
    assert [o for outputs in results for o in outputs if o["output_type"] == "error"] == []
    assert [*map(comparable, results[: len(stored)])] == [comparable(c.outputs) for c in stored]
    verdicts = map(comparable, results[len(stored) :])
    assert [verdict for verdict in verdicts if not verdict.startswith("✓")] == []
