"""What the tests of the slides and of the site both ask of a page."""

import re
from pathlib import Path

import nbformat
import pytest

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("[0-9]*.ipynb"))
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


def panel_count(lesson, exercises=True):
    """How many cells of the stored lesson end by opening a panel."""
    count, section = 0, ""
    for cell in nbformat.read(lesson, 4).cells:
        if cell.cell_type == "markdown":
            section = [section, *re.findall(r"^## (.*)", cell.source, re.MULTILINE)][-1]
        elif exercises or section != "Exercises":
            count += bool(re.search(r"^(\w+ = )?panels\.\w+\(", cell.source, re.MULTILINE))
    return count


def watch(page):
    """A list that gathers script errors, and requests that leave this machine."""
    faults = []

    def note(request):
        if re.match(r"https?://(?!127\.0\.0\.1:)", request.url):
            faults.append(request.url)

    page.context.on("request", note)
    page.on("pageerror", lambda error: faults.append(str(error)))
    return faults


def formula_faults(page, prose):
    """TeX that MathJax refused, or that is still showing as it was typed."""
    script = r"""(blocks) => blocks.flatMap((block) => {
      const copy = block.cloneNode(true);
      const refused = [...copy.querySelectorAll("merror, [mathcolor=red]")];
      copy.querySelectorAll("mjx-container, pre, code, .bt-panel").forEach((e) => e.remove());
      const raw = copy.textContent.match(/.{0,30}(\$|\\[a-zA-Z(\[]).{0,30}/g) ?? [];
      return [...refused.map((e) => e.textContent), ...raw];
    })"""
    return page.locator(prose).evaluate_all(script)
