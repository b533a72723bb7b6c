"""Learners side by side: on two coins, and on a table built against UCB."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ... import Learner, Runs
from ...adversaries import against_ucb
from ...panels import kit
from .drafts import rough_first

trap = lru_cache(maxsize=2)(against_ucb)


def two_worlds(learners: Sequence[Learner], alpha: float, T: int, seed: int) -> kit.Pictures:
    worlds = kit.one_better(2, 0.8), trap(T, 2, alpha)
    count = kit.affordable_runs(T, 50, pulls=1e5)

    def play(learner: Learner) -> list[Runs]:
        return [kit.simulated(learner, world, T, count, seed) for world in worlds]

    return rough_first(play, learners, lambda played: _picture(played, T))


def _picture(played: dict[Learner, list[Runs]], T: int) -> kit.Picture:
    figure, ends = kit.Figure(), []
    for world, title, y, top in [
        (0, "Two coins: 0.9 and 0.1", "pseudo-regret", 1.2 * np.sqrt(T) + 20),
        (1, "A table built against UCB", "regret", 0.55 * T),
    ]:
        plot, finals = figure.plot("round t", y, title, y_range=(-0.05 * top, top)), []
        for learner, both in played.items():
            plot.regret(both[world])
            finals.append(f"{learner.name} {both[world].curves[:, -1].mean():z,.0f}")
        ends.append(", ".join(finals))
    return figure, (
        f"The final pseudo-regret on the coins: {ends[0]}. The final mean regret on the table: "
        f"{ends[1]}. In both plots {kit.SPREAD}."
    )
