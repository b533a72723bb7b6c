"""Running a lesson for its page."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bandit_teach._publish.site.edition import gather
from bandit_teach._publish.site.pages import run_lesson

pytestmark = pytest.mark.slow

# The first try hangs in this cell, and the second gets past it.
SILENT_AT_FIRST = """
import pathlib, time
if not pathlib.Path("tried").exists():
    pathlib.Path("tried").touch()
    time.sleep(3600)
"""


def test_a_lesson_that_hangs_is_tried_again_and_then_named_with_its_cell(tmp_path):
    cells = [new_markdown_cell("# 1. Ours"), new_code_cell(SILENT_AT_FIRST)]
    cells += [new_code_cell("time.sleep(60 * 60)"), new_code_cell("never_reached")]
    nbformat.write(new_notebook(cells=cells), tmp_path / "01_ours.ipynb")
    [lesson], _ = gather(tmp_path, tmp_path / "site")
    told = r"01_ours.ipynb stopped at code cell 2: .* 4 seconds.\ntime.sleep\(60 \* 60\)"
    with pytest.raises(ValueError, match=told):
        run_lesson(lesson, limits=(3, 4))
