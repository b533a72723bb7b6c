"""Lesson 17: when the world changes."""

from typing import Any

import numpy as np

from ... import EXP3, UCB, Bernoulli, FixedShare, Runs, SlidingWindowUCB, Thompson
from ..._support.arrays import Array
from ...panels import kit
from ..common.drafts import rough_first, swept_runs
from .worlds import AFTER, CHANGES, K, best_rate, fixed_share_bound, one_change, taking_turns

NAMES, TURNS, PULLS = ["arm 1", "arm 2", "arm 3"], 24, 10
ALPHA = 0.25
SWITCHES = kit.Slider("changes S", 0, 9, 3)


def _mark_changes(plot: kit.Plot, arms: Bernoulli) -> None:
    for t in np.flatnonzero(np.diff(arms.means, axis=0).any(axis=1)):
        plot.mark_x(t + 1.5)


@kit.panel(
    "Can you keep up with arms that may change?",
    seed=kit.Seed("New arms"),
    moves=kit.Pulls([f"Pull {name} ten times" for name in NAMES], TURNS),
)
def play_changing(seed: int, moves: Array) -> kit.Picture:
    rng = np.random.default_rng(seed + 1)
    order, change = rng.permutation(K), rng.integers(9, 15)
    periods = np.array([(0.6, 0.35, 0.2), (0.6, 0.35, 0.9)])[:, order]
    means = np.repeat(periods, [change, TURNS - change], axis=0)
    turns, is_over = np.arange(len(moves)), len(moves) == TURNS
    wins = rng.binomial(PULLS, means)[turns, moves]

    figure = kit.Figure()
    title = "The lines show the expected wins" if is_over else ""
    plot = figure.plot(
        "turn", "wins in ten pulls", title, x_range=(0, TURNS + 1), y_range=(-0.5, 10.5)
    )
    for k, name in enumerate(NAMES):
        plot.points(turns[moves == k] + 1, wins[moves == k], name, kit.arm_style(k), size=13)
        if is_over:
            ends = np.array([0, change, change, TURNS]) + 0.5
            plot.line(ends, np.repeat(PULLS * periods[:, k], 2), style=kit.arm_style(k), width=2)
    if not is_over:
        left = kit.counted(TURNS - len(moves), "turn")
        return figure, f"You have won {kit.counted(wins.sum(), 'time')}, and have {left} left."
    yours, fixed, best = PULLS * np.array(
        [means[turns, moves].sum(), means.sum(axis=0).max(), means.max(axis=1).sum()]
    )
    return figure, (
        f"After turn {change}, arm {means[-1].argmax() + 1} became the best. Your choices are "
        f"worth {yours:.1f} wins in expectation. The best fixed arm is worth {fixed:.1f}, and the "
        f"best arm of each turn {best:.1f}."
    )


@kit.panel(
    "How soon do UCB and Thompson sampling find the new best arm?",
    change=kit.Choice("change", list(CHANGES)),
    before=kit.Ladder("rounds before it", [100, 200, 500, 1000, 2000, 5000], 1000),
    alpha=kit.Ladder("UCB's α", [0.1, 0.25, 0.5, 1.0, 2.5], ALPHA),
    seed=kit.Seed(),
)
def missed_change(change: str, before: int, alpha: float, seed: int) -> kit.Picture:
    arms, T, figure = one_change(change, before), before + AFTER, kit.Figure()
    means = figure.plot("round t", "mean reward", "The arms", x_range=(0, T), y_range=(0, 1))
    for k, name in enumerate(NAMES):
        rounds = np.array([1, before, before + 1, T])
        ink = kit.INK._replace(dash=kit.arm_style(k).dash)  # the colours belong to the learners
        means.line(rounds, arms.means[rounds - 1, k], style=ink)
        means.note(0, arms.means[0, k], f" {name}", xanchor="left", yanchor="bottom")
    title = "Runs that pull the best arm"
    plot = figure.plot(
        "round t", "share of runs", title, x_range=(0, T), y_range=(0, 1.03), width=1.5
    )
    plot.mark_x(before + 0.5, "the change")
    count, shares = 40, []
    learners = [Thompson(), UCB(alpha)]
    for runs in kit.in_parallel(lambda each: kit.simulated(each, arms, T, count, seed), learners):
        name = runs.learner.name
        plot.line(runs.rounds, runs.best_arm_share, name, kit.learner_style(name), width=2)
        shares.append(runs.best_arm_share[runs.rounds > before].mean())
    return figure, (
        f"The change comes after round {before:,}. In the {AFTER:,} rounds that follow, UCB pulls "
        f"the new best arm about {shares[1]:.0%} of the time, and Thompson sampling about "
        f"{shares[0]:.0%}. Each has {count} runs."
    )


