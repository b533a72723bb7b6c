"""A panel's Python call and its link draw the same picture again, and are read only as data."""

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from ipywidgets import Button
from panel_parts import descendants, extremes, short

import bandit_teach as bt
from bandit_teach import panels
from bandit_teach.panels import kit
from bandit_teach.panels.kit.calls import read_values

PANELS = {name: getattr(panels, name) for name in dir(panels) if name != "kit"}
PANELS = {name: each for name, each in PANELS.items() if hasattr(each, "controls")}


def one_of_each_kind():
    """For each class of control, the panel with the fewest others. And every game."""
    chosen = {}
    for name in sorted(PANELS, key=lambda name: -len(PANELS[name].controls)):
        for control in PANELS[name].controls.values():
            chosen[name if isinstance(control, kit.Moves) else type(control)] = name
    return sorted({*chosen.values(), "ucb_steps"})


def picture(panel):
    assert not panel._view.picture["error"]
    return panel._view.picture


def call(panel):
    return picture(panel)["call"]


def follow(panel, query):
    """As view.js does. Returns the notice."""
    panel._answer(None, {"link": query}, [])
    return panel._view.notice


def assert_reproduced(panel, opened):
    assert picture(eval(call(panel)["python"], {"panels": panels, "bt": bt})) == picture(panel)
    if not call(panel)["own"]:
        other = opened(**short(opened))
        assert follow(other, call(panel)["query"]) == ""
        assert picture(other) == picture(panel)


@pytest.mark.parametrize("name", one_of_each_kind())
def test_every_kind_of_control_is_reproduced(name):
    opened = PANELS[name]
    panel = opened(**short(opened))
    assert_reproduced(panel, opened)
    for key, control in opened.controls.items():
        if not isinstance(control, kit.Horizon):
            usual = panel._settings
            panel.set(**{key: list(extremes(control))[:2][-1]})
            if panel._failure:
                panel.set(**usual)
    for button in [part for part in descendants(panel) if isinstance(part, Button)][:4]:
        if button.description != "Start again":
            button.click()
    assert call(panel)["own"] == []
    assert_reproduced(panel, opened)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("ucb_steps", {"means": {"it's": 1 / 3, '"); 1 / 0 #&=%+é': 0.1}, "alpha": 0.123456789}),
        ("ucb_steps", {"means": "1/3, 2/3", "seed": 2**60 + 1}),
        ("ucb_regret", {"means": bt.Gaussian([1, -2.5], 0.3, ["a", "b"]), "T": 100}),
        ("ucb_regret", {"means": [1, -2.5], "rewards": "Gaussian", "T": 100}),
        ("exp3_regret", {"table": np.eye(3), "eta": 0.37}),
        ("exp3_debugger", {"estimate": "(l / w) * drawn", "T": 200}),
        ("study_size", {"means": [0.9, 0.1]}),
        ("closed_loop", {"query": "None"}),
        ("closed_loop", {"query": "1984"}),
    ],
)
def test_awkward_values_are_reproduced(name, values):
    assert_reproduced(PANELS[name](**values), PANELS[name])


def test_the_readers_own_data_is_called_by_its_variable(monkeypatch):
    table = np.random.default_rng(0).random((200, 2))
    unnamed = call(panels.exp3_regret(table=table))
    assert "table=..." in unnamed["python"]
    assert unnamed["missing"] == unnamed["own"] == ["table"]

    shell = InteractiveShell(user_ns={"_": table, "mine": table})
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    panel = panels.exp3_regret(table=table)
    assert "table=mine" in call(panel)["python"]
    assert "table" not in call(panel)["query"]
    panel.set(table="change of leader")
    assert call(panel)["own"] == []


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("T=100&alpha=99", "alpha must be a finite number from 0 to 4, not 99"),
        ("alpha=1&alpha=2", "alpha is given twice"),
        ("T=100&speed=2", "no control 'speed'"),
        ("alpha=0,5", "alpha: '0,5' is not a number"),
        ("T=100&means=[2,3]&seed=1", "'means' is wrong"),
        ("means=[2,-1]&rewards=Gaussian&t=0&seed=1", "'t' is wrong"),
        ("means=[{1},b'',...]", "{1}"),
        ("seed=", "seed: '' is not a number"),
        ("alpha=__import__('os').mkdir('ran')", "is not a number"),
        ("means=[__import__('os').mkdir('ran')]", "is not a number"),
        pytest.param("means=" + "[" * 5000, "'means' is wrong", id="deep"),
        pytest.param("means=" + "1," * 20_000, "the limit is 20,000", id="long"),
    ],
)
def test_a_bad_value_is_named_and_the_panel_is_as_usual(query, named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    panel = panels.ucb_steps(alpha=0.5, T=200, t=30)
    usual = picture(panel)
    assert named in follow(panel, query)
    assert picture(panel) == usual
    assert list(tmp_path.iterdir()) == []


def test_a_link_may_give_only_some_values():
    panel = panels.ucb_steps(T=200)
    assert follow(panel, "K=5") == ""
    assert picture(panel) == picture(panels.ucb_steps(T=200, K=5))


def test_values_are_read_as_people_type_them():
    typed = {"alpha": "1/4", "T": "1,000", "means": "0.5,0.4", "seed": "7"}
    read = read_values(typed.items(), panels.ucb_steps.controls)
    assert picture(panels.ucb_steps(**read)) == picture(
        panels.ucb_steps(alpha=0.25, T=1000, means=[0.5, 0.4], seed=7)
    )
