"""Every seed keeps the pulls that it had in the first release."""

import os
import subprocess
import sys

from checkouts import unpack_release

PULLS = """
import numpy as np, bandit_teach as bt

class Mine:
    def __init__(self, K, rng): self.K, self.rng = K, rng
    def choose(self, t): return self.rng.integers(self.K)
    def learn(self, arm, reward): pass

learners = [
    bt.UCB(), bt.UCB(0), bt.EXP3(), bt.EXP3(0.5), bt.EXP3(1000), bt.EpsilonGreedy(0.2),
    bt.ExploreThenCommit(3), bt.Thompson(), bt.KLUCB(), bt.TsallisINF(), bt.Hedge(),
    bt.FollowTheLeader(), Mine,
    bt.IndexRule(lambda mean, count, t, rng: mean + rng.random(mean.shape) / count),
    bt.WeightRule(lambda losses, t, rng: rng.random(losses.shape) / (1 + losses)),
]
coins, table = bt.Bernoulli(np.arange(1, 10) / 10), np.random.default_rng(0).random((900, 3))
games = [(each, world) for each in learners for world in (coins, bt.LossTable(table))]
for learner, world in [*games, (bt.UCB(), bt.Gaussian([0, 0.3, -1], 2))]:
    runs = bt.simulate(learner, world, 900, 4 if learner is Mine else 110, 5)
    run = bt.trace(learner, world, 200, 7)
    print(runs.pulls.round(6).tolist(), run.arms if run.arms is None else run.arms.tolist())
"""


def test_every_seed_keeps_its_pulls(tmp_path):
    release = unpack_release("0.1.0", tmp_path / "release")

    def pulls(folder):
        environment = os.environ | {"BANDIT_TEACH_PATH": "numpy"}
        return subprocess.check_output([sys.executable, "-c", PULLS], cwd=folder, env=environment)

    assert pulls(tmp_path).splitlines() == pulls(release).splitlines() != []
