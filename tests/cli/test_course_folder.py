"""The reader's folder: corrections arrive, and nothing of theirs is lost."""

import errno
import json
import os
import shutil
import subprocess
import sys

import pytest
from saving import contents, run_and_save, write_in

from bandit_teach._cli import course, main
from bandit_teach._support.shipped import lesson, lessons

ZERO, ONE, TWO = (path.name for path in lessons()[:3])


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """Three of the package's lessons, in a place where a test may upgrade them."""
    folder = tmp_path / "package" / "_notebooks"
    folder.mkdir(parents=True)
    for path in lessons()[:3]:
        shutil.copy(path, folder)
    monkeypatch.setattr("bandit_teach._support.shipped.PACKAGE", folder.parent)
    return folder


@pytest.fixture
def mine(shipped, tmp_path):
    assert course.update(tmp_path / "mine") == []
    return tmp_path / "mine"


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
    assert corrected in note.read_text("utf-8")
    assert superseded in note.read_text("utf-8")
    note.unlink()
    assert course.opening(mine) == ZERO


def test_new_outputs_alone_are_no_news(shipped, mine):
    theirs = {ONE: write_in(mine / ONE, "My notes."), TWO: run_and_save(mine / TWO)}
    for path in shipped.iterdir():
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"metadata": {}}))
    assert course.update(mine) == []
    assert contents(mine) == contents(shipped) | theirs


@pytest.mark.parametrize("size", [0, 1, 4096])
def test_a_copy_that_was_cut_short_heals(size, shipped, tmp_path):
    start = contents(shipped)[ZERO][:size]
    (tmp_path / ZERO).write_bytes(start)
    [news] = course.update(tmp_path)
    assert "cut short" in news
    assert contents(tmp_path) == contents(shipped)
    assert list(contents(tmp_path / "earlier").values()) == [start]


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
    for path in shipped.iterdir():
        write_in(path, "A correction.")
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
        "01_dot_loss_game_fresh2.ipynb": lesson(ONE).read_bytes(),
    }


def test_a_folders_name_may_have_letters_that_the_output_lacks(tmp_path):
    """As on Windows, when the output goes to a file."""
    command = [sys.executable, "-c", "from bandit_teach._cli import main; exit(main())"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    subprocess.run(
        [*command, "fresh", "1", f"--dir={tmp_path / '课程'}"], env=environment, check=True
    )
    assert len(contents(tmp_path / "课程")) == 1


def test_on_a_hub_the_lessons_are_copied_and_no_server_starts(shipped, tmp_path, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert main(["--copy-only", f"--dir={tmp_path / 'mine'}"]) == 0
    assert contents(tmp_path / "mine") == contents(shipped)
