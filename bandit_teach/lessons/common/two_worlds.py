"""Learners side by side: on two coins, and on a table built against UCB."""

from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from ...adversaries import against_ucb
from ...learners import Learner
from ...panels import kit

trap = lru_cache(maxsize=2)(against_ucb)


def two_worlds(learners: Sequence[Learner], alpha: float, T: int, seed: int) -> kit.Picture:
    figure, ends, count = kit.Figure(), [], kit.affordable_runs(T, 50, pulls=1e5)
    for title, y, world, top in [
        ("Two coins: 0.9 and 0.1", "pseudo-regret", kit.one_better(2, 0.8), 1.2 * np.sqrt(T) + 20),
        ("A table built against UCB", "regret", trap(T, 2, alpha), 0.55 * T),
    ]:
        plot, finals = figure.plot("round t", y, title, y_range=(-0.05 * top, top)), []
        play = partial(kit.simulated, environment=world, T=T, runs=count, seed=seed)
        for learner, runs in zip(learners, kit.in_parallel(play, learners), strict=True):
            plot.spread(runs.rounds, runs.curves, learner.name, kit.learner_style(learner.name))
            finals.append(f"{learner.name} {runs.curves[:, -1].mean():z,.0f}")
        ends.append(", ".join(finals))
    return (
        figure,
        f"The final pseudo-regret on the coins: {ends[0]}. The final mean regret on the table: "
        f"{ends[1]}. In both plots {kit.SPREAD}.",
    )
