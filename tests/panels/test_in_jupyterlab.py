"""The README's command, real JupyterLab, and a real mouse and keyboard."""

import re
import urllib.error
import urllib.request
from functools import partial
from xml.etree import ElementTree

import lab
import nbformat
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

EVERY_CONTROL = """
from bandit_teach.panels import kit

@kit.panel(
    "What was given?",
    K=kit.Slider("arms K", 2, 10, 4),
    gap=kit.Slider("gap", 0, 1, 0.5, step=0.1),
    T=kit.Horizon(1000, high=10_000),
    alpha=kit.Ladder("caution", [0.0, 0.1, 1.0, 4.0], 1.0),
    eta=kit.Rate(lambda values: 1 / values["K"]),
    t=kit.Step(lambda values: values["T"]),
    w=kit.Numbers("weights", [0.5, 0.5]),
)
def given(K, gap, T, alpha, eta, t, w):
    figure = kit.Figure()
    figure.plot("x", "y").line([0, T], [0, 1 / (K - 9)])
    return figure, f"{K=} {gap=} {T=} {alpha=} {eta=} {t=} {w=} "

given()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def address(folder):
    with lab.course(folder) as address:
        yield address


@pytest.fixture(scope="module")
def tab(address):
    """The tests share it, since JupyterLab takes longer to load than most of them take to run."""
    with lab.browser() as page:
        yield page


@pytest.fixture
def page(tab):
    requested = []

    def note(request):
        requested.append(request.url)

    tab.on("request", note)
    yield tab
    tab.remove_listener("request", note)
    assert [url for url in requested if re.match(r"https?://(?!localhost|127)", url)] == []


@pytest.fixture
def opening(page, address, folder, request):
    """A function that opens a new notebook of these cells."""

    def opened(*sources):
        name = f"{request.function.__name__}.ipynb"
        lab.write_notebook(folder / name, "from bandit_teach import panels", *sources)
        lab.switch_notebook(page, address, name)

    return opened


def test_the_command_opens_lesson_0_behind_a_token_and_a_slider_moves_the_picture(page, address):
    assert re.match(r"http://(localhost|127\.0\.0\.1):", address)
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(address.split("/lab")[0] + "/api/contents")
    page.goto(address)
    lab.wait_for_kernel(page)
    expect(page.locator("h1")).to_contain_text("Start here")
    panel = lab.run_all(page).first
    assert page.get_by_text("Jupyter news").count() == 0
    before = lab.drawn_data(panel)
    with lab.redrawing(panel):
        lab.drag(panel, "difference", 0.9)
    assert lab.drawn_data(panel) != before


def test_a_typed_value_is_used_or_put_back_with_a_message(page, opening):
    opening(EVERY_CONTROL)
    panel = lab.run_all(page).first
    sentence, notice = panel.locator(".bt-sentence"), panel.locator(".bt-notice")
    for label, text, given, shown, bad, message in [
        ("arms K", "7", "K=7", "7", "2.5", "arms K must be a whole number from 2 to 10, not 2.5"),
        ("gap", "1/8", "gap=0.125", "0.125", "0,3", "'0,3' is not a number"),
        ("rounds T", "10,000", "T=10000", "10,000", "1e9", "from 10 to 10,000"),
        ("rounds T", "1.234e3", "T=1234", "1,234", "many", "'many' is not a number"),
        ("caution", "0.05", "alpha=0.05", "0.05", "-1", "from 0 to 4, not -1"),
        ("rate η", "0.012345", "eta=0.012345", "0.012345", "11", "from 0.0001 to 10"),
        ("round t", "1,200", "t=1200", "1,200", "1300", "from 1 to 1,234"),
    ]:
        readout = lab.type_value(panel, label, text)
        expect(sentence).to_contain_text(f"{given} ")
        expect(readout).to_have_text(shown)
        lab.type_value(panel, label, bad, key="Tab")
        expect(notice).to_contain_text(message)
        expect(readout).to_have_text(shown)
        expect(sentence).to_contain_text(f"{given} ")
        lab.type_value(panel, label, text)  # the notice stays until this control gets a value
        expect(notice).to_be_hidden()
    expect(panel.get_by_role("checkbox")).not_to_be_checked()

    # The handle follows a typed value, and still reaches the ends.
    panel.get_by_role("slider", name="rounds T").press("ArrowRight")
    expect(sentence).to_contain_text("T=2000 ")
    lab.drag(panel, "caution", 1)
    expect(sentence).to_contain_text("alpha=4.0 ")
    panel.locator("input[type=text]").fill("1/4, 3/4")
    page.keyboard.press("Enter")
    expect(sentence).to_contain_text("w=(0.25, 0.75)")

    with page.expect_download() as download:
        panel.get_by_role("button", name="SVG").click()
    assert download.value.suggested_filename == "what-was-given.svg"
    words = " ".join(ElementTree.parse(download.value.path()).getroot().itertext())
    assert "What was given?" in words and "T=2000" in words and "1500" in words  # a tick

    lab.type_value(panel, "arms K", "9")
    expect(panel.locator(".bt-traceback")).to_contain_text("1 / (K - 9)")


# Each picture waits until the test deletes a file.
SLOW_KERNEL = """
import pathlib, time
from bandit_teach.panels import kit

