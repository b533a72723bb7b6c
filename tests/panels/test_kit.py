"""How panels and their controls behave."""

import inspect
import subprocess
import sys
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bandit_teach as bt
from bandit_teach import lessons, panels
from bandit_teach.lessons.common import drafts
from bandit_teach.panels import kit
from bandit_teach.panels.kit import Figure, Slider, panel
from bandit_teach.simulation.game import Game

MARKUP = '<a href="x">$1 & 2$</a>'


def taking(argument):
    every = [getattr(panels, name) for name in " ".join(lessons.PANELS.values()).split()]
    return [each for each in every if argument in inspect.signature(each).parameters]


def type_into(opened, name, text):
    opened._controls[name].widget.value = text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not 0"),
        ("0.5", "not 1"),
        ("0.5, banana", "'banana' is not a number"),
        ("nan, 0.5", "'nan' is not a number"),
        ("1/0, 0.4", "'1/0' is not a number"),
        ("0,5 0,4", "decimal commas"),
        ("0,5; 0,4", "decimal commas"),
        ("0,5", "decimal commas"),
        ("50, 40", "percentages"),
        ("0.1 " * 11, "from 2 to 10"),
        ("1" * 5000, "the limit is 2,000"),
    ],
)
def test_nonsense_shows_its_message_and_the_next_good_setting_recovers(text, message):
    opened = panels.ucb_steps()
    good = opened.sentence
    type_into(opened, "means", text)
    assert message in opened.sentence
    with pytest.raises(ValueError, match=message):
        _ = opened.figure
    type_into(opened, "means", "0.7,0.5,0.3")
    assert opened.sentence == good


@pytest.mark.parametrize(
    "text", ["0.7 0.5 0.3", "[.7; .5; .3]", " 7e-1,\t0.50 , +0.3, ", "7/10,1 / 2, 30%"]
)
def test_numbers_however_they_are_typed(text):
    assert panels.ucb_steps(means=text).sentence == panels.ucb_steps().sentence


def dots(*numbers):
    figure = Figure()
    figure.plot("x", "y").points(range(len(numbers)), numbers)
    return figure, str(numbers)


def refuse():
    raise ValueError("Choose another x.")


@pytest.mark.parametrize(
    ("slip", "kind"),
    [
        (lambda: dots(1 / 0), ZeroDivisionError),
        (lambda: dots(np.nan), ValueError),
        (lambda: dots(*np.ones(2) + np.ones(3)), ValueError),  # raised in NumPy's C
        (lambda: dots(np.quantile([1], 2)), ValueError),  # raised in NumPy's Python
        (lambda: dots(int("one")), ValueError),
        (lambda: dots(1)[0], TypeError),
    ],
)
def test_a_bug_keeps_its_traceback(slip, kind):
    opened = panel("Why?", x=Slider("x", 0, 1, 0))(lambda x: dots(x) if x else slip())()
    assert opened.sentence.startswith(f"This panel failed with {kind.__name__}")
    assert opened._view.picture["traceback"].startswith("Traceback")
    with pytest.raises(kind):
        _ = opened.figure
    opened.set(x=1)
    assert (opened.sentence, opened._view.picture["traceback"]) == ("(1,)", "")


@pytest.mark.parametrize(
    ("refusal", "message"), [(refuse, "Choose another x."), (lambda: bt.UCB(-1), "alpha must be")]
)
def test_a_bad_setting_shows_only_its_message(refusal, message):
    opened = panel("Why?")(refusal)()
    assert opened.sentence.startswith(message) and not opened._view.picture["traceback"]


