"""When the compiled loop is used, and that trouble with it is never the reader's."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import bandit_teach as bt
from bandit_teach import _compiled

numba = pytest.importorskip("numba")
COINS = bt.Bernoulli([0.5, 0.4])
PLAY = """
import bandit_teach as bt
for _ in range(2):
    print(bt.simulate(bt.UCB(), bt.Bernoulli([0.5, 0.4]), 300, 5).pulls.tolist())
"""


def environment(path="compiled", **variables):
    if "NUMBA_CACHE_DIR" in variables:  # compiling afresh is quicker with less optimising
        variables["NUMBA_OPT"] = 1
    return os.environ | {"BANDIT_TEACH_PATH": path} | {k: str(v) for k, v in variables.items()}


def run_python(script, cwd=None, path="compiled", **variables):
    command, env = [sys.executable, "-c", script], environment(path, **variables)
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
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
"""
    before = {file: file.stat().st_mtime for file in filled_cache.rglob("*.nb?")}
    for folder, last in [(filled_cache, "1 numba"), (tmp_path, "0 numba")]:
        printed = run_python(script, path="", NUMBA_CACHE_DIR=folder).stdout
        assert printed.splitlines() == ["0"] * 4 + [last]
    assert {file: file.stat().st_mtime for file in filled_cache.rglob("*.nb?")} == before != {}


@pytest.mark.slow
def test_a_panel_loads_its_loop_as_it_opens(filled_cache):
    script = """
import bandit_teach as bt
from bandit_teach import _compiled, panels
panels.ucb_steps(T=20)
print(len(_compiled._loaded))
"""
    assert run_python(script, path="", NUMBA_CACHE_DIR=filled_cache).stdout == "1\n"


LOADS = """
import bandit_teach as bt
bt.simulate(bt.UCB(), bt.Bernoulli([0.5, 0.4]), 2000)
print(len(bt._compiled._loaded))
"""


@pytest.mark.slow
def test_a_short_game_does_not_wait_for_a_loop_of_another_processor(filled_cache):
    done = run_python(LOADS, path="", NUMBA_CACHE_DIR=filled_cache, NUMBA_CPU_NAME="generic")
    assert (done.stdout, done.stderr) == ("0\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="sets where the user's cache is")
@pytest.mark.slow
def test_the_cache_of_an_install_that_cannot_be_written_is_used(tmp_path):
    run_python(PLAY)  # as the administrator, who fills the cache inside the install
    read_only = f"""
import tempfile
def writable(*arguments, dir, make=tempfile.TemporaryFile):
    if not dir.startswith({str(tmp_path)!r}):
        raise PermissionError("read-only")
    return make(dir=dir)
tempfile.TemporaryFile = writable
from numba.core.event import install_recorder
with install_recorder("numba:compile") as compiling:
    exec({LOADS!r})
print(len(compiling.buffer))
"""
    done = run_python(read_only, path="", XDG_CACHE_HOME=tmp_path)
    assert (done.stdout, done.stderr) == ("1\n0\n", "") and any(tmp_path.rglob("*.nbc"))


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


@pytest.mark.slow
def test_an_edited_file_changes_both_paths_though_the_old_one_is_cached(tmp_path, right):
    package = shutil.copytree(Path(bt.__file__).parent, tmp_path / "bandit_teach")
    file = package / "learners" / "ucb.py"
    file.write_text(file.read_text("utf-8").replace("np.sqrt(2 *", "np.sqrt(0.2 *"), "utf-8")
    plain, compiled = (run_python(PLAY, tmp_path, x, NUMBA_OPT=1) for x in ("numpy", "compiled"))
    assert plain.stdout == compiled.stdout != right and compiled.stderr == ""


@pytest.mark.slow
def test_one_process_compiles_in_the_background_and_ends_with_its_parent(tmp_path):
    script = "from bandit_teach._compiled import warm_up; warm_up(); print(flush=True); input()"
    env = environment("", NUMBA_CACHE_DIR=tmp_path, JUPYTER_RUNTIME_DIR=tmp_path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    kernels = [psutil.Popen([sys.executable, "-c", script], env=env, **pipes) for _ in range(2)]

    def soon(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    try:
        assert [kernel.stdout.readline().strip() for kernel in kernels] == [b"", b""]
        soon(lambda: any(kernel.children() for kernel in kernels))
        time.sleep(1)
        (first,) = (kernel for kernel in kernels if kernel.children())
        (compiler,) = first.children()
        first.kill()
        soon(lambda: has_ended(compiler))
        assert len(list(tmp_path.rglob("*.nbc"))) < 3  # it did not finish its work first
    finally:
        for kernel in kernels:
            if not has_ended(kernel):
                kernel.kill()
            kernel.communicate()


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


@pytest.mark.slow
def test_loops_that_different_processes_compiled_do_not_call_each_others_functions(tmp_path):
    """numba numbers the functions afresh in each process. At worst, the numbers are all equal."""
    script = """
import itertools, numba, numpy as np
from numba.core.bytecode import FunctionIdentity
from bandit_teach._compiled.arithmetic import Pipeline
next(FunctionIdentity._unique_ids)  # this fails if numba moves its counter
FunctionIdentity._unique_ids = itertools.repeat(1)
"""
    signs = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
    for name, sign in signs.items():
        script += f"""
@numba.njit(cache=True, pipeline_class=Pipeline)
def {name}(x, y):
    return x {sign} y
print({name}(np.full((2, 2), 6.0), np.full((2, 2), 2.0))[0, 0])
"""
    (tmp_path / "four.py").write_text(script)
    for _ in "compiled", "loaded":
        assert run_python("import four", tmp_path).stdout.split() == ["8.0", "4.0", "12.0", "3.0"]


def test_a_failure_to_compile_is_told_by_its_cause():
    with pytest.raises(numba.TypingError) as raised:
        numba.njit(lambda x: x.nothing)(1.0)
    cause = _compiled._cause(raised.value)
    assert "nothing" in cause and "\n" not in cause and "\x1b" not in cause
