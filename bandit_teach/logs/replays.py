"""The replay method: play a learner on the rows of a log."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import MAX_ROUNDS, show, whole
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
    warning : str
        If most of the log went unused, this names the arm that ran out. Otherwise it is empty.
    """

    arms: Array
    rewards: Array
    rows: Array
    warning: str = field(default="", repr=False)


def replay(
    learner: Any, log: Log, seed: int = 0, *, T: int | None = None, start: int = 0
) -> Replay:
    """Play a learner on a log: it chooses, and takes the reward of the next row with that arm.

    The game ends when no such row is left. If each arm's rewards come from one fixed
    distribution, the rounds played are those of a real game, whatever the split. If most of the
    log is skipped in long waits for an arm, a warning names that arm.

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
    game = replay_quietly(learner, log, seed, T, start)
    if game.warning:
        warnings.warn(game.warning, stacklevel=2)
    return game


def replay_quietly(learner: Any, log: Log, seed: int, T: int | None, start: int) -> Replay:
    """`replay` for a panel, which shows the warning in its own sentence."""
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
    missing = None if len(used) == most else arm
    return Replay(log.arms[used], log.rewards[used], used, _warning(log, start, used, missing))


def _warning(log: Log, start: int, used: Array, missing: int | None) -> str:
    """Say so if long waits took most of the log. The last wait may be for an arm that ran out."""
    wanted, ends = log.arms[used], used
    if missing is not None:
        wanted, ends = np.append(wanted, missing), np.append(ends, len(log))
    waits = np.diff(ends, prepend=start - 1)
    is_long = waits > max(10 * log.K, len(log) / 50)  # an even split waits K rows on average
    skipped = np.bincount(wanted, waits * is_long)
    if skipped.sum() <= len(log) / 2:
        return ""

    def described(arm: Any) -> str:
        rows = np.flatnonzero(log.arms == arm) + 1
        place = f"has {len(rows):,} rows, between rows {rows[0]:,} and {rows[-1]:,}"
        return f"{show(log.names[arm])} {place if len(rows) > 1 else f'is only in row {rows[0]:,}'}"

    longest = skipped.argmax()
    cause = f"The learner waited longest for {show(log.names[longest])}"
    if missing is not None:
        cause = f"The arm {show(log.names[missing])} ran out"
    arms = ", and ".join(map(described, dict.fromkeys([*wanted[len(used) :], longest])))
    return (
        f"The replay used only {len(used):,} of the log's {len(log):,} rows. {cause}: {arms}. "
        "Replay needs every arm all through the log. Is an arm's name mistyped? Is the log sorted "
        "by arm? If a learner made the log, use evaluate with its probabilities."
    )
