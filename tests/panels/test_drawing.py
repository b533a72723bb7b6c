"""Every panel's pictures, drawn in Chromium by the panels' own script."""

import json
import re
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import pytest
from drawing import renderer
from panel_parts import short
from PIL import Image
from pypdf import PdfReader

import bandit_teach as bt
from bandit_teach import lessons, panels
from bandit_teach.panels import kit
from bandit_teach.panels.kit.sliders import Sliding
from bandit_teach.panels.kit.stills import drawing_page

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


def test_a_plot_is_edited_and_saved_at_the_chosen_size(tmp_path):
    figure = panels.exp3_regret(T=100).plots[0]
    figure.add_scatter(x=[1, 100], y=[1, 10], name="mine").update_layout(title="My <title>")
    for kind in ("svg", "pdf", "png"):
        panels.save(figure, tmp_path / f"plot.{kind}", width=480, height=320)
    svg = ElementTree.parse(tmp_path / "plot.svg").getroot()
    assert (svg.get("width"), svg.get("height")) == ("480", "320")
    assert {"My <title>", "mine", "bound", "EXP3, mean", "round t", "regret"} < {*svg.itertext()}
    (sheet,) = PdfReader(tmp_path / "plot.pdf").pages
    assert [*sheet.mediabox[2:]] == pytest.approx([360, 240], abs=1)  # in points
    assert "round t" in sheet.extract_text()
    with Image.open(tmp_path / "plot.png") as image:
        assert image.size == (480, 320)
    assert figure.layout.width is None


RANGES = """async (figure) => {
  const box = await Plotly.newPlot(document.createElement("div"), JSON.parse(figure));
  return [box.layout.xaxis.range, box.layout.yaxis.range];
}"""


def test_an_axis_of_a_plain_plot_fits_its_data_on_either_scale():
    def marked():
        figure, ends = kit.Figure(), {"x_range": (0, 1000), "y_range": (0, 500)}
        plot = figure.plot("t", "regret", **ends)
        plot.line([1, 1000], [1, 400], "curve")
        plot.bound([1, 1000], [10, 10**6], "bound")
        plot.mark_x(600, "switch")
        plot.mark_y(300, "level")
        plot.note(800, 200, "here")
        return figure, ""

    (figure,) = kit.panel("Which?")(marked)().plots
    with drawing_page() as page:
        (_, right), (_, top) = page.evaluate(RANGES, figure.to_json())
        assert 1000 <= right < 1200 and top == 500  # the bound does not flatten the curve
        figure.update_xaxes(type="log").update_yaxes(type="log")
        x, y = page.evaluate(RANGES, figure.to_json())
        assert [*x, *y] == pytest.approx([0, 3, 0, 6], abs=0.5)


# A slider as ipywidgets marks it up, and a model that gives one picture after another.
LIVE = """async ([markup, plotly, pictures]) => {
  const module = { exports: {} };
  new Function("module", "exports", plotly)(module, module.exports);
  banditTeach.loaded(module.exports);
  delete banditTeach.loaded;
  const panel = document.querySelector(".bt-panel"), listeners = {};
  panel.innerHTML = `${markup}<div></div>`;
  const el = panel.lastChild, state = { picture: pictures[0] };
  const model = { get: (name) => state[name], on: (event, f) => (listeners[event] = f), send() {} };
  await view.default.render({ model, el });
  for (const [i, picture] of pictures.entries()) {
    state.picture = picture;
    if (i) listeners["change:picture"]();
    while (!(el.dataset.drawn > i)) await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return [...panel.querySelectorAll(".bt-loss, .bt-notice, .bartext")].map((e) => e.textContent);
}"""
SLIDER = """<div class="widget-slider"><label class="widget-label">x</label>
<div class="noUi-handle" role="slider"></div><div class="widget-readout">1</div></div>"""


@pytest.mark.parametrize(
    ("internals", "losses"),
    [
        ([], []),
        (["widget-readout", "_fullLayout"], ["ipywidgets", "plotly"]),
        (["widget-slider", "plotly_transitioning"], ["ipywidgets", "plotly"]),
    ],
)
def test_a_panel_works_without_the_internals_that_it_uses(internals, losses):
    def bar(x):
        figure = kit.Figure()
        figure.plot("arm", "x", y_range=(0, 5)).bars(["a"], [x], digits="d")
        return figure, ""

    opened = kit.panel("Which?", x=kit.Slider("x", 1, 3, 1))(bar)
    texts = [SLIDER, (files("plotly") / "package_data/plotly.min.js").read_text(encoding="utf-8")]
    for internal in internals:
        texts = [text.replace(internal, "renamed") for text in texts]
    with drawing_page() as page:
        pictures = [opened(x=x)._view.picture for x in (1, 2, 3)]
        notice, height, *messages = page.evaluate(LIVE, [*texts, pictures])
    assert (notice, height) == ("", "3")
    assert [re.match(r"With this version of (\w+)", each)[1] for each in messages] == losses
