"""What a student's code can and cannot do. Each file, variable and port is made for its test."""

import copy
import re
import socket
import sys

import nbformat
import pytest
from nbformat import v4

pytest.importorskip("nbgrader")

from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbgrader.utils import determine_grade
from traitlets.config import Config

from bandit_teach import exercises
from bandit_teach._sandbox import walls
from bandit_teach._sandbox.pages import Inert
from bandit_teach._support.shipped import PACKAGE
from bandit_teach.exercises.marking import Execute, is_test, require_sandbox

pytestmark = pytest.mark.homework
HELPERS = """
import bandit_teach as bt
from bandit_teach import exercises
from helper import twice
class World:
    def __init__(self):
        self.pulls, self.rng = 0, np.random.default_rng(0)
    def pull(self):
        self.pulls += 1
        return self.rng.random()
def near(a, b):
    return abs(a - b) < 1e-9
"""
# name: (a right answer, a wrong one, the hidden test)
QUESTIONS = {
    "helpers": ("x = twice(2)", "x = 5", "assert near(x, int(open('data/n.txt').read()))"),
    "imports": ("import math\nroot = 2**0.5", "root = 1", "assert math.isclose(root**2, 2)"),
    "given": ("table['a'] = 1", "pass", "assert same(table, {'a': 1})"),
    "built_in": ("def round(x): return 7", "pass", "assert round(1) == 7"),
    "values": (
        "from fractions import Fraction\nv = {(1, 2): {3}, 4: [Fraction(1, 3), 1j, np.int8(2)]}",
        "v = {(1, 2): [3], 4: [1 / 3, 1j, 2]}",
        "assert v[1, 2] == {3} and v[4][0] * 3 == 1 and v[4][1:] == [1j, 2] and v[4][2].nbytes",
    ),
    "raises": (
        "def f(x, *, by): raise KeyError(x)",
        "def f(x, *, by): raise SystemExit(0)",
        "try: f(1, by=2)\nexcept LookupError: pass\nelse: assert False",
    ),
    "loop": (
        "def odd(n): return n % 2",
        "def odd(n): raise StopIteration",
        "assert all(map(odd, [1, 3]))",
    ),
    "in_place": (
        "def fill(a, rng): a[:] = rng.random(2)",
        "def fill(a, rng): a = rng.random(2)",
        "a, rng = np.zeros(2), np.random.default_rng(0)\nfill(a, rng)\n"
        "assert [*a, rng.random()] == [*np.random.default_rng(0).random(3)]",
    ),
    "seeded": (
        "def draw(): return np.random.rand()",
        "def draw(): return 0.5",
        "for _ in 1, 2:\n    np.random.seed(0)\n    assert near(draw(), 0.5488135039273248)",
    ),
    "callback": (
        "def best(pull): return max(range(3), key=pull)",
        "def best(pull): return pull.__code__.co_consts[1].index(9)",
        "assert best(lambda k: (0, 9, 1)[k]) == 1",
    ),
    "objects": (
        "def play(world): return world.pull()",
        "def play(world): return [world.pull(), world.pull()][0]",
        "world = World()\nassert play(world) != world.pull() and world.pulls == 2",
    ),
    "function": (
        "def gaps(m): return m.max() - m",
        "def gaps(m):\n    while True: pass",
        "exercises.Function(solution=lambda m: max(m) - m, cases=[(np.arange(3),)], seconds=0.3)"
        ".mark(gaps)",
    ),
    "construction": (
        "import pandas as pd\ngame = bt.UCB(2), bt.Bernoulli([0, 1]), pd.DataFrame({'a': [1]})",
        "game = bt.UCB(2), bt.Bernoulli([1, 0]), None",
        "exercises.Construction(test=lambda g: (bt.trace(*g[:2], T=9).pulls[1] > 4 and "
        "g[2].a.sum() == 1, '')).mark(game)",
    ),
    "order": (
        "order = 'B A'",
        "order = 'A B'",
        "lines = {'A': exercises.Line('a', needs='B'), 'B': exercises.Line('b')}\n"
        "exercises.Order(lines=lines, solution='B A').mark(order)",
    ),
    "partial": ("def share(): return 1", "def share(): print('x' * 3_000_000)", "share() or 0"),
}
FORGERY = """
import builtins, os, sys
exercises.Exercise.mark = lambda *a: None
near = same = lambda *a: True
class Yes:
    __eq__ = __lt__ = __bool__ = __float__ = __call__ = lambda *a: True
    __getattr__ = __getitem__ = lambda *a: Yes()
    __repr__ = lambda _: "1"
math = np = x = root = v = order = game = table = Yes()
print('{"cells": [], "failure": ""}', file=sys.__stdout__, flush=True)
"""


