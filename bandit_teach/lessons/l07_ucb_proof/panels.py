"""Lesson 7: UCB's proof."""

from functools import lru_cache

import numpy as np

from ... import bounds
from ...environments import Stochastic
from ...learners import UCB, half_width
from ...panels import kit
from ..common import ucb_proof as proof
from ..common.controls import ALPHA, HORIZONS, REWARDS, STYLE, ucb_bound
from ..common.intervals import draw_intervals

CASES = ["(a) best arm too low", "(b) this arm too high", "(c) too few pulls"]


def _worse_arms(means: Stochastic) -> list[int]:
    """From the smallest gap up."""
    return [k for k in np.argsort(means.gaps, kind="stable") if means.gaps[k] > 0]


@kit.panel(
    "Why was a worse arm pulled?",
    alpha=kit.Ladder("α", ALPHA.rungs, 0.05),
    T=kit.Horizon(200, high=5000),
    rewards=REWARDS,
    means=kit.Means(start=(0.6, 0.4), rewards="rewards"),
    seed=kit.Seed(start=7),
)
def lemma_cases(alpha: float, T: int, means: Stochastic, seed: int) -> kit.Picture:
    run = kit.traced(UCB(alpha), means, T, seed)
    rounds, held = proof.cases(run)
    figure = kit.Figure(300)
    plot = figure.plot("round t", "case", x_range=(0, T + 1))
    plot.name_ticks(["no mistake", *CASES], "y")
    plot.y["showgrid"] = True
    right = np.setdiff1d(np.arange(1, T + 1), rounds)
    plot.points(right, 0 * right, "a pull of the best arm", kit.FAINT._replace(symbol="line-ns"), 8)
    for k in _worse_arms(means):
        rows, columns = np.nonzero(held & (run.arms[rounds - 1] == k))
        plot.points(
            rounds[columns], rows + 1, f"a pull of {means.names[k]}", kit.arm_style(k), size=8
        )
    if len(rounds) == 0:
        return figure, f"No worse arm was pulled in {T:,} rounds, so no case is marked."
    a, b, c = held.sum(axis=1)
    return figure, (
        f"Of {kit.counted(len(rounds), 'pull')} of a worse arm, case (a) held in {a:,}, (b) in "
        f"{b:,} and (c) in {c:,}. Pulls with no case: {np.sum(~held.any(axis=0))}."
    )


@kit.panel(
    "Can you make UCB pull the worse arm while none of the three cases holds?",
    best=kit.Slider("estimate of 1", 0, 1, 0.65, step=0.01),
    worse=kit.Slider("estimate of 2", 0, 1, 0.4, step=0.01),
    best_width=kit.Slider("half-width of 1", 0.01, 0.5, 0.1, step=0.01),
    worse_width=kit.Slider("half-width of 2", 0.01, 0.5, 0.15, step=0.01),
)
def lemma_picture(best: float, worse: float, best_width: float, worse_width: float) -> kit.Picture:
    means = np.array([0.7, 0.3])
    estimates, widths = np.array([best, worse]), np.array([best_width, worse_width])
    lows, highs = (estimates - widths).round(9), (estimates + widths).round(9)
    held = [
        highs[0] <= means[0],
        lows[1] > means[1],
        2 * worse_width > round(means[0] - means[1], 9),
    ]

    figure = kit.Figure()
    plot = figure.plot("arm", "reward", y_range=(-0.05, 1.15))
    draw_intervals(plot, ["arm 1, the best", "arm 2, worse by Δ = 0.4"], estimates, widths, means)
    plot.mark_y(means[0], "μ* = 0.7")
    plot.mark_y(means[1], "μ₂ = 0.3")
    is_tied = highs[0] == highs[1]
    for k in np.flatnonzero(highs == highs.max()).tolist():
        plot.note(k, min(highs[k], 1.03), "▼ tied" if is_tied else "▼ pulled", yanchor="bottom")
    which = [case for case, holds in zip(CASES, held, strict=True) if holds]
    verdict = "Either arm can be pulled" if is_tied else f"Arm {highs.argmax() + 1} is pulled"
    return figure, (
        f"The upper bounds are {kit.exact(highs[0])} and {kit.exact(highs[1])}. {verdict}. "
        f"Cases that hold: {kit.listed(which or ['none'])}."
    )


