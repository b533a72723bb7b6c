"""Every control of every panel: at each end of its range, through each option, and typed into."""

import inspect
import json
import random
import re
from decimal import Decimal

import ipywidgets as widgets
import pytest
from panel_parts import LONGEST, descendants, extremes, short

from bandit_teach import lessons, panels
from bandit_teach.panels import kit
from bandit_teach.panels.kit.sliders import Sliding

NAMES = " ".join(lessons.PANELS.values()).split()

# The only settings in range that a panel may refuse.
REFUSALS = {
    "play_learner": "Trust at least one expert",
}
# A result may be rounded. In the first rounds, these results are the control's value times 1.
RESULTS_EQUAL_TO_A_CONTROL = {("filter_steps", "rate"), ("lin_ucb_steps", "radius")}


def having(kind):
    return [
        name
        for name in NAMES
        if any(isinstance(control, kind) for control in getattr(panels, name).controls.values())
    ]


def picture(panel):
    return panel._view.picture


def assert_drawn(panel, setting):
    shown = picture(panel)
    assert not shown["error"], (setting, shown["traceback"] or shown["error"])
    assert json.loads(shown["figure"])["data"] or shown["rows"], setting
    words = " ".join([shown["sentence"], *(cell for row in shown["rows"] for cell in row)])
    assert shown["sentence"] and not re.search(r"\b(nan|NaN|inf|Infinity|None|np)\b", words), (
        setting,
        words,
    )


def assert_drawn_or_refused(name, panel, setting):
    if name not in REFUSALS or not re.match(REFUSALS[name], picture(panel)["error"]):
        assert_drawn(panel, setting)


def on_show(panel, given):
    """The values that a reader would copy from the controls."""
    values = dict(given)
    for name, control in panel._controls.items():
        if isinstance(control, kit.Rate) and control.box.value:
            values[name] = None
        elif isinstance(control, Sliding):
            values[name] = control.slider.value
        elif isinstance(control, kit.Means):
            values[name] = control._shown[control.widget.value]
        elif isinstance(control, kit.Moves):
            values[name] = control.moves
        elif isinstance(control, kit.Seed):
            values[name] = control.seed
        elif isinstance(control, kit.Choice | kit.Toggle | kit.Text):
            values[name] = control.widget.value
    return values


def buttons(widget):
    return [each for each in descendants(widget) if isinstance(each, widgets.Button)]


@pytest.mark.parametrize("name", NAMES)
def test_opens_as_a_valid_figure_with_a_question_and_named_axes(name):
    panel = getattr(panels, name)()
    assert_drawn(panel, "as it opens")
    figure = panel.figure  # plotly validates every attribute here
    assert all(axis.title.text for axis in figure.select_xaxes()) or not figure.data
    assert all(axis.title.text for axis in figure.select_yaxes()) or not figure.data
    plots = panel.plots
    assert len(plots) == len([*figure.select_xaxes()]) or not figure.data
    for plot, shown in zip(plots, figure.select_xaxes(), strict=False):
        names = {trace.name for trace in figure.data if trace.yaxis == shown.anchor} - {""}
        assert plot.layout.xaxis.title.text == shown.title.text and plot.layout.yaxis.title.text
        assert sum(trace.showlegend for trace in plot.data) >= len(names)
    question, *_ = text = panel._repr_mimebundle_()["text/plain"].splitlines()
    assert question.endswith("?") and text[-1] == panel.sentence
    assert re.search(r"\d", "".join(text)), "nbval has no number to compare"


@pytest.mark.parametrize("name", NAMES)
def test_each_control_draws_at_its_extremes_and_between_its_rungs(name):
    opened = getattr(panels, name)
    for key in opened.controls:
        panel = opened(**short(opened))
        control = panel._controls[key]
        for value in extremes(control):
            panel.set(**{key: value})
            assert_drawn(panel, (key, value))
        if isinstance(control, Sliding):
            low, high = control.slider.value, control.start or control.ends()[0]
            between = 0.13 * low + 0.87 * high
            between = int(between) if control.is_whole() else float(f"{between:.4g}")
            between = min(between, getattr(control.slider, "max", between))
            panel._type(key, f"{between:,}")
            assert_drawn(panel, (key, between))
            assert (control.slider.value, panel._view.notice) == (between, ""), key


@pytest.mark.parametrize("name", NAMES)
def test_after_any_moves_it_shows_what_a_fresh_one_with_those_values_shows(name):
    opened, rng = getattr(panels, name), random.Random(name)
    panel, given = opened(**short(opened)), {}
    controls = panel._controls
    for end in (-1, 0):  # all high, then all low, from which the later moves are quick
        given = {key: extremes(control)[end] for key, control in controls.items()}
        panel.set(**given)
        assert_drawn_or_refused(name, panel, given)
    for key in rng.sample(2 * [*controls], 2 * len(controls)):
        if isinstance(controls[key], kit.Moves):
            rng.choice(buttons(controls[key].widget)[:-1] or buttons(controls[key].widget)).click()
        else:
            is_horizon = isinstance(controls[key], kit.Horizon)
            options = [] if is_horizon else extremes(controls[key])
            given[key] = rng.choice([*options, short(opened).get(key, controls[key].start)])
            panel.set(**{key: given[key]})
        assert_drawn_or_refused(name, panel, (key, given))
    values = on_show(panel, given)
    assert picture(panel) == picture(opened(**values)), values


