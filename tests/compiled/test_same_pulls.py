"""NumPy and numba run the same lines, make the same pulls, and are sound on awkward games."""

import _thread
import ast
import os
import shutil
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import bandit_teach as bt
from bandit_teach.learners import AnytimeEXP3, RewardEXP3
from bandit_teach.simulation import game

BANDITS = [
    bt.UCB(),
    bt.UCB(0),
    bt.EXP3(),
    bt.EXP3(1000),
    bt.EpsilonGreedy(0.2),
    bt.ExploreThenCommit(3),
    bt.EpsilonGreedy(0.1, initial=0.9),
    bt.Thompson((2, 3)),
    bt.GaussianThompson(0.5, (0.2, 2)),
    bt.EpsilonGreedy(0.1, step=0.2),
    bt.KLUCB(),
    bt.KLUCB(3),
    bt.TsallisINF(),
    RewardEXP3(0.05, 0.1),
    AnytimeEXP3(),
    bt.SlidingWindowUCB(30),
    bt.FixedShare(0.2, 0.01),
    bt.FixedShare(1000, 0.01),
]
REPLAYED = [bt.UCB(), bt.EXP3(), bt.EpsilonGreedy(0.1), bt.Thompson()]
EVERYONE = [*BANDITS, bt.Hedge(), bt.Hedge(1000), bt.FollowTheLeader()]
COINS = bt.Bernoulli(np.linspace(0.1, 0.9, 9))
ADVICE = np.random.default_rng(0).dirichlet(np.ones(9), (600, 12))
TABLE = bt.LossTable(np.random.default_rng(0).random((400, 3)))


@pytest.fixture(params=["numpy", "compiled"])
def path(request, monkeypatch):
    if request.param == "compiled":
        pytest.importorskip("numba")
    monkeypatch.setenv("BANDIT_TEACH_PATH", request.param)


@pytest.fixture
def on_both_paths(monkeypatch):
    pytest.importorskip("numba")

    def play(function, *arguments):
        for path in ("numpy", "compiled"):
            monkeypatch.setenv("BANDIT_TEACH_PATH", path)
            yield function(*arguments)

    return play


@pytest.mark.parametrize("learner", BANDITS, ids=repr)
@pytest.mark.parametrize("world", [COINS, TABLE], ids=["coins", "table"])
def test_both_paths_pull_the_same_arms(on_both_paths, learner, world):
    # 170 runs are shared among the cores, and NumPy adds their scores up in another way.
    for runs, delay, batch in [(3, 0, 1), (170, 0, 1), (170, 5, 3)]:
        plain, compiled = on_both_paths(bt.simulate, learner, world, 400, runs, 5, delay, batch)
        assert (plain.pulls == compiled.pulls).all() and (plain.curves == compiled.curves).all()
        assert (plain.best_arm_share == compiled.best_arm_share).all()
    plain, compiled = on_both_paths(bt.trace, learner, world, 400, 5)
    assert (plain.arms == compiled.arms).all() and (plain.observed == compiled.observed).all()
    assert plain._scores == pytest.approx(compiled._scores)


@pytest.mark.parametrize(
    ("learner", "world", "T"),
    [
        (bt.EXP3(0.05), COINS, 20_000),  # long enough for one differing bit to change the pulls
        (bt.UCB(1), bt.Bernoulli(ADVICE[:, 0]), 600),
        (bt.Thompson(), lambda rng: bt.Bernoulli(rng.random((600, 3))), 600),
        (bt.EXP4(ADVICE, 0.3), bt.Bernoulli(ADVICE[:, 0]), 600),
        (bt.EXP4(ADVICE, 1000), COINS, 600),
        (bt.LinUCB(ADVICE.swapaxes(1, 2)), bt.Gaussian(ADVICE[:, 0]), 600),
        (bt.UCB(1), bt.Gaussian([0, 0.3, -1], 2), 2000),
        (bt.UCB(1), bt.Gaussian([0, 0.3, -1], [2, 0.1, 1]), 2000),
        (bt.UCB(1), bt.Distributions([stats.skewnorm(4), stats.expon(), [0, 1, 2]]), 2000),
        (bt.UCB(1), bt.Bernoulli([0.5] * 300), 700),  # more ties than a byte can count
        (bt.UCB(1), lambda rng: bt.Gaussian(rng.normal(size=4), rng.random()), 5000),
        (bt.EXP3(), lambda rng: bt.LossTable(rng.random((5000, 3))), 5000),
    ],
)
def test_both_paths_agree_on_hard_games(on_both_paths, learner, world, T):
    plain, compiled = on_both_paths(bt.simulate, learner, world, T, 17)
    assert (plain.pulls == compiled.pulls).all()


