"""Lesson 6: confidence intervals and UCB."""

from typing import Any

import numpy as np

from ..._support.arrays import Array
from ...environments import Gaussian, Stochastic
from ...learners import UCB, half_width
from ...panels import kit
from ..common.controls import ALPHA, ALPHAS, REWARDS, STUDIES, STYLE, ucb_bound
from ..common.drafts import final_costs, rough_first
from ..common.intervals import draw_counts, draw_intervals
from ..common.ucb_proof import coin_shortfall, gaussian_shortfall

ARMS = kit.Slider("arms K", 2, 10, 5)
BUDGET, NAMES = 150, ["arm 1", "arm 2", "arm 3"]
OPENING = [0] * 10 + [1] * 2 + [2] * 3


@kit.panel(
    "Which arm would you pull next?",
    seed=kit.Seed("New arms"),
    moves=kit.Pulls([f"Pull {name} five times" for name in NAMES], BUDGET, 5, start=OPENING),
)
def play_optimist(seed: int, moves: Array) -> kit.Picture:
    rng = np.random.default_rng(seed + 2)
    means = rng.permutation([0.3, 0.5, 0.7])
    tosses = rng.random((BUDGET, 3)) < means
    counts = np.bincount(moves, minlength=3)
    wins = np.array([tosses[:n, k].sum() for k, n in enumerate(counts)])
    # Two standard errors of the noisiest coin.
    widths = np.where(counts, 1 / np.sqrt(np.maximum(counts, 1)), np.inf)
    is_over = counts.sum() == BUDGET

    figure = kit.Figure()
    plot = figure.plot(
        "arm", "probability of a win", "Plausible values", y_range=(-0.03, 1.03), width=2
    )
    draw_intervals(plot, NAMES, wins / np.maximum(counts, 1), widths, means if is_over else None)
    draw_counts(figure.plot("arm", "pulls", y_range=(0, 1.1 * BUDGET)), NAMES, counts)
    record = ", ".join(f"{won} of {n}" for won, n in zip(wins, counts, strict=True))
    if not is_over:
        left = kit.counted(BUDGET - counts.sum(), "pull")
        return figure, f"The arms have won {record}. You have {left} left."
    return figure, (
        f"The arms won {record}. The best was arm {means.argmax() + 1}. Your pulls of the other "
        f"two cost you {counts @ (means.max() - means):.1f} wins in expectation."
    )


@kit.panel(
    "Where does a run's cost come from?",
    T=kit.Horizon(1000, high=10**5),
    means=kit.Means(start=(0.7, 0.65, 0.5, 0.3, 0.1)),
    seed=kit.Seed(),
)
def regret_areas(T: int, means: Stochastic, seed: int) -> kit.Picture:
    pulls, gaps = kit.simulated(UCB(1), means, T, 1, seed).pulls[0], means.gaps
    # The best arm has no area, and in a long game its pulls would fill the axis.
    worse = np.flatnonzero(gaps * pulls)
    figure = kit.Figure()
    ends: Any = {"x_range": (0, pulls[worse].sum() or 1), "y_range": (0, 1.15 * gaps.max() or 1)}
    plot = figure.plot("pulls N of the worse arms", "gap Δ", "Each area is N × Δ", width=2, **ends)
    for k, middle in zip(worse.tolist(), pulls[worse].cumsum() - pulls[worse] / 2, strict=True):
        bar = {"width": pulls[k], "offset": -pulls[k] / 2}
        marker = {"color": kit.arm_style(k).tint(0.85)}
        plot.add("bar", means.names[k], x=[middle], y=[gaps[k]], marker=marker, **bar)
        plot.note(middle, gaps[k], f"{pulls[k] * gaps[k]:,.0f}", yanchor="bottom")
    draw_counts(figure.plot("arm", "pulls", "All arms", y_range=(0, 1.1 * T)), means.names, pulls)
    terms = " + ".join(f"{n:,} × {kit.exact(gap)}" for n, gap in zip(pulls, gaps, strict=True))
    return figure, f"This run's cost is Σ NΔ = {terms} = {kit.exact(pulls @ gaps)}."


