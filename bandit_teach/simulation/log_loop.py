"""The replay method's loop: a learner plays on the rows of a log. NumPy and numba both run it."""

from typing import Any, NamedTuple

from .._support.arrays import Array
from ..learners.state import choose, learn
from ..primitives import Arm
from .loop import converted


class Rows(NamedTuple):
    shown: Array  # each row's arm, or −1 for a row that is left out
    rewards: Array
    flip: bool  # the learner counts losses
    has_context: bool


def play_log(
    learner: Any, rows: Rows, uniforms: Array, used: Array, place: Array, rng: Any
) -> None:
    """Make a choice for each of the uniforms, until the log ends or `used` is full.

    `used` gets the row of each round. `place` holds the next row, the rounds so far and the last
    arm chosen.
    """
    shown, rewards, flip, has_context = rows
    row, played, arm = place[0], place[1], place[2]
    for i in range(len(uniforms)):
        while row < len(shown) and shown[row] < 0:
            row += 1
        if played == len(used) or (has_context and row == len(shown)):
            break
        t = int(row if has_context else played) + 1
        choice = choose(learner, t, uniforms[i], rng)
        arm = choice.arm[0]
        # With context, the next row is another visitor, who needs another choice. Without, the
        # choice is kept: choosing afresh would favour the arms that the log shows most.
        while not has_context and row < len(shown) and shown[row] != arm:
            row += 1
        if row == len(shown):
            break
        if shown[row] == arm:
            feedback = converted(rewards[row : row + 1].copy(), flip)
            learn(learner, t, Arm(choice.arm), feedback, choice.probability)
            used[played] = row
            played += 1
        row += 1
    place[0], place[1], place[2] = row, played, arm
