"""What goes into a site, and what a rebuild may touch. Nothing here needs npm or a browser."""

import json
import re
from importlib.metadata import requires
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from packaging.requirements import Requirement

from bandit_teach._publish.site import HEADING, MARK, publish
from bandit_teach._publish.site.clients import PINS
from bandit_teach._publish.site.edition import gather, read
from bandit_teach._publish.site.pages import run_lesson, write_pages


def fill(folder, files):
    """A list of cells makes a notebook."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            nbformat.write(new_notebook(cells=content), folder / name)
        else:
            (folder / name).write_text(content)
    return folder


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != MARK)
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in files}


def test_a_file_is_published_only_if_a_lesson_names_it(tmp_path):
    prose = '![](img/a%20b.png) <img src="./c.png"> [more](extra.ipynb) Never marks.csv.'
    code = 'import helper\nopen("a.csv"); Path("data") / "b.csv"'
    private = ["01_a_fresh1.ipynb", "data/old/a.csv", "homework.ipynb", "marks.csv"]
    files = dict.fromkeys(["img/a b.png", "c.png", "a.csv", "data/b.csv", "d.csv", *private], "")
    files |= {"01_a.ipynb": [new_markdown_cell(prose), new_code_cell(code)], "extra.ipynb": []}
    files |= {"helper.py": "open('d.csv')", ".hidden/a.csv": "", "site/index.html": ""}
    (first, extra), left_out = gather(fill(tmp_path, files), tmp_path / "site")
    assert first.linked == ["c.png", "img/a b.png"]
    assert first.files == ["a.csv", "data/b.csv", "helper.py", "d.csv"]
    assert extra.path.name == "extra.ipynb"
    assert left_out == private


def test_a_broken_lesson_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"01_a\.ipynb is not a notebook"):
        gather(fill(tmp_path, {"01_a.ipynb": "half a file"}), tmp_path / "site")
    (lesson,), _ = gather(fill(tmp_path, {"01_a.ipynb": [new_code_cell("1 / 0")]}), tmp_path / "s")
    with pytest.raises(ValueError, match=r"(?s)01_a\.ipynb does not run.*ZeroDivisionError"):
        run_lesson(lesson)


def test_cells_keep_their_names_when_a_lesson_is_corrected(tmp_path):
    def names(*sources):
        fill(tmp_path, {"01.ipynb": [new_code_cell(source) for source in sources]})
        return [cell.id for cell in read(tmp_path / "01.ipynb").cells]

    before = names("x = 1", "x = 1", 'exercises.check("a", ...)')
    after = names("new = 0", "x = 1", "x = 1", 'y = ...\nexercises.check("a", y)')
    assert after[1:] == before
    assert len(set(after)) == 4


def test_a_page_shows_pasted_pictures_and_keeps_text_as_text(tmp_path):
    pasted = new_markdown_cell("# <b>\n\n![](attachment:a%20b.png) [next](02_b.ipynb#Top)")
    pasted.attachments = {"a b.png": {"image/png": "AAAA"}}
    prompt = new_markdown_cell("*Kept.*\n\n*Choose Run ▸ Run All Cells to begin.*\n\n*So is this.*")
    cells = [pasted, prompt, new_code_cell("'</script><i>'")]
    lessons, _ = gather(fill(tmp_path, {"01_a.ipynb": cells, "02_b.ipynb": []}), tmp_path / "site")
    write_pages(lessons, [lesson.notebook for lesson in lessons], tmp_path, "1")
    page = (tmp_path / "01_a.html").read_text(encoding="utf-8")
    shown = page[: page.index("</main>")]
    assert 'src="data:image/png;base64,AAAA"' in shown
    assert 'href="02_b.html#Top"' in shown
    assert re.findall("<em>(.*?)</em>", shown, re.DOTALL) == ["Kept.", "So is this."]
    assert "</script><i>" not in page


def test_a_rebuild_deletes_only_what_a_build_wrote(tmp_path):
    (output := tmp_path / "output").mkdir()
    publish(fill(tmp_path / "first", {"01_old.html": "1", "static/a.js": "1"}), output)
    theirs = {"CNAME": "x", "20_notes.html": "x", "static/logo.png": "x", "live/mine.txt": "x"}
    fill(output, theirs)
    publish(fill(tmp_path / "second", {"static/a.js": "2"}), output)
    assert contents(output) == theirs | {"static/a.js": "2"}

    with pytest.raises(ValueError, match=r"20_notes\.html is yours"):
        publish(fill(tmp_path / "third", {"20_notes.html": "3", "static/a.js": "3"}), output)
    assert contents(output) == theirs | {"static/a.js": "2"}


def test_a_site_of_the_first_release_can_be_rebuilt(tmp_path):
    output = fill(tmp_path / "output", {MARK: HEADING + "\n", "index.html": "1", "static/x": "x"})
    publish(fill(tmp_path / "new", {"index.html": "2"}), output)
    assert contents(output) == {"index.html": "2", "static/x": "x"}


def test_the_manual_builds_the_site_as_the_workflow_does():
    """The tests in the browser run the workflow's commands."""
    root = Path(__file__).parents[2]
    command = re.search(r"```sh\n(.*)", (root / "docs/website.md").read_text("utf-8"))[1]
    assert f"run: {command}\n" in (root / ".github/workflows/pages.yml").read_text("utf-8")


def test_every_part_has_one_version_and_no_host():
    def pins(name):
        lines = (PINS / name).read_text("utf-8").splitlines()
        return dict(re.fullmatch(r"([\w-]+)==(\S+)( ;.*)?", line).groups()[:2] for line in lines)

    browser, lite = pins("browser.txt"), pins("lite.txt")
    for name in ("anywidget", "ipywidgets", "jupyterlab-widgets", "plotly"):
        assert browser[name] == lite[name]
    for need in map(Requirement, requires("bandit-teach")):
        if not need.marker or need.marker.evaluate({"sys_platform": "emscripten", "extra": ""}):
            assert need.specifier.contains(browser[need.name], prereleases=True)
    libraries = json.loads((PINS / "package-lock.json").read_text("utf-8"))["packages"]
    for name, library in libraries.items():
        assert "resolved" not in library
        assert not name or library["integrity"]