@kit.panel(
    "How often does the interval miss the true mean?",
    alpha=kit.Ladder("α", ALPHAS, 0.2),
    N=kit.Ladder("pulls N", [5, 10, 20, 50, 100], 20),
    rewards=kit.Choice("rewards", ["Gaussian", "Bernoulli"]),
    seed=kit.Seed(),
)
def interval_misses(alpha: float, N: int, rewards: str, seed: int) -> kit.Picture:
    t, rng = 100, np.random.default_rng(seed)
    is_coin = rewards == "Bernoulli"
    samples = rng.random((50, N)) < 0.5 if is_coin else rng.normal(0.5, 1, (50, N))
    estimates, width = samples.mean(axis=1), half_width(N, t, alpha)
    missed, index = np.abs(estimates - 0.5) >= width, np.arange(1, 51)

    def miss_probability(alpha: float) -> float:
        shortfall = coin_shortfall if is_coin else gaussian_shortfall
        return 2 * shortfall(N, float(half_width(N, t, alpha)))

    figure = kit.Figure()
    plot = figure.plot("experiment", "reward", "Fifty intervals", y_range=(-1.2, 2.2), width=1.4)
    for which, name, style in [(~missed, "covers", kit.PLAIN), (missed, "misses", kit.BAD)]:
        plot.points(index[which], estimates[which], name, style, 6, np.full(which.sum(), width))
    plot.mark_y(0.5, style=kit.BOUND)
    ends: Any = {"x_range": (0.01, 4), "y_range": (1e-9, 3), "log_x": True, "log_y": True}
    misses, alphas = figure.plot("α", "probability of a miss", **ends), np.geomspace(0.01, 4, 60)
    misses.line(alphas, [max(miss_probability(a), 1e-30) for a in alphas], "exact", kit.GOOD)
    misses.line(alphas, np.minimum(1, 2 * t**-alphas), "bound", kit.BOUND)
    misses.mark_x(alpha)
    return figure, (
        f"In round t = {t}, the half-width is {width:.3f}, and the mean of 0.5 is missed by "
        f"{missed.sum()} of the 50 intervals. The exact probability of a miss is "
        f"{miss_probability(alpha):.2g}, and its bound is {min(1, 2 * t**-alpha):.2g}."
    )


@kit.panel(
    "What does UCB see in each round?",
    alpha=kit.Ladder("α", ALPHA.rungs, 0.5),
    K=kit.Slider("arms K", 2, 10, 3),
    T=kit.Horizon(200, high=10**4),
    rewards=REWARDS,
    means=kit.Means(start=(0.7, 0.5, 0.3), count="K", rewards="rewards"),
    t=kit.Step(lambda v: v["T"], start=30),
    seed=kit.Seed(),
)
def ucb_steps(alpha: float, T: int, means: Stochastic, t: int, seed: int) -> kit.Picture:
    run = kit.traced(UCB(alpha), means, T, seed)
    arm, estimates, widths = run.arms[t - 1], run.means[t - 1], run.half_widths[t - 1]
    room = 0.35 + 0.7 * np.sqrt(alpha) + (means.sigma if isinstance(means, Gaussian) else 0)
    highest = run.ucb[t - 1, arm]
    ends = (means.means.min() - room, means.means.max() + room)
    if ends[1] - 0.2 * room < highest < np.inf:  # the tops decide, so they must stay in sight
        ends = (ends[0], float(np.ceil(highest + 0.3 * room)))

    figure = kit.Figure(300)
    plot = figure.plot("arm", "reward", y_range=ends, width=1.8)
    draw_intervals(plot, means.names, estimates, widths, means.means)
    tip = np.clip(highest, ends[0], ends[1] - 0.2 * room)
    plot.note(arm, tip, "▼ pulled", yanchor="bottom")
    if tip == highest:
        plot.mark_y(tip)
    draw_counts(
        figure.plot("arm", "pulls so far", y_range=(0, 1.1 * T)), means.names, run.counts[t - 1]
    )
    why = "it has not been tried, so its upper bound is infinite"
    if np.isfinite(widths[arm]):
        total = f"{estimates[arm]:z.2f} + {widths[arm]:.2f} ≈ {highest:z.2f}"
        is_tied = np.sum(run.ucb[t - 1] == highest) > 1
        why = f"its upper bound {total} {'ties for' if is_tied else 'is'} highest"
    return figure, (
        f"Round {t:,} pulls {means.names[arm]}: {why}. The reward is {run.observed[t - 1]:.3g}, "
        f"and this run's cost so far is {run.curve[t - 1]:,.1f}."
    )


