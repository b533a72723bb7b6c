"""What the command says to bad input, and how it cuts a lesson's cells."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from bandit_teach._cli import course, main
from bandit_teach._publish import cells, slides


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["present", "99"], "no lesson '99'"),
        (["present", "missing.ipynb"], "no file"),
        (["present", "talks/5"], "no file"),
        (["present", "4", "5"], "not both '4' and '5'"),
        (["handout", "99"], "no lesson '99'"),
        (["handout", "4", "-o", "04_exp3.ipynb"], "ends in .pdf"),
        (["handout", "4", "-o", "nowhere/4.pdf"], "no folder"),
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


@pytest.mark.parametrize(
    ("arguments", "name", "for_voila"),
    [
        ("--port 9000 5", "05_exp3_proof", ["--port=9000"]),
        ("--no-browser 0 --port 9000", "00_start_here", ["--no-browser", "--port=9000"]),
        ("--theme dark --Voila.ip=::1 lecture", "lecture", ["--theme=dark", "--Voila.ip=::1"]),
    ],
)
def test_options_may_stand_anywhere(arguments, name, for_voila, tmp_path, monkeypatch):
    served = []
    monkeypatch.setattr(slides, "serve", lambda *given: served.extend(given))
    assert main(["present", "--dir", str(tmp_path), *arguments.split()]) == 0
    assert (served[0], served[3]) == (tmp_path / f"{name}.ipynb", for_voila)


@pytest.mark.parametrize("content", ["my work", "[]", "{}"])
def test_a_file_that_is_no_notebook_is_named(content, tmp_path, capsys):
    (tmp_path / "talk.ipynb").write_text(content)
    assert main(["present", str(tmp_path / "talk.ipynb"), "--no-browser"]) == 2
    assert "talk.ipynb cannot be read" in capsys.readouterr().err


def test_prose_is_cut_at_headings_answers_and_captions():
    prediction = "## One\n\nGuess.\n\n<details>\n\nNo.\n\n## Really\n\n</details>"
    proof = "So\n\n$$a\n\n= b$$\n\n```\n\n## code\n```"
    long = "Words. " * 80 + "Stop."
    parts = [prediction, proof, f"## Two\n\n{long}", "Look.\n\nPress Next."]
    panel = new_code_cell("panels.ucb_steps()")
    lesson = [new_markdown_cell("\n\n".join(parts)), panel, new_markdown_cell("## 3\n\nGo."), panel]
    cut = [(c.source, c.metadata.get("caption")) for c in cells.cut_into_slides(lesson)]
    assert cut == [
        *zip(parts, [False, False, False, True], strict=True),
        (panel.source, None),
        ("## 3\n\nGo.", True),
        (panel.source, None),
    ]


@pytest.mark.parametrize("path", course.notebooks(), ids=lambda path: path.stem)
def test_cutting_into_slides_loses_no_word(path):
    def words(cells):
        return [word for cell in cells for word in cell.source.split()]

    lesson = nbformat.read(path, 4).cells
    assert words(cells.cut_into_slides(lesson)) == words(lesson)


def test_the_lecture_asks_before_each_panel_and_names_real_controls():
    from bandit_teach import panels

    deck = cells.cut_into_slides(nbformat.read(course.lesson("lecture"), 4).cells)
    places = [place for place, cell in enumerate(deck) if cells.opens_panel(cell)]
    assert len(places) == 17
    for question, caption, call in (deck[place - 2 : place + 1] for place in places):
        assert "**Predict.**" in question.source
        assert question.source.endswith("</details>")
        controls = getattr(panels, re.match(r"panels\.(\w+)", call.source)[1]).controls
        labels = [getattr(control, "label", name) for name, control in controls.items()]
        for named in re.findall(r"\*\*(.+?)\*\*", caption.source):
            assert any(named in label for label in labels), (named, labels)


def test_answers_go_and_asides_stay():
    aside, answer = (
        f"<details><summary>{t}</summary>\n\nSo.\n\n</details>" for t in ("Why", "Answer")
    )
    [cell] = cells.without_answers([new_markdown_cell(f"{aside}\n\n{answer}")])
    assert cell.source == aside
