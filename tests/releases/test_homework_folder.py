"""A homework folder that an earlier release made and marked goes on working. 0.1.0 had none."""

import csv
import os
import subprocess
import sys

import nbformat
import pytest
from checkouts import unpack_release
from model_student import submission

from bandit_teach._cli import main

pytestmark = pytest.mark.homework
NOTEBOOK = "exp3_ucb/exp3_ucb.ipynb"
CANVAS = "doejane_12345_67890_exp3_ucb"


def marks(folder):
    with (folder / "exp3_ucb_marks.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def mark_by_hand(folder, student, score):
    """As Formgrader saves it."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{folder}/gradebook.db") as book:
        grade = book.find_grade("written", "exp3_ucb", "exp3_ucb", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("written", "exp3_ucb", "exp3_ucb", student).manual_comment = "And (3)?"
        book.db.commit()


# Version 0.2.0 took the whole of a file's name for the id, and so gave Jane the wrong numbers.
@pytest.mark.parametrize(
    ("version", "jane", "total"), [("0.2.0", CANVAS, "9.0"), ("0.3.0", "12345", "17.0")]
)
def test_a_round_begun_with_a_release_is_finished_today(tmp_path, version, jane, total):
    release = unpack_release(version, tmp_path / "release")
    folder, downloads = tmp_path / "class", tmp_path / "downloads"

    def released(*arguments):
        code = "import sys; from bandit_teach._cli import main; sys.exit(main())"
        environment = os.environ | {"PYTHONPATH": str(release), "BANDIT_TEACH_PATH": "numpy"}
        command = [sys.executable, "-c", code, "homework", *arguments]
        subprocess.run(command, cwd=release, env=environment, check=True)

    def today(command, *flags):
        assert main(["homework", command, str(folder), "--assignment", "exp3_ucb", *flags]) == 0
        return marks(folder)

    released("new", folder)
    blank = folder / "release/exp3_ucb/exp3_ucb.ipynb"
    downloads.mkdir()
    nbformat.write(submission(blank, "ann"), downloads / "ann.ipynb")
    nbformat.write(submission(blank, "12345"), downloads / f"{CANVAS}.ipynb")
    released("mark", folder, "--collect", downloads)
    before, table = marks(folder), (folder / "exp3_ucb_marks.csv").read_bytes()
    assert {id: row["total"] for id, row in before.items()} == {"ann": "17.0", jane: total}
    mark_by_hand(folder, "ann", 2)

    after = today("report")
    assert (after["ann"]["total"], after["ann"]["note"]) == ("19.0", "")
    assert ("gives another id" in after[jane]["note"]) == (total == "9.0")
    assert all(after[jane][key] == x for key, x in before[jane].items() if key != "note")
    if version == "0.2.0":  # which kept no record of whether its table was edited
        assert (folder / "exp3_ucb_marks_old1.csv").read_bytes() == table
    assert "And (3)?" in (folder / "feedback/ann/exp3_ucb/exp3_ucb.html").read_text("utf-8")

    # Ann hands in again. The Canvas file is marked on the numbers that its student saw.
    first = (downloads / "ann.ipynb").read_bytes()
    nbformat.write(submission(blank, "ann", written="Better."), downloads / "ann (1).ipynb")
    (downloads / "ann.ipynb").unlink()
    after = today("mark", "--collect", str(downloads))
    assert {id: row["total"] for id, row in after.items()} == {"ann": "19.0", jane: "17.0"}
    assert "check the hand mark for written" in after["ann"]["note"]
    earlier = folder / "earlier/ann/exp3_ucb/1.ipynb"
    assert earlier.read_bytes() == first
    if version == "0.2.0":
        mark_by_hand(folder, "ann", 2)
        assert "hand mark" not in today("report")["ann"]["note"]
    else:  # the instructor exchanges the two
        earlier.write_bytes((filed := folder / "submitted/ann" / NOTEBOOK).read_bytes())
        filed.write_bytes(first)
        assert after["ann"]["file"] == "ann (1).ipynb"
        assert today("mark", "--student", "ann")["ann"]["file"] == "ann.ipynb"