@kit.panel(
    "What was given?",
    K=kit.Slider("arms K", 2, 10, 2),
    T=kit.Horizon(1000, high=10_000),
    eta=kit.Rate(lambda values: 3 / values["T"]),
    t=kit.Step(lambda values: values["T"]),
    arms=kit.Means(start=(0.5, 0.4), count="K"),
)
def given(T, eta, t, arms):
    while pathlib.Path("wait").exists():
        time.sleep(0.02)
    return kit.Figure(), f"{T=} {eta=} {t=} {arms.means.tolist()} "

given()
"""


def test_a_redraw_leaves_the_box_in_which_the_reader_types(page, opening, folder):
    opening(SLOW_KERNEL)
    panel, keys, wait = lab.run_all(page).first, page.keyboard, folder / "wait"
    sentence, means = panel.locator(".bt-sentence"), panel.get_by_role("textbox", name="means")

    def box(label):
        return panel.get_by_role("textbox", name=label)

    # The first value changes the second control, while its box is half typed or only selected.
    for first, text, second, before, after, given in [
        ("rounds T", "1500", "rate η", "0.", "5", "T=1500 eta=0.5 "),
        ("rounds T", "2000", "round t", "", "1,900", "T=2000 eta=0.5 t=1900 "),
        ("rounds T", "1800", "round t", "1", "7", "T=1800 eta=0.5 t=17 "),
        ("arms K", "3", "means", "0.9, 0.", "1", "[0.9, 0.1] "),
    ]:
        wait.touch()
        box(first).click()
        keys.type(text)
        box(second).click()
        keys.press("ControlOrMeta+a")
        keys.type(before)
        expect(box(first)).to_have_text(text)
        with lab.redrawing(panel):
            wait.unlink()
        keys.type(after)
        keys.press("Enter")
        expect(sentence).to_contain_text(given)
    expect(box("arms K")).to_have_text("2")

    # Three values are typed before Python answers the first.
    wait.touch()
    for label, text in [("arms K", "3"), ("rounds T", "5000"), ("round t", "4000")]:
        lab.type_value(panel, label, text)
    means.click()
    wait.unlink()
    expect(sentence).to_contain_text("T=5000 eta=0.5 t=4000 [0.9, 0.1, 0.1] ")
    keys.press("Tab")
    expect(means).to_have_value("0.9, 0.1, 0.1")
    expect(box("round t")).to_have_text("4,000")


def test_by_keyboard_and_screen_reader(page, opening):
    opening(EVERY_CONTROL)
    panel, keys = lab.run_all(page).first, page.keyboard
    horizon = panel.get_by_role("slider", name="rounds T")
    expect(horizon).to_have_attribute("aria-valuetext", "1,000")
    horizon.press("ArrowRight")
    expect(horizon).to_have_attribute("aria-valuetext", "2,000")
    keys.press("Tab")
    keys.type("1234\n")
    expect(horizon).to_be_focused()
    expect(horizon).to_have_attribute("aria-valuetext", "1,234")
    expect(panel.get_by_role("img").first).to_have_accessible_name("A plot with x across and y up.")
    panel.get_by_role("button", name="Play or pause").press("Enter")
    expect(panel.locator(".bt-sentence")).not_to_contain_text("t=1 ")
    panel.get_by_role("button", name="Stop").press("Enter")
    expect(panel.locator(".bt-sentence")).to_contain_text("t=1 ")


def test_rough_use(page, opening):
    opening("panels.ucb_steps(means={'<img src=x onerror=alert(1)>': 0.9, '<b>b</b>': 0.1})")
    panel = lab.run_all(page).first
    sentence = panel.locator(".bt-sentence")
    expect(sentence).to_contain_text("<img src=x")
    expect(panel.locator(".xtick").last).to_have_text("<b>b</b>")

    box = panel.locator("input[type=text]")
    box.fill("0.5, banana")
    box.press("Enter")
    expect(sentence).to_contain_text("'banana' is not a number")
    expect(panel.locator(".bt-plot")).to_be_hidden()
    box.fill("0.5, 0.4, 0.3")
    box.press("Enter")
    expect(panel.locator(".xtick")).to_have_count(3)

    panel.locator(".widget-play button").first.click()
    lab.drag(panel, "arms K", 1)  # while it plays
    expect(panel.locator(".xtick")).to_have_count(10)
    expect(panel.locator(".fa-pause")).to_have_count(1)
    panel.evaluate("(panel) => (panel.style.marginTop = '3000px')")  # out of sight
    expect(panel.locator(".fa-pause")).to_have_count(0)


def test_a_lesson_shows_its_pictures_and_comes_back_to_life_in_place(page, address, folder):
    name = "03_importance_weighting.ipynb"
    stills, live = page.locator(".jp-OutputArea img"), page.locator(".bt-view[data-drawn]")
    button = page.get_by_role("button", name="Bring to life")
    notebook = nbformat.read(folder / name, 4)
    count = str(notebook).count("'digest'")
    notebook.cells.insert(1, nbformat.v4.new_code_cell("half_written ="))
    nbformat.write(notebook, folder / name)

    def revives(trigger):
        expect(stills).to_have_count(count)
        lab.bring_into_view(stills.last)
        place = stills.last.bounding_box()["y"]
        trigger.click()
        expect(live).to_have_count(count)
        expect(button).to_be_enabled()
        assert page.locator(".bt-panel").last.bounding_box()["y"] == pytest.approx(place, abs=40)

    lab.switch_notebook(page, address, name)
    revives(stills.last)
    lab.run_command(page, "docmanager:save")
    saved = (folder / name).read_text(encoding="utf-8")
    assert "jupyter.widget" not in saved and saved.count('"digest"') == count

    page.reload()  # the kernel lives on, and so do its panels
    expect(live).to_have_count(count)

    lab.wait_for_kernel(page)
    lab.switch_notebook(page, address, name)
    expect(stills).to_have_count(count)
    assert page.get_by_text(re.compile("model not found|Loading widget")).count() == 0
    revives(button)

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.locator(".bt-panel.jupyter-widgets-disconnected")).to_have_count(count)
    button.click()
    expect(page.locator(".jupyter-widgets-disconnected")).to_have_count(0)
    expect(live).to_have_count(count)


def test_a_slow_browser_draws_every_panel_and_the_words_come_first(page, opening, request):
    page.goto("about:blank")  # this test needs a page that has no plotly.js yet, and spoils it
    request.addfinalizer(lambda: page.goto("about:blank"))
    opening("panels.first_look()", "panels.ucb_steps()")
    page.evaluate("""() => {
      // anywidget gives up on a widget whose script takes two seconds to load. Let them all.
      const timeout = AbortSignal.timeout.bind(AbortSignal);
      AbortSignal.timeout = (ms) => (ms === 2000 ? new (class extends EventTarget {
        addEventListener(_, late) { late(); }
      })() : timeout(ms));
      // And let plotly.js arrive only when the test says so.
      window.banditTeach = {};
      const arrived = new Promise((resolve) => (banditTeach.loaded = resolve));
      banditTeach.plotly = new Promise((resolve) => (window.release = () => resolve(arrived)));
    }""")
    throttle = partial(page.context.new_cdp_session(page).send, "Emulation.setCPUThrottlingRate")
    request.addfinalizer(lambda: throttle({"rate": 1}))
    throttle({"rate": 5})
    lab.run_command(page, "notebook:run-all-cells")
    expect(page.locator(".bt-sentence")).to_have_text([re.compile(r"\d")] * 2)
    assert page.locator(".bt-view[data-drawn]").count() == 0
    page.evaluate("release()")
    expect(page.locator(".bt-view[data-drawn] .bt-plot .cartesianlayer")).to_have_count(2)
    last = page.locator(".bt-panel").last
    last.get_by_role("button", name="Next").click()
    expect(last.locator(".bt-sentence")).to_contain_text("Round 31 ")