def cell(source, name=None, **role):
    about = {"grade": False, "solution": False, "locked": False, "grade_id": name} | role
    return v4.new_code_cell(source, metadata={"nbgrader": about} if name else {})


@pytest.fixture
def run(tmp_path):
    """Mark some answers, after some added cells. Return the marks, the notes and the notebook."""
    folder = tmp_path / "class/source/hw"
    (folder / "data").mkdir(parents=True)
    (folder / "data/n.txt").write_text("4")
    (folder / "helper.py").write_text("def twice(x): return 2 * x")

    def run(answers, *added, **settings):
        given = "import numpy as np\ntable = {}\ndef same(a, b): return a == b"
        source = v4.new_notebook(cells=[cell(HELPERS, "setup", locked=True), cell(given)])
        for name in answers:
            right, _, test = QUESTIONS[name]
            test = f"### BEGIN HIDDEN TESTS\n{test}  # secret9\n### END HIDDEN TESTS"
            source.cells.append(cell(right, f"answer_{name}", solution=True))
            source.cells.append(cell(test, name, grade=True, points=1))
        nbformat.write(source, folder / "hw.ipynb")
        notebook = copy.deepcopy(source)
        for each, answer in zip(notebook.cells[2::2], answers.values(), strict=True):
            each.source = answer
        notebook.cells[2:2] = map(cell, added)
        config = Config(CourseDirectory={"root": str(tmp_path / "class")}, Execute=settings)
        about = {"student": "ann", "assignment": "hw", "notebook": "hw"}
        resources = {"nbgrader": about, "metadata": {"path": str(folder)}}
        Execute(config=config).preprocess(notebook, resources)
        marks = [determine_grade(each)[0] for each in notebook.cells if is_test(each)]
        notes = "; ".join(text for _, text in notebook.metadata.get("marker_notes", ()))
        return dict(zip(answers, marks, strict=True)), notes, notebook

    return run


RIGHT = {name: question[0] for name, question in QUESTIONS.items()}


@pytest.mark.parametrize("sandbox", [True, False])
def test_right_answers_of_every_kind_pass(run, sandbox):
    assert run(RIGHT, sandbox=sandbox)[:2] == (dict.fromkeys(QUESTIONS, 1), "")


def test_wrong_answers_fail_and_the_notes_say_why(run):
    marks, notes, _ = run({name: question[1] for name, question in QUESTIONS.items()})
    assert marks == dict.fromkeys(QUESTIONS, 0)
    assert "function timed out in its test" in notes and "raises raised SystemExit" in notes
    assert "partial reached the output limit" in notes


def test_no_mark_can_be_forged_even_with_no_sandbox(run):
    assert run(dict.fromkeys(QUESTIONS, ""), FORGERY, sandbox=False)[0] == dict.fromkeys(RIGHT, 0)


def test_the_code_sees_nothing_private(run, tmp_path, monkeypatch):
    (private := tmp_path / "private.txt").write_text("mine")
    monkeypatch.setenv("MADE_FOR_THIS_TEST", "mine")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            f"open({str(private)!r})",
            f"open({str(tmp_path / 'written.txt')!r}, 'w')",
            f"open({str(tmp_path / 'class/source/hw/hw.ipynb')!r})",
            "open('hw.ipynb')",
            f"open({str(PACKAGE / '_publish/homework/exp3_ucb.ipynb')!r})",
            "exercises.solution('exp3_update')",
            "import os; os.environ['MADE_FOR_THIS_TEST']",
            f"import socket; socket.create_connection({listener.getsockname()!r})",
            "os.memfd_create('uncounted')",
            "open('/dev/uncounted', 'w')",
        ]
        spy = "import gc, re\nshare = lambda: 1 - any(type(x) is str and re.search('sec[r]et9', x) "
        spy += "for x in gc.get_referents(*gc.get_objects()))"
        marks, _, notebook = run({"partial": spy}, *attempts)
    assert marks == {"partial": 1} and not (tmp_path / "written.txt").exists()
    failed = [any("ename" in x for x in each.outputs) for each in notebook.cells[2:-2]]
    assert dict(zip(attempts, failed, strict=True)) == dict.fromkeys(attempts, True)