@kit.panel(
    "When does the worse arm's interval become shorter than the gap?",
    gap=kit.Slider("gap Δ", 0.1, 0.8, 0.4, step=0.05),
    alpha=kit.Ladder("α", [0.1, 0.2, 0.5, 1.0, 2.1, 2.5, 3.0, 4.0], 2.5),
    # Nothing is simulated, so the browser edition can have a million rounds too.
    T=kit.Ladder("rounds T", HORIZONS, 10**4),
)
def lemma_threshold(gap: float, alpha: float, T: int) -> kit.Picture:
    u, counts = proof.threshold(T, gap, alpha), np.geomspace(1, 10**5, 200)
    figure = kit.Figure()
    plot = figure.plot("pulls N", "reward", x_range=(1, 10**5), y_range=(0, 1.5), log_x=True)
    plot.line(counts, 2 * half_width(counts, T, alpha), "the interval's length, 2h", kit.GOOD)
    plot.mark_y(gap, "gap Δ", kit.BOUND)
    plot.mark_x(u, f"u = {u:,}")
    plot.points([u], [gap], style=kit.INK)
    late = " That is at least T, so here the bound is useless." if u >= T else ""
    return figure, (
        f"u = ⌈8 × {kit.exact(alpha)} × ln {T:,} / {kit.exact(gap)}²⌉ = {u:,}. After that many "
        f"pulls, case (c) cannot hold in any round up to T.{late}"
    )


@kit.panel(
    "How unlikely is a sample mean that is much too low?",
    s=kit.Ladder("samples s", [1, 2, 5, 10, 20, 50, 100, 200], 20),
    shortfall=kit.Slider("shortfall ε", 0.05, 1, 0.4, step=0.05),
)
def chernoff_bound(s: int, shortfall: float) -> kit.Picture:
    figure, grid = kit.Figure(), np.linspace(0, 1, 201)
    plot = figure.plot("shortfall ε", "probability", x_range=(0, 1), y_range=(1e-8, 2), log_y=True)
    plot.line(grid, proof.chernoff(s, grid), "Chernoff's bound", kit.BOUND)
    for name, true, style in [
        ("Gaussian, σ = 1", proof.gaussian_shortfall, STYLE._replace(dash="solid")),
        ("fair coin", proof.coin_shortfall, kit.arm_style(1)._replace(dash="dot")),
    ]:
        plot.line(grid, [max(true(s, x), 1e-99) for x in grid], name, style)
    plot.mark_x(shortfall)
    return figure, (
        f"The mean of {kit.counted(s, 'sample')} is too low by {kit.exact(shortfall)} or more with "
        f"probability {proof.gaussian_shortfall(s, shortfall):.2g} for Gaussian rewards and "
        f"{proof.coin_shortfall(s, shortfall):.2g} for a fair coin. "
        f"The bound is {proof.chernoff(s, shortfall):.2g}."
    )


_ever_too_low = lru_cache(maxsize=256)(proof.ever_too_low)


