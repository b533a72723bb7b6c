"""The README's command, real JupyterLab, and a real mouse."""

import re
import urllib.error
import urllib.request

import lab
import nbformat
import pytest
from playwright.sync_api import expect
from reading import LESSONS

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("course")


@pytest.fixture(scope="module")
def address(folder):
    with lab.course(folder) as address:
        yield address


@pytest.fixture
def page(address):
    with lab.browser() as page:
        problems = []
        page.on(
            "request",
            lambda r: re.match(r"https?://(?!localhost|127)", r.url) and problems.append(r.url),
        )
        yield page
        page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
        assert problems == []


def one_panel(page, address, folder, name, call):
    cell = nbformat.v4.new_code_cell(f"from bandit_teach import panels\npanels.{call}")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), folder / name)
    lab.open_notebook(page, address, name)
    return lab.run_all(page).first


def test_the_command_opens_lesson_0_behind_a_token_and_a_slider_moves_the_picture(page, address):
    assert re.match(r"http://(localhost|127\.0\.0\.1):", address)
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(address.split("/lab")[0] + "/api/contents")
    page.goto(address)
    lab.wait_for_kernel(page)
    expect(page.locator("h1")).to_contain_text("Start here")
    panel = lab.run_all(page).first
    before = lab.drawn_data(panel)
    with lab.redrawing(panel):
        lab.drag(panel, "difference", 0.9)
    assert lab.drawn_data(panel) != before


@pytest.mark.parametrize("lesson", LESSONS[1:], ids=lambda path: path.stem)
def test_every_lesson_draws_every_panel(page, address, lesson):
    lab.open_notebook(page, address, lesson.name)
    assert lab.run_all(page).count() >= 3
    trouble = ".bt-failed, [data-mime-type='application/vnd.jupyter.stderr'], mjx-merror"
    assert page.locator(trouble).all_text_contents() == []


def test_rough_use(page, address, folder):
    call = "ucb_steps(means={'<img src=x onerror=alert(1)>': 0.9, '<b>b</b>': 0.1})"
    panel = one_panel(page, address, folder, "rough.ipynb", call)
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

    panel.get_by_role("slider", name="round t").press("ArrowRight")
    expect(sentence).to_contain_text("Round 31 ")

    play = panel.locator(".widget-play button").first
    play.click()
    lab.drag(panel, "arms K", 1)  # while it plays
    expect(panel.locator(".xtick")).to_have_count(10)
    play.click()

    lab.run_command(page, "docmanager:save")
    page.goto(page.url)
    expect(panel.locator(".xtick")).to_have_count(10)
    lab.drag(panel, "arms K", 0)
    expect(panel.locator(".xtick")).to_have_count(2)

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(panel.locator(".bt-view")).to_have_css("opacity", "0.35")
    assert "Run all cells" in panel.evaluate("(p) => getComputedStyle(p, '::before').content")
    expect(lab.run_all(page).locator(".xtick")).to_have_count(2)
    expect(panel.locator(".bt-view")).to_have_css("opacity", "1")
