"""Programs and saved lessons rely on the public names, so each release must keep them.

public_names.json lists what the manual, the help or a released lesson shows, and nothing else.
A name leaves it only with an upgrade step in CHANGELOG.md.
"""

import inspect
import json
from pathlib import Path

import pytest

import bandit_teach as bt
from bandit_teach import exercises, online, panels, queries
from bandit_teach.panels import kit

PROMISED = json.loads(Path(__file__).with_name("public_names.json").read_text(encoding="utf-8"))
MODULES = [bt, bt.bounds, bt.data, bt.primitives, exercises, online, panels, kit, queries]
PUBLIC = {
    f"{module.__name__}.{name}": value
    for module in MODULES
    for name in module.__all__
    if callable(value := getattr(module, name))
}
COINS = bt.Bernoulli([0.5, 0.4])
LOG = bt.Log(["a", "b"] * 5, [0, 1] * 5)
RESULTS = {
    "Bernoulli": lambda: COINS,
    "Distributions": lambda: bt.Distributions([[0, 1]]),
    "Gaussian": lambda: bt.Gaussian([0, 1]),
    "LossTable": lambda: bt.LossTable([[0, 1]]),
    "Log": lambda: LOG,
    "compare": lambda: panels.compare([bt.UCB()], COINS, 10),
    "evaluate": lambda: bt.evaluate({"a": 1}, LOG),
    "explore": lambda: bt.explore(bt.RoundRobin(), COINS, 10),
    "follow_leader": lambda: online.follow_leader([[1.0]], [1.0], "squared", radius=1),
    "panel": panels.link_parabola,
    "progress": exercises.progress,
    "replay": lambda: bt.replay(bt.UCB(), LOG),
    "simulate": lambda: bt.simulate(bt.UCB(), COINS, 10),
    "simulate on a table": lambda: bt.simulate(bt.UCB(), bt.LossTable([[0, 1]])),
    "start": lambda: bt.UCB().start(2),
    "sweep": lambda: panels.sweep(lambda T: ([bt.UCB()], COINS, T), [10]),
    "trace": lambda: bt.trace(bt.UCB(), COINS, 10),
    "trace on a table": lambda: bt.trace(bt.EXP3(), bt.LossTable([[0, 1]])),
}


def arguments():
    """A panel's starting values are its lesson's to choose, and nobody builds a result by hand."""
    results = (bt.Run, bt.Runs, bt.Player, bt.Exploration, online.OnlineRun, kit.Panel, kit.Plot)
    return {
        name: [
            p.name
            if p.default is p.empty or hasattr(value, "controls")
            else f"{p.name}={p.default!r}"
            for p in inspect.signature(value).parameters.values()
            if value not in results
        ]
        for name, value in PUBLIC.items()
    }


def menus():
    return {
        f"{name.rpartition('.')[2]}({argument})": list(control.options)
        for name, value in PUBLIC.items()
        for argument, control in getattr(value, "controls", {}).items()
        if hasattr(control, "options")
    }


def test_the_names_arguments_and_defaults_are_those_promised():
    assert arguments() == PROMISED["arguments"]


def test_the_menus_have_the_options_promised():
    assert menus() == PROMISED["menus"]


def test_the_exercises_are_those_promised():
    assert sorted(exercises.names()) == PROMISED["exercises"]


@pytest.mark.parametrize("made_by", PROMISED["attributes"])
def test_a_result_has_the_attributes_promised(made_by):
    result = RESULTS[made_by]()
    assert [name for name in PROMISED["attributes"][made_by] if not hasattr(result, name)] == []


@pytest.mark.parametrize("name", [name for name in PUBLIC if not hasattr(PUBLIC[name], "controls")])
def test_shift_tab_shows_an_example(name):
    assert ">>> " in PUBLIC[name].__doc__
