"""Running a lesson for its page."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bandit_teach._publish.site.edition import gather
from bandit_teach._publish.site.pages import run_lesson

SILENT_AT_FIRST = """
import pathlib, time
tried = pathlib.Path("tried")
seconds = 11 if tried.exists() else 3600  # even the second try is slower than the first limit
tried.touch()
time.sleep(seconds)
print(6 * 7)
"""


@pytest.mark.slow
def test_a_lesson_whose_cell_does_not_answer_is_run_again_with_no_limit(tmp_path):
    cells = [new_markdown_cell("# 1. Ours"), new_code_cell(SILENT_AT_FIRST)]
    nbformat.write(new_notebook(cells=cells), tmp_path / "01_ours.ipynb")
    [lesson], _ = gather(tmp_path, tmp_path / "site")
    assert run_lesson(lesson, timeout=10).cells[-1].outputs[0].text == "42\n"
