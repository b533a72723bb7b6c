"""The site as the Pages workflow builds it in a clean clone, with one lesson added.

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

from bandit_teach import exercises
from bandit_teach._publish.site.clients import WEB, npm
from bandit_teach._publish.site.edition import read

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
EXP3, LITE = "04_exp3.html", "live/lab/index.html?path=04_exp3.ipynb&workspace=04_exp3"
UPDATE, TUNING = "#exercise-exp3_update", "#exercise-exp3_tuning"
RIGHT = 'exercises.check("exp3_tuning", (2 * np.log(8) / 40_000) ** 0.5)'
NOTEBOOK = "jupyterapp.shell.currentWidget.context.model.sharedModel"
PROOFS, PROOF = "14_prove_it_yourself.html", "#exercise-prove_overhead"


def add_a_lesson(folder):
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
    add_a_lesson(folder / "notebooks")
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
def test_a_lesson_can_be_read_on_a_phone_even_without_python(lesson, site, phone, axe):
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
    assert phone.locator("main code").evaluate_all(BROKEN_NAMES) == []
    phone.locator("mjx-container").evaluate_all("(all) => all.forEach((f) => (f.innerText = 'x'))")
    assert violations(phone, axe, schemes=()) == []  # the formulas' parts would take it seconds
    for link in set(phone.locator("a").evaluate_all("(links) => links.map((link) => link.href)")):
        assert not link.startswith(site) or phone.request.head(link).ok, link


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


def test_stop_while_the_page_loads_leaves_out_no_cell(site, page):
    page.add_init_script("""{
        const post = Worker.prototype.postMessage;  // the imports never end, the first time
        Worker.prototype.postMessage = function (message) {
            if (window.caught || !message.text?.includes("import ")) post.call(this, message);
            else window.caught = true;
        };
    }""")
    page.goto(site + EXP3)
    page.wait_for_function("window.caught")
    page.click("#stop")
    type_into(page, TUNING, RIGHT)
    press(page, TUNING, "Check")
    shows(page, TUNING, "✓ Correct")
    expect(page.locator(".error")).to_have_count(0)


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

    # A panel that is run again clears its old picture away, and raises no error.
    plot = panel.locator(".bt-plot").element_handle()
    plot.evaluate("(plot) => plot.closest('.cell').querySelector('.primary').click()")
    phone.wait_for_function("(plot) => !plot.isConnected", arg=plot)
    panel.locator(".bt-view[data-drawn]").wait_for()
    assert plot.evaluate("(plot) => plot.data") is None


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
    shows(page, "#status", "a cell is stopped")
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
    assert page.evaluate("Object.values(localStorage).some((v) => JSON.parse(v).stopped)")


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


def test_help_appears_under_its_button_and_a_checked_proof_is_typeset(site, phone, axe):
    phone.goto(site + PROOFS)
    for label in ("Hint", "Solution"):
        press(phone, PROOF, label)
        box = phone.locator(f"{PROOF} .help").filter(has=phone.locator("summary", has_text=label))
        box.locator("[data-exercise]").wait_for()
        expect(box.locator("summary")).to_be_in_viewport()
        expect(box.locator("[data-exercise]")).to_be_in_viewport()
    assert phone.locator("main code").evaluate_all(BROKEN_NAMES) == []

    type_into(phone, PROOF, pasted_solution("prove_overhead"))
    press(phone, PROOF, "Check")
    shows(phone, PROOF, "✓ Done")
    verdict = phone.locator(f"{PROOF} [data-passed=true]")
    verdict.locator("mjx-container, math").first.wait_for()
    expect(phone.locator(f"{PROOF} .help[open]")).to_have_count(0)
    assert violations(phone, axe, PROOF) == []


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
    page.goto(site + EXP3)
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


def test_jupyterlite_leaves_out_a_stopped_loop_and_can_end_another(site, page):
    page.goto(site + "bandit-teach-site.txt")
    endless = "while True: pass"
    work = {TUNING[1:]: {"source": RIGHT}, UPDATE[1:]: {"source": endless, "stopped": endless}}
    keep(page, site, "04_exp3", work)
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


@pytest.mark.parametrize("late", ["", "00_start_here.ipynb"], ids=["list of files", "notebook"])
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
    phone.goto(site + LITE.replace("04_exp3", "00_start_here"))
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
    open_lite(phone, site + LITE.replace("04_exp3", "00_start_here"))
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


def keep(page, site, lesson, entries):
    """Store entries as version 0.2.0 did."""
    prefix = f"bandit-teach:/{site.split('/', 3)[3]}{lesson}/"
    old = {"time": 1, "cell_type": "code"}
    stored = {prefix + id: json.dumps(old | entry) for id, entry in entries.items()}
    page.evaluate("(stored) => void Object.assign(localStorage, stored)", stored)


def test_work_from_the_second_release_opens_whole(site, page):
    """The reader has edited every cell of every lesson."""
    page.context.route(re.compile("worker.js|plotly.min.js"), lambda route: route.abort())
    nothing = {"body": "MathJax.typesetPromise = () => {}", "content_type": "text/javascript"}
    page.context.route("**/mathjax/*.js", lambda route: route.fulfill(**nothing))  # to save time
    page.goto(site + "bandit-teach-site.txt")
    for lesson, ids in json.loads((WEB / "second_release.json").read_text()).items():
        places = enumerate(zip(ids, [None, *ids], strict=False))
        edits = {id: {"source": f"# {id}", "index": i, "after": up} for i, (id, up) in places}
        keep(page, site, lesson, edits)
        page.goto(f"{site}{lesson}.html")
        page.click("#menu summary")
        with page.expect_download() as download:
            page.click("#download")
        cells = nbformat.read(download.value.path(), 4).cells
        assert {cell.id: cell.source for cell in cells if cell.id in ids} == {
            id: edit["source"] for id, edit in edits.items()
        }
        assert page.locator(".own[id^=exercise-]").count() == 0  # each answer is in its exercise


def test_a_readers_cell_keeps_its_place_when_the_text_around_it_is_rewritten(site, page):
    without_python(page)
    page.goto(site + "bandit-teach-site.txt")
    now = [cell.id for cell in read(LESSONS[4]).cells]
    at = now.index(TUNING[1:])
    layout = ["gone-1", "gone-2", "gone-3", "above", now[at], "gone-4", "below", "gone-5", "gone-6"]
    mine = {
        id: {"source": "1", "index": i, "after": layout[i - 1], "layout": layout}
        for i, id in enumerate(layout)
        if id in ("above", "below")
    }
    keep(page, site, "04_exp3", mine)
    page.goto(site + EXP3)
    page.locator("#below").wait_for()
    shown = page.locator("main > *").evaluate_all("(all) => all.map((cell) => cell.id)")
    assert shown == [*now[:at], "above", *now[at : at + 2], "below", *now[at + 2 :]]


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
        return next((question for question in MAY_DIFFER if text.startswith(question)), text)

    stored, results = code_cells(lesson), in_pyodide[lesson.stem]
    assert [o for outputs in results for o in outputs if o["output_type"] == "error"] == []
    assert [*map(comparable, results[: len(stored)])] == [comparable(c.outputs) for c in stored]
    verdicts = map(comparable, results[len(stored) :])
    assert [verdict for verdict in verdicts if not verdict.startswith("✓")] == []
