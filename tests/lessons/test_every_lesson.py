"""What holds for the text of every lesson and of the deck, in the browser edition too."""

import ast
import re
from itertools import pairwise
from pathlib import Path

import jupytext
import pytest
from panel_parts import descendants

from bandit_teach import panels
from bandit_teach.panels import kit
from bandit_teach.panels.kit.sliders import LONGEST_WITHOUT_NUMBA, Sliding

ROOT = Path(__file__).parents[2]
SOURCES = sorted(ROOT.glob("notebooks/src/*.md"))
each_source = pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
NO_CONTROLS = {"compare", "sweep", "save", "gallery"}
# "Raise **T** to 10,000" gives the verb, the control and what follows it.
ASKED = re.compile(
    r"\b(slide|drag|raise|lower|set|press|tick) \*\*(.+?)\*\*(?=(.{0,30}))", re.IGNORECASE
)


def calls(cell):
    """The panels that a cell opens, with those arguments that are plain numbers."""
    is_plain_python = cell.cell_type == "code" and not re.search(r"^[%!]|\?$", cell.source, re.M)
    for node in ast.walk(ast.parse(cell.source if is_plain_python else "")):
        match node:
            case ast.Call(ast.Attribute(ast.Name("panels"), name)) if name not in NO_CONTROLS:
                numbers = [k for k in node.keywords if re.fullmatch(r"[\d.*\s]+", text_of(k))]
                yield getattr(panels, name), {k.arg: eval(text_of(k)) for k in numbers}


def text_of(keyword):
    return ast.unparse(keyword.value)


def instructions(source):
    """Each instruction that stands just before a panel, with that panel and its arguments."""
    for before, cell in pairwise(jupytext.read(source).cells):
        for opened, given in list(calls(cell))[-1:]:
            for paragraph in before.source.split("\n\n"):
                for verb, label, rest in ASKED.findall(" ".join(paragraph.split())):
                    yield verb.lower(), label, rest, paragraph, opened, given


def range_in_the_browser(control):
    low, high = control.ends()
    return low, min(high, LONGEST_WITHOUT_NUMBA) if isinstance(control, kit.Horizon) else high


def test_the_instructions_are_found():
    found = [each[:2] for each in instructions(ROOT / "notebooks/src/06_ucb.md")]
    assert {("raise", "T"), ("tick", "logarithmic time axis"), ("press", "Next")} <= {*found}


@each_source
def test_no_result_stands_under_a_prediction(source):
    for cell, following in pairwise(jupytext.read(source).cells):
        if "**Predict.**" in cell.source:
            assert cell.source.endswith("</details>"), cell.source
            assert following.cell_type == "markdown", cell.source


@each_source
def test_a_control_named_before_a_panel_is_on_that_panel(source):
    for _, named, _, _, opened, given in instructions(source):
        labels = ["▶ Bring to life", "Next", "Back"]
        labels += [getattr(control, "label", "") for control in opened.controls.values()]
        if not any(named in label for label in labels):  # a game's buttons exist once it is open
            labels += [getattr(each, "description", "") for each in descendants(opened(**given))]
        assert any(named in label for label in labels), (opened.__name__, named)


@each_source
def test_every_panel_opens_within_the_browsers_limits(source):
    for cell in jupytext.read(source).cells:
        for opened, given in calls(cell):
            for name, control in opened.controls.items():
                if isinstance(control, kit.Horizon):
                    start = given.get(name, control.start)
                    assert start <= LONGEST_WITHOUT_NUMBA, (opened.__name__, name)


@each_source
def test_a_slider_can_go_where_the_text_sends_it_in_the_browser_too(source):
    for verb, named, rest, paragraph, opened, given in instructions(source):
        sliders = {
            name: control
            for name, control in opened.controls.items()
            if isinstance(control, Sliding) and not isinstance(control, kit.Step)
            if f" {named} " in f" {control.label} "
        }
        if not sliders or "browser" in paragraph:  # such a paragraph explains the difference
            continue
        name, control = next(iter(sliders.items()))
        (low, high), start = range_in_the_browser(control), given.get(name, control.start)
        about = opened.__name__, verb, named, rest
        if target := re.match(r" (?:down |up |back )?to \$?(\d[\d,]*(?:\.\d+)?)", rest):
            assert low <= float(target[1].replace(",", "")) <= high, about
        if verb == "raise" or re.match(r" (to the (far )?right|all the way)", rest):
            assert start is None or start < high, about
        if verb == "lower":
            assert start is None or start > low, about
        if (low, high) != control.ends():
            assert not re.match(r" (to the far right|all the way)", rest), about  # name the number


def test_no_text_depends_on_the_light_theme():
    reversed_in_the_dark = r"\b(darker|darkest|lighter|lightest|paler|black(?! friday)|white)\b"
    for path in [*SOURCES, *ROOT.glob("bandit_teach/lessons/*/panels.py")]:
        text = path.read_text(encoding="utf-8")
        assert not re.findall(reversed_in_the_dark, text, re.IGNORECASE), path
