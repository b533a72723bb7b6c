"""Lesson 9: beyond the lecture."""

from typing import Any

import numpy as np

import bandit_teach as bt

from ..._support.arrays import Array
from ...environments import Stochastic
from ...learners import kl_index, upper_confidence_bound
from ...panels import kit
from ...panels.comparison import comparison
from ..common.drafts import rough_first
from ..common.intervals import draw_counts
from ..common.two_worlds import two_worlds


@kit.panel(
    "Are the simple learners as good as UCB?",
    epsilon=kit.Ladder("explore ε", [0.01, 0.02, 0.05, 0.1, 0.2, 0.5], 0.1),
    m=kit.Ladder("pulls each m", [1, 2, 5, 10, 20, 50, 100, 200, 500], 10),
    T=kit.Horizon(2000, low=100, high=50_000),
    means=kit.Means(start=(0.7, 0.4)),
    seed=kit.Seed(),
)
def simple_recipes(epsilon: float, m: int, T: int, means: Stochastic, seed: int) -> kit.Picture:
    figure, ends = kit.Figure(), []
    learners = bt.EpsilonGreedy(epsilon), bt.ExploreThenCommit(m), bt.UCB(1)
    count = kit.affordable_runs(T, 200, 100)
    played = kit.in_parallel(lambda each: kit.simulated(each, means, T, count, seed), learners)
    top = max(0.08 * T * means.gaps.max() + 30, 1.1 * played[-1].pseudo_regret.mean())
    plot = figure.plot("round t", "pseudo-regret", y_range=(0, top))
    for learner, runs in zip(learners, played, strict=True):
        plot.line(
            runs.rounds, runs.curves.mean(axis=0), learner.name, kit.learner_style(learner.name)
        )
        ends.append(kit.mean_and_error(runs.pseudo_regret))
    return figure, (
        f"After {T:,} rounds, the pseudo-regret is {ends[0]} for ε-greedy, {ends[1]} for "
        f"explore-then-commit and {ends[2]} for UCB1 (means of {len(runs.pulls)} runs ± one "
        "standard error)."
    )


_MEANS = np.linspace(0.0025, 0.9975, 200)


def _beta_shape(a: float, b: float) -> Array:
    """The density of Beta(a, b) at `_MEANS`, scaled to a peak of 1."""
    log_density = (a - 1) * np.log(_MEANS) + (b - 1) * np.log(1 - _MEANS)
    return np.exp(log_density - log_density.max())


@kit.panel(
    "What does Thompson sampling believe?",
    T=kit.Horizon(200, high=5000),
    means=kit.Means(start=(0.7, 0.5, 0.3)),
    t=kit.Step(lambda v: v["T"], start=30),
    seed=kit.Seed(),
)
def thompson_steps(T: int, means: Stochastic, t: int, seed: int) -> kit.Picture:
    run = kit.traced(bt.Thompson(), means, T, seed)
    counts, arm, draws = run.counts[t - 1], run.arms[t - 1], run.index[t - 1]
    wins = counts * run.means[t - 1]

    figure = kit.Figure(300)
    beliefs = figure.plot(
        "possible mean",
        "posterior (peak = 1)",
        x_range=(0, 1),
        y_range=(-0.12, 1.2),
        width=2,
    )
    for k, name in enumerate(means.names):
        beliefs.line(
            _MEANS, _beta_shape(1 + wins[k], 1 + counts[k] - wins[k]), name, kit.arm_style(k)
        )
        beliefs.points([draws[k]], [-0.06], style=kit.arm_style(k), size=13)
    beliefs.mark_x(draws[arm], "highest draw")
    draw_counts(figure.plot("arm", "pulls so far", y_range=(0, 1.1 * T)), means.names, counts)
    record = f"has won {wins[arm]:,.0f} of {counts[arm]:,.0f}" if counts[arm] else "is untried"
    return figure, (
        f"The marks are round {t:,}'s draws. The highest, {draws[arm]:.2f}, belongs to "
        f"{means.names[arm]}, which {record}. It is pulled, "
        f"and pays {run.observed[t - 1]:g}."
    )


