"""The course as a user gets it: in a clean environment, far from the checkout."""

import os
import re
import shlex
import subprocess
import zipfile

import lab
import pytest
from checkouts import CHECKOUT, clone, run, unpack_release
from reading import panel_count
from saving import contents, write_in

pytestmark = pytest.mark.wheel
NOTEBOOKS = contents(CHECKOUT / "notebooks")
ONE = CHECKOUT / "notebooks" / "01_dot_loss_game.ipynb"
MANUAL = (CHECKOUT / "docs" / "installing.md").read_text("utf-8")


def install(source, *options, cwd=None, address=""):
    """Run the command in the manual's row for that source."""
    command = re.search(rf"^\| {source} \| `(.*?)`", MANUAL, re.M)[1].replace("ADDRESS", address)
    run(*shlex.split(command), "--quiet", *options, cwd=cwd)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Where `uv tool install` will put the command."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("BANDIT_TEACH_PATH", "numpy")  # or each launch would compile every learner
    monkeypatch.setenv("UV_TOOL_DIR", str(tmp_path / "tools"))
    monkeypatch.setenv("UV_TOOL_BIN_DIR", str(tmp_path / "bin"))
    return str(tmp_path / "bin" / "bandit-teach")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return clone(tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="module")
def wheel(repository):
    """Built from the source archive, so that a file missing from either shows."""
    run("uv", "build", "--quiet", cwd=repository)
    return next(repository.glob("dist/*.whl"))


def test_the_wheel_holds_the_package_and_each_lesson_once(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert any("/share/jupyter/labextensions/" in name for name in names)
    package = {
        path.relative_to(CHECKOUT).as_posix()
        for path in (CHECKOUT / "bandit_teach").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    lessons = {f"bandit_teach/_notebooks/{name}" for name in NOTEBOOKS}
    assert {name for name in names if name.startswith("bandit_teach/")} == package | lessons


@pytest.mark.browser
def test_the_wheel_opens_the_course_and_its_slides(wheel, command, tmp_path):
    install("A wheel", cwd=wheel.parent)
    folder = tmp_path / "course"
    with lab.browser() as page:
        with lab.course(folder, [command]) as address:
            assert contents(folder) == NOTEBOOKS
            lab.open_notebook(page, address, ONE.name)
            assert lab.run_all(page).count() == panel_count(ONE)
            assert page.locator(".bt-failed").count() == 0
            lab.run_command(page, "docmanager:save")
            page.goto("about:blank")
        with lab.serving([command, "present", "1", f"--dir={folder}", "--no-browser"]) as address:
            page.goto(address)
            page.locator(".bt-slide .bt-view[data-drawn]").nth(panel_count(ONE) - 1).wait_for()
            assert page.locator(".bt-failed").count() == 0


def test_libraries_and_extras_can_be_added_to_the_command(wheel, command, tmp_path):
    install("A wheel", cwd=wheel.parent)
    python = tmp_path / "tools/bandit-teach" / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(python, "-m", "IPython", "-c", "%pip install cycler")  # a small part of matplotlib
    advise = "from bandit_teach._support.extras import *; print(missing_extra('site', ''))"
    run(run(python, "-c", advise).split("`")[3], shell=True)
    run(python, "-c", "import cycler, uv")


def test_an_installed_release_is_upgraded_from_git(repository, command, tmp_path):
    folder = tmp_path / "course"
    install("A clone", cwd=unpack_release("0.1.0", tmp_path / "release"))
    with lab.course(folder, [command]):
        assert len(contents(folder)) == 14
    mine = {ONE.name: write_in(folder / ONE.name, "My notes.")}
    install("A git address", "--reinstall", address=repository.as_uri())
    with lab.course(folder, [command]):
        assert contents(folder) == NOTEBOOKS | mine | {f"{ONE.stem}_fresh1.ipynb": ONE.read_bytes()}
    assert ONE.name in (folder / "UPDATES.md").read_text("utf-8")


@pytest.fixture(scope="module")
def requirements(repository):
    """The versions that the README's lines choose."""
    export = ["uv", "export", "--quiet", "--group=dev", "--no-hashes", "--no-emit-project"]
    run(*export, "--output-file=chosen.txt", cwd=repository)
    return repository / "chosen.txt"


@pytest.mark.parametrize(
    ("platform", "oldest", "has_numba"),
    [
        ("x86_64-apple-darwin", "3.11", False),
        ("aarch64-apple-darwin", "3.11", True),
        ("x86_64-pc-windows-msvc", "3.11", True),
        ("aarch64-pc-windows-msvc", "3.12", False),  # PyYAML has no wheel there for 3.11
        ("aarch64-unknown-linux-gnu", "3.11", True),
    ],
)
def test_the_readmes_lines_need_no_compiler(platform, oldest, has_numba, requirements, tmp_path):
    for python in (oldest, "3.14"):
        machine = [f"--python-platform={platform}", f"--python-version={python}"]
        dry_run = ["uv", "pip", "install", "--dry-run", "--no-build", "--no-deps", "-t", tmp_path]
        done = subprocess.run(
            [*dry_run, *machine, "-r", requirements], capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        assert ("+ numba==" in done.stderr) == has_numba