@pytest.mark.parametrize("learner", [*REPLAYED, bt.LinUCB(ADVICE.swapaxes(1, 2))], ids=repr)
def test_both_paths_replay_the_same_rows(on_both_paths, learner):
    rng = np.random.default_rng(0)
    log = bt.Log(rng.integers(9, size=600), rng.random(600))
    plain, compiled = on_both_paths(bt.replay, learner, log)
    assert plain.rows.tolist() == compiled.rows.tolist() and len(plain.rows) > 30


@pytest.mark.parametrize("learner", EVERYONE, ids=repr)
def test_degenerate_games(path, learner):
    alone = bt.simulate(learner, bt.LossTable([[0.3]] * 7), runs=2)
    assert alone.regret == pytest.approx([0, 0]) and alone.pulls == pytest.approx(7)
    for T in (1, 2):  # fewer rounds than arms
        assert bt.simulate(learner, COINS, T, 3).pulls.sum(axis=1) == pytest.approx(T)


@pytest.mark.parametrize("learner", EVERYONE, ids=repr)
def test_equal_arms_are_treated_alike(path, learner):
    runs = bt.simulate(learner, bt.Bernoulli([0.5] * 3), 20, 3000)
    assert (runs.pseudo_regret == 0).all()
    assert runs.pulls.mean(axis=0) == pytest.approx([20 / 3] * 3, abs=0.55)


@pytest.mark.parametrize("kind", [bt.Hedge, bt.EXP3])
def test_a_rate_of_zero_stays_uniform(path, kind):
    assert bt.trace(kind(0), TABLE).weights == pytest.approx(1 / 3)


@pytest.mark.parametrize("learner", [*EVERYONE, bt.EXP3(1)], ids=repr)
def test_one_arm_best_for_a_million_rounds(monkeypatch, learner):
    pytest.importorskip("numba")
    monkeypatch.setenv("BANDIT_TEACH_PATH", "compiled")
    run = bt.trace(learner, bt.LossTable(np.tile([1.0, 0.0], (10**6, 1))))
    assert run.pulls[1] > 0.85e6 and np.isfinite(run.regret)
    if run.weights is not None:
        assert np.abs(run.weights.sum(axis=1) - 1).max() < 1e-9


def test_an_arm_whose_weight_underflowed_is_never_drawn(path):
    run = bt.trace(bt.EXP3(1000), bt.LossTable([[1, 0, 1]] * 3000))
    assert (run.weights[-1] == [0, 1, 0]).all()
    assert (run.weights[np.arange(3000), run.arms] > 0).all()


def test_weights_survive_when_every_arm_underflows(path):
    run = bt.trace(bt.EXP3(1000), bt.LossTable(np.ones((500, 3))))
    assert run.weights.sum(axis=1) == pytest.approx(1)


def test_untried_arms_are_infinite_and_come_first(path):
    run = bt.trace(bt.UCB(0), COINS, 9)
    assert (run.ucb[0] == np.inf).all() and (run.lcb[0] == -np.inf).all()
    assert sorted(run.arms) == list(range(9))


