"""The course as a user gets it: in a clean environment, far from the checkout."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import lab
import pytest
from reading import LESSONS, panel_count

pytestmark = pytest.mark.wheel
CHECKOUT = Path(__file__).parent.parent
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


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, so that a file missing from either shows."""
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--quiet", f"--out-dir={folder}", cwd=CHECKOUT)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_package_and_each_lesson_once(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    package = {
        path.relative_to(CHECKOUT).as_posix()
        for path in (CHECKOUT / "bandit_teach").rglob("*")
        if path.is_file() and path.suffix not in (".pyc", ".nbi", ".nbc")
    }
    assert names == package | {f"bandit_teach/_notebooks/{lesson.name}" for lesson in LESSONS}


@pytest.mark.browser
def test_the_wheel_opens_the_course_and_its_slides(wheel, tmp_path):
    command, folder = install(wheel, tmp_path), tmp_path / "course"
    with lab.browser() as page:
        with lab.course(folder, [command]) as address:
            assert contents(folder.glob("*.ipynb")) == contents(LESSONS)
            lab.open_notebook(page, address, ONE.name)
            assert lab.run_all(page).count() == panel_count(ONE)
            assert page.locator(".bt-failed").count() == 0
            lab.run_command(page, "docmanager:save")
            page.goto("about:blank")
        with lab.serving([command, "present", "1", f"--dir={folder}", "--no-browser"]) as address:
            page.goto(address)
            page.locator(".bt-slide .bt-view[data-drawn]").nth(panel_count(ONE) - 1).wait_for()
            assert page.locator(".bt-failed").count() == 0


def test_an_upgrade_from_git_keeps_a_students_work(tmp_path):
    repository, folder = tmp_path / "repository", tmp_path / "course"
    for name in ("bandit_teach", "notebooks"):
        shutil.copytree(CHECKOUT / name, repository / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, repository)
    run("git", "init", "--quiet", cwd=repository)
    commit(repository)
    command = install(f"git+{repository.as_uri()}", tmp_path)
    with lab.course(folder, [command]):
        assert contents(folder.glob("*.ipynb")) == contents(LESSONS)
    (folder / ONE.name).write_text("my work")

    corrected = ONE.read_bytes().replace(b"dot loss game", b"dot loss sport")
    (repository / "notebooks" / ONE.name).write_bytes(corrected)
    (repository / "notebooks" / "99_new.ipynb").write_text("a new lesson")
    commit(repository)
    install(f"git+{repository.as_uri()}", tmp_path)
    with lab.course(folder, [command]):
        expected = contents(LESSONS) | {ONE.name: b"my work", "99_new.ipynb": b"a new lesson"}
        assert contents(folder.glob("*.ipynb")) == expected
    run(command, "fresh", "1", f"--dir={folder}", cwd=tmp_path)
    assert contents(folder.glob("*.ipynb")) == expected | {f"{ONE.stem}_fresh1.ipynb": corrected}