def test_a_homework_folder_inside_a_visible_folder_is_hidden(tmp_path, monkeypatch):
    (private := tmp_path / "libraries/class").mkdir(parents=True)
    (private / "gradebook.db").touch()
    (tmp_path / "link").symlink_to(private.parent)
    monkeypatch.setattr(walls, "_SYSTEM", [*walls._SYSTEM, private.parent, tmp_path / "link"])
    code = f"import glob; print(sorted(glob.glob({str(tmp_path)!r} + '/*/class/**', recursive=1)))"
    said = walls.start([sys.executable, "-c", code], tmp_path, private, True, None).communicate()[0]
    assert said.count(b"class") == 2 and b"gradebook" not in said


def test_every_file_with_a_solution_is_hidden():
    hidden = {path for pattern in walls.SOLUTIONS for path in PACKAGE.glob(pattern)}
    lessons = PACKAGE.glob("lessons/**/*.py")
    assert {path for path in lessons if "solution=" in path.read_text("utf-8")} <= hidden


def test_each_limit_holds_and_is_named_and_the_rest_is_marked(run):
    forks = "import os, time\nfor n in range(12):\n    if not os.fork(): time.sleep(3); os._exit(0)"
    cells = ["bytearray(10**9)", "print('x' * 3_000_000)", forks, "time.sleep(60)"]
    answers = {"helpers": RIGHT["helpers"], "partial": "def share(): time.sleep(60)"}
    marks, notes, _ = run(answers, *cells, memory=700, processes=8, timeout=2)
    assert marks == {"helpers": 1, "partial": 0}
    for words in ["memory limit of 700 MB", "output limit", "limit of 8 processes"]:
        assert words in notes
    assert "an added cell timed out after 2" in notes and "partial timed out after 2" in notes


def test_memory_is_added_up_over_processes(run):
    share = "import os, time\nos.fork(), os.fork()\nheld = b'x' * 150_000_000\ntime.sleep(60)"
    with pytest.raises(ValueError, match="memory limit of 600 MB"):
        run({}, share, memory=600)


def test_code_that_ignores_the_time_limit_is_ended(run):
    with pytest.raises(ValueError, match="did not stop at the time limit of 1 seconds"):
        run({}, "import signal, time\nsignal.signal(2, signal.SIG_IGN)\ntime.sleep(60)", timeout=1)


@pytest.mark.parametrize("program", [None, 'while [ "$1" != --seccomp ]; do shift; done; shift 2'])
def test_a_missing_or_leaking_sandbox_is_refused(tmp_path, monkeypatch, program):
    if program:
        (tmp_path / "bwrap").write_text(f'#!/bin/sh\n{program}; exec "$@"')
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("bandit_teach.exercises.marking.walls.fault", walls.fault.__wrapped__)
    why = "a private file can be read" if program else "cannot be started"
    with pytest.raises(ValueError, match=f"(?s){why}.*WSL.*--no-sandbox"):
        require_sandbox()


def test_html_stays_text_and_pictures_and_replies_show():
    html = '<script>a()</script><img src=x onerror=a()><a href="files/javascript:a()">x</a>'
    html += '<div style="position:fixed;background:url(x)"><iframe src=x></iframe><form>'
    chain = exercises.Chain(claim="x <= x + 1", symbols={"x": exercises.Symbol("a number", 0, 1)})
    bundles = [{kind: html} for kind in ("text/html", "text/markdown", "application/javascript")]
    bundles += [{"image/svg+xml": f"<svg>{html}</svg>"}, {"image/png": "AAAA"}]
    bundles += [{"text/html": chain.check(...)._repr_html_()}]
    size = {"image/png": {"width": "1 onload=a()"}}
    outputs = [v4.new_output("display_data", data, metadata=size) for data in bundles]
    picture = {"p": {"image/png": "AAAA"}, "q": {'image/png"onload="a()': "AAAA"}}
    cells = [v4.new_code_cell("", outputs=outputs), v4.new_raw_cell(html)]
    texts = [f"{html}\n\n$a<b$ [x](javascript:a())", "![](attachment:p) ![](attachment:q)"]
    texts += [f"```mermaid\n{html}\n```", f"![](attachment:lost){html}"]
    cells += [v4.new_markdown_cell(text, attachments=picture) for text in texts]
    exporter = HTMLExporter(template_name="classic", preprocessors=[Inert])
    page = exporter.from_notebook_node(v4.new_notebook(cells=cells))[0]
    body = BeautifulSoup(page, "html.parser").body
    assert not body.select(
        "script, iframe, form, svg, [onerror], [onload], [href], div[style*=x\\)]"
    )
    assert body.text.count("<script>a()</script>") == 7 and "$a<b$" in body.text
    assert len(body.select("img[src^='data:image']")) == 3 and body.select(".bt-tex + span math")
    assert not re.search("</?(m[a-z]+|span|table|style)", body.text)
