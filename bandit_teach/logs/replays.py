"""The replay method: play a learner on the rows of a log."""

import warnings
from concurrent import futures
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from .. import _compiled
from .._support.arrays import Array, generators
from .._support.checks import MAX_ROUNDS, InputError, show, whole
from ..learners import FullInformation, Learner, as_learner, is_built_in
from ..learners.state import InPlay, in_play
from ..simulation.game import in_panel, progress
from ..simulation.log_loop import Rows, play_log
from .evaluation import check_weights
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
    learner: Any,
    log: Log,
    seed: int = 0,
    *,
    T: int | None = None,
    start: int = 0,
    context: bool | None = None,
) -> Replay:
    """Play a learner on a log: it chooses, and takes the reward of the next row with that arm.

    The game ends when no such row is left, and the result is a `Replay`. If each arm's rewards come
    from one fixed distribution, the rounds played are those of a real game, whatever the split. If
    most of the log is skipped in long waits for an arm, a warning names that arm.

    A learner with context chooses afresh at every row, with that row's features or advice, and
    learns where it chose the arm that was logged (Li, Chu, Langford and Wang). First, each row is
    kept with probability (the smallest p) / p, which makes the split even.

    Parameters
    ----------
    learner
        Any bandit learner that `simulate` takes, your own included.
    log : Log
    seed : int
        For the learner's own random choices, and for the rows that are kept.
    T : int, optional
        Stop after this many rounds, and tune η for them. By default the log is played to its end,
        and η is tuned for n / K rounds, which is how long an even split lasts.
    start : int
        The first row to use, from 0. Games on different rows are independent runs.
    context : bool, optional
        Whether the learner has context. If so, its `t` is the row's number, from 1; otherwise it
        is the round. EXP4 has context, and so has LinUCB with features for each row. They need a
        row for each of the log's, with the arms in the order of `log.names`. For your own learner
        with context, pass True.

    Examples
    --------
    >>> game = replay(bt.UCB(alpha=0), Log(list("ABBAABAB"), [0, 1, 1, 0, 0, 1, 0, 1]))
    >>> game.arms, game.rows
    (array([1, 0, 1, 1]), array([1, 3, 5, 7]))
    """
    game = replay_quietly(learner, log, seed, T, start, context)
    if game.warning:
        warnings.warn(game.warning, stacklevel=2)
    return game


def replay_quietly(
    learner: Any, log: Log, seed: int, T: int | None, start: int, context: bool | None = None
) -> Replay:
    """`replay` for a panel, which shows the warning in its own sentence."""
    check_log(log)
    learner, start = as_learner(learner), whole("start", start, 0, len(log))
    T = None if T is None else whole("T", T, 1, MAX_ROUNDS)
    _check_learner(learner, log)
    thinning, uniforms, rng, _ = generators(whole("seed", seed, 0))
    has_context = _has_context(learner, log, context)
    shown = _evened(log, thinning) if has_context else log.arms
    kept = np.count_nonzero(shown[start:] >= 0) if has_context else len(log) - start
    playing = in_play(learner, log.K, T or max(1, int(kept) // log.K), 1, rng)

    rows = Rows(shown, log.rewards, learner.learns_from == "losses", has_context)
    used, last_arm = _play(playing, rows, start, T, uniforms, rng)
    missing = None if len(used) == T or len(used) == len(log) else last_arm
    warning = "" if has_context else _warning(log, start, used, missing)
    return Replay(log.arms[used], log.rewards[used], used, warning)


def _play(
    learner: InPlay, rows: Rows, start: int, T: int | None, uniforms: Generator, rng: Generator
) -> tuple[Array, int]:
    """The rows that were used in at most T rounds, and the last arm that was chosen."""
    n = len(rows.shown)
    used, place = np.zeros(min(T or n, n), np.int64), np.array([start, 0, 0], np.int64)
    compiled = _compiled.compiled(play_log, learner, min(len(used), n - start), in_panel())
    length = min(len(used), 2**14 if compiled else 256)  # in blocks, so that it can be stopped
    own = rng if learner.state.uses_rng else None
    with progress(n - start) as bar, np.errstate(divide="ignore", invalid="ignore"):
        while True:
            row, block = place[0], (learner, rows, uniforms.random((length, 1)), used, place, own)
            if compiled:
                with futures.ThreadPoolExecutor(1) as thread:  # Ctrl-C can crash numba's code
                    thread.submit(compiled, *block).result()
            else:
                play_log(*block)
            if place[0] == n or place[1] == len(used):
                return used[: place[1]].copy(), int(place[2])
            bar.update(int(place[0] - row))


def _check_learner(learner: Learner, log: Log) -> None:
    if isinstance(learner, FullInformation):
        raise InputError(
            f"{learner.name} sees every arm's loss, and a log has only one arm's in each row. "
            "Use a bandit learner such as EXP3()."
        )
    if learner.needs_bounded and (outside := (log.rewards < 0) | (log.rewards > 1)).any():
        raise InputError(
            f"{learner.name} needs rewards in [0, 1], but row {outside.argmax() + 1:,} has "
            f"{log.rewards[outside][0]:g}. Rescale them, or use UCB or GaussianThompson."
        )


def _has_context(learner: Learner, log: Log, context: bool | None) -> bool:
    if context is not None and not isinstance(context, bool):
        raise InputError(f"context must be True or False, not {show(context)}.")
    if learner.last_round is not None:
        if learner.last_round != len(log) or context is False:
            raise InputError(
                f"{learner.name} has context for {learner.last_round:,} rows. Replay it with "
                f"context=True, and with context for each of the log's {len(log):,} rows."
            )
        return True
    held = [np.shape(x)[:1] for x in vars(learner).values() if hasattr(x, "shape")]
    may_have = learner.uses_round or (len(log),) in held
    if context is None and may_have and not is_built_in(type(learner)):
        raise InputError(
            f"Does {learner.name} use t to look up a row's context? If so, pass context=True, and "
            "t is the row's number. If not, pass context=False, and t is the round."
        )
    return bool(context)


def _evened(log: Log, rng: Generator) -> Array:
    """Each row's arm, or −1 if it is left out. In the rest, each arm is equally likely."""
    if log.is_sorted:
        raise InputError("This log is sorted by arm. To replay it, put its rows in time order.")
    check_weights(log, np.full(log.K, 1 / log.K))
    row, smallest = log.probabilities.argmin(), log.probabilities.min()
    if len(log) * smallest < 10 and log.K * smallest < 0.5:
        raise InputError(
            f"Row {row + 1:,} shows {show(log.names[log.arms[row]])} with probability "
            f"{smallest:.2g}, so an even split of this log has under 10 rounds. Is it mistyped?"
        )
    is_kept = rng.random(len(log)) * log.probabilities < smallest
    shown = np.where(is_kept, log.arms, -1)
    shown.setflags(write=False)
    return shown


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
