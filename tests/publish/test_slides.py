"""`bandit-teach present` in a real browser, at a projector's size."""

import os
import re
import signal
import subprocess
import time
import uuid
from contextlib import ExitStack, contextmanager
from subprocess import PIPE
from unittest.mock import patch
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

import lab
import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect
from proxy import proxy_to
from reading import formula_faults, panel_count, watch

from bandit_teach import panels
from bandit_teach._support import shipped

pytestmark = pytest.mark.browser
ONE = "01_dot_loss_game.ipynb"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="1600" height="1200"></svg>'

# A checked proof lists all its symbols and reasons, and the clicker scrolls through them.
OVERFLOWING = """() => [...document.querySelectorAll(".bt-slide")]
  .filter((s) => !s.querySelector("[data-exercise^=prove_]"))
  .filter((s) => s.scrollHeight > s.clientHeight || s.scrollWidth > s.clientWidth)
  .map((slide) => slide.innerText.slice(0, 60))"""
OPACITY = """(element) => {
  let opacity = 1;
  for (; element; element = element.parentElement) opacity *= getComputedStyle(element).opacity;
  return opacity;
}"""


@contextmanager
def presenting(folder, lesson, *options, path="numpy"):
    """Yield the address, and the server's process. Each kernel would take seconds to load numba."""
    command = [lab.COMMAND, "present", lesson, f"--dir={folder}", "--no-browser", *options]
    with ExitStack() as stack:
        with patch.dict(os.environ, {"BANDIT_TEACH_PATH": path} if path else {}):
            address = stack.enter_context(lab.serving(command))
        children = psutil.Process().children()
        yield address, next(child for child in children if f"--dir={folder}" in child.cmdline())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("a course")


@pytest.fixture(scope="module")
def served(folder):
    with presenting(folder, "1") as address_and_server:
        yield address_and_server


@pytest.fixture(scope="module")
def context():
    """One for all the tests, so that Voilà's scripts are fetched once."""
    with lab.browser() as page:
        context = page.context.browser.new_context(viewport={"width": 1280, "height": 720})
        context.set_default_timeout(lab.PATIENCE)
        yield context


@pytest.fixture
def page(context):
    context.clear_cookies()
    yield context.new_page()
    for tab in context.pages:
        tab.goto("about:blank")  # which ends its kernel
        tab.close()


@pytest.fixture(scope="module")
def short_talk(folder):
    """An instructor's own notebook."""
    path = folder / "my talk #1.ipynb"
    cells = [
        new_markdown_cell("Guess.\n\n<details><summary>Answer</summary>\n\nSeven.\n\n</details>"),
        new_code_cell("secret = 6 * 7\nprint(secret)"),
        new_code_cell("from bandit_teach import panels"),
        new_markdown_cell("## Steps\n\nPress Next."),
        new_code_cell("panels.ucb_steps(T=200, t=1)"),
        new_code_cell(f"from IPython.display import SVG\nSVG('{PICTURE}')"),
        new_markdown_cell("A mistake."),
        new_code_cell("import json\njson.dumps({(): 0}, default=int('long ' * 30))"),
        new_markdown_cell("The end."),
    ]
    nbformat.write(new_notebook(cells=cells), path)
    return path


def wait_for_slides(page, panels):
    drawn = 'document.querySelectorAll(".bt-view[data-drawn]").length'
    page.wait_for_function(f'{drawn} >= {panels} && document.querySelector("#bt-count")?.value')


def eventually(measure, wanted):
    deadline = time.monotonic() + 40  # less than it takes the server to give up on a page
    while (found := measure()) != wanted and time.monotonic() < deadline:
        time.sleep(0.2)
    assert found == wanted


@pytest.mark.parametrize("lesson", shipped.notebooks(), ids=lambda path: path.stem)
def test_every_slide_fits_and_needs_no_internet(lesson, served, page):
    faults = watch(page)
    page.goto(served[0].replace(ONE, lesson.name))
    source = "\n".join(cell.source for cell in nbformat.read(lesson, 4).cells)
    wait_for_slides(page, panel_count(lesson, exercises=False))
    page.evaluate("document.querySelectorAll('details').forEach((answer) => answer.open = true)")
    eventually(lambda: formula_faults(page, ".jp-RenderedMarkdown"), [])
    eventually(lambda: page.evaluate(OVERFLOWING), [])
    untitled = page.locator(".bt-slide:not(:has(h1, h2, header:not(:empty)))")
    assert untitled.all_inner_texts() == []

    headings = page.locator(".bt-slide h2").all_inner_texts()
    assert headings == [h for h in re.findall("(?m)^## (.+)", source) if h != "Exercises"]
    shown = page.locator("#rendered_cells").inner_text()
    assert not re.search("Run All Cells to bring the pictures|Bring to life in the toolbar", shown)
    left_out = re.findall(r'exercises\.check\("\w+"', source.partition("## Exercises")[2])
    assert not any(call in page.locator("#rendered_cells").text_content() for call in left_out)
    assert page.locator(".bt-error, .bt-failed").count() == 0
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    if lesson.stem in ("lecture", "05_exp3_proof"):
        verdicts = page.locator(".bt-slide:has(.bt-plot[hidden]) :is(.bt-holds, .bt-fails)")
        sizes = verdicts.evaluate_all("(all) => all.map((e) => getComputedStyle(e).fontSize)")
        assert len(sizes) >= 6
        assert min(float(size.removesuffix("px")) for size in sizes) >= 26
        page.set_viewport_size({"width": 1024, "height": 768})
        eventually(lambda: page.evaluate(OVERFLOWING), [])
    assert faults == []