def test_a_seed_decides_everything_and_global_state_is_untouched(path):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    first = bt.simulate(bt.Thompson(), COINS, 50, 5, seed=1)
    other = bt.simulate(bt.Thompson(), COINS, 50, 5, seed=2)
    assert (bt.simulate(bt.Thompson(), COINS, 50, 5, seed=1).pulls == first.pulls).all()
    assert (other.pulls != first.pulls).any()
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_learners_meet_the_same_luck(path):
    one, other = (bt.trace(learner, COINS, 500, 3) for learner in (bt.EXP3(), bt.Thompson()))
    same = one.arms == other.arms
    assert same.sum() > 50
    assert (one.observed[same] == other.observed[same]).all()


@pytest.mark.parametrize("learner", [bt.UCB(), bt.EXP3()], ids=repr)
def test_memory_does_not_grow_with_the_horizon(path, monkeypatch, learner):
    monkeypatch.setattr(game, "SECONDS_BEFORE_BAR", np.inf)

    def peak(T):
        tracemalloc.start()
        bt.simulate(learner, COINS, T, 100)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    T = 400 if os.environ["BANDIT_TEACH_PATH"] == "numpy" else 4000  # several blocks
    peak(10)  # compiling is not part of it
    assert peak(5 * T) < 1.2 * peak(T)


def test_a_long_job_shows_progress_and_can_be_interrupted(path, monkeypatch, capsys):
    bt.simulate(bt.UCB(), COINS, 10)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(game, "SECONDS_BEFORE_BAR", 0)
    bt.simulate(bt.UCB(), COINS, 10)
    assert "rounds" in capsys.readouterr().err
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        bt.simulate(bt.UCB(), COINS, 10**9, 100)


EMPTIED = """
import os, numpy as np, bandit_teach as bt
from bandit_teach import _compiled
from bandit_teach._compiled.__main__ import LEARNERS
for learner in [*LEARNERS, bt.Hedge(), bt.FollowTheLeader()]:
    if isinstance(learner, bt.EXP4):
        learner = bt.EXP4(np.tile(np.eye(2), (300, 1, 1)))
    if isinstance(learner, bt.SlidingWindowUCB):
        learner = bt.SlidingWindowUCB(100)
    if isinstance(learner, bt.LinUCB):
        learner = bt.LinUCB(np.eye(2))
    if getattr(learner, "eta", None) == 0:
        learner = type(learner)(0.1, 0.01)
    # One translation serves them all, so it is enough to compile an index and a weight learner.
    for os.environ["BANDIT_TEACH_PATH"] in ["numpy"] + ["compiled"] * (learner in LEARNERS[:2]):
        one, other = (bt.simulate(learner, bt.Bernoulli(m), 300, 9).pulls for m in ([0, 1], [1, 0]))
        print(learner.name, (one == other).all())
assert len(_compiled._loaded) == 2
"""


@pytest.mark.slow
def test_emptying_learn_stops_the_learning_on_both_paths(tmp_path):
    pytest.importorskip("numba")
    package = shutil.copytree(Path(bt.__file__).parent, tmp_path / "bandit_teach")
    emptied = 0
    for file in package.glob("learners/*.py"):
        tree = ast.parse(file.read_bytes())
        for node in ast.walk(tree) if file.stem not in ("own", "player", "state") else ():
            if isinstance(node, ast.FunctionDef) and node.name == "learn":
                node.body, emptied = [ast.Pass()], emptied + 1
        file.write_text(ast.unparse(tree), "utf-8")

    def ignores_the_rewards(folder, **variables):
        command = [sys.executable, "-X", "utf8", "-c", EMPTIED]
        printed = subprocess.check_output(command, cwd=folder, env=os.environ | variables)
        return [line.endswith(b"True") for line in printed.splitlines()]

    # The copy's loops are compiled afresh, which takes half as long without the optimiser.
    assert ignores_the_rewards(tmp_path, NUMBA_OPT="0") == [True] * (emptied + 2)
    assert ignores_the_rewards(None) == [False] * (emptied + 2)
