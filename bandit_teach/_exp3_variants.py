"""Variations on EXP3 that lesson 4 sets beside the real one."""

from dataclasses import dataclass

import numpy as np

from ._arrays import Array, compilable
from ._environments import LossTable
from ._learners import EXP3, WeightLearner, exp3_rate, exponential_weights
from ._simulation import simulate_at


@compilable
def reward_weights(total_rewards: Array, t: int, eta: float, gamma: float) -> Array:
    return (1 - gamma) * exponential_weights(-total_rewards, eta) + gamma / len(total_rewards)


@dataclass(frozen=True)
class RewardEXP3(WeightLearner):
    """EXP3 on estimated rewards, mixed with a share γ of the uniform distribution."""

    eta: float
    gamma: float = 0.0
    _name = "EXP3 on rewards"
    _counts = "rewards"
    _rule = reward_weights


@compilable
def anytime_weights(total_losses: Array, t: int) -> Array:
    # ηₜ = √(ln K / (tK)) gives expected regret ≤ 2√(tK ln K) at every t.
    return exponential_weights(total_losses, exp3_rate(2 * t, len(total_losses)))


class AnytimeEXP3(WeightLearner):
    """EXP3 with a learning rate that falls as the rounds pass, so that it needs no T."""

    _name = "EXP3 with falling η"
    _rule = anytime_weights


def doubling_regret(table: LossTable, rounds: Array, runs: int, seed: int) -> Array:
    """Runs × rounds of regret for EXP3 restarted for 1, 2, 4, … rounds, tuned for each stretch."""
    paid, so_far = np.empty((runs, len(rounds))), np.zeros((runs, 1))
    for doublings in range(table.T.bit_length()):
        length = 2**doublings
        start = length - 1
        stretch = LossTable(table.losses[start : start + length])
        inside = (rounds > start) & (rounds <= start + length)
        stops = np.union1d(rounds[inside] - start, stretch.T)
        fresh = EXP3(exp3_rate(length, table.K))
        regret = simulate_at(stops, fresh, stretch, runs, 64 * seed + doublings).curves
        losses = so_far + regret + stretch._totals[stops - 1].min(axis=1)
        paid[:, inside], so_far = losses[:, : inside.sum()], losses[:, -1:]
    return paid - table._totals[rounds - 1].min(axis=1)