@pytest.mark.parametrize(
    ("control", "text", "value", "bad", "message"),
    [
        (Slider("K", 2, 10, 4), "7", 7, "7.5", "K must be a whole number from 2 to 10, not 7.5"),
        (Slider("n", 0, 100, 50, step=10), "33", 33, "101", "from 0 to 100"),
        (Slider("gap", 0, 1, 0.5), "1/3", 1 / 3, "0,3", "'0,3' is not a number"),
        (Slider("x", -1, 1, 0, step=0.5), "−0.05", -0.05, "", "'' is not a number"),
        (kit.Horizon(100, high=10**4), "10,000", 10_000, "1e5", "from 10 to 10,000"),
        (kit.Ladder("α", [0.0, 1.0, 4.0], 1.0), "1e-2", 0.01, "inf", "not a number"),
        (kit.Rate(lambda _: 0.3), "0.012345", 0.012345, "0", "from 0.0001 to 10"),
        (kit.Step(lambda _: 2000), "1,500", 1500, "2001", "from 1 to 2,000"),
    ],
)
def test_a_typed_value_is_used_exactly_or_refused(control, text, value, bad, message):
    opened = panel("Which?", x=control)(lambda x: dots(x))()
    slider = opened._controls["x"].slider
    stops = getattr(slider, "options", ())
    opened._type("x", text)
    assert opened.sentence == str((value,)) and not opened._view.notice
    assert len(getattr(slider, "options", ())) == len(stops)  # a drawn slider cannot gain a stop
    opened._type("x", bad)
    assert opened.sentence == str((value,)) and message in opened._view.notice
    if stops:  # the rung that the value borrowed comes back
        opened.set(x=control.start)
        assert slider.options == stops


def test_a_notice_stays_until_its_own_control_gets_a_value():
    controls = {name: Slider(name, 0, 10, 5) for name in ("x", "y", "z")}
    opened = panel("Which?", seed=kit.Seed(), **controls)(lambda x, y, z: dots(x, y, z))()
    opened._type("x", "11")
    opened._type("y", "many")
    both = opened._view.notice
    assert "not 11" in both and "'many' is not a number" in both and "y was not changed" in both
    opened._type("z", "7")
    opened._controls["seed"].widget.click()
    assert (opened.sentence, opened._view.notice) == ("(5, 5, 7)", both)
    opened._controls["x"].slider.value = 3
    assert "not 11" not in opened._view.notice and "'many'" in opened._view.notice
    opened._type("y", "5")
    assert not opened._view.notice


def test_a_box_of_means_shows_them_as_they_are_used_and_an_edit_keeps_the_others():
    opened = arms_played(means=[0.123456, 1 / 3, 0.5])
    assert opened._controls["means"].widget.value == "0.123456, 0.3333…, 0.5"
    type_into(opened, "means", "0.123456, 0.3333…, 0.6")
    assert opened._controls["means"]._means == (0.123456, 1 / 3, 0.6)


@given(st.floats(-1e9, 1e9).filter(lambda x: abs(x) > 1e-9), st.integers(1, 10))
def test_exact_prints_a_typed_value_whole_and_any_other_by_its_true_first_digits(x, digits):
    typed = float(f"{x:.{digits}g}")
    assert float(kit.exact(typed).replace(",", "")) == typed
    text = kit.exact(x).replace(",", "")
    if text.endswith("…"):
        assert f"{Decimal(f'{x:.12g}'):f}".startswith(text[:-1])
    else:
        assert float(text) == pytest.approx(x, rel=1e-11)


def test_a_picture_is_described_in_words():
    figure = Figure()
    plot = figure.plot("round t", "regret", "Two learners")
    plot.line([0, 1], [0, 1], "UCB")
    plot.line([0, 1], [0, 2], "A & B")
    figure.plot("arm", "pulls").bars(["a", "b"], [1, 2])
    assert figure.describe() == (
        "Two learners: a plot with round t across and regret up, showing UCB and A & B. "
        "A bar chart with arm across and pulls up."
    )


def test_help_lists_the_controls_and_the_source_is_the_function():
    assert "“arms K”: a whole number from 2 to 10." in panels.exp3_regret.__doc__
    assert "'one good arm'" in panels.exp3_regret.__doc__
    assert "def exp3_regret(" in inspect.getsource(panels.exp3_regret)
    assert inspect.signature(panels.ucb_steps).parameters["t"].default == 30


