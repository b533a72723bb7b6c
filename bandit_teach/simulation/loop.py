"""The bandit game: choose, pull, learn. NumPy and numba both run this loop."""

from typing import Any, NamedTuple

from .._support.arrays import Array
from ..learners.state import choose, learn
from ..primitives import Arm, store, total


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
    # The feedback that is waiting: a ring, with a row for each round.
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
    answered = rounds_answered(block.first_round - 1, rules.delay, rules.batch)
    for i in range(len(block.uniforms)):
        t = block.first_round + i

        choice = choose(learner, t, block.uniforms[i], rng)
        arm = Arm(choice.arm)
        observed = outcome(block.means[i][arm], block.noise[i], rules.is_coin)

        tally.pulls[arm] += 1
        if len(block.costs):
            store(tally.paid, tally.paid + block.costs[i][arm])
        if t == record.rounds[row]:
            store(record.cost[row], tally.paid + total(tally.gaps * tally.pulls))
            store(record.arms[row], choice.arm)
            store(record.scores[row], choice.scores[:, 0])
            record.observed[row], record.are_weights[0] = observed[0], choice.is_sampled
            row += 1

        slot = t % len(tally.arms)
        store(tally.arms[slot], choice.arm)
        store(tally.feedback[slot], converted(observed, rules.flip))
        store(tally.probabilities[slot], choice.probability)
        if len(tally.sums):
            seen = tally.feedback[slot]
            tally.sums[arm] += seen / choice.probability if choice.is_sampled else seen

        while answered < rounds_answered(t, rules.delay, rules.batch):
            answered += 1
            slot = answered % len(tally.arms)
            pulled = Arm(tally.arms[slot])
            learn(learner, answered, pulled, tally.feedback[slot], tally.probabilities[slot])


def outcome(mean: Array, noise: Array, is_coin: bool) -> Array:
    """What a pull gives."""
    return 1.0 * (noise < mean) if is_coin else mean + noise


def converted(value: Array, flip: bool) -> Array:
    """loss = 1 − reward."""
    return 1.0 - value if flip else value


def rounds_answered(t: Any, delay: int, batch: int) -> Any:
    """How many rounds' feedback has arrived once round t is over."""
    due = t - t % batch - delay
    return due * (due > 0)
