"""The reader's folder: corrections arrive, and nothing of theirs is lost."""

import errno
import json
import os
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from bandit_teach._cli import course, main

ZERO, ONE, TWO = (path.name for path in course.lessons()[:3])
ROOT = Path(__file__).parents[2]
OLD_ZERO = (ROOT / "tests/releases/first_release/00_start_here.json").read_bytes()


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """Three of the package's lessons, in a place where a test may upgrade them."""
    folder = tmp_path / "package" / "_notebooks"
    folder.mkdir(parents=True)
    for lesson in course.lessons()[:3]:
        shutil.copy(lesson, folder)
    monkeypatch.setattr("bandit_teach._support.shipped.PACKAGE", folder.parent)
    return folder


@pytest.fixture
def mine(shipped, tmp_path):
    assert course.update(tmp_path / "mine") == []
    return tmp_path / "mine"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


def write_in(path, words):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(new_markdown_cell(words))
    nbformat.write(notebook, path)
    return path.read_bytes()


def run_and_save(path):
    """What Jupyter changes when the reader presses Shift-Enter to the end."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info.version = "3.12.1"
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.execution_count += 20
            cell.outputs = [new_output("stream", text="what I saw")]
            cell.metadata.scrolled = True
    notebook.cells.append(new_code_cell(""))
    nbformat.write(notebook, path)
    return path.read_bytes()


def as_the_first_release_made_it(folder, lessons):
    folder.mkdir()
    for name, content in lessons.items():
        (folder / name).write_bytes(content)
    hashes = [sha256(content).hexdigest() + "\n" for content in lessons.values()]
    (folder / ".bandit-teach").write_text("".join(hashes))
    return folder


def test_an_upgrade_adds_corrects_and_keeps(shipped, mine):
    ran, edited = run_and_save(mine / ONE), write_in(mine / TWO, "My notes.")
    assert course.update(mine) == []
    assert course.opening(mine) == ZERO
    for name in (ZERO, ONE, TWO):
        write_in(shipped / name, "A correction.")
    shutil.copy(shipped / ZERO, shipped / "99_new.ipynb")

    corrected, superseded = course.update(mine)
    fresh = TWO.replace(".ipynb", "_fresh1.ipynb")
    assert contents(mine) == contents(shipped) | {TWO: edited, fresh: contents(shipped)[TWO]}
    [(kept, content)] = contents(mine / "earlier").items()
    assert content == ran
    assert f"earlier/{kept}" in corrected
    assert fresh in superseded
    assert course.update(mine) == []
    note = mine / course.opening(mine)  # JupyterLab opens it, until it is deleted
    assert corrected in note.read_text()
    assert superseded in note.read_text()
    note.unlink()
    assert course.opening(mine) == ZERO


def test_new_outputs_alone_are_no_news(shipped, mine):
    theirs = {ONE: write_in(mine / ONE, "My notes."), TWO: run_and_save(mine / TWO)}
    for lesson in shipped.iterdir():
        lesson.write_text(json.dumps(json.loads(lesson.read_bytes()) | {"metadata": {}}))
    assert course.update(mine) == []
    assert contents(mine) == contents(shipped) | theirs


@pytest.mark.parametrize("use", ["unopened", "run", "edited"])
def test_a_folder_of_the_first_release(use, shipped, tmp_path):
    latest = write_in(shipped / ZERO, "A correction.")
    mine = as_the_first_release_made_it(tmp_path / "mine", {ZERO: OLD_ZERO})
    if use != "unopened":
        theirs = run_and_save(mine / ZERO) if use == "run" else write_in(mine / ZERO, "Mine.")
    news = course.update(mine)
    assert len(news) == (use != "unopened")
    assert contents(mine)[ZERO] == (theirs if use == "edited" else latest)
    assert list(contents(mine / "earlier").values()) == ([theirs] if use == "run" else [])
    assert latest in contents(mine).values()


def test_every_lesson_of_the_first_release_is_recognised(tmp_path):
    archive = tmp_path / "old.zip"
    git = ["git", "archive", f"--output={archive}", "fe7037b", "notebooks"]
    if not shutil.which("git") or subprocess.run(git, cwd=ROOT, capture_output=True).returncode:
        pytest.skip("needs the repository's history")
    shutil.unpack_archive(archive, tmp_path)
    mine = as_the_first_release_made_it(tmp_path / "mine", contents(tmp_path / "notebooks"))
    ran = {run_and_save(path) for path in mine.glob("*.ipynb")}
    assert len(ran) == 14
    course.update(mine)

    def sources(path):
        return [cell.source for cell in nbformat.read(path, 4).cells if cell.source]

    for original in course.notebooks():
        assert sources(mine / original.name) == sources(original)
    assert ran <= {path.read_bytes() for path in mine.rglob("*.ipynb")}


@pytest.mark.parametrize("size", [0, 1, 4096])
def test_a_copy_that_was_cut_short_heals(size, shipped, tmp_path):
    (tmp_path / ZERO).write_bytes(OLD_ZERO[:size])
    [news] = course.update(tmp_path)
    assert "cut short" in news
    assert contents(tmp_path) == contents(shipped)
    assert list(contents(tmp_path / "earlier").values()) == [OLD_ZERO[:size]]


@pytest.mark.parametrize("work", [b"my work", b"[]", b'{\n<<<<<<< a merge\n "cells": []\n}\n'])
def test_other_files_that_were_there_first_are_kept(work, shipped, tmp_path):
    (tmp_path / ONE).write_bytes(work)
    assert course.update(tmp_path) == course.update(tmp_path) == []
    assert contents(tmp_path) == contents(shipped) | {ONE: work}


def test_a_full_disk_changes_nothing_and_the_next_launch_catches_up(shipped, mine, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    run_and_save(mine / ONE)
    write_in(mine / TWO, "My notes.")
    for lesson in shipped.iterdir():
        write_in(lesson, "A correction.")
    before = {path: path.read_bytes() for path in mine.iterdir()}
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        assert ["No space left" in line for line in course.update(mine)] == [True] * 3
        with pytest.raises(OSError, match=r"Nothing could be copied.*No space left"):
            course.update(mine.parent / "new")
    assert {path: path.read_bytes() for path in mine.rglob("*") if path.is_file()} == before
    assert len(course.update(mine)) == 2
    assert set(contents(shipped).values()) < set(contents(mine).values())


def test_a_kill_while_writing_leaves_no_part_of_a_lesson(tmp_path):
    killed = "import os, sys; from bandit_teach._cli import main; os.fsync = os._exit; main()"
    assert subprocess.run(
        [sys.executable, "-c", killed, "fresh", "1", f"--dir={tmp_path}"]
    ).returncode
    assert any(tmp_path.iterdir())
    assert contents(tmp_path) == {}


def test_a_lesson_that_cannot_be_written_stops_nothing(shipped, mine):
    before = contents(mine)[ZERO]
    (mine / ZERO).chmod(0o444)
    (mine / ONE).unlink()
    (mine / ONE).mkdir()
    latest = [write_in(shipped / name, "A correction.") for name in (ZERO, ONE, TWO)]
    read_only, failed = course.update(mine)
    assert (mine / ZERO).read_bytes() == before
    assert (mine / "00_start_here_fresh1.ipynb").read_bytes() == latest[0]
    assert "_fresh1" in read_only
    assert failed.startswith(f"{ONE} could not")
    assert (mine / TWO).read_bytes() == latest[2]


def test_fresh_copies_overwrite_nothing(tmp_path, capsys):
    (tmp_path / ONE).write_text("first try")
    assert main(["fresh", "1", "--dir", str(tmp_path)]) == 0
    second = tmp_path / "01_dot_loss_game_fresh1.ipynb"
    assert str(second) in capsys.readouterr().out
    second.write_text("second try")
    assert main(["--dir", str(tmp_path), "fresh", "01"]) == 0
    assert contents(tmp_path) == {
        ONE: b"first try",
        second.name: b"second try",
        "01_dot_loss_game_fresh2.ipynb": course.lesson(ONE).read_bytes(),
    }
