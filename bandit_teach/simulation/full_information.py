"""The game with full information: the learner plays weights, and then sees every loss."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..learners import new_state
from .loop import Record, Tally, converted, outcome


def play_weights(
    game: Any, state: Any, tally: Tally, record: Record, advance: Callable[[int], object]
) -> None:
    # What such a learner sees does not depend on what it plays, so many rounds can be played side
    # by side: each by a fresh copy of the learner, which is told all the earlier losses at once.
    world, (K, runs) = game.world, tally.pulls.shape
    end, length = record.rounds[-1], max(1, 2**15 // (K * runs))
    for start in range(game.t, end, length):
        n = min(length, end - start)
        means, costs = (x.swapaxes(0, 1) for x in world.block(start, n))  # arms × rounds × runs
        noise = world.noise(n, K, runs).swapaxes(0, 1)
        losses = converted(outcome(means, noise, world.is_coin), game.rules.flip)
        totals = np.concatenate([state.total_loss[:, None], losses], axis=1).cumsum(axis=1)
        fresh = new_state(game.learner, K, world.T, n * runs)
        fresh.learn(totals[:, :-1].reshape(K, -1))
        weights = fresh.choose().reshape(losses.shape)

        paid = (weights * (costs if costs.size else tally.gaps[:, None])).sum(axis=0)
        paid = np.vstack([tally.paid, paid]).cumsum(axis=0)[1:]
        rows = slice(*np.searchsorted(record.rounds, [start, start + n], side="right"))
        kept = record.rounds[rows] - start - 1
        record.cost[rows], record.scores[rows] = paid[kept], weights[:, kept, 0].T
        record.observed[rows] = (weights * losses)[:, kept, 0].sum(axis=0)
        state.total_loss, tally.paid[:] = totals[:, -1], paid[-1]
        tally.pulls[:] += weights.sum(axis=1)
        if len(tally.sums):
            tally.sums[:] = state.total_loss
        advance(n)
