from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy import stats

import bandit_teach as bt
from bandit_teach.panels import compare, kit

COINS = bt.Bernoulli([0.7, 0.4], ["<b>a</b>", "b"])


def test_the_table_holds_the_simulations_numbers():
    table = compare([bt.UCB(), bt.EXP3(), bt.Thompson()], COINS, 200, 30, seed=4).table
    runs = bt.simulate(bt.EXP3(), COINS, 200, 30, seed=4)
    regret = runs.pseudo_regret
    assert table.loc["EXP3"].tolist() == pytest.approx(
        [
            regret.mean(),
            regret.std(ddof=1) / 30**0.5,
            *np.percentile(regret, [10, 50, 90, 100]),
            (800 * np.log(2)) ** 0.5,
            *runs.pulls.mean(axis=0),
        ]
    )
    assert table["bound"]["UCB"] == pytest.approx(20 * np.log(200) / 0.3 + 1.5)
    assert table["bound"]["Thompson"] == np.inf


def test_only_the_bounds_that_apply():
    table = bt.LossTable([[0, 1]] * 8)
    bounds = compare([bt.UCB(), bt.Hedge(1), bt.TsallisINF()], table).table["bound"]
    assert bounds.tolist() == pytest.approx([np.inf, np.log(2) + 1, 17])
    assert compare([bt.UCB()], bt.Gaussian([0, 1], 2), 9).table["bound"].tolist() == [np.inf]
    changed = type("Changed", (bt.UCB,), {"learn": lambda self, arm, reward: None})
    assert compare([changed()], COINS, 9).table["bound"].tolist() == [np.inf]


def test_alike_learners_get_names_and_styles_of_their_own():
    rule = bt.IndexRule(lambda mean, count, t: mean)
    result = compare([bt.UCB(1), bt.UCB(2), rule, rule], COINS, 20)
    assert list(result.runs) == ["UCB(alpha=1)", "UCB(alpha=2)", "your rule (3)", "your rule (4)"]
    lines = [trace.line.color for trace in result.figure.data if trace.showlegend]
    assert len(set(lines)) == 4


def test_ten_learners_have_ten_colours_and_the_courses_keep_theirs():
    rules = [bt.IndexRule(lambda mean, count, t: mean) for _ in range(8)]
    figure = compare([*rules, bt.UCB(), bt.Thompson()], COINS, 5, 2).figure
    lines = [trace.line.color for trace in figure.data if trace.showlegend and trace.line.color]
    assert len(set(lines)) == 10 and lines[-2:] == ["#009988", "#0077BB"]


def test_standard_errors_are_drawn_and_stated():
    result = compare([bt.EXP3()], COINS, 50, 25, standard_errors=True)
    final = result.runs["EXP3"].pseudo_regret
    mean, error = final.mean(), stats.sem(final)
    band = result.figure.data[0]
    assert [y for x, y in zip(band.x, band.y, strict=True) if x == 50] == pytest.approx(
        [mean - error, mean + error]
    )
    assert f"EXP3 {mean:.1f} ± {error:.1f}" in result.sentence and "80%" not in result.sentence


def test_the_figure_is_plain_plotly_and_names_stay_text():
    figure = compare({"<i>mine</i>": bt.UCB()}, COINS, 20).figure
    assert type(figure) is go.Figure
    assert [trace.name for trace in figure.data if trace.showlegend] == [
        "1: &lt;i&gt;mine&lt;/i&gt;"
    ]
    assert figure.layout.yaxis3.ticktext == ("&lt;b&gt;a&lt;/b&gt;", "b")


def test_many_arms():
    result = compare([bt.UCB()], bt.Bernoulli(np.linspace(0, 1, 40)), 100, 2)
    assert "10 most pulled" in result.sentence and result.table.shape == (1, 47)


@pytest.mark.parametrize(
    ("learners", "runs", "message"),
    [(bt.UCB(), 5, "a list or a dict"), ([], 5, "from 1 to 10"), ([bt.UCB()], 1, "at least 2")],
)
def test_bad_requests(learners, runs, message):
    with pytest.raises(ValueError, match=message):
        compare(learners, COINS, 10, runs)


