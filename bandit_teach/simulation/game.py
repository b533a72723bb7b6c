"""Set up a game, and hand its rounds to the loop in blocks, so that memory does not grow with T."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import ExitStack
from contextvars import ContextVar
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import tqdm

from .. import _compiled
from .._support.arrays import Array, generators
from ..environments import Environment
from ..learners import FullInformation, Learner
from ..learners.state import InPlay, has_our_methods, in_play
from .full_information import play_weights
from .independence import WithTwin
from .loop import Block, Record, Rules, Tally, play
from .worlds import world_of

# A panel has its own sign that work is under way, and turns the bar off.
show_progress: ContextVar[bool] = ContextVar("show_progress", default=True)
SECONDS_BEFORE_BAR = 2.0
BLOCK_CELLS = 2**16  # rounds × runs: small enough for the processor's cache
RUNS_PER_THREAD = 40  # with fewer, the fixed cost of a round is most of the work


class _Bar(tqdm.tqdm):
    monitor_interval = 0  # no thread, since a browser has none


def in_panel() -> bool:
    return not show_progress.get()


def progress(rounds: int) -> tqdm.tqdm:
    """A bar that appears only once the job has proved to be long."""
    quiet = {"disable": True} if in_panel() else {}  # else TQDM_DISABLE decides
    style = {"unit": " rounds", "unit_scale": True, "leave": False}
    return _Bar(total=rounds, delay=SECONDS_BEFORE_BAR, **style, **quiet)


class Part(NamedTuple):
    """The runs that one thread plays. NumPy plays all the runs as one part."""

    runs: slice
    learner: InPlay
    tally: Tally


class Game:
    def __init__(
        self,
        learner: Learner,
        problems: Sequence[Environment],
        T: int,
        runs: int,
        seed: int,
        delay: int = 0,
        batch: int = 1,
        keep_sums: bool = False,
    ) -> None:
        self.learner, self.K, self.runs, self.t = learner, problems[0].K, runs, 0
        self.world = world_of(problems, T, runs, seed)
        _, self.uniforms, self.rng, _ = generators(seed)
        flip = learner.learns_from != problems[0].gives
        self.rules = Rules(self.world.is_coin, flip, delay, batch)
        self.parts = [self._part(0, runs, keep_sums)]
        self.compiled = None
        if self.world.longest_block > 1 and not isinstance(learner, FullInformation):
            self.compiled = _compiled.compiled(play, self.parts[0].learner, T, in_panel())
        # Threads cannot share a generator, if the seed is to decide the pulls.
        if self.compiled and learner.splits_runs and not learner.uses_rng:
            threads = min(os.cpu_count() or 1, 4, runs // RUNS_PER_THREAD, T * runs // BLOCK_CELLS)
            if threads > 1:
                edges = [runs * i // threads for i in range(threads + 1)]
                self.parts = [self._part(a, b, keep_sums) for a, b in pairwise(edges)]

    def play(self, rounds: Array) -> Record:
        """Play on to the last of these rising rounds, and keep a record at each."""
        records = [empty_record(rounds, self.K, len(part.tally.paid)) for part in self.parts]
        with progress(int(rounds[-1]) - self.t) as bar:
            if isinstance(self.learner, FullInformation):
                (part,) = self.parts
                play_weights(self, part.learner.state, part.tally, records[0], bar.update)
            else:
                self._play_blocks(self._blocks(int(rounds[-1]), bar.update), records)
        self.t = int(rounds[-1])
        cost, arms = (np.hstack(each) for each in zip(*(r[1:3] for r in records), strict=True))
        return records[0]._replace(cost=cost, arms=arms)

    def pulls(self) -> Array:
        """Runs × arms: the pulls so far; with full information, the summed weights."""
        pulls = np.hstack([part.tally.pulls for part in self.parts]).T
        return pulls if isinstance(self.learner, FullInformation) else pulls.astype(int)

    def sums(self) -> Array:
        """Runs × arms: each arm's summed feedback, or its summed estimate if arms are sampled."""
        return np.hstack([part.tally.sums for part in self.parts]).T

    def _part(self, first: int, last: int, keep_sums: bool) -> Part:
        K, runs, T = self.K, last - first, self.world.T
        gaps = np.broadcast_to(self.world.gaps, (K, self.runs))[:, first:last].copy()
        waits = self.rules.delay + self.rules.batch > 1 or self.world.longest_block == 1
        ring = waits * min(T, self.rules.delay + self.rules.batch), runs  # an adversary reads it
        waiting = np.zeros(ring, np.int64), np.zeros(ring), np.zeros(ring)
        sums = np.zeros((K * keep_sums, runs))
        tally = Tally(np.zeros((K, runs)), gaps, np.zeros(runs), sums, *waiting)
        may_mix = runs > 1 and not has_our_methods(type(self.learner))
        start = WithTwin if may_mix and not isinstance(self.learner, FullInformation) else in_play
        return Part(slice(first, last), start(self.learner, K, T, runs, self.rng), tally)

    def _blocks(self, end: int, advance: Callable[[int], object]) -> Iterator[Block]:
        world, runs = self.world, self.runs
        length = max(1, min(BLOCK_CELLS // world.cells_per_round, world.longest_block))
        length = length if self.compiled else min(length, 256)  # so that the bar moves
        for start in range(self.t, end, length):
            n = min(length, end - start)
            tables = (np.broadcast_to(x, (len(x), self.K, runs)) for x in world.block(start, n))
            yield Block(start + 1, *tables, world.noise(n, runs), self.uniforms.random((n, runs)))  # type: ignore[call-arg]
            advance(n)

    def _play_blocks(self, blocks: Iterator[Block], records: list[Record]) -> None:
        loop, rng = self.compiled or play, self.rng if self.learner.uses_rng else None

        def play_part(part: Part, block: Block, record: Record) -> None:
            means, costs, noise, uniforms = (array[..., part.runs] for array in block[1:])
            own = Block(block.first_round, means, costs, noise.copy(), uniforms.copy())
            row = int(record.rounds.searchsorted(block.first_round))
            loop(part.learner, own, self.rules, part.tally, record, row, rng)

        if not self.compiled:
            (part,), (record,) = self.parts, records
            with np.errstate(divide="ignore", invalid="ignore"):  # an untried arm's index
                for block in blocks:
                    play_part(part, block, record)
                    self.world.watch(block.first_round, part.tally.arms)
            return
        # The main thread draws the next block while the others play this one. It must not run
        # numba's code itself: it receives Ctrl-C, and numba can crash if it is interrupted.
        with ExitStack() as stack:
            threads = [stack.enter_context(futures.ThreadPoolExecutor(1)) for _ in self.parts]
            jobs: deque[futures.Future[None]] = deque()
            for block in blocks:
                for thread, part, record in zip(threads, self.parts, records, strict=True):
                    jobs.append(thread.submit(play_part, part, block, record))
                while len(jobs) > len(threads):  # so that each has its next block waiting
                    jobs.popleft().result()
            for job in jobs:
                job.result()


def empty_record(rounds: Array, K: int, runs: int) -> Record:
    n = len(rounds)
    by_run = np.zeros((n, runs)), np.zeros((n, runs), np.int16)
    return Record(rounds.astype(np.int64), *by_run, np.zeros(n), np.zeros((n, K)), np.ones(1, bool))