def _outcome(runs: bt.Runs) -> str:
    """The pseudo-regret, and the round from which 90% of the runs pull a best arm."""
    cost = f"the pseudo-regret is about {kit.mean_and_error(runs.pseudo_regret)}"
    if (last := runs.best_arm_share[-1]) < 0.9:
        return f"{cost}, and in the last round only {last:.1%} of runs pull the best arm"
    settled = runs.rounds[runs.rounds > runs.rounds[runs.best_arm_share < 0.9].max(initial=0)][0]
    return f"{cost}, and from round {settled:,} on, at least 90% of runs pull the best arm"


@kit.panel(
    "How long does a wrong prior mislead?",
    mean=kit.Slider("prior mean", 0.05, 0.95, 0.1, step=0.05),
    strength=kit.Ladder("worth a + b", [2, 5, 10, 20, 50, 100, 200, 500, 1000], 20),
    T=kit.Horizon(1000, low=100, high=10**5),
    means=kit.Means(start=(0.7, 0.5, 0.3)),
    seed=kit.Seed(),
)
def wrong_prior(mean: float, strength: int, T: int, means: Stochastic, seed: int) -> kit.Picture:
    a, b = mean * strength, (1 - mean) * strength
    count = kit.affordable_runs(T, 200, 40, pulls=1.5e5)
    yours, flat = kit.in_parallel(
        lambda prior: kit.simulated(bt.Thompson(prior), means, T, count, seed), [(a, b), (1, 1)]
    )
    figure, style = kit.Figure(), kit.learner_style("Thompson")
    belief = figure.plot("possible mean", "prior (peak = 1)", x_range=(0, 1), y_range=(-0.12, 1.1))
    belief.line(_MEANS, _beta_shape(a, b), "your prior", kit.BAD)
    belief.line(_MEANS, _beta_shape(1, 1), "uniform prior", style)
    belief.points(means.means, np.full(means.K, -0.06), "true means", kit.FAINT, size=11)
    ends: Any = {"x_range": (1, T), "y_range": (0, 1.02), "log_x": True}
    found = figure.plot("round t", "share on the best arm", width=1.6, **ends)
    found.line(yours.rounds, yours.best_arm_share, "your prior", kit.BAD, width=2)
    found.line(flat.rounds, flat.best_arm_share, "uniform prior", style, width=2)
    found.mark_y(0.9)
    return figure, (
        f"With the prior Beta({kit.exact(a)}, {kit.exact(b)}), {_outcome(yours)}. With the uniform "
        f"prior, {_outcome(flat)}. Each prior has {count} runs."
    )


def _ten_arms(rng: np.random.Generator) -> bt.Gaussian:
    return bt.Gaussian(rng.normal(size=10))


