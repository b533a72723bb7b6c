"""Every panel's pictures, drawn in Chromium by the panels' own script."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from panel_parts import short

import bandit_teach as bt
from bandit_teach import lessons, panels
from bandit_teach.panels import kit
from bandit_teach.panels.kit.sliders import Sliding
from bandit_teach.panels.kit.stills import renderer

pytestmark = pytest.mark.browser


def pictures_of(opened):
    """The first picture, then that of a short game, then one more for a move of each control."""
    panel = opened()
    yield panel._view.picture
    if short(opened):
        panel.set(**short(opened))
        yield panel._view.picture
    for control in panel._controls.values():
        if isinstance(control, kit.Horizon):
            continue  # it moves an axis, so the redraw is a full one
        if isinstance(control, Sliding) and hasattr(slider := control.slider, "index"):
            slider.index += -1 if slider.index else 1
        elif isinstance(control, Sliding):
            slider.value += -1 if slider.value > slider.min else 1
        elif isinstance(control, kit.Seed):
            control.widget.click()
        elif isinstance(control, kit.Moves):
            control._press(0, None)
        else:
            continue
        yield panel._view.picture


@pytest.fixture(scope="module")
def pictures():
    names = " ".join(lessons.PANELS.values()).split()
    found = {name: [*pictures_of(getattr(panels, name))] for name in names}
    arms = bt.Bernoulli({"Morning newsletter": 0.5, "Evening newsletter, with pictures": 0.4})
    return found | {"compare": [panels.compare([bt.UCB(), bt.EXP3()], arms, T=100)._view.picture]}


def awkward_figures():
    """Changes that a quick update could miss, each from the same plain figure."""

    def picture(name="a", x=(1, 2), y=(1, 2), size=9, mark=1.5, colour=0, note="b", **ranges):
        figure, style = kit.Figure(), kit.arm_style(colour)
        plot = figure.plot("x", "y", **{"y_range": (0, 3)} | ranges)
        plot.points(x, y, name, style, size, error=y)
        plot.mark_y(mark, note)
        figure.plot("x", "y", y_range=(0, 3)).bars("pq", [1, mark], style)
        return figure

    changes = {"name": "c", "x": (1, 5), "y": (), "size": 40, "mark": 2, "colour": 1, "note": ""}
    for ranges in ({}, {"x_range": (0, 6)}, {"y_range": None}):
        for key, value in [*changes.items(), ("y", (2, 9))]:
            yield from (picture(**ranges), picture(**ranges, **{key: value}))
    for x in (3, 9):
        (figure := picture()).plots[0].mark_x(x, "far")
        yield figure


def test_a_quick_update_draws_what_a_full_redraw_would(pictures):
    check = Path(__file__).with_name("redraws.js").read_text(encoding="utf-8")
    with renderer() as draw:
        page = draw({"html": "", "picture": pictures["compare"][0]}).page
        every = pictures | {"awkward": [{"figure": f.to_json()} for f in awkward_figures()]}
        results = {name: page.evaluate(check, json.dumps(each)) for name, each in every.items()}
    assert {name: result["faults"] for name, result in results.items() if result["faults"]} == {}
    assert sum(result["quick"] for result in results.values()) > len(results)


# Words outside the panel, labels over each other, and the names of ticks over a plot.
STRAYS = """(panel) => {
  const box = (each) => each.getBoundingClientRect();
  const all = (selector) => [...panel.querySelectorAll(selector)].filter((e) => box(e).width);
  const meet = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 5;
  const over = (these, those) =>
    all(these).filter((a) => all(those).some((b) => a !== b && meet(box(a), box(b))));
  const outside = all(".bt-plot text, .bt-table td").filter(
    (each) => box(each).left < box(panel).left - 1 || box(each).right > box(panel).right + 1);
  const covering = [
    ...over(".annotation text", ".annotation text"),
    ...over(".yaxislayer-above text", ".nsewdrag"),
  ];
  return [...outside, ...covering, ...all(".bt-notice")].map((each) => each.textContent);
}"""


@pytest.mark.parametrize("width", [390, 900])
def test_no_words_leave_a_panel_or_cover_others(pictures, width):
    with renderer(width) as draw:
        strays = {
            name: draw({"html": "", "picture": first}).evaluate(STRAYS)
            for name, (first, *_) in pictures.items()
        }
    assert {name: words for name, words in strays.items() if words} == {}


def test_a_picture_is_saved_from_code(tmp_path):
    opened = panels.ucb_steps(means={"<b> & $x$": 0.9, "b": 0.1})
    for kind in ("svg", "pdf"):
        opened.save(tmp_path / f"picture.{kind}")
    words = " ".join(ElementTree.parse(tmp_path / "picture.svg").getroot().itertext())
    assert opened.sentence in " ".join(words.split())
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "picture.pdf").read_bytes())) == 1
    with pytest.raises(ValueError, match=r"must end in \.svg"):
        opened.save(tmp_path / "picture.doc")