def test_a_lesson_is_loaded_when_one_of_its_panels_is_asked_for():
    script = """
import sys
from bandit_teach.panels import first_look
assert {name.split(".")[2] for name in sys.modules if name.endswith(".panels") and
        ".lessons" in name} == {"l00_start"}
assert "plotly" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert {"compare", "ucb_steps"} < {*dir(panels)}
    with pytest.raises(AttributeError, match="no panel 'ucb_bound'"):
        _ = panels.ucb_bound  # a lesson's helper


def test_the_table_lists_each_panel_once_under_its_own_lesson():
    folders = [each.parent.name for each in Path(lessons.__path__[0]).glob("*/panels.py")]
    defined = [
        (name, module)
        for module in (f"bandit_teach.lessons.{folder}.panels" for folder in folders)
        for name, each in vars(import_module(module)).items()
        if callable(each) and hasattr(each, "controls")
    ]
    listed = " ".join(lessons.PANELS.values()).split()
    assert sorted((name, getattr(panels, name).__module__) for name in listed) == sorted(defined)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ({"K": 11}, "K must be a whole number from 2 to 10, not 11"),
        ({"eta": -1}, "eta must be"),
        ({"table": "nope"}, "one good arm"),
        ({"table": [[0, 55], [0, 1]]}, "percentages"),
        ({"table": np.zeros((5, 11))}, "from 2 to 10 arms, not 11"),
        ({"colour": 1}, "no control 'colour'"),
    ],
)
def test_a_bad_starting_value_is_an_error(start, message):
    with pytest.raises(ValueError, match=message):
        panels.exp3_regret(**start)


def test_starting_values_are_exact_and_the_figure_is_the_current_picture():
    opened = panels.exp3_regret(K=3, T=123, eta=0.0789)
    bound = next(trace for trace in opened.figure.data if trace.name == "bound")
    assert bound.y[-1] == pytest.approx(np.log(3) / 0.0789 + 123 * 3 * 0.0789 / 2)
    opened.set(T=50)
    assert opened.figure.data[1].x[-1] == 50


def test_the_rate_follows_the_theorem_until_it_is_moved():
    opened = panels.hedge_rate(K=2, T=100)
    rate = opened._controls["eta"]
    opened.set(T=1000)
    assert rate.slider.value == pytest.approx(np.sqrt(8 * np.log(2) / 1000))
    rate.slider.value = 1.0
    opened.set(T=100)
    assert not rate.box.value and "At η = 1 " in opened.sentence
    rate.box.value = True
    assert rate.slider.label == "0.2354…" and "At η = 0.235" in opened.sentence


def test_k_and_the_means_keep_in_step():
    opened = panels.ucb_steps()
    opened._controls["K"].widget.value = 5
    assert opened._controls["means"].widget.value == "0.7, 0.6, 0.5, 0.4, 0.3"
    type_into(opened, "means", "0.2, 0.1")
    assert opened._controls["K"].widget.value == 2


@panel(
    "Which arms?",
    K=Slider("K", 2, 10, 3),
    rewards=kit.Choice("rewards", ["Bernoulli", "Gaussian"]),
    means=kit.Means(start=(0.7, 0.5, 0.3), count="K", rewards="rewards"),
)
def arms_played(means):
    return dots(0)[0], repr(means)


def test_k_keeps_the_readers_means_and_their_names():
    opened = arms_played(means={"a": 0.2, "b": 0.1, "c": 0.3})
    type_into(opened, "means", "0.45, 0.9, 1/3")
    for K, means, names in [
        (5, [0.45, 0.9, 1 / 3, 1 / 3, 1 / 3], ["a", "b", "c", "arm 4", "arm 5"]),
        (2, [0.45, 0.9], ["a", "b"]),
        (3, [0.45, 0.9, 1 / 3], ["a", "b", "c"]),
    ]:
        opened._controls["K"].widget.value = K
        assert opened.sentence == repr(bt.Bernoulli(means, names))


def test_means_follow_only_the_controls_that_they_are_told_of():
    def opened(**told):
        menu, means = (
            kit.Choice("kind", ["Bernoulli", "Gaussian"]),
            kit.Means(start=(0.5, 0.4), **told),
        )
        controls = {"K": Slider("K", 2, 9, 2), "n": Slider("n", 2, 9, 2), "kind": menu}
        made = panel("Which?", **controls, means=means)(lambda means: (Figure(), repr(means)))
        return made(K=4, n=3, kind="Gaussian").sentence

    assert opened(count="n", rewards="kind") == repr(bt.Gaussian([0.5, 0.45, 0.4]))
    assert opened() == repr(bt.Bernoulli([0.5, 0.4]))
    assert "'N', but none is declared" in opened(count="N")


def test_a_learner_that_is_changed_after_it_was_given_does_not_change_the_panel():
    learner = bt.EXP3(0.1)
    opened = panels.every_test(learner=learner)
    before = opened.sentence
    learner.eta = 3.0
    opened.set()
    assert opened.sentence == before != panels.every_test(learner=learner).sentence


def test_a_line_between_two_points_is_right_on_any_axis():
    plot = panels.exp3_regret(K=3, T=100, eta=0.1).plots[0]
    (bound,) = plot.select_traces({"name": "bound"})
    assert np.diff(np.log(bound.x)).max() < 0.3
    assert bound.y == pytest.approx(np.log(3) / 0.1 + np.array(bound.x) * 3 * 0.1 / 2)
    (plot,) = panels.stochastic_floor(T=1000).plots  # its axis is logarithmic
    line = plot.data[-1]
    assert line.y == pytest.approx(line.y[-1] * np.log(line.x) / np.log(1000))


def test_each_plot_stands_alone():
    opened = panels.two_grounds(T=100)
    for plot in opened.plots:
        assert [t.name for t in plot.data if t.showlegend and t.mode == "lines"] == ["UCB", "EXP3"]
        assert plot.layout.xaxis.title.text == "round t" and not plot.layout.annotations
    assert [t.y for plot in opened.plots for t in plot.data] == [t.y for t in opened.figure.data]
    opened.plots[0].data = []
    assert opened.plots[0].data


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"figure": []}, r"plots\[0\], not a list"),
        ({"path": "plot.jpg"}, "must end in"),
        ({"path": "nowhere/plot.pdf"}, "no folder nowhere"),
        ({"width": 6, "height": 4}, "width, in pixels, must be a whole number from 100"),
        ({}, "Saving a picture needs the extra `handout`. To add it"),
    ],
)
def test_saving_says_what_is_wrong(arguments, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises((ValueError, OSError, ImportError), match=message):
        panels.save(**{"figure": panels.first_look().plots[0], "path": "plot.pdf"} | arguments)


@pytest.mark.parametrize(
    "arms", [bt.Distributions([[0, 1], [0.2, 0.3]]), bt.Gaussian([0, 1], [1, 2])]
)
def test_a_box_of_means_refuses_arms_that_it_cannot_show(arms):
    with pytest.raises(ValueError, match="takes Bernoulli arms, or Gaussian arms with one σ"):
        arms_played(means=arms)


def test_a_box_of_means_refuses_means_that_change():
    with pytest.raises(ValueError, match="This panel needs fixed means"):
        arms_played(means=bt.Bernoulli([[0.2, 0.8], [0.8, 0.2]]))


WIDE = bt.Gaussian([0.5, 0.4], sigma=3)


@pytest.mark.parametrize(
    ("moves", "arms"),
    [
        ([{}], WIDE),
        ([{"means": bt.Bernoulli([0.5, 0.4])}], bt.Bernoulli([0.5, 0.4])),
        ([{"means": [0.5, 0.4]}], bt.Bernoulli([0.5, 0.4])),
        ([{"means": [0.5, 0.4]}, {"rewards": "Gaussian"}], bt.Gaussian([0.5, 0.4])),
        ([{"means": [0.5, 0.4], "rewards": "Gaussian"}], bt.Gaussian([0.5, 0.4])),
        ([{"rewards": "Bernoulli"}], bt.Bernoulli([0.5, 0.4])),
        ([{"K": 3}], bt.Gaussian([0.5, 0.4, 0.4], sigma=3)),
    ],
)
def test_gaussian_arms_last_until_others_are_given(moves, arms):
    opened = arms_played(means=WIDE)
    for values in moves:
        opened.set(**values)
    assert opened.sentence == repr(arms)
    assert ("σ = 3" in opened._controls["means"].widget.description) == ("sigma=3" in repr(arms))


def test_a_panel_of_coins_goes_on_refusing_gaussian_arms():
    opened = panel("Which?", seed=kit.Seed(), means=kit.Means())(lambda: dots(0))(means=WIDE)
    opened.set(seed=1)
    assert "not Gaussian" in opened.sentence
    type_into(opened, "means", "0.1, 0.2")
    assert opened.sentence == "(0,)"


def test_a_game_starts_from_its_opening_and_waits_while_a_setting_is_refused():
    @panel(
        "Which moves?",
        x=Slider("x", 0, 2, 1),
        seed=kit.Seed(),
        moves=kit.Moves(lambda v: {"Play": [v["x"]]}, restart_on=["seed"], start=[7]),
    )
    def game(x, moves):
        return dots(*moves) if x else refuse()

    opened = game()
    play, restart = opened._controls["moves"].widget.children
    play.click()
    opened.set(x=0)
    play.click()  # one that was already on its way
    assert play.disabled
    opened.set(x=2)
    play.click()
    assert opened.sentence == "(7, 1, 2)" and not play.disabled
    with pytest.raises(ValueError, match="seed must be"):
        opened.set(seed=-1)
    assert opened.sentence == "(7, 1, 2)"
    restart.click()
    assert opened.sentence == "(7,)"
    play.click()
    opened.set(seed=1)
    assert opened.sentence == "(7,)"


def test_stepping_never_simulates_again(monkeypatch):
    opened = [each() for each in (panels.exp3_steps, panels.ucb_steps, panels.thompson_steps)]
    monkeypatch.setattr(Game, "play", None)
    for each in opened:
        each.set(t=7)
        assert "ound 7" in each.sentence


def test_a_shorter_game_pulls_the_step_back():
    opened = panels.ucb_steps(t=150)
    opened.set(T=20)
    assert opened.sentence.startswith("Round 20 ")


def test_a_new_table_starts_a_new_game():
    opened = panels.play_bandit(moves=[0, 1])
    assert "18 of 20" in opened.sentence
    opened._controls["seed"].widget.click()
    assert "20 of 20" in opened.sentence


def test_two_openings_share_nothing():
    one, other = panels.paint_losses(), panels.paint_losses()
    before = other.sentence
    one._controls["losses"]._cells[0, 0].click()
    other.set()
    assert one.sentence != before == other.sentence


@pytest.mark.parametrize("opened", taking("table"), ids=lambda each: each.__name__)
def test_the_readers_table_goes_into_every_panel_as_text(opened):
    table = pd.DataFrame({MARKUP: [0.1, 0.9, 0.2, 0], "2024-01-01": [0.5] * 4})
    figure = opened(table=table).figure.to_json()
    assert "<a href" not in figure.replace("\\u003c", "<")


@pytest.mark.parametrize("opened", taking("means"), ids=lambda each: each.__name__)
def test_the_readers_counts_go_into_every_panel_as_text(opened):
    arms = bt.Bernoulli.from_counts([1, 2], [3, 3], [MARKUP, "b"])
    short = {"T": opened.controls["T"].ends()[0]} if "T" in opened.controls else {}
    figure = opened(means=arms, **short).figure.to_json()
    assert "<a href" not in figure.replace("\\u003c", "<")


def test_without_numba_the_horizons_are_shorter(monkeypatch):
    from bandit_teach.panels.kit import Horizon

    monkeypatch.setenv("BANDIT_TEACH_PATH", "numpy")
    assert (Horizon(10**6).rungs[-1], Horizon(10**6).start) == (10_000, 10_000)


@pytest.mark.parametrize(
    ("seconds", "small", "drawn"),
    [
        (1, None, ["ad", "abcd"]),
        (0.01, None, ["abcd"]),
        (0.01, "b", ["b", "abcd"]),
        (0.01, "z", ["z", "abcd"]),
        (0, "b", ["abcd"]),  # it was remembered
    ],
)
def test_a_rough_picture_comes_first_unless_the_rest_is_quick(seconds, small, drawn, monkeypatch):
    played = []
    monkeypatch.setattr(drafts, "time", SimpleNamespace(perf_counter=lambda: seconds * len(played)))
    pictures = [*drafts.rough_first(played.append, "abcd", lambda r: ("".join(r), "all"), small)]
    assert pictures == [*((each, drafts.DRAFT) for each in drawn[:-1]), (drawn[-1], "all")]
    assert sorted(played) == sorted({*"abcd", *drawn[0]})
