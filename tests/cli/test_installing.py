"""The course as a user gets it: in a clean environment, far from the checkout."""

import re
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

import lab
import nbformat
import pytest
from packaging.requirements import Requirement
from reading import panel_count

pytestmark = pytest.mark.wheel
RELEASE = "fe7037b"
CHECKOUT = Path(__file__).parents[2]
NOTEBOOKS = sorted(CHECKOUT.glob("notebooks/*.ipynb"))
ONE = CHECKOUT / "notebooks" / "01_dot_loss_game.ipynb"


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def install(source, home):
    """Install or upgrade, and return the command."""
    run("uv", "venv", "--quiet", "--allow-existing", "environment", cwd=home)
    again = "--reinstall-package=bandit-teach"
    run("uv", "pip", "install", "--quiet", "--python=environment", again, source, cwd=home)
    return str(home / "environment" / Path(lab.COMMAND).parent.name / "bandit-teach")


def commit(repository):
    run("git", "add", "--all", cwd=repository)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", *author, "-c", "commit.gpgsign=false", "commit", "-qm", "Release", cwd=repository)


def contents(notebooks):
    return {path.name: path.read_bytes() for path in notebooks}


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("UV_COMPILE_BYTECODE", "0")  # it takes longer than all the rest


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, so that a file missing from either shows."""
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--quiet", f"--out-dir={folder}", cwd=CHECKOUT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_package_and_each_lesson_once(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("bandit_teach/")}
    assert any(
        "/share/jupyter/labextensions/" in name for name in zipfile.ZipFile(wheel).namelist()
    )
    package = {
        path.relative_to(CHECKOUT).as_posix()
        for path in (CHECKOUT / "bandit_teach").rglob("*")
        if path.is_file() and path.suffix not in (".pyc", ".nbi", ".nbc")
    }
    assert names == package | {f"bandit_teach/_notebooks/{lesson.name}" for lesson in NOTEBOOKS}


@pytest.mark.browser
def test_the_wheel_opens_the_course_and_its_slides(wheel, tmp_path):
    command, folder = install(wheel, tmp_path), tmp_path / "course"
    with lab.browser() as page:
        with lab.course(folder, [command]) as address:
            assert contents(folder.glob("*.ipynb")) == contents(NOTEBOOKS)
            lab.open_notebook(page, address, ONE.name)
            assert lab.run_all(page).count() == panel_count(ONE)
            assert page.locator(".bt-failed").count() == 0
            lab.run_command(page, "docmanager:save")
            page.goto("about:blank")
        with lab.serving([command, "present", "1", f"--dir={folder}", "--no-browser"]) as address:
            page.goto(address)
            page.locator(".bt-slide .bt-view[data-drawn]").nth(panel_count(ONE) - 1).wait_for()
            assert page.locator(".bt-failed").count() == 0


def clone(folder):
    """The files that git would give, with any changes not yet committed."""
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=CHECKOUT).splitlines():
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
    return folder


@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="needs Debian's Python")
def test_the_readmes_line_starts_the_course_on_debians_own_python(tmp_path, monkeypatch):
    monkeypatch.chdir(clone(tmp_path / "clone"))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    install, start = re.search(
        r"```sh\n(.*) && (.*)", Path("README.md").read_text("utf-8")
    ).groups()
    with lab.course(tmp_path / "course", ["sh", "-c", f'{install} && exec {start} "$@"', "sh"]):
        assert contents((tmp_path / "course").glob("*.ipynb")) == contents(NOTEBOOKS)
    installed = {path.name for path in Path(".venv/lib").glob("*/site-packages/*")}
    assert "numba" in installed and not installed & {"playwright", "mypy", "river", "nbgrader"}


@pytest.mark.parametrize(
    ("system", "machine", "wanted"),
    [("darwin", "x86_64", False), ("win32", "ARM64", False), ("darwin", "arm64", True)],
)
def test_numba_is_asked_for_only_where_it_has_a_wheel(system, machine, wanted):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    (numba,) = map(Requirement, project["optional-dependencies"]["fast"])
    assert numba.marker.evaluate({"sys_platform": system, "platform_machine": machine}) is wanted


def test_an_upgrade_from_the_first_release_keeps_a_students_work(tmp_path):
    folder, repository = tmp_path / "course", clone(tmp_path / "repository")
    run("git", "init", "--quiet", cwd=repository)
    commit(repository)
    run(
        "git", "archive", f"--output={tmp_path / 'first.zip'}", "--prefix=x/", RELEASE, cwd=CHECKOUT
    )
    with lab.course(folder, [install(str(tmp_path / "first.zip"), tmp_path)]):
        assert len(list(folder.glob("*.ipynb"))) == 14

    def save(name, change):
        notebook = nbformat.read(folder / name, 4)
        change(next(cell for cell in notebook.cells if cell.cell_type == "code"))
        nbformat.write(notebook, folder / name)
        return (folder / name).read_bytes()

    typed_in = save(ONE.name, lambda cell: cell.update(source="my_work = 1"))
    only_run = save("04_exp3.ipynb", lambda cell: cell.update(execution_count=99))
    with lab.course(folder, [install(f"git+{repository.as_uri()}", tmp_path)]):
        mine = {ONE.name: typed_in, f"{ONE.stem}_fresh1.ipynb": ONE.read_bytes()}
        assert contents(folder.glob("*.ipynb")) == contents(NOTEBOOKS) | mine
    assert [*contents(folder.glob("earlier/*")).values()] == [only_run]
    assert ONE.name in (folder / "UPDATES.md").read_text("utf-8")
