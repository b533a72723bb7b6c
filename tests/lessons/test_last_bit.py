"""Stored outputs must not depend on the last bit of exp, which differs between systems."""

import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


def nbval_with_another_exp(*notebooks):
    nudging = {"PYTHONSTARTUP": str(ROOT / "tools" / "nudge.py"), "BANDIT_TEACH_PATH": "numpy"}
    command = [sys.executable, "-m", "pytest", "-n0", "-q", f"-c={ROOT / 'pyproject.toml'}"]
    return subprocess.run([*command, *notebooks], env=os.environ | nudging, capture_output=True)


def test_the_lessons_with_the_longest_exp3_runs_print_the_same():
    result = nbval_with_another_exp(*ROOT.glob("notebooks/0[48]_*.ipynb"))
    assert result.returncode == 0, result.stdout.decode(errors="replace")


def test_an_output_that_depends_on_the_last_bit_is_caught(tmp_path, capsys):
    code = "import bandit_teach as bt\ntable = bt.LossTable([[0.6, 0.7, 0.9]] * 1000)\n"
    code += "print(bt.simulate(bt.EXP3(0.3), table, runs=5).pulls)"
    exec(code, {})
    stored = new_output("stream", name="stdout", text=capsys.readouterr().out)
    path = tmp_path / "chaotic.ipynb"
    cell = new_code_cell(code, execution_count=1, outputs=[stored])
    nbformat.write(new_notebook(cells=[cell]), path)
    assert b"Cell outputs differ" in nbval_with_another_exp(path).stdout
