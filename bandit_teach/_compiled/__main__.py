"""Fill the disk's cache with every learner's loop, in the order that the lessons need them."""

import os
import sys
import threading

import numba

from .. import learners
from ..simulation.log_loop import play_log
from ..simulation.loop import play
from .loading import load, on_disk
from .source import source_of

LEARNERS = (
    learners.UCB(),
    learners.EXP3(),
    learners.EpsilonGreedy(0),
    learners.RewardEXP3(0),
    learners.AnytimeEXP3(),
    learners.Thompson(),
    learners.KLUCB(),
    learners.TsallisINF(),
    learners.ExploreThenCommit(1),
    learners.GaussianThompson(),
    learners.SlidingWindowUCB(2),
    learners.FixedShare(0, 0),
    learners.EXP4([[[1, 0]] * 2] * 2),
    learners.LinUCB([[1, 0]] * 2),
)
REPLAYED = learners.UCB(), learners.EXP3(), learners.EpsilonGreedy(0), learners.Thompson()


def _end_with_the_input() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(19)
    if "--until-input-ends" in sys.argv:
        # On Windows no library can load while a thread waits for input, so load them all first.
        numba.njit(lambda: 0)()
        threading.Thread(target=_end_with_the_input, daemon=True).start()
    for loop, each in (play, LEARNERS), (play_log, REPLAYED):
        for state in (learners.new_state(learner, 2, 2, 2) for learner in each):
            if not on_disk(source := source_of(loop, state)):
                load(source, state)
            print(*on_disk(source), sep="\n")