WINDOWS, WINDOW_ROUNDS, RUNS = [5, 10, 20, 50, 100, 200, 500, 1000, 2000], 2000, 20


def _draw_regret(plot: kit.Plot, runs: Runs) -> str:
    plot.regret(runs)
    return kit.mean_and_error(runs.pseudo_regret, 0)


@kit.panel(
    "How much should the learner remember?",
    window=kit.Ladder("window τ", WINDOWS, 100),
    S=SWITCHES,
    seed=kit.Seed(),
)
def window_length(window: int, S: int, seed: int) -> kit.Pictures:
    T, arms = WINDOW_ROUNDS, taking_turns(WINDOW_ROUNDS, S)

    def play(length: int) -> Runs:
        return swept_runs(SlidingWindowUCB(length, ALPHA), arms, T, RUNS, seed)

    def draw(played: dict[int, Runs]) -> kit.Picture:
        figure, ends = kit.Figure(), (0, 500)
        plot = figure.plot("round t", "dynamic regret", x_range=(0, T), y_range=ends, width=1.4)
        _mark_changes(plot, arms)
        ucb = _draw_regret(plot, kit.simulated(UCB(ALPHA), arms, T, RUNS, seed))
        mine = _draw_regret(plot, played[window])
        sweep = figure.plot("window τ", "final regret", x_range=(4, 2500), y_range=ends, log_x=True)
        sweep.mark_x(window)
        regrets = [each.pseudo_regret.mean() for each in played.values()]
        sweep.line([*played], regrets, style=kit.learner_style(SlidingWindowUCB.name))
        return figure, (
            f"With {kit.counted(S, 'change')} in {T:,} rounds and τ = {window:,}, the dynamic "
            f"regret is {mine}. UCB's is {ucb}. These are means of {RUNS} runs ± one standard "
            f"error; {kit.SPREAD}. Of the slider's windows, {[*played][np.argmin(regrets)]:,} does "
            "best."
        )

    return rough_first(play, sorted({*WINDOWS, window}), draw, small=window)


@kit.panel(
    "What does one more line do to EXP3's weights?",
    share=kit.Ladder("share β", [0.0, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3], 0.001),
    S=kit.Slider("changes S", 0, 9, 1),
    T=kit.Horizon(1000, low=100, high=10**4),
    eta=kit.Rate(lambda v: best_rate(v["T"], K, v["S"]), low=0.001, high=1.0),
    seed=kit.Seed(),
)
def shared_weights(share: float, S: int, T: int, eta: float, seed: int) -> kit.Picture:
    arms, shown, figure, floor = taking_turns(T, S), kit.thin(T, 250), kit.Figure(), 1e-8
    learners, runs = [EXP3(eta), FixedShare(eta, share)], kit.affordable_runs(T, 100, pulls=5e4)
    ends: Any = {"x_range": (0, T), "y_range": (floor, 3), "log_y": True}
    weights = figure.plot("round t", "weight of the best arm", "One run", **ends)
    for learner in learners:
        played = kit.traced(learner, arms, T, seed).weights[shown, arms.means[shown].argmax(axis=1)]
        name = learner.name
        weights.line(shown + 1, np.maximum(played, floor), name, kit.learner_style(name), width=2)
    if share / K > floor:
        weights.mark_y(share / K, "β / K")
    plot = figure.plot(
        "round t", "dynamic regret", f"{runs} runs", x_range=(0, T), y_range=(0, 0.3 * T)
    )
    exp3, shared = (_draw_regret(plot, kit.simulated(x, arms, T, runs, seed)) for x in learners)
    for each in (weights, plot):
        _mark_changes(each, arms)
    bound = fixed_share_bound(T, K, S, eta, share)
    promise = (
        f"Fixed share's bound is {bound:,.0f}" if bound < np.inf else "With β = 0 there is no bound"
    )
    return figure, (
        f"With the same η, the dynamic regret is {exp3} for EXP3 and {shared} for fixed share (± "
        f"one standard error). {promise}; {kit.SPREAD}."
    )
