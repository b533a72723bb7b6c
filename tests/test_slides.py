"""`bandit-teach present` in a real browser, at a projector's size."""

import re
import signal
import time
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

import lab
import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect
from reading import each_lesson, formula_faults, panel_count, watch

pytestmark = pytest.mark.browser
ONE = "01_dot_loss_game.ipynb"

OVERFLOWING = """() => [...document.querySelectorAll(".bt-slide")]
  .filter((s) => s.scrollHeight > s.clientHeight || s.scrollWidth > s.clientWidth)
  .map((slide) => slide.innerText.slice(0, 60))"""


@contextmanager
def presenting(folder, lesson, *options):
    """Yield the address, and the server's process."""
    command = [lab.COMMAND, "present", lesson, f"--dir={folder}", "--no-browser", *options]
    with lab.serving(command) as address:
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
def chromium():
    with lab.browser() as page:
        yield page.context.browser


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(lab.PATIENCE)
        yield context.new_page()
        for tab in context.pages:
            tab.goto("about:blank")  # which ends its kernel


@pytest.fixture(scope="module")
def short_talk(tmp_path_factory):
    """An instructor's own notebook."""
    path = tmp_path_factory.mktemp("own") / "my talk #1.ipynb"
    cells = [
        new_markdown_cell("Guess.\n\n<details><summary>Answer</summary>\n\nSeven.\n\n</details>"),
        new_code_cell("secret = 6 * 7\nprint(secret)"),
        new_code_cell("from bandit_teach import panels"),
        new_code_cell("panels.hedge_rate()"),
        new_markdown_cell("A mistake."),
        new_code_cell("1 / 0"),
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


@each_lesson
def test_every_slide_fits_and_needs_no_internet(lesson, served, page):
    faults = watch(page)
    page.goto(served[0].replace(ONE, lesson.name))
    source = lesson.read_text(encoding="utf-8")
    wait_for_slides(page, panel_count(lesson, exercises=False))
    page.evaluate("document.querySelectorAll('details').forEach((answer) => answer.open = true)")
    eventually(lambda: formula_faults(page, ".jp-RenderedMarkdown"), [])
    eventually(lambda: page.evaluate(OVERFLOWING), [])

    headings = page.locator(".bt-slide h2").all_inner_texts()
    assert headings == [h for h in re.findall(r'"## ([^"\\]+)', source) if h != "Exercises"]
    shown = page.locator("#rendered_cells").inner_text()
    assert "Choose Run ▸ Run All Cells to bring" not in shown
    assert "exercises.check(" not in page.locator("#rendered_cells").text_content() or (
        "## Exercises" not in source
    )
    assert page.locator(".bt-slide:has(.bt-panel) .jp-MarkdownCell, .bt-failed").count() == 0
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert faults == []


def test_an_instructors_edit_appears(served, folder, page):
    edited = new_notebook(cells=[new_markdown_cell("# Welcome to room 101")])
    original = (folder / ONE).read_bytes()
    try:
        nbformat.write(edited, folder / ONE)
        page.goto(served[0])
        wait_for_slides(page, 0)
        assert page.locator(".bt-slide").all_inner_texts() == ["Welcome to room 101"]
    finally:
        (folder / ONE).write_bytes(original)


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


def test_giving_a_talk(short_talk, tmp_path, page):
    with presenting(tmp_path, str(short_talk)) as (address, _):
        page.goto(address)
        wait_for_slides(page, 1)
        count, panel, press = (
            page.locator("#bt-count"),
            page.locator(".bt-panel"),
            page.keyboard.press,
        )
        assert "token" not in page.url
        expect(page.get_by_text("42", exact=True)).to_be_in_viewport()
        for key, hidden in [
            ("a", page.get_by_text("Seven.")),
            ("c", page.locator("[popover]").first),
        ]:
            expect(hidden).to_be_hidden()
            press(key)
            expect(hidden).to_be_visible()

        press("ArrowRight")
        expect(panel).to_be_in_viewport(ratio=1)
        before = lab.drawn_data(panel)
        with lab.redrawing(panel):
            panel.locator(".noUi-handle").first.press("ArrowRight")
        assert lab.drawn_data(panel) != before
        expect(count).to_have_text("2 / 4")  # the arrow moved the slider alone

        page.set_viewport_size({"width": 1920, "height": 1080})
        page.wait_for_function("document.querySelector('.bt-plot svg').clientHeight > 600")
        expect(panel).to_be_in_viewport(ratio=1)

        sentence = panel.locator(".bt-sentence").inner_text()
        press("PageDown")
        expect(page.get_by_text("division by zero")).to_be_in_viewport()
        page.get_by_label("Next slide").click()
        expect(page.get_by_text("The end.")).to_be_in_viewport()
        assert panel.locator(".bt-sentence").inner_text() == sentence
        page.reload()
        wait_for_slides(page, 1)
        expect(page.get_by_text("The end.")).to_be_in_viewport()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "terminated"])
def test_no_kernel_is_left_behind(short_talk, tmp_path, page, ending):
    with presenting(tmp_path, str(short_talk)) as (address, server):
        page.goto(address)
        wait_for_slides(page, 1)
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
        server.send_signal(ending)
        eventually(last.is_running, False)


def test_a_page_that_never_connects_loses_its_kernel(short_talk, tmp_path):
    soon = "--MappingKernelManager.cull_idle_timeout=3"
    with presenting(tmp_path, str(short_talk), soon) as (address, server):
        with urlopen(address) as reply:
            reply.read(1)
            eventually(lambda: len(server.children()), 1)
        eventually(server.children, [])