@kit.panel(
    "How fast does UCB's pseudo-regret grow?",
    alpha=ALPHA,
    K=ARMS,
    T=kit.Horizon(10**4),
    rewards=REWARDS,
    means=kit.Means(start=(0.9, 0.7, 0.5, 0.3, 0.1), count="K", rewards="rewards"),
    log=kit.Toggle("logarithmic time axis"),
    seed=kit.Seed(),
)
def ucb_regret(alpha: float, T: int, means: Stochastic, log: bool, seed: int) -> kit.Picture:
    runs = kit.simulated(UCB(alpha), means, T, kit.affordable_runs(T), seed)
    bound, verdict = ucb_bound(T, means, alpha)
    figure = kit.Figure()
    top = kit.ceiling(1.3 * np.quantile(runs.pseudo_regret, 0.9) + 1)
    axes: Any = {"x": "round t", "y": "pseudo-regret", "x_range": (1, T), "log_x": log}
    plot = figure.plot(**axes, y_range=(0, top))
    plot.regret(runs)
    plot.line(runs.rounds, runs.rounds * means.gaps.mean(), "pulling at random", kit.FAINT, width=2)
    if 0 < bound < np.inf:  # on a scale of its own, since it lies far above the curve
        beside = figure.plot(
            **axes, title="With the theorem's bound", y_range=(0, kit.ceiling(bound))
        )
        beside.line(runs.rounds, runs.curves.mean(axis=0), "UCB", STYLE)
        rounds = runs.rounds[kit.thin(len(runs.rounds), 60)]
        beside.line(rounds, [ucb_bound(t, means, alpha)[0] for t in rounds], "bound", kit.BOUND)
    return figure, (
        f"After {T:,} rounds the pseudo-regret is about {kit.mean_and_error(runs.pseudo_regret)} "
        f"(the mean cost of {len(runs.pulls)} runs ± one standard error); {kit.SPREAD}. {verdict}."
    )


_TRIED_ALPHAS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.5]


@kit.panel(
    "What does a very small α do to the worst runs?",
    alpha=kit.Ladder("α", _TRIED_ALPHAS, 0.02),
    T=kit.Horizon(1000, low=100, high=10**4),
    rewards=REWARDS,
    means=kit.Means(start=(0.6, 0.4), rewards="rewards"),
    seed=kit.Seed(),
)
def ucb_worst_runs(alpha: float, T: int, means: Stochastic, seed: int) -> kit.Pictures:
    runs, most = kit.affordable_runs(T, 300, 100, pulls=3e5), T * means.gaps.max() or 1

    def costs_at(alpha: float) -> Array:
        return final_costs(UCB(alpha), means, T, runs, seed)

    def draw(sweep: dict[float, Array]) -> kit.Picture:
        figure, costs, here = kit.Figure(), np.array([*sweep.values()]), costs_at(alpha)
        title = f"At α = {kit.exact(alpha)}"
        shares = figure.plot("a run's cost", "share of runs", title, y_range=(0, 1))
        shares.histogram(here, (0, most), STYLE)
        ends: Any = {"x_range": (0.008, 3), "y_range": (0, 1.05 * most)}
        plot = figure.plot("α", "a run's cost", "For each α", log_x=True, **ends)
        plot.line([*sweep], costs.max(axis=1), "worst run", kit.BAD)
        plot.line([*sweep], costs.mean(axis=1), "mean", STYLE)
        plot.line([*sweep], np.median(costs, axis=1), "median", kit.PLAIN)
        plot.mark_x(alpha)
        return figure, (
            f"Of {runs} runs at α = {kit.exact(alpha)}, the median run costs "
            f"{np.median(here):,.1f} and the worst {here.max():,.1f}. "
            f"The mean, which estimates the pseudo-regret, is {kit.mean_and_error(here)}."
        )

    return rough_first(costs_at, _TRIED_ALPHAS, draw)


@kit.panel(
    "How would UCB have divided the patients or visitors among the arms?",
    study=kit.Choice("study", list(STUDIES)),
    alpha=kit.Ladder("α", [0.002, 0.005, *ALPHAS], 1.0),
    T=kit.Horizon(100),
    seed=kit.Seed(),
)
def ucb_on_counts(study: str, alpha: float, T: int, seed: int) -> kit.Picture:
    arms = STUDIES[study]
    runs = kit.simulated(UCB(alpha), arms, T, kit.affordable_runs(T), seed)
    shares, even = runs.pulls.mean(axis=0) / T, T * arms.gaps.mean()

    figure = kit.Figure()
    names = [
        f"{name.removeprefix('headline ')}\n{mean:.1%}"
        for name, mean in zip(arms.names, arms.means, strict=True)
    ]
    split = figure.plot("arm, and its observed rate", "mean share of pulls", y_range=(0, 1.1))
    split.bars(names, shares, digits=".0%")
    cost = figure.plot("round t", "successes lost", y_range=(0, 1.1 * even), width=1.3)
    cost.regret(runs, "UCB, mean")
    cost.line([0, T], [0, even], "an even split", kit.FAINT)
    best = arms.means.argmax()
    return figure, (
        f"Simulated at the study's rates, UCB gives {arms.names[best]} {shares[best]:.0%} of {T:,} "
        f"pulls. It gets {kit.mean_and_error(runs.pseudo_regret, 2)} fewer successes than the best "
        f"arm alone. An even split loses {even:,.2f}; {kit.SPREAD}."
    )
