"""When the compiled loops are used, and that trouble with them is never the reader's."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach import _compiled
from bandit_teach._support.arrays import compilable
from bandit_teach.learners.protocol import IndexLearner, IndexPlayers

pytest.importorskip("numba")
COINS = bt.Bernoulli([0.5, 0.4])
PLAY = """
import bandit_teach as bt
for _ in range(2):
    print(bt.simulate(bt.UCB(), bt.Bernoulli([0.5, 0.4]), 300, 5).pulls.tolist())
"""


def run_python(script, cwd=None, path="compiled", **variables):
    environment = (
        os.environ | {"BANDIT_TEACH_PATH": path} | {k: str(v) for k, v in variables.items()}
    )
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def right():
    return run_python(PLAY, path="numpy").stdout


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory, right):
    folder = tmp_path_factory.mktemp("cache")
    done = run_python(PLAY, NUMBA_CACHE_DIR=folder)
    assert (done.stdout, done.stderr) == (right, "")
    return folder


@pytest.mark.slow
def test_a_job_is_compiled_when_it_repays_the_wait_and_no_widget_is_loaded(filled_cache, tmp_path):
    script = """
import sys, bandit_teach as bt
from bandit_teach._compiled import _loaded
for T in [500] * 4 + [2000]:
    bt.simulate(bt.UCB(), bt.Bernoulli([0.5, 0.4]), T)
    print(len(_loaded), *{'numba', 'plotly', 'ipywidgets', 'anywidget', 'pandas'} & {*sys.modules})
print([loop.stats.cache_misses.total() for loop in _loaded.values()])
"""
    for folder, last in [(filled_cache, ["1 numba", "[0]"]), (tmp_path, ["0 numba", "[]"])]:
        assert (
            run_python(script, path="", NUMBA_CACHE_DIR=folder).stdout.splitlines()
            == ["0"] * 4 + last
        )


def carries_on(done, right):
    assert done.stdout == right
    assert done.stderr.count("carries on in NumPy") == 1 and len(done.stderr.splitlines()) == 1


def test_a_numba_that_will_not_import(tmp_path, right):
    (tmp_path / "numba.py").write_text("raise ImportError('Numba needs NumPy 1.0')")
    carries_on(run_python(PLAY, cwd=tmp_path), right)


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.slow
def test_a_truncated_cache_is_passed_over_and_removed(filled_cache, tmp_path, right, suffix):
    shutil.copytree(filled_cache, tmp_path, dirs_exist_ok=True)
    (file,) = tmp_path.rglob(f"*{suffix}")
    file.write_bytes(file.read_bytes()[:100])
    carries_on(run_python(PLAY, NUMBA_CACHE_DIR=tmp_path), right)
    assert not list(tmp_path.rglob("*.nb?"))


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
@pytest.mark.slow
def test_a_full_disk(tmp_path, right):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))"
    done = run_python(limit + PLAY, NUMBA_CACHE_DIR=tmp_path, PYTHONDONTWRITEBYTECODE=1)
    carries_on(done, right)


def test_nowhere_to_write_a_cache(right):
    refuse = """
import tempfile
def refuse(*arguments, **options):
    raise PermissionError("read-only")
tempfile.TemporaryFile = refuse
"""
    carries_on(run_python(refuse + PLAY), right)


def test_every_learner_has_its_own_files_and_is_warmed_up():
    from bandit_teach._compiled import cache
    from bandit_teach._compiled.__main__ import LEARNERS

    def family(kind):
        return {kind}.union(*map(family, kind.__subclasses__()))

    everyone = [learner.Players(learner, 1, 1, 1, 0) for learner in LEARNERS]
    ours = {kind for kind in family(IndexPlayers.__base__) if "bandit_teach" in kind.__module__}
    assert {type(players) for players in everyone} == {
        kind for kind in ours if vars(kind).get("formulas")
    }
    names = [cache._dispatcher(players).py_func.__qualname__ for players in everyone]
    assert len(set(names)) == len(names)
    for players in everyone:  # EXP3 must not find RewardEXP3's files, nor UCB those of KLUCB
        assert len({file.name.split("-")[0] for file in cache.on_disk(players)}) <= 1


@pytest.mark.slow
def test_a_broken_formula_changes_both_paths_though_the_old_one_is_cached(tmp_path, right):
    package = shutil.copytree(Path(bt.__file__).parent, tmp_path / "bandit_teach")
    file = package / "learners" / "ucb.py"
    file.write_text(file.read_text("utf-8").replace("np.sqrt(2 *", "np.sqrt(0.2 *"), "utf-8")
    plain, compiled = (run_python(PLAY, tmp_path, path) for path in ("numpy", "compiled"))
    assert plain.stdout == compiled.stdout != right and compiled.stderr == ""


@pytest.mark.parametrize("learner", [bt.EXP3(), bt.UCB(), bt.Thompson(), bt.Hedge()], ids=repr)
@pytest.mark.parametrize("method", ["choose", "learn"])
def test_the_code_that_is_read_is_the_code_that_runs(monkeypatch, learner, method):
    monkeypatch.setenv("BANDIT_TEACH_PATH", "numpy")
    assert method in vars(learner.Players)
    monkeypatch.setattr(learner.Players, method, lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        bt.simulate(learner, COINS, 2000)


@pytest.mark.slow
def test_a_learner_that_is_defined_late_compiles_and_its_subclass_does_not(monkeypatch, caplog):
    monkeypatch.setenv("BANDIT_TEACH_PATH", "compiled")
    bt.simulate(bt.UCB(), COINS, 10)

    @compilable
    def index(mean, count, t, c):
        return mean + c / np.sqrt(count)

    @dataclass(frozen=True)
    class Mine(IndexLearner):
        c: float

        class Players(bt.UCB.Players, index=index):
            pass

    class Stubborn(Mine):
        class Players(Mine.Players):
            def choose(self, t):
                return np.ones(len(self.run), int)

    rule = bt.IndexRule(lambda mean, count, t: index(mean, count, t, 0.7))
    assert (bt.trace(Mine(0.7), COINS, 200).arms == bt.trace(rule, COINS, 200).arms).all()
    assert bt.trace(Stubborn(1), COINS, 9).pulls.tolist() == [0, 9]
    assert _compiled.available() and not caplog.text


@pytest.mark.slow
def test_interrupting_a_learner_that_takes_the_generator_never_kills_python():
    script = """
import _thread, signal, threading, bandit_teach as bt
signal.signal(signal.SIGINT, signal.default_int_handler)
arms, stopped = bt.Bernoulli([0.5, 0.4]), 0
for learner in (bt.Thompson(), bt.EpsilonGreedy(0.1)):
    bt.simulate(learner, arms, 10)
    for attempt in range(60):
        try:
            threading.Timer(0.002 + attempt / 10_000, _thread.interrupt_main).start()
            bt.simulate(learner, arms, 10**9, 30)
        except KeyboardInterrupt:
            stopped += 1
print(stopped)
"""
    assert run_python(script).stdout == "120\n"


def test_an_unknown_path_is_refused(monkeypatch):
    monkeypatch.setenv("BANDIT_TEACH_PATH", "gpu")
    with pytest.raises(ValueError, match="'numpy' or 'compiled', not 'gpu'"):
        bt.simulate(bt.UCB(), COINS, 1)
