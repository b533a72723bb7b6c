"""What the README quotes is what the package holds and prints."""

import inspect
import re
from pathlib import Path

import bandit_teach as bt

README = (Path(__file__).parent.parent / "README.md").read_text("utf-8")


def block(kind, start=""):
    return re.search(rf"```{kind}\n({start}.*?)```", README, re.S)[1]


def test_exp3_is_quoted_whole():
    source = inspect.getsource(bt.EXP3.choose) + inspect.getsource(bt.EXP3.learn)
    assert block("py").split() == source.split()


def test_the_counterexample_is_the_one_that_is_printed(capsys):
    exec(block("python", "from bandit_teach import exercises"), {})
    assert capsys.readouterr().out.split() == block("text").split()
