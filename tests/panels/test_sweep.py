import io
from functools import partial
from itertools import count

import numpy as np
import pytest
from scipy import stats
from tqdm import tqdm

import bandit_teach as bt
from bandit_teach.panels import sweep, sweeps
from bandit_teach.simulation import show_progress

SURE = bt.Bernoulli([1, 0])  # explore-then-commit's regret here is m


class Always:
    def __init__(self, K, rng, arm):
        self.choose, self.learn = lambda t: arm, lambda *_: None


def lines(result):
    return {trace.name: (list(trace.x), list(trace.y)) for trace in result.figure.data}


def test_equal_runs_have_no_error():
    def game(m):
        return [bt.ExploreThenCommit(m)], bt.Gaussian([0.9, 0.6], 0.001), 200

    assert sweep(game, [7, 50], runs=200).table["standard error"].tolist() == [0, 0]


def test_the_table_and_the_plot_hold_the_simulations_numbers():
    def game(gap):
        return [bt.UCB(), bt.Thompson()], bt.Bernoulli([0.8, 0.8 - gap]), 60

    result = sweep(game, np.array([0.4, 0.1]), runs=9, seed=3)
    table = result.table
    assert list(table)[:4] == ["gap", "learner", "mean", "standard error"]
    assert table["gap"].tolist() == [0.4, 0.4, 0.1, 0.1]
    finals = [bt.simulate(bt.Thompson(), *game(gap)[1:], 9, 3).pseudo_regret for gap in (0.1, 0.4)]
    assert table["mean"][[3, 1]].tolist() == pytest.approx(np.mean(finals, axis=1))
    drawn = result.figure.data[1]
    assert (drawn.name, drawn.x) == ("Thompson", (0.1, 0.4))
    assert drawn.y == pytest.approx(np.mean(finals, axis=1))
    assert drawn.error_y.array == pytest.approx(stats.sem(finals, axis=1))
    assert result.figure.layout.xaxis.title.text == "gap"
    assert result.figure.layout.yaxis.title.text == "mean pseudo-regret"


@pytest.mark.parametrize(
    ("learners", "expected"),
    [
        (lambda m: {f"m = {m}": bt.ExploreThenCommit(m)}, {"m = …": [1, 10]}),
        (
            lambda m: [bt.ExploreThenCommit(m), bt.ExploreThenCommit(1)],
            {"ExploreThenCommit(m=…)": [1, 10], "ExploreThenCommit(m=1)": [1, 1]},
        ),
        (
            lambda m: [bt.ExploreThenCommit(m), bt.ExploreThenCommit(11 - m)],
            {"ExploreThenCommit(m=…) (1)": [1, 10], "ExploreThenCommit(m=…) (2)": [10, 1]},
        ),
        (lambda m: [partial(Always, arm=m // 10)], {"Always(arm=…)": [0, 30]}),
        (lambda m: {"few" if m < 5 else "many": bt.ExploreThenCommit(m)}, {"few / many": [1, 10]}),
        (
            lambda m: dict(
                [("a", bt.ExploreThenCommit(m)), ("b", bt.ExploreThenCommit(2))][
                    :: 1 if m < 5 else -1
                ]
            ),
            {"a": [1, 10], "b": [2, 2]},
        ),
    ],
)
def test_each_learner_makes_one_line_whatever_its_labels(learners, expected):
    result = sweep(lambda m: (learners(m), SURE, 30), [1, 10], runs=2)
    assert lines(result) == {name: ([1, 10], y) for name, y in expected.items()}
    assert len({trace.line.color for trace in result.figure.data}) == len(expected)


def test_a_game_is_played_before_the_next_one_changes_its_learner():
    settings = {}

    def player(K, rng):
        return Always(K, rng, settings["arm"])

    def game(arm):
        settings["arm"] = arm
        return [player], SURE, 7

    assert sweep(game, [0, 1], runs=2).table["mean"].tolist() == [0, 7]


def test_horizons_on_logarithmic_axes():
    def game(T):
        return {"<b>bad</b>": partial(Always, arm=1), "good": partial(Always, arm=0)}, SURE, T

    result = sweep(game, range(10, 31, 20), runs=2, log_x=True, log_y=True)
    assert lines(result)["&lt;b&gt;bad&lt;/b&gt;"] == ([10, 30], [10, 30])
    assert result.figure.layout.xaxis.type == result.figure.layout.yaxis.type == "log"
    assert "lowest at T = 10 (10.0 ± 0.0) and highest at T = 30 (30.0" in result.sentence
    assert "0 or less" in result.sentence


def test_named_values_tables_of_losses_and_full_information():
    tables = {"short": [[0, 1]], "tie": [[1, 1]] * 3}
    result = sweep(lambda mean: ([bt.FollowTheLeader()], tables[mean]), tables, runs=2)
    assert lines(result) == {"follow the leader (sees every arm)": ([0, 1], [0.5, 0])}
    assert result.figure.layout.xaxis.ticktext == ("short", "tie")
    assert result.table["mean (value)"].tolist() == ["short", "tie"]
    assert result.figure.layout.yaxis.title.text == "mean regret"


def test_one_bar_counts_the_games(monkeypatch):
    text, inner_bars = io.StringIO(), []
    shown = partial(tqdm, None, "", file=text, disable=False, mininterval=0, miniters=1)
    monkeypatch.setattr(sweeps, "progress", shown)

    def game(m):
        inner_bars.append(show_progress.get())
        return [bt.ExploreThenCommit(m), bt.UCB()], SURE, 9

    sweep(game, [1, 2, 3], runs=2)
    assert all(f" {done}/6 " in text.getvalue() for done in range(1, 7))
    assert inner_bars == [False] * 3 and show_progress.get()


def fine(m):
    return [bt.ExploreThenCommit(m)], SURE, 9


@pytest.mark.parametrize(
    ("game", "values", "options", "message"),
    [
        (fine(1), [1], {}, "a function of one value"),
        (lambda: fine(1), [1], {}, "a function of one value"),
        (fine, 5, {}, "must be a list"),
        (fine, [], {}, "from 1 to 1,000"),
        (fine, count(1), {}, "from 1 to 1,000"),
        (fine, [1, 0], {"log_x": True}, "above 0, not 0"),
        (fine, [1], {"runs": 1}, "at least 2"),
        (fine, [1, 2.5], {}, r"whole number[\s\S]*at m = 2.5"),
        (lambda m: None, [1], {}, "must return learners, environment, T"),
        (lambda m: (bt.UCB(), SURE, 9), [1], {}, "a list or a dict"),
        (lambda m: ([bt.UCB()] * m, SURE, 9), [1, 2], {}, "always return 1 learner"),
        (lambda m: ([bt.UCB(m)], [0.5, 0.4], 9), [1], {}, r"such as bt\.Bernoulli"),
    ],
)
def test_bad_requests(game, values, options, message):
    with pytest.raises(ValueError, match=message):
        sweep(game, values, **options)