@pytest.mark.parametrize("name", having(kit.Moves))
def test_a_game_plays_to_its_end_and_starts_again_as_it_opened(name):
    panel, rng = getattr(panels, name)(), random.Random(name)
    first = picture(panel)
    game = next(each for each in panel._controls.values() if isinstance(each, kit.Moves))
    for _ in range(45):
        *offered, restart = buttons(game.widget)
        if not (offered := [button for button in offered if not button.disabled]):
            break
        before, button = game.moves, rng.choice(offered)
        button.click()
        assert_drawn(panel, (game.moves, button.description))
        assert len(game.moves) > len(before)
    assert picture(panel) != first
    restart.click()
    assert picture(panel) == first


@pytest.mark.parametrize("name", [n for n in having(kit.Seed) if n not in having(kit.Moves)])
def test_the_draws_hold_still_until_the_button_is_pressed(name):
    opened = getattr(panels, name)
    panel = opened(**short(opened))
    first = picture(panel)
    panel.set()
    assert picture(panel) == first
    next(c for c in panel._controls.values() if isinstance(c, kit.Seed)).widget.click()
    assert_drawn(panel, "a new seed")
    assert picture(panel) != first


def long_horizons():
    for name in having(kit.Horizon):
        for key, control in getattr(panels, name).controls.items():
            if isinstance(control, kit.Horizon) and control.rungs[-1] > LONGEST:
                yield name, key, control.rungs[-1]


@pytest.mark.parametrize(("name", "key", "T"), [*long_horizons()])
def test_the_longest_horizon_draws(name, key, T):
    assert_drawn(getattr(panels, name)(**{key: T}), T)


def words_on_show(panel):
    """The sentence, the table's cells, the plots' labels and the controls' words, by place."""
    shown = picture(panel)
    figure = json.loads(shown["figure"] or '{"data": [], "layout": {}}')
    layout = figure["layout"]
    lists = {
        "words": [shown["sentence"], shown["description"]],
        "notes": [note["text"] for note in layout.get("annotations", [])],
        **{f"row {i}": row for i, row in enumerate(shown["rows"])},
        **{key: layout[key].get("ticktext", []) for key in layout if "axis" in key},
        **{f"trace {i}": trace.get("text", []) for i, trace in enumerate(figure["data"])},
    }
    for key in ("description", "label", "value"):
        lists[key] = [getattr(widget, key, "") for widget in descendants(panel)]
    return {
        (where, i): text
        for where, texts in lists.items()
        for i, text in enumerate(texts)
        if isinstance(text, str)
    }


def roundings(panel, value):
    """Each number on show that is `value` rounded, by its place and the words just before it."""
    found = {}
    for place, text in words_on_show(panel).items():
        for number in re.finditer(r"((?>(?:\d[\d,]*)?\d(?:\.\d+)?(?:e[-+]\d+)?))(%?)(?!…)", text):
            printed = Decimal(number[1].replace(",", "")).scaleb(-2 if number[2] else 0)
            error = abs(abs(Decimal(str(value))) - printed)
            if 0 < error <= Decimal(5).scaleb(printed.as_tuple().exponent - 1):
                before = re.sub(r"\d[\d.,]*", "#", re.sub("[-−]", "", text[: number.start()]))
                found[place, before[-12:]] = printed, f"{place[0]}: {text}"
    return found


def awkward_values(control, rng):
    """Values with many digits, from three parts of the control's range."""
    if isinstance(control, kit.Numbers):
        first, second, *others = getattr(control.start, "means", control.start)
        for share in (0.93, 0.8, 0.6):  # their sum stays the same, as weights need
            value = round((first + second) * (share + 0.02 * rng.random()), 8)
            yield value, [value, round(first + second - value, 8), *others]
    else:
        stops = [stop for _, stop in control.slider.options]
        for place in (0.2, 0.5, 0.8):
            low, high = stops[int(place * (len(stops) - 1)) :][:2]
            value = float(f"{rng.uniform(low, high):.8g}")
            yield value, value


def fractional(name):
    """The arguments of a panel that take numbers other than whole ones."""
    return [
        key
        for key, control in getattr(panels, name).controls.items()
        if isinstance(control, kit.Numbers)
        or (isinstance(control, Sliding) and not control.is_whole())
    ]


@pytest.mark.parametrize("name", [name for name in NAMES if fractional(name)])
def test_no_sentence_or_label_rounds_a_typed_value(name):
    """A result may lie near one typed value by chance, but not near three in the same place."""
    opened, rounded = getattr(panels, name), []
    start = {key: each.start for key, each in opened.controls.items()} | short(opened)
    panel = opened(**start)
    for key in fractional(name):
        control = panel._controls[key]
        if isinstance(control, Sliding):  # in any branch of the code
            rounded += re.findall(rf"\{{{key}:[^}}]+\}}", inspect.getsource(opened))
        trials, suspects = [], set()
        for value, setting in list(awkward_values(control, random.Random(key))):
            panel.set(**start | {key: setting})
            trials.append(roundings(panel, value))
            if not (suspects := set(trials[0]).intersection(*trials)):
                break
        for place in suspects:
            follows = len({trial[place][0] for trial in trials}) > 1
            if follows and (name, key) not in RESULTS_EQUAL_TO_A_CONTROL:
                rounded.append(f"{key} = {value} in {trials[-1][place][1]}")
    assert not rounded, "Print these with kit.exact:\n" + "\n".join(rounded)
