"""Lesson 8: EXP3 against UCB."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ... import EXP3, UCB, Learner, bounds
from ..._support.arrays import Array
from ..._support.checks import whole
from ...environments import Bernoulli, Stochastic
from ...panels import kit
from ..common.controls import HORIZONS
from ..common.drafts import final_costs, rough_first, swept_runs
from ..common.two_worlds import trap, two_worlds

ALPHA = kit.Ladder("UCB's α", [0.5, 1.0, 2.1, 2.5, 3.0, 4.0], 2.5)

SWEEP_RUNS = 16


@kit.panel(
    "How does each learner do on coins, and on a table?",
    alpha=ALPHA,
    T=kit.Horizon(5000, low=100),
    seed=kit.Seed(),
)
def two_grounds(alpha: float, T: int, seed: int) -> kit.Pictures:
    return two_worlds([UCB(alpha), EXP3()], alpha, T, seed)


OPPONENTS = {"UCB": UCB(), "EXP3": EXP3()}
OPENING = [(1 / 3, 2 / 3)] * 2  # unequal losses leave UCB no ties
YOUR_ROUNDS = 30


def _adversary_moves(v: kit.Values) -> dict[str, list[int | str]]:
    left = YOUR_ROUNDS - len(v["moves"])
    return {
        "Loss 1 for arm 1": [0] * min(1, left),
        "Loss 1 for arm 2": [1] * min(1, left),
        "Loss 1 for its likelier arm, five times": ["likelier"] * min(5, left),
        "Cheat five times": ["drawn"] * min(5, left),
    }


@kit.panel(
    "Can you give the loss to the arm that the learner will pull?",
    opponent=kit.Choice("opponent", list(OPPONENTS)),
    seed=kit.Seed("New game"),
    moves=kit.Moves(_adversary_moves, restart_on=["opponent", "seed"]),
)
def outguess(opponent: str, seed: int, moves: Sequence[Any]) -> kit.Picture:
    T, moves = len(OPENING) + YOUR_ROUNDS, moves[:YOUR_ROUNDS]
    player = OPPONENTS[opponent].start(K=2, T=T, seed=seed)
    losses, arms = np.zeros((T, 2)), []
    losses[: len(OPENING)] = OPENING
    for row, move in zip(losses, [*[None] * len(OPENING), *moves], strict=False):
        likelier = np.asarray(player.weights).argmax()
        arms.append(player.choose())
        if move is not None:
            target: Any = likelier if move == "likelier" else arms[-1] if move == "drawn" else move
            row[whole("A move", target, 0, 1)] = 1
        player.learn(arms[-1], loss=row[arms[-1]])
    t, rounds = len(arms), np.arange(1, len(arms) + 1)
    paid = losses[rounds - 1, arms]
    regret, bound = paid.cumsum() - losses[:t].cumsum(axis=0).min(axis=1), bounds.exp3(T, 2)

    figure = kit.Figure(280)
    now = figure.plot("arm", "probability", "Its next pull", y_range=(0, 1.15), width=0.75)
    now.bars(["1", "2"], np.asarray(player.weights))
    grid = figure.plot("round", "arm", "Its pulls (shaded: a loss)", width=1.6)
    grid.heatmap(losses[:t], ["1", "2"], shading="loss")
    grid.points(rounds, arms, style=kit.INK, size=7)
    grid.alone(f"{opponent}'s pulls")
    grid.x["range"] = [0.5, T + 0.5]
    y_range = (min(-2, regret.min()), max(0.55 * T, regret.max()))
    curve = figure.plot("round", "regret", x_range=(0, T), y_range=y_range)
    curve.line(rounds, regret, opponent, kit.learner_style(opponent))
    curve.mark_y(bound, "EXP3's bound", kit.BOUND)
    if not moves:
        return figure, f"Two opening rounds have been played. You set the next {YOUR_ROUNDS}."
    cheated = f" You cheated in {moves.count('drawn')}." if "drawn" in moves else ""
    return figure, (
        f"You have played {len(moves)} of your {YOUR_ROUNDS} rounds, and {opponent} took the loss "
        f"in {paid[len(OPENING) :].sum():g}.{cheated} Its regret is {regret[-1]:z.1f}."
    )


@kit.panel(
    "Can a fixed table predict every pull of UCB?",
    K=kit.Slider("arms K", 2, 6, 3),
    alpha=ALPHA,
    seed=kit.Seed(),
)
def ucb_trap(K: int, alpha: float, seed: int) -> kit.Picture:
    T, figure, regrets = 24, kit.Figure(280), []
    table = trap(T, K, alpha)
    for learner in (UCB(alpha), EXP3()):
        run = kit.traced(learner, table, T, seed)
        plot = figure.plot("round", "arm", f"{learner.name}'s pulls (shaded: a loss)")
        plot.heatmap(table.losses, [str(k + 1) for k in range(K)], shading="loss")
        plot.points(np.arange(1, T + 1), run.arms, style=kit.learner_style(learner.name))
        plot.alone(f"{learner.name}'s pulls")
        regrets.append(run.observed[K:].sum())
    return figure, (
        f"Of the {T - K} rounds after the first {K}, UCB loses {regrets[0]:g} and EXP3 loses "
        f"{regrets[1]:g}."
    )


def by_horizon(learner: Learner, means: Stochastic, horizons: Sequence[int], seed: int) -> Array:
    """Runs × horizons of final pseudo-regret. EXP3 is tuned afresh for each horizon."""
    if isinstance(learner, EXP3):
        return np.transpose([final_costs(learner, means, T, SWEEP_RUNS, seed) for T in horizons])
    # UCB never looks at T, so one long run passes through every shorter one.
    return swept_runs(learner, means, runs=SWEEP_RUNS, seed=seed, rounds=tuple(horizons)).curves


def horizons_to(T: int) -> list[int]:
    return [*(horizon for horizon in HORIZONS if horizon < T), T]


def _crossing(T: int, means: Stochastic, played: dict[int, list[Array]]) -> kit.Picture:
    [(longest, (ucb, exp3))] = played.items()
    horizons = horizons_to(longest)
    curves = np.array([ucb.mean(axis=0), exp3.mean(axis=0)])
    top = max(0.7 * bounds.exp3(T, means.K), kit.ceiling(1.05 * curves.max()))
    bottom = min(5, curves[curves > 0].min(initial=10) / 2)

    figure, y = kit.Figure(), "final pseudo-regret"
    plain = figure.plot("horizon T", y, "Ordinary axes", x_range=(0, T), y_range=(0, top))
    ends: Any = {"x_range": (100, T), "y_range": (bottom, 1.7 * top), "log_x": True, "log_y": True}
    plot = figure.plot("horizon T", y, "Logarithmic axes", **ends)
    for name, finals in [("UCB", ucb), ("EXP3", exp3)]:
        style = kit.learner_style(name)
        plain.spread(horizons, finals, name, style)
        plot.spread(horizons, np.maximum(finals, bottom / 100), name, style)
    if not means.gaps.any():
        return figure, "The arms are equal, so both have pseudo-regret 0."
    lead, behind = exp3[:, -1] - ucb[:, -1], np.flatnonzero(curves[0] >= curves[1])
    if abs(lead.mean()) <= 2 * kit.standard_error(lead):
        verdict = "The difference is within the random error"
    elif lead.mean() < 0:
        verdict = "EXP3 is ahead there"
    elif len(behind) == 0:
        verdict = "UCB is ahead throughout"
    else:
        pair = slice(behind[-1], behind[-1] + 2)
        at = np.exp(np.interp(0, np.log(curves[1] / curves[0])[pair], np.log(horizons)[pair]))
        plot.mark_x(at, "they cross", low=True)
        verdict = f"They cross near T = {float(f'{at:.2g}'):,.0f}"
    return figure, (
        f"At T = {horizons[-1]:,}, UCB's mean cost over {SWEEP_RUNS} runs is {curves[0][-1]:,.1f} "
        f"and EXP3's {curves[1][-1]:,.1f}. {verdict}. In both plots {kit.SPREAD}."
    )


@kit.panel(
    "When does ln T beat √T?",
    alpha=ALPHA,
    T=kit.Horizon(10**6, low=1000, label="longest T"),
    means=kit.Means(),
    seed=kit.Seed(),
)
def crossing(alpha: float, T: int, means: Stochastic, seed: int) -> kit.Pictures:
    def play(longest: int) -> list[Array]:
        finals = partial(by_horizon, means=means, horizons=horizons_to(longest), seed=seed)
        return kit.in_parallel(finals, [UCB(alpha), EXP3()])

    shorter = max(horizon for horizon in HORIZONS if horizon <= min(T / 5, 10**4))
    return rough_first(play, [T], partial(_crossing, T, means), small=shorter if T > 2000 else T)


_GAPS = [0.003, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.55, 1.0]


@kit.panel("Which gap is the hardest?", alpha=ALPHA, T=kit.Horizon(2000, low=1000, high=10**5))
def regret_by_gap(alpha: float, T: int) -> kit.Pictures:
    learners, runs = (UCB(alpha), EXP3()), kit.affordable_runs(T, 40, pulls=8e4)

    def costs_at(gap: float) -> list[Array]:
        return [final_costs(learner, kit.one_better(2, gap), T, runs, 0) for learner in learners]

    def draw(sweep: dict[float, list[Array]]) -> kit.Picture:
        figure, gaps, peaks = kit.Figure(), np.array([*sweep]), []
        ends: Any = {"x_range": (_GAPS[0], 1), "y_range": (0, 2.6 * np.sqrt(T))}
        plot = figure.plot("gap Δ between two coins", "final pseudo-regret", log_x=True, **ends)
        for i, learner in enumerate(learners):
            finals = np.transpose([costs[i] for costs in sweep.values()])
            plot.spread(gaps, finals, learner.name, kit.learner_style(learner.name))
            curve = finals.mean(axis=0)
            peaks.append(f"{curve.max():,.0f}, at Δ = {gaps[curve.argmax()]:g}")
        grid = np.geomspace(_GAPS[0], 1, 60)
        plot.line(grid, grid * T / 2, "pulling at random", kit.FAINT, width=2)
        return figure, (
            f"UCB's largest pseudo-regret is {peaks[0]}. EXP3's is {peaks[1]}. For comparison, √T "
            f"is {np.sqrt(T):,.0f}; {kit.SPREAD}."
        )

    return rough_first(costs_at, _GAPS, draw)


@kit.remembered(64)
def _on_hard_arms(learner: Learner, K: int, T: int) -> Array:
    arms = Bernoulli(0.5 + np.sqrt(K / T) * (np.arange(K) == 0))
    return kit.final_regrets(learner, arms, T, 20, 0)


@kit.panel(
    "Can any learner beat √(KT) on every table?",
    K=kit.Slider("arms K", 2, 10, 4),
    T=kit.Horizon(5000, low=1000, high=10**5, label="longest T"),
)
def adversarial_floor(K: int, T: int) -> kit.Picture:
    horizons, figure, ends = horizons_to(T), kit.Figure(), []
    y_range = (0.5, 1.5 * bounds.exp3(T, 10))
    plot = figure.plot("horizon T", "final pseudo-regret", y_range=y_range, log_x=True, log_y=True)
    for learner in (UCB(), EXP3()):
        finals = np.transpose(kit.in_parallel(partial(_on_hard_arms, learner, K), horizons))
        plot.spread(horizons, finals, learner.name, kit.learner_style(learner.name))
        ends.append(finals[:, -1].mean() / np.sqrt(K * T))
    plot.line(horizons, [bounds.exp3(t, K) for t in horizons], "EXP3's upper bound", kit.FAINT)
    plot.line(
        horizons, [bounds.adversarial_lower(t, K) for t in horizons], "lower bound", kit.BOUND
    )
    return figure, (
        f"On these hard arms at T = {T:,}, UCB's pseudo-regret is {ends[0]:.2f} √(KT) and EXP3's "
        f"is {ends[1]:.2f} √(KT). The lower bound is 0.05 √(KT); {kit.SPREAD}."
    )


@kit.panel(
    "How close does UCB come to the best possible slope?",
    alpha=kit.Ladder("UCB's α", [0.1, 0.2, *ALPHA.rungs], 1.0),
    T=kit.Horizon(10**4, low=1000),
    means=kit.Means(start=(0.8, 0.5, 0.3)),
)
def stochastic_floor(alpha: float, T: int, means: Stochastic) -> kit.Picture:
    runs = kit.simulated(UCB(alpha), means, T, kit.affordable_runs(T), 0)
    floor = bounds.lai_robbins(T, means.means)
    figure = kit.Figure()
    top = max(5 * floor, 1.1 * runs.pseudo_regret.mean(), 1)
    plot = figure.plot("round t", "pseudo-regret", x_range=(1, T), y_range=(0, top), log_x=True)
    plot.regret(runs)
    plot.line([1, T], [0, floor], "Lai and Robbins's line", kit.BOUND)
    return figure, (
        f"At T = {T:,} the line is at {floor:,.1f} and UCB's pseudo-regret at about "
        f"{kit.mean_and_error(runs.pseudo_regret)}; {kit.SPREAD}."
    )