def test_a_clicker_walks_through_an_instructors_edited_lessons(served, folder, page):
    paths = [folder / lesson.name for lesson in shipped.lessons()[1:3]]
    originals = [path.read_bytes() for path in paths]
    try:
        for path, room in zip(paths, (101, 102), strict=True):
            cells = [new_markdown_cell(f"# Room {room}"), new_markdown_cell(f"Leaving {room}.")]
            nbformat.write(new_notebook(cells=cells), path)
        page.goto(served[0])
        wait_for_slides(page, 0)
        for key, words in [
            ("PageDown", "Leaving 101."),
            ("PageDown", "Room 102"),
            ("PageUp", "Leaving 101."),
        ]:
            page.keyboard.press(key)
            current = page.locator(".bt-slide:not([inert]) .jp-RenderedMarkdown")
            expect(current.filter(has_text=words)).to_be_in_viewport(timeout=lab.PATIENCE)
            wait_for_slides(page, 0)
    finally:
        for path, original in zip(paths, originals, strict=True):
            path.write_bytes(original)


def test_only_this_machine_and_only_with_the_token(served, folder):
    address, server = served
    sockets = server.net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    (folder / "figure.svg").write_text("<svg/>")
    origin, token = f"http://{urlsplit(address).netloc}", urlsplit(address).query
    for path in (f"voila/render/{ONE}", "voila/tree", "voila/files/figure.svg"):
        with urlopen(f"{origin}/{path}") as reply:
            assert urlsplit(reply.url).path == "/login"
    with pytest.raises(HTTPError, match="403"):
        urlopen(f"{origin}/voila/api/contents")
    with urlopen(f"{origin}/voila/files/figure.svg?{token}") as reply:
        assert reply.read() == b"<svg/>"


def test_the_terminal_shows_only_the_address_while_old_slides_keep_asking(tmp_path):
    nbformat.write(new_notebook(cells=[new_code_cell("6 * 7")]), path := tmp_path / "talk.ipynb")
    command = [lab.COMMAND, "present", str(path), "--no-browser"]
    with subprocess.Popen(command, stdout=PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().split()[-1])
            with urlopen(address.geturl()) as page:
                assert b"42" in page.read()
            old = f"http://{address.netloc}/api/kernels/{uuid.uuid4()}"
            for url in (old, f"{old}/channels", f"{old}?{address.query}"):
                with pytest.raises(HTTPError, match=r"40[34]"):
                    urlopen(url)
        finally:
            server.terminate()
        assert server.stdout.read() == "Press Ctrl-C to stop.\n"


def step(panel):
    """Move the round's slider by one, and return the round that the panel then speaks of."""
    with lab.redrawing(panel):
        panel.locator(".bt-step .noUi-handle").press("ArrowRight")
    return int(re.search(r"Round (\d+)", panel.locator(".bt-sentence").inner_text())[1])


def test_giving_a_talk(short_talk, served, page):
    page.goto(served[0].replace(ONE, quote(short_talk.name)))
    wait_for_slides(page, 1)
    count, panel = page.locator("#bt-count"), page.locator(".bt-panel")
    press = page.keyboard.press
    assert "token" not in page.url
    given_away = page.get_by_text("Seven."), page.get_by_text("42", exact=True)
    for key, shown in [("x", False), ("a", True), ("a", False), ("PageDown", True)]:
        press(key)
        for words in given_away:
            expect(words).to_be_visible(visible=shown)
    expect(count).to_have_text("1 / 5")
    press("c")
    expect(page.locator("[popover]").first).to_be_visible()

    press("PageDown")
    expect(panel).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Press Next.")).to_be_in_viewport(ratio=1)
    handle = panel.locator(".noUi-handle").first
    expect(handle).not_to_have_css("background-color", "rgb(255, 255, 255)")
    assert step(panel) == 2
    expect(count).to_have_text("2 / 5")  # the arrow moved the slider alone

    page.set_viewport_size({"width": 1920, "height": 1080})
    page.wait_for_function("document.querySelector('.bt-plot svg').clientHeight > 450")
    expect(panel).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 1280, "height": 720})

    panel.locator(".fa-play").click()
    expect(panel.locator(".fa-pause")).to_be_visible()
    press("PageDown")
    expect(panel.locator(".fa-pause")).to_have_count(0)
    picture = page.locator(".bt-slide:not([inert])")
    expect(picture.locator("img")).to_be_in_viewport(ratio=1)
    expect(picture.locator("header")).to_contain_text("Steps")
    press("PageDown")
    expect(page.get_by_text("ValueError: invalid literal")).to_be_in_viewport(ratio=1)
    eventually(lambda: page.evaluate(OVERFLOWING), [])
    page.get_by_label("Next slide").click()
    expect(page.get_by_text("The end.")).to_be_in_viewport()
    page.reload()
    wait_for_slides(page, 1)
    expect(page.get_by_text("The end.")).to_be_in_viewport()