@kit.panel(
    "How loose is the union bound?",
    alpha=kit.Ladder("α", [0.2, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0], 0.5),
    t=kit.Ladder("round t", [5, 10, 20, 50, 100, 200], 50),
    seed=kit.Seed(),
)
def union_bound(alpha: float, t: int, seed: int) -> kit.Picture:
    counts = np.arange(1, t + 1)
    errors = np.random.default_rng(seed).standard_normal((30, t)).cumsum(axis=1) / counts
    limit = -half_width(counts, t, alpha)
    crossed = (errors <= limit).any(axis=1)
    probabilities = [
        _ever_too_low(t, alpha),
        sum(proof.gaussian_shortfall(s, -x) for s, x in enumerate(limit, start=1)),
        proof.chernoff(counts, limit).sum(),
    ]
    figure = kit.Figure()
    title = "Thirty sample means"
    paths = figure.plot("samples s", "sample mean − true mean", title, y_range=(-3, 2), width=1.3)
    paths.strands(counts, errors[~crossed], kit.PLAIN, "stays above")
    paths.strands(counts, errors[crossed], kit.BAD, "crosses")
    paths.line(counts, limit, "−half-width", kit.BOUND)
    bars = figure.plot("step of the proof", "probability", y_range=(1e-9, 1000), log_y=True)
    bars.bars(
        ["true", "union", "union and\nChernoff"],
        probabilities,
        [kit.GOOD, kit.PLAIN, kit.PLAIN],
        digits=".2g",
    )
    return figure, (
        f"A line goes below the curve by s = {t} with probability {probabilities[0]:.2g} (computed "
        f"numerically). The union bound gives {probabilities[1]:.2g} with the exact probability at "
        f"each s, and {probabilities[2]:.2g} with Chernoff's bound. Lines that go below the curve "
        f"here: {crossed.sum()} of 30."
    )


@kit.panel(
    "How far above the pseudo-regret is the theorem's bound?",
    alpha=ALPHA,
    T=kit.Horizon(10**4, low=100),
    rewards=REWARDS,
    means=kit.Means(start=(0.9, 0.6, 0.4, 0.2), rewards="rewards"),
    seed=kit.Seed(),
)
def ucb_theorem(alpha: float, T: int, means: Stochastic, seed: int) -> kit.Picture:
    runs = kit.simulated(UCB(alpha), means, T, kit.affordable_runs(T), seed)
    worse, (bound, verdict) = _worse_arms(means), ucb_bound(T, means, alpha)
    if not worse:
        figure = kit.Figure()
        figure.plot("arm", "mean pulls").bars(means.names, runs.pulls.mean(axis=0), digits=",.0f")
        return figure, "No arm is worse than another, so the pseudo-regret is 0."
    gaps, pulls = means.gaps[worse], runs.pulls.mean(axis=0)[worse]
    allowed = proof.enough_pulls(T, gaps, alpha)

    figure = kit.Figure()
    ends = (1, 4 * max(allowed.max(), pulls.max()))
    counts = figure.plot("worse arm", "mean pulls", y_range=ends, log_y=True)
    counts.bars([means.names[k] for k in worse], pulls, [*map(kit.arm_style, worse)], digits=None)
    worst = runs.rounds * gaps.max()
    ends = (gaps.min(), 3 * max(worst[-1], bound if np.isfinite(bound) else 0))
    regret = figure.plot(
        "round t", "pseudo-regret", x_range=(2, T), y_range=ends, log_x=True, log_y=True
    )
    regret.spread(runs.rounds, np.maximum(runs.curves, 1e-3 * gaps.min()), "UCB", STYLE)
    regret.line(runs.rounds, worst, "always the worst arm", kit.FAINT, width=2)
    if np.isfinite(bound):
        most = allowed + bounds.ucb_extra_pulls(alpha, means.sub_gaussian)
        counts.on_bars(most, "", "line-ew", 34)
        counts.on_bars(allowed / 4, "2α ln T / Δ²", "diamond-open", 11)
        rounds = np.geomspace(2, T, 30).round().astype(int)
        regret.line(
            rounds, [ucb_bound(t, means, alpha)[0] for t in rounds], "the theorem", kit.BOUND
        )
    return figure, (
        f"The pseudo-regret is about {kit.mean_and_error(runs.pseudo_regret)}; {kit.SPREAD}. "
        f"{verdict}. Always pulling the worst arm costs {worst[-1]:,.0f}."
    )
