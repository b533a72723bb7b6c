"""A student's folder from any release is upgraded whole, and the lessons kept in it still run."""

import json
import re
import sys

import pytest
from checkouts import CHECKOUT, RELEASES, run, unpack_release
from saving import contents, run_and_save, write_in

from bandit_teach._cli import course
from bandit_teach.panels.kit import Panel

LATEST = CHECKOUT / "notebooks"


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    return {each: unpack_release(each, tmp_path_factory.mktemp("release")) for each in RELEASES}


def sources(content, *kinds):
    cells = [cell for cell in json.loads(content)["cells"] if cell["cell_type"] in kinds]
    return ["".join(cell["source"]) for cell in cells if cell["source"]]


def launch(release, folder):
    """What that release's launcher does before it starts JupyterLab."""
    script = f"import bandit_teach._cli.course as c; c.update(c.Path({str(folder)!r}))"
    run(sys.executable, "-c", script, cwd=release)  # Python imports from the working folder first


@pytest.mark.parametrize("use", ["unopened", "run", "edited"])
@pytest.mark.parametrize("version", RELEASES)
def test_a_folder_is_upgraded_whole(version, use, releases, tmp_path):
    launch(releases[version], tmp_path)
    before = contents(tmp_path)
    assert before == contents(releases[version] / "notebooks")
    change = {"run": run_and_save, "edited": lambda path: write_in(path, "My notes.")}.get(use)
    saved = {name: change(tmp_path / name) for name in before} if change else {}

    news = [line.split()[0] for line in course.update(tmp_path)]
    after = contents(tmp_path)
    assert {*saved.values()} <= {*after.values(), *contents(tmp_path / "earlier").values()}
    for name, latest in contents(LATEST).items():
        text = sources(latest, "code", "markdown")
        corrected = name in before and sources(before[name], "code", "markdown") != text
        assert (name in news) == (corrected and name in saved)
        if use == "edited" and name in saved:
            assert after[name] == saved[name]
            fresh = after.get(name.replace(".ipynb", "_fresh1.ipynb"))
            assert fresh == (latest if corrected else None)
        else:
            assert sources(after[name], "code", "markdown") == text
    assert course.update(tmp_path) == []
    assert contents(tmp_path) == after


def test_work_survives_one_upgrade_after_another(releases, tmp_path):
    work, edited = set(), set()
    for version, release in releases.items():
        launch(release, tmp_path)
        (newest,) = {*tmp_path.glob("04_exp3*")} - edited
        edited.add(newest)
        work |= {write_in(newest, version), run_and_save(tmp_path / "06_ucb.ipynb")}
    course.update(tmp_path)
    assert len(work) == 2 * len(releases)
    assert work <= {path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    assert contents(LATEST).keys() <= contents(tmp_path).keys()


def only_opens_a_panel(cell):
    """Whether the cell is one call whose arguments are plain values, so that it stands alone."""
    return re.fullmatch(r"""panels\.\w+\((\w+=|[-\d., \[\]]|"[^"]*"|True|False)*\)""", cell)


@pytest.mark.slow
@pytest.mark.parametrize("lesson", [*(f"{number:02}" for number in range(19)), "lecture"])
def test_a_saved_lesson_still_runs(lesson, releases, monkeypatch):
    opened, build = [], Panel.__init__
    monkeypatch.setattr(Panel, "__init__", lambda p, *a, **k: opened.append(p) or build(p, *a, **k))
    folders = [LATEST, *(release / "notebooks" for release in reversed(releases.values()))]
    paths = [path for folder in folders for path in folder.glob(f"{lesson}*.ipynb")]
    latest, *saved = (sources(path.read_bytes(), "code") for path in paths)
    assert saved
    done = [latest]  # nbval runs that one
    for cells in saved:
        if cells not in done:
            repeats = {cell for other in done for cell in other if only_opens_a_panel(cell)}
            exec("\n".join(cell for cell in cells if cell not in repeats), {})
            done.append(cells)
    assert all(panel.figure is not None for panel in opened)  # or it raises the error
