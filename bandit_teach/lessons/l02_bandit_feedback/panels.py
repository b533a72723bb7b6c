"""Lesson 2: bandit feedback."""

import numpy as np

from ..._support.arrays import Array
from ...environments import LossTable, Stochastic
from ...learners import EXP3, UCB, EpsilonGreedy, Hedge
from ...panels import kit
from ..common.drafts import final_costs, rough_first

ROUNDS, ARMS = 20, ["arm 1", "arm 2", "arm 3"]
EPSILONS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0]


@kit.panel(
    "Which arm is best, when you see only the one that you pull?",
    seed=kit.Seed("New table"),
    moves=kit.Pulls([f"Pull {name}" for name in ARMS], ROUNDS),
)
def play_bandit(seed: int, moves: Array) -> kit.Picture:
    rng = np.random.default_rng(seed)
    table = LossTable(rng.random((ROUNDS, 3)) < rng.permutation([0.25, 0.5, 0.7]))
    rounds, is_over = np.arange(len(moves)), len(moves) == ROUNDS
    pulled = np.zeros((ROUNDS, 3), bool)
    pulled[rounds, moves] = True
    paid, counts = table.losses[pulled].sum(), pulled.sum(axis=0)

    figure = kit.Figure(300)
    grid = figure.plot("round", "arm", "Losses (yours are circled)", width=1.7)
    grid.cells(table.losses, ["1", "2", "3"], seen=pulled | is_over)
    grid.points(rounds + 1, moves, style=kit.INK._replace(symbol="circle-open"), size=21)
    grid.alone("your pulls")
    if not is_over:
        averages = (table.losses * pulled).sum(axis=0) / np.maximum(counts, 1)
        known = figure.plot("arm (pulls)", "average loss seen", "What you know", y_range=(0, 1.15))
        known.bars([f"{k + 1} ({n})" for k, n in enumerate(counts)], averages)
        figure.traces[-1]["text"] = np.where(counts, figure.traces[-1]["text"], "?")
        return figure, (
            f"You have lost {paid:g}, with {ROUNDS - len(moves)} of {ROUNDS} rounds to go. "
            "Your regret is hidden, because it depends on losses that you have not seen."
        )

    best = table.losses.sum(axis=0)
    rivals = {"greedy": EpsilonGreedy(0), "EXP3": EXP3(), "UCB": UCB(), "Hedge": Hedge()}
    regrets = {"you": paid - best.min()}
    regrets |= {n: kit.final_regrets(r, table, ROUNDS, 500, 0).mean() for n, r in rivals.items()}
    ends = (min(0, *regrets.values()) - 1.5, max(regrets.values()) + 1.5)
    scores = figure.plot("learner", "regret", "On this table", y_range=ends, width=1.2)
    scores.bars([*regrets], [*regrets.values()], [*map(kit.learner_style, regrets)], digits="z.1f")
    return figure, (
        f"You lost {paid:g}. The smallest total is {best.min():g}, for "
        f"{kit.listed(kit.lowest(ARMS, best))}, so your regret is {regrets['you']:g}. The bars of "
        f"greedy, EXP3 and UCB are means of 500 runs. Hedge was allowed to see every loss."
    )


@kit.panel(
    "How often does greedy stay with the wrong treatment?",
    T=kit.Horizon(200, high=10**4, label="patients T"),
    epsilon=kit.Ladder("explore ε", [0.0, *EPSILONS], 0.0),
    means=kit.Means("cure rates", (0.6, 0.4)),
    seed=kit.Seed(),
)
def greedy_trap(T: int, epsilon: float, means: Stochastic, seed: int) -> kit.Picture:
    runs = kit.simulated(EpsilonGreedy(epsilon), means, T, kit.affordable_runs(T, 400, 50), seed)
    name = "ε-greedy" if epsilon else "greedy"
    wrong = runs.pulls[:, means.gaps > 0].sum(axis=1) / T

    figure = kit.Figure()
    top = (0, 1.05 * T * means.gaps.max() or 1)
    paths = figure.plot("patients so far", "cures lost", "Twenty of the trials", y_range=top)
    paths.strands(runs.rounds, runs.curves[:20], kit.learner_style(name))
    title = f"All {len(wrong)} trials"
    share = figure.plot("share given a worse treatment", "share of trials", title, y_range=(0, 1))
    share.histogram(wrong, (0, 1), kit.learner_style(name))
    stuck = np.sum(wrong > 0.9)
    return figure, (
        f"With ε = {kit.exact(epsilon)}, more than 90% of the patients get a worse treatment in "
        f"{stuck} of the {len(wrong)} trials ({stuck / len(wrong):.1%}). On average a trial loses "
        f"{kit.mean_and_error(runs.pseudo_regret)} cures (± one standard error)."
    )


@kit.panel(
    "How much should you explore?",
    epsilon=kit.Ladder("explore ε", EPSILONS, 0.01),
    T=kit.Horizon(500, low=100, high=10**4, label="patients T"),
    means=kit.Means("cure rates", (0.6, 0.4)),
)
def exploration_rate(epsilon: float, T: int, means: Stochastic) -> kit.Pictures:
    runs, style = kit.affordable_runs(T, 200, 50, pulls=1e5), kit.learner_style("ε-greedy")

    def costs_at(epsilon: float) -> Array:
        return final_costs(EpsilonGreedy(epsilon), means, T, runs, 0)

    def draw(sweep: dict[float, Array]) -> kit.Picture:
        figure, costs, here = kit.Figure(), np.transpose([*sweep.values()]), costs_at(epsilon)
        top = (0, 1.05 * T * means.gaps.max() or 1)
        plot = figure.plot("ε", "cures lost", x_range=(0.001, 1), y_range=top, log_x=True)
        plot.spread(np.array([*sweep]), costs, "ε-greedy", style)
        plot.mark_x(epsilon, style=kit.PLAIN)
        plot.points([epsilon], [here.mean()], style=style, size=13)
        if not means.gaps.any():
            return figure, "The treatments are equally good, so every ε costs 0 cures."
        best = kit.listed(kit.lowest([*map(kit.exact, sweep)], costs.mean(axis=0)))
        return figure, (
            f"At ε = {kit.exact(epsilon)} a trial loses {kit.mean_and_error(here)} cures on "
            f"average. The curve is lowest at ε = {best}. Each point is a mean of {runs} runs; "
            f"{kit.SPREAD}."
        )

    return rough_first(costs_at, EPSILONS, draw)
