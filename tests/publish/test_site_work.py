"""The work that each release left in a visitor's browser opens whole in today's lessons.

This runs web/work.js under Node. test_site_in_browser.py opens such work in the pages themselves.
"""

import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from zlib import crc32

import pytest
from checkouts import RELEASES, unpack_release
from reading import LESSONS

from bandit_teach._publish.site.clients import WEB
from bandit_teach._publish.site.edition import read

pytestmark = pytest.mark.site
TODAY = {lesson.stem: read(lesson).cells for lesson in LESSONS}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    web = shutil.copytree(WEB, tmp_path_factory.mktemp("site") / "static")
    (web / "package.json").write_text('{"type": "module"}')

    def opened(visits):
        given = [{"published": TODAY[visit["lesson"]]} | visit for visit in visits]
        command = ["node", Path(__file__).with_name("earlier_work.mjs"), web / "work.js"]
        return json.loads(subprocess.check_output(command, input=json.dumps(given).encode()))

    return opened


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    """Its version, and each lesson's cells, named as its site named them."""
    folder = unpack_release(request.param, tmp_path_factory.mktemp("release") / "files")
    lessons = {}
    for path in sorted(folder.glob("notebooks/[0-9]*.ipynb")):
        lessons[path.stem], seen = json.loads(path.read_bytes())["cells"], Counter()
        for cell in lessons[path.stem]:
            cell["source"] = "".join(cell["source"])
            checked = re.search(r"""exercises\.check\(\s*["'](\w+)""", cell["source"])
            cell["exercise"] = checked and cell["cell_type"] == "code" and f"exercise-{checked[1]}"
            if request.param != "0.1.0":  # which named them by position, as its notebooks did
                cell["metadata"] = {"published": crc32(cell["source"].encode())}
                name = cell["exercise"] or f"c{cell['metadata']['published']}"
                cell["id"] = f"{name}-{seen[name]}" if seen[name] else name
                seen[name] += 1
    return request.param, lessons


def as_entries(version, cells):
    """Every cell is edited, and every exercise passed. Since 0.3.0, an entry has the layout."""
    ids, entries = [cell["id"] for cell in cells], {}
    for i, cell in enumerate(cells):
        entry = {"source": cell["source"], "cell_type": cell["cell_type"], "time": 1, "index": i}
        entry |= {"after": ids[i - 1] if i else None, "done": bool(cell["exercise"])}
        entries[cell["id"]] = json.dumps(entry | ({"layout": ids} if version >= "0.3" else {}))
    return {"entries": entries}


def as_saved(version, cells):
    """A whole notebook in JupyterLite's store."""
    passed = {"execution_count": 1, "outputs": [{"data": {"text/plain": "✓ Correct."}}]}
    cells = [cell | (passed if cell["exercise"] else {"outputs": []}) for cell in cells]
    return {"saved": {"metadata": {}, "cells": cells}}


def test_every_edit_and_every_pass_is_kept(release, opened):
    version, lessons = release
    visits, edited = [], []
    for lesson, cells in lessons.items():
        cells = [c | {"source": f"{c['source']}\n# mine {i}"} for i, c in enumerate(cells)]
        for store in [as_saved] if version == "0.1.0" else [as_saved, as_entries]:
            visits.append({"lesson": lesson} | store(version, cells))
            edited.append(cells)
    assert len(lessons) >= 14
    for visit, cells, shown in zip(visits, edited, opened(visits), strict=True):
        today = [cell.id for cell in TODAY[visit["lesson"]]]
        mine = [cell for cell in shown if "\n# mine " in cell["source"]]
        assert sorted(cell["source"] for cell in mine) == sorted(cell["source"] for cell in cells)
        assert [cell["id"] for cell in shown if cell["id"] in today] == today
        answers = {cell["exercise"] for cell in cells if cell["exercise"]}
        assert answers == {cell["id"] for cell in mine if cell.get("done")}
        assert answers <= set(today)  # each answer is in its exercise


def test_a_lesson_that_was_only_read_is_todays(release, opened):
    version, lessons = release
    visits = [{"lesson": lesson} | as_saved(version, cells) for lesson, cells in lessons.items()]
    for lesson, shown in zip(lessons, opened(visits), strict=True):
        assert [cell["source"] for cell in shown] == [cell.source for cell in TODAY[lesson]]


def test_a_readers_cell_keeps_its_place_when_the_text_around_it_is_rewritten(opened):
    now = [cell.id for cell in TODAY["04_exp3"]]
    at = now.index("exercise-exp3_tuning")
    layout = ["gone-1", "gone-2", "gone-3", "above", now[at], "gone-4", "below", "gone-5", "gone-6"]
    mine = {
        id: json.dumps({"source": "1", "index": i, "after": layout[i - 1], "layout": layout})
        for i, id in enumerate(layout)
        if id in ("above", "below")
    }
    damaged = {"cut": '{"source": "1', "empty": "null"}  # these must not hide the others
    [shown] = opened([{"lesson": "04_exp3", "entries": damaged | mine}])
    expected = [*now[:at], "above", *now[at : at + 2], "below", *now[at + 2 :]]
    assert [cell["id"] for cell in shown] == expected
