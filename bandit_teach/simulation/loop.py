"""The bandit game: choose, pull, learn. NumPy and numba both run this loop."""

from typing import Any, NamedTuple

import numpy as np

from .._support.arrays import Array
from ..learners.state import choose, learn
from ..primitives import Arm, count_pull, store, total


class Block(NamedTuple):
    """Some rounds of the game, with their random numbers."""

    first_round: int
    means: Array  # rounds × arms × runs; a table's losses are means with no noise
    costs: Array  # the same shape: what a pull adds to `paid`. Empty if the gaps are fixed.
    noise: Array  # rounds × runs
    uniforms: Array  # rounds × runs: they draw an arm, or break a tie


class Rules(NamedTuple):
    is_coin: bool
    flip: bool  # the learner counts losses and the world rewards, or the other way round
    delay: int
    batch: int


class Tally(NamedTuple):
    """What the game remembers. The runs lie on the last axis."""

    pulls: Array
    gaps: Array  # 0 unless the arms are stochastic and their means are fixed
    paid: Array
    sums: Array  # of each arm's feedback, or of its estimates. Empty unless they were asked for.
    # The feedback that is waiting: a ring, with a row for each round. Empty if it is never late.
    arms: Array
    feedback: Array
    probabilities: Array


class Record(NamedTuple):
    """What is kept of the game: a row for each of the chosen rounds."""

    rounds: Array
    cost: Array  # rounds × runs: the summed loss so far, or the summed gaps
    arms: Array  # rounds × runs
    observed: Array  # rounds: what the first run saw
    scores: Array  # rounds × arms: the indices or weights by which the first run chose
    are_weights: Array  # one entry


def play(
    learner: Any, block: Block, rules: Rules, tally: Tally, record: Record, row: int, rng: Any
) -> None:
    """Play a block. `row` is the record's next row."""
    first_round, means, costs, noise, uniforms = block
    is_coin, flip, delay, batch = rules
    pulls, gaps, paid, sums, late_arms, late_feedback, late_probabilities = tally
    answered, is_late = rounds_answered(first_round - 1, delay, batch), len(late_arms) > 0
    for i in range(len(uniforms)):
        t = first_round + i

        choice = choose(learner, t, uniforms[i], rng)
        arm, probability = Arm(choice.arm), choice.probability
        observed = outcome(means[i][arm], noise[i], is_coin)
        feedback = converted(observed, flip)

        count_pull(pulls, choice.arm)
        if len(costs):
            store(paid, paid + costs[i][arm])
        if len(sums):
            sums[arm] += feedback / probability if choice.is_sampled else feedback
        if t == record.rounds[row]:
            store(record.cost[row], paid + total(gaps * pulls))
            store(record.arms[row], choice.arm)
            store(record.scores[row], choice.scores[:, 0])
            record.observed[row], record.are_weights[0] = observed[0], choice.is_sampled
            row += 1

        if is_late:
            slot = t % len(late_arms)
            store(late_arms[slot], choice.arm)
            store(late_feedback[slot], feedback)
            store(late_probabilities[slot], probability)
        due = rounds_answered(t, delay, batch) if is_late else t
        while answered < due:
            answered += 1
            if is_late:
                slot = answered % len(late_arms)
                arm, feedback = Arm(late_arms[slot]), late_feedback[slot]
                probability = late_probabilities[slot]
            learn(learner, answered, arm, feedback, probability)


def outcome(mean: Array, noise: Array, is_coin: bool) -> Array:
    """What a pull gives."""
    return (noise < mean).astype(np.float64) if is_coin else mean + noise


def converted(value: Array, flip: bool) -> Array:
    """loss = 1 − reward."""
    return 1.0 - value if flip else value


def rounds_answered(t: Any, delay: int, batch: int) -> Any:
    """How many rounds' feedback has arrived once round t is over."""
    due = t - t % batch - delay
    return due * (due > 0)
