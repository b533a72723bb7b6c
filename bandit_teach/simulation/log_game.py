"""Hand a log to its loop in blocks of choices, so that a long replay can show progress and stop."""

from concurrent import futures

import numpy as np
from numpy.random import Generator

from .. import _compiled
from .._support.arrays import Array
from ..learners.state import InPlay
from .game import in_panel, progress
from .log_loop import Rows, play_log


def play_rows(
    learner: InPlay, rows: Rows, start: int, T: int | None, uniforms: Generator, rng: Generator
) -> tuple[Array, int]:
    """The rows that were used in at most T rounds, and the last arm that was chosen."""
    n = len(rows.shown)
    used, place = np.zeros(min(T or n, n), np.int64), np.array([start, 0, 0], np.int64)
    compiled = _compiled.compiled(play_log, learner, min(len(used), n - start), in_panel())
    length = min(len(used), 2**14 if compiled else 256)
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