def test_a_panel_whose_state_comes_as_ipywidgets_stops_waiting_is_shown(short_talk, served, page):
    # ipywidgets looks every 100 ms, for two seconds. On a busy machine one pause can outlast them.
    page.add_init_script("""const pause = setTimeout;
      setTimeout = (then, ms, ...rest) => pause(then, ms === 100 ? 4000 : ms, ...rest);""")
    page.goto(served[0].replace(ONE, quote(short_talk.name)))
    missing = page.get_by_text("model not found")
    page.locator(".bt-view[data-drawn]").or_(missing).wait_for(state="attached")
    assert missing.count() == 0


def test_slides_outlive_a_lost_connection_and_a_dead_kernel(short_talk, tmp_path, page):
    soon = [f"--MappingKernelManager.cull_{what}" for what in ("idle_timeout=8", "interval=1")]
    with (
        presenting(tmp_path, str(short_talk), *soon) as (address, server),
        proxy_to(port := urlsplit(address).port) as proxy,
    ):
        panel, notice = page.locator(".bt-panel"), page.locator("#bt-notice")
        slowly = {"timeout": lab.PATIENCE}

        def starts_again(reason):
            with page.expect_event("load"):
                expect(notice).to_contain_text(reason, **slowly)
            wait_for_slides(page, 1)
            expect(page.locator("#bt-count")).to_have_text("2 / 5")
            assert step(panel) == 2

        page.goto(address.replace(f":{port}/", f":{proxy.server_address[1]}/") + "#2")
        wait_for_slides(page, 1)
        assert step(panel) == 2
        [kernel] = server.children()

        # Asleep for as long as it takes the server to give up on a page that never connected.
        proxy.state = "down"
        expect(notice).to_contain_text("connection to Python is lost", **slowly)
        expect(panel).to_have_attribute("inert", "")
        assert panel.locator(".bt-plot").evaluate(OPACITY) == 1
        with urlopen(address) as abandoned:
            abandoned.read(1)
            eventually(lambda: len(server.children()), 2)
        eventually(server.children, [kernel])
        proxy.state = "up"
        expect(notice).to_be_hidden(**slowly)
        assert step(panel) == 3

        proxy.state = "deaf"
        panel.locator(".bt-step .noUi-handle").press("ArrowRight")
        expect(notice).to_be_visible(**slowly)
        proxy.state = "up"
        starts_again("A move was lost")

        eventually(kernel.is_running, False)
        [kernel] = server.children()
        kernel.kill()
        starts_again("Python has stopped")

        [last] = [child for child in server.children() if child != kernel]
        server.terminate()
        eventually(last.is_running, False)


def test_one_panel_fills_the_screen_and_no_kernel_is_left_behind(tmp_path, page):
    typed = ["alpha=1", "T=500", """means={"it's": 0.2, '")#': 0.4}"""]
    with presenting(tmp_path, "ucb_steps", *typed, path=None) as (address, server):
        page.goto(address)
        wait_for_slides(page, 1)
        expected = panels.ucb_steps(alpha=1, T=500, means={"it's": 0.2, '")#': 0.4})
        expect(page.locator(".bt-sentence")).to_have_text(expected.sentence)
        expect(page.locator("#bt-count")).to_have_text("1 / 1")
        expect(page.locator(".bt-panel")).to_be_in_viewport(ratio=1)
        eventually(lambda: page.locator(".bt-panel").bounding_box()["height"] > 650, True)
        assert list(tmp_path.iterdir()) == []
        [first] = server.children()
        page.reload()
        wait_for_slides(page, 1)
        eventually(first.is_running, False)

        tab = page.context.new_page()
        tab.goto(address)
        wait_for_slides(tab, 1)
        assert len(server.children()) == 2
        with tab.expect_event("close"):
            tab.close(run_before_unload=True)
        eventually(lambda: len(server.children()), 1)

        [last] = server.children()
        server.send_signal(signal.SIGINT)
        eventually(last.is_running, False)
