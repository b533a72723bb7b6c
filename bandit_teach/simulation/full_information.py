"""The game with full information: the learner plays weights, and then sees every loss."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError
from ..learners import is_built_in, new_state
from .loop import Record, Tally, converted, outcome


def play_weights(
    game: Any, state: Any, tally: Tally, record: Record, advance: Callable[[int], object]
) -> None:
    world, (K, runs) = game.world, tally.pulls.shape
    end, length = record.rounds[-1], max(1, 2**15 // (K * runs))
    for start in range(game.t, end, length):
        n = min(length, end - start)
        means, costs = (x.swapaxes(0, 1) for x in world.block(start, n))  # arms × rounds × runs
        noise = world.noise(n, K, runs).swapaxes(0, 1)
        losses = converted(outcome(means, noise, world.is_coin), game.rules.flip)
        weigh = _side_by_side if is_built_in(type(state)) else _in_turn
        weights = weigh(state, losses, world.T)

        paid = (weights * (costs if costs.size else tally.gaps[:, None])).sum(axis=0)
        paid = np.vstack([tally.paid, paid]).cumsum(axis=0)[1:]
        rows = slice(*np.searchsorted(record.rounds, [start, start + n], side="right"))
        kept = record.rounds[rows] - start - 1
        record.cost[rows], record.scores[rows] = paid[kept], weights[:, kept, 0].T
        record.observed[rows] = (weights * losses)[:, kept, 0].sum(axis=0)
        tally.paid[:] = paid[-1]
        tally.pulls[:] += weights.sum(axis=1)
        if len(tally.sums):
            tally.sums[:] += losses.sum(axis=1)
        advance(n)


def _in_turn(state: Any, losses: Array, T: int) -> Array:
    """Arms × rounds × runs: the weights that the learner plays before it sees these losses."""
    weights = np.empty(losses.shape)
    for i in range(losses.shape[1]):
        weights[:, i] = state.choose()
        state.learn(losses[:, i].copy())
    if not (weights.min() >= 0 and np.allclose(weights.sum(axis=0), 1)):
        raise InputError(
            f"{state.name}.choose must return weights of at least 0 that sum to 1 in each run. "
            "Its arrays are arms × runs, so divide by weights.sum(axis=0)."
        )
    return weights


def _side_by_side(state: Any, losses: Array, T: int) -> Array:
    """The same, and quicker, for our learners, which remember only each arm's total loss.

    Each round is played by a fresh copy of the learner, told all the earlier losses at once.
    """
    totals = np.concatenate([state.total_loss[:, None], losses], axis=1).cumsum(axis=1)
    state.total_loss, fresh = totals[:, -1], new_state(state, len(losses), T, losses[0].size)
    fresh.learn(totals[:, :-1].reshape(len(losses), -1))
    return fresh.choose().reshape(losses.shape)
