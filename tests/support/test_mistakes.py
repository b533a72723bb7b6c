"""How IPython shows a mistake that the course recognises."""

import json
import subprocess
import sys

import pytest

CELLS = {
    "start": "import bandit_teach as bt\nfrom bandit_teach import panels",
    "function": "def play(T):\n    bt.simulate(bt.UCB(), bt.data.aspirin(), T)\n\nplay(-5)",
    "whole": "%tb",
    "panel": "panels.first_look(T=-1)",
    "name": "panels.no_such_panel()",
    "note": "def losses(t, pulls):\n    return [1 / 0, 0]\n\n"
    "bt.simulate(bt.UCB(), bt.Adversary(losses, 2), 5)",
    "reader's": "raise ValueError('mine')",
    "bug": "bt._support.checks.Real = None\nbt.UCB(1.0)",
    "syntax": "1 +",
}
SHELL = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell

class Shell(InteractiveShell):
    def _showtraceback(self, kind, error, lines):
        shown[name] = "\\n".join(lines)

shell, shown = Shell.instance(colors="nocolor"), {}
for name, cell in json.loads(sys.argv[1]).items():
    assert shell.run_cell(cell, store_history=True).success == (name in ("start", "whole"))
print(json.dumps(shown))
"""


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
        printed = subprocess.check_output([sys.executable, "-c", SHELL, json.dumps(CELLS)])
    return json.loads(printed.splitlines()[-1])


@pytest.mark.parametrize(
    ("name", "message", "lines"),
    [
        ("function", "InputError: T must be", ["In[2], line 4", "line 2, in play", "play(-5)"]),
        ("panel", "InputError: T must be", ["panels.first_look(T=-1)"]),
        ("name", "MissingName: There is no panel", ["panels.no_such_panel()"]),
        ("note", "ZeroDivisionError", ["in round 1", "return [1 / 0, 0]"]),
    ],
)
def test_the_message_comes_first_and_then_only_the_readers_lines(shown, name, message, lines):
    assert shown[name].startswith(message) and all(line in shown[name] for line in lines)
    assert ".py" not in shown[name] and len(shown[name].splitlines()) < 12


def test_the_whole_traceback_is_one_command_away(shown):
    assert "checks.py" in shown["whole"]


def test_other_errors_are_shown_as_usual(shown):
    assert "Traceback" in shown["reader's"] and "checks.py" in shown["bug"]
    assert "SyntaxError" in shown["syntax"] and "%tb" not in shown["syntax"]
