"""The replay method: play a learner on the rows of a log."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import MAX_ROUNDS, whole
from ..learners import as_learner
from ..simulation import progress
from .log import Log, check_log


@dataclass(frozen=True, eq=False)
class Replay:
    """What `replay` returns. Each array has an entry for every round played.

    Attributes
    ----------
    arms : array of ints
        The learner's choices, as positions in `log.names`.
    rewards : array of floats
    rows : array of ints
        The row of the log, from 0, that gave the reward.
    """

    arms: Array
    rewards: Array
    rows: Array


def replay(
    learner: Any, log: Log, seed: int = 0, *, T: int | None = None, start: int = 0
) -> Replay:
    """Play a learner on a log: it chooses, and takes the reward of the next row with that arm.

    The game ends when no such row is left. If each arm's rewards come from one fixed
    distribution, the rounds played are those of a real game, whatever the split.

    Parameters
    ----------
    learner
        Any bandit learner that `simulate` takes, your own included.
    log : Log
    seed : int
        For the learner's own random choices.
    T : int, optional
        Stop after this many rounds, and tune η for them. By default the log is played to its end,
        and η is tuned for n / K rounds, which is how long an even split lasts.
    start : int
        The first row to use, from 0. Games on different rows are independent runs.

    Returns
    -------
    Replay

    Examples
    --------
    >>> game = replay(bt.UCB(alpha=0), Log(list("ABBAABAB"), [0, 1, 1, 0, 0, 1, 0, 1]))
    >>> game.arms, game.rows
    (array([1, 0, 1, 1]), array([1, 3, 5, 7]))
    """
    check_log(log)
    learner = as_learner(learner)
    start = whole("start", start, 0, len(log))
    most = len(log) if T is None else whole("T", T, 1, MAX_ROUNDS)
    player = learner.start(log.K, max(1, (len(log) - start) // log.K) if T is None else most, seed)
    if learner.needs_bounded and (outside := (log.rewards < 0) | (log.rewards > 1)).any():
        raise ValueError(
            f"{learner.name} needs rewards in [0, 1], but row {outside.argmax() + 1:,} has "
            f"{log.rewards[outside][0]:g}. Rescale them, or use UCB or GaussianThompson."
        )
    shown, rows, row = log.arms.tolist(), [], start - 1
    with progress(len(log)) as bar:
        for _ in range(most):
            arm = player.choose()
            try:  # it keeps its choice meanwhile: choosing afresh would favour common arms
                row = shown.index(arm, row + 1)
            except ValueError:
                break
            player.learn(arm, log.rewards[row])
            rows.append(row)
            bar.update(row - bar.n)
    used = np.array(rows, dtype=int)
    return Replay(log.arms[used], log.rewards[used], used)
