"""Pulls per second beside JAX's, and how time and memory grow: `python benchmarks/engine.py`.

Give it the folder of another checkout, such as an earlier release, to measure that in the same run.
JAX is fetched for the run by uv, which must be on PATH or have started this.
"""

import os
import subprocess
import sys
from pathlib import Path

REPEATS = 5
TEN, FIVE = [0.1 + 0.8 * k / 9 for k in range(10)], [0.5, 0.4, 0.3, 0.2, 0.1]
NEWER = ["own UCB", "SlidingWindowUCB", "FixedShare", "EXP4", "LinUCB"]
PATHS = "compiled", "numpy"
GAMES = [
    *((name, path, TEN, 10**4, 200) for path in PATHS for name in ("UCB", "EXP3")),
    *((name, "compiled", FIVE, 10**6, 20) for name in ("UCB", "EXP3")),
    *(
        (name, path, TEN, 2000, 200)
        for name in ("Thompson", "KLUCB", "TsallisINF")
        for path in PATHS
    ),
    *(
        (name, path, TEN, 10**4 if name in NEWER[:3] else 2000, 200)
        for name in NEWER
        for path in PATHS[name == "own UCB" :]
    ),
]
# Each checkout answers from a process of its own, so that all can be timed in turn.
WORKER = """
import os, sys, time, tracemalloc
import numpy as np
import bandit_teach as bt

class Mine(getattr(bt, "Learner", object)):
    def reset(self, K, runs):
        self.total, self.count = np.zeros((K, runs)), np.zeros((K, runs))
    def choose(self, t, u):
        index = self.total / self.count + np.sqrt(5 * np.log(t) / self.count)
        return bt.primitives.argmax(bt.primitives.untried_first(index, self.count), u)
    def learn(self, arm, reward):
        self.total[arm] += reward
        self.count[arm] += 1

rng = np.random.default_rng(0)
MAKERS = {
    "own UCB": Mine,
    "SlidingWindowUCB": lambda: bt.SlidingWindowUCB(1000),
    "FixedShare": lambda: bt.FixedShare(0.04, 0.0002),
    "EXP4": lambda: bt.EXP4(rng.dirichlet(np.ones(10), (2000, 10))),
    "LinUCB": lambda: bt.LinUCB(rng.random((10, 3))),
}
for line in sys.stdin:
    name, os.environ["BANDIT_TEACH_PATH"], means, T, runs, memory = eval(line)
    if name in MAKERS and not hasattr(bt, "Learner"):
        print("inf", flush=True)
        continue
    game = (MAKERS.get(name) or getattr(bt, name))(), bt.Bernoulli(means)
    bt.simulate(*game, 10)
    memory and tracemalloc.start()
    started = time.perf_counter()
    bt.simulate(*game, T, runs)
    took = time.perf_counter() - started
    print(tracemalloc.get_traced_memory()[1] if memory else took, flush=True)
    tracemalloc.stop()
"""


def worker(command: list[str], folder: Path) -> subprocess.Popen[str]:
    pipe = subprocess.PIPE
    streams = {"stdin": pipe, "stdout": pipe, "stderr": subprocess.DEVNULL}  # no progress bars
    return subprocess.Popen(command, cwd=folder, text=True, **streams)


def measure(process: subprocess.Popen[str], *game: object, memory: bool = False) -> float:
    print((*game, memory), file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main(others: list[str]) -> None:
    """Each speed is the best of its repeats: other work on the machine can only slow it."""
    here, uv = Path(__file__).parent, os.environ.get("UV", "uv")
    workers = [worker([sys.executable, "-c", WORKER], Path(x)) for x in [here.parent, *others]]
    jax = worker([uv, "run", "--isolated", "--no-project", "--with=jax", "jax_peer.py"], here)
    print("Million pulls a second (× JAX): this checkout", *others, sep=", ")
    for name, path, means, T, runs in GAMES:
        speeds, peer = [0.0] * len(workers), 0.0
        for _ in range(REPEATS):  # in turn, so that all meet the same load
            if name in ("UCB", "EXP3"):
                peer = max(peer, T * runs / measure(jax, name, path, means, T, runs))
            times = [measure(each, name, path, means, T, runs) for each in workers]
            speeds = [max(best, T * runs / now) for best, now in zip(speeds, times, strict=True)]
        cells = [f"{s / 1e6:.1f}" + (f" ({s / peer:.2g}×)" if peer else "") for s in speeds]
        print(name, path, f"K = {len(means)}, T = {T:,}, {runs} runs", *cells, sep=" | ")

    print("\nTen times the rounds: time | peak memory")
    for name in ("UCB", "EXP3"):
        for path, T in [("numpy", 2000), ("compiled", 10**4)]:
            games = [(workers[0], name, path, TEN, rounds, 200) for rounds in (T, 10 * T)]
            short, long = (min(measure(*game) for _ in range(3)) for game in games)
            small, large = (measure(*game, memory=True) for game in games)
            print(name, path, f"{long / short:.1f}×", f"{large / small:.2f}×", sep=" | ")
    for each in [*workers, jax]:
        each.communicate()


if __name__ == "__main__":
    main(sys.argv[1:])