def test_a_frame_plays_as_a_table_of_losses():
    frame = pd.DataFrame({"bus": [0, 0, 0], "bike": [1, 1, 1]})
    row = compare([bt.FollowTheLeader()], frame).table.iloc[0]
    assert row[["mean", "pulls of bus", "pulls of bike"]].tolist() == [0.5, 2.5, 0.5]
    assert "after 1 round:" in compare([bt.EXP3()], frame, T=1).sentence


def test_changing_means_have_no_bound_and_regret_is_against_each_rounds_best_arm():
    class First:
        def __init__(self, K, rng, arm):
            self.choose, self.learn = lambda t: arm, lambda *_: None

    world = bt.Bernoulli([[0.9, 0.1]] * 6 + [[0.2, 0.7]] * 4)
    learners = [partial(First, arm=0), partial(First, arm=1), lambda K, rng: First(K, rng, 0)]
    result = compare([*learners, bt.UCB(), bt.EXP3(), bt.SlidingWindowUCB(3)], world, runs=5)
    assert result.table["mean"].tolist()[:3] == pytest.approx([4 * 0.5, 6 * 0.8, 4 * 0.5])
    assert set(result.table["bound"]) == {np.inf}
    assert "after 10 rounds, against each round's best arm" in result.sentence


def test_no_theorem_is_claimed_against_an_adversary_or_for_changing_problems():
    watching = compare([bt.EXP3()], bt.Adversary(lambda t, arms: (0, 1), K=2), 10, 5)
    changing = compare([bt.UCB()], lambda rng: bt.Gaussian(rng.normal(size=3)), 10, 5)
    assert watching.table["bound"].tolist() == changing.table["bound"].tolist() == [np.inf]
    assert "Mean regret" in watching.sentence and "Mean cost" in changing.sentence


@pytest.mark.parametrize("seer", [bt.FollowTheLeader(), bt.Hedge()])
def test_a_learner_that_sees_every_arm_is_marked_and_ranked_apart(seer):
    result = compare({"seer": seer, "bandit": bt.UCB()}, COINS, 100, 5)
    ranking, _, rest = result.sentence.partition("Not ranked with these: seer")
    assert "bandit" in ranking and "seer" not in ranking and "sees every arm" in rest
    names = [trace.name for trace in result.figure.data if trace.showlegend]
    assert names[:1] == ["1: seer (sees every arm)"] and "2: bandit" in names
    assert result.table["sees every arm"].tolist() == [True, False]
    assert "sees every arm" in compare([seer], COINS, 9, 2).sentence
    assert "every arm" not in compare([bt.UCB()], COINS, 9, 2).sentence


def test_each_new_learner_gets_a_line_of_its_own_and_keeps_it():
    styles = [kit.learner_style(f"my idea {i}") for i in range(30)]
    assert len({(style.colour, style.dash) for style in styles}) == 30
    assert len({style.colour for style in styles[:6]}) == 6
    assert kit.learner_style("my idea 0") == styles[0]


def test_panels_remember_a_copy_of_the_courses_learners_and_none_of_a_readers():
    seen, learner = [], bt.UCB(1)
    play = kit.remembered(2)(lambda learner, T: seen.append(learner))
    mine = type("Mine", (bt.UCB,), {})(1)
    for each in (learner, bt.UCB(1), mine, mine):
        play(each, 5)
    assert len(seen) == 3 and seen[0] == learner and seen[0] is not learner


def test_each_plot_alone_names_the_learners():
    result = compare({"<a>": bt.UCB(1), "b": bt.Hedge()}, COINS, 20, 3, standard_errors=True)
    curves, finals, pulls = result.plots
    names = ("&lt;a&gt;", "b (sees every arm)")
    assert {*names, "mean ± one standard error"} <= {t.name for t in curves.data if t.showlegend}
    assert finals.layout.xaxis.ticktext == pulls.layout.xaxis.ticktext == names
    assert result.table["bound"]["<a>"] == pytest.approx(8 * np.log(20) / 0.3 + 2 * 0.3)
