"""The command's own work: the student's folder, and what it says to bad input."""

import shutil

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from bandit_teach._cli import cells, course, main

ONE = "01_dot_loss_game.ipynb"


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """The package's lessons, in a place where a test may upgrade them."""
    folder = tmp_path / "package" / "_notebooks"
    folder.mkdir(parents=True)
    for lesson in course.lessons():
        shutil.copy(lesson, folder)
    monkeypatch.setattr(course, "PACKAGE", folder.parent)
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


def test_an_upgrade_adds_renews_and_keeps(shipped, tmp_path):
    mine = tmp_path / "mine"
    assert course.update(mine) == []
    assert contents(mine) == contents(shipped)
    edited, edited_only, untouched = (lesson.name for lesson in course.lessons()[:3])
    for name in (edited, edited_only):
        (mine / name).write_text("my work")
    for name in (edited, untouched, "99_new.ipynb"):
        (shipped / name).write_text(f"version 2 of {name}")

    assert course.update(mine) == [edited]
    assert contents(mine) == contents(shipped) | {edited: b"my work", edited_only: b"my work"}
    assert course.update(mine) == []  # it is said once


def test_files_that_were_there_first_are_kept(tmp_path):
    (tmp_path / ONE).write_text("my work")
    assert course.update(tmp_path) == []
    assert course.update(tmp_path) == []
    assert (tmp_path / ONE).read_text() == "my work"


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


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["present", "99"], "no lesson '99'"),
        (["present", "missing.ipynb"], "no lesson 'missing.ipynb'"),
        (["fresh", "../1"], "no lesson '../1'"),
        (["presnt", "5"], "no command 'presnt'"),
        (["site"], "has no lessons"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(arguments, message, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main([*arguments, "--dir=course"]) == 2
    assert message in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_a_file_is_no_folder(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main([f"--dir={tmp_path / 'file'}"]) == 2
    assert "Try another folder" in capsys.readouterr().err


def test_the_site_is_not_built_over_other_files(tmp_path, capsys):
    (tmp_path / "index.html").write_text("my home page")
    assert main(["site", str(tmp_path)]) == 2
    assert "holds other files" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_text() == "my home page"


def test_exercises_are_cut_at_the_headings():
    lesson = [
        new_markdown_cell("## Idea\n```\n## Exercises\n```"),
        new_code_cell("## Exercises\nkept()"),
        new_markdown_cell("Last words.\n\n## Exercises\n\nTry these."),
        new_code_cell("## Summary\ndropped()"),
        new_markdown_cell("### A harder one"),
        new_markdown_cell("Well done.\n\n## Summary\n\nThe end."),
    ]
    kept = [cell.source for cell in cells.without_exercises(lesson)]
    assert kept == [lesson[0].source, lesson[1].source, "Last words.", "## Summary\n\nThe end."]