@kit.panel(
    "Does exploration help on the ten-armed testbed?",
    tries_all=kit.Toggle("try every arm once first"),
    thompson=kit.Toggle("add Thompson sampling"),
    T=kit.Horizon(1000, low=100, high=10**4),
    seed=kit.Seed(),
)
def ten_armed_testbed(tries_all: bool, thompson: bool, T: int, seed: int) -> kit.Pictures:
    initial, count = None if tries_all else 0, kit.affordable_runs(T, 300, 100, pulls=3e5)
    rivals: dict[str, tuple[bt.Learner, kit.Style]] = {
        "greedy": (bt.EpsilonGreedy(0, initial), kit.learner_style("greedy")),
        "ε = 0.01": (bt.EpsilonGreedy(0.01, initial), kit.PLAIN._replace(dash="dash")),
        "ε = 0.1": (bt.EpsilonGreedy(0.1, initial), kit.learner_style("ε-greedy")),
    }
    if thompson:
        rivals["Thompson"] = bt.GaussianThompson(), kit.learner_style("Thompson")

    def play(name: str) -> bt.Runs:
        return kit.simulated(rivals[name][0], _ten_arms, T, count, seed)

    def draw(played: dict[str, bt.Runs]) -> kit.Picture:
        figure, rows = kit.Figure(300), []
        reward = figure.plot("round t", "mean reward", y_range=(0, 1.7))
        found = figure.plot("round t", "share on the best arm", y_range=(0, 1))
        cost = figure.plot("round t", "pseudo-regret", y_range=(0, 0.55 * T + 40))
        for name, (_, style) in rivals.items():
            if (runs := played.get(name)) is None:  # the table keeps its size in a rough picture
                rows.append([name, "…", "…", "…"])
                continue
            reward.line(runs.rounds, runs.mean_reward, name, style, width=2)
            found.line(runs.rounds, runs.best_arm_share, name, style, width=2)
            cost.line(runs.rounds, runs.curves.mean(axis=0), name, style)
            ends = f"{runs.mean_reward[-1]:.2f}", f"{runs.best_arm_share[-1]:.0%}"
            rows.append([name, *ends, kit.mean_and_error(runs.pseudo_regret, 0)])
        figure.table([f"in round {T:,}", "mean reward", "on the best arm", "pseudo-regret"], rows)
        costs = np.array([runs.pseudo_regret.mean() for runs in played.values()])
        best = kit.listed(kit.lowest([*played], costs))
        return figure, f"Over {count} problems, the highest total reward goes to {best}."

    return rough_first(play, [*rivals], draw)


@kit.panel(
    "How large a bonus does a coin need?",
    mean=kit.Slider("sample mean", 0, 1, 0.4, step=0.01),
    N=kit.Ladder("pulls N", [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000], 100),
)
def kl_bonus(mean: float, N: int) -> kit.Picture:
    t, grid = 1000, np.linspace(0, 1, 101)
    figure = kit.Figure()
    top = 1.15 * float(upper_confidence_bound(0, N, t, 1))
    plot = figure.plot("sample mean", "index − sample mean", x_range=(0, 1), y_range=(0, top))
    plot.line(grid, upper_confidence_bound(grid, N, t, 1) - grid, "UCB1", kit.learner_style("UCB"))
    plot.line(grid, kl_index(grid, N, t) - grid, "KL-UCB", kit.learner_style("KL-UCB"))
    plot.mark_x(mean, style=kit.FAINT)
    return figure, (
        f"In round {t:,}, an arm with sample mean {kit.exact(mean)} from {kit.counted(N, 'pull')} "
        f"has the index {upper_confidence_bound(mean, N, t, 1):.3f} under UCB1, and "
        f"{kl_index(mean, N, t):.3f} under KL-UCB."
    )


@kit.panel(
    "Can one learner be good both on coins and on a table?",
    T=kit.Horizon(5000, low=100, high=10**5),
    seed=kit.Seed(),
)
def both_worlds(T: int, seed: int) -> kit.Pictures:
    return two_worlds([bt.UCB(), bt.EXP3(), bt.TsallisINF()], bt.UCB().alpha, T, seed)


@kit.panel(
    "Which learner does best on these arms?",
    T=kit.Horizon(1000, low=100, high=10**5),
    means=kit.Means(),
    seed=kit.Seed(),
)
def league(T: int, means: Stochastic, seed: int) -> kit.Pictures:
    learners = [
        bt.UCB(1),
        bt.EXP3(),
        bt.EpsilonGreedy(0.1),
        bt.Thompson(),
        bt.KLUCB(),
        bt.TsallisINF(),
    ]
    runs = kit.affordable_runs(T, pulls=3e4)
    return rough_first(
        lambda learner: kit.simulated(learner, means, T, runs, seed),
        learners,
        lambda played: comparison({each.name: played[each] for each in played}, with_table=False),
    )
