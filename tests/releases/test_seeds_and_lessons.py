"""What was written against the first release still runs, and every seed keeps its pulls."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bandit_teach.panels.kit import Panel

RELEASE = "fe7037b"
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


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", f"--output={folder / 'release.zip'}", RELEASE]
    if not shutil.which("git") or subprocess.run(command, cwd=Path(__file__).parents[2]).returncode:
        pytest.skip("needs the project's git history")
    shutil.unpack_archive(folder / "release.zip", folder)
    return folder


def test_every_seed_keeps_its_pulls(release, tmp_path):
    def pulls(folder):
        environment = os.environ | {"BANDIT_TEACH_PATH": "numpy"}
        return subprocess.check_output([sys.executable, "-c", PULLS], cwd=folder, env=environment)

    assert pulls(tmp_path).splitlines() == pulls(release).splitlines() != []


@pytest.mark.slow
@pytest.mark.parametrize("number", range(14))
def test_a_saved_lesson_still_runs(release, number, monkeypatch):
    opened, build = [], Panel.__init__
    monkeypatch.setattr(Panel, "__init__", lambda p, *a, **k: opened.append(p) or build(p, *a, **k))
    (lesson,) = release.glob(f"notebooks/{number:02}_*.ipynb")
    cells, namespace = json.loads(lesson.read_text("utf-8"))["cells"], {}
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    exec(code, namespace)
    assert opened and all(panel.figure is not None for panel in opened)  # or it raises the error
