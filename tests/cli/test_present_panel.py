"""What `bandit-teach present` makes of a panel's name and values. test_slides.py shows one."""

import pytest

from bandit_teach._cli import main
from bandit_teach._publish import slides


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("ucb_step", "Did you mean ucb_steps, "),
        ("lectur", "Did you mean lecture"),
        ("Thompson", "Did you mean thompson_steps"),
        ("kit", "no lesson or panel 'kit'"),
        ("ucb_steps alpha=99", "alpha must be a finite number from 0 to 4, not 99"),
        ("ucb_steps means=[2,3]", "must lie in [0, 1]"),
        ("ucb_steps speed=1", "no control 'speed'"),
        ("ucb_steps alpha 1", "as name=value, not as 'alpha'"),
        ("ucb_steps --alpha 1", "as name=value, not as '--alpha=1'"),
        ("ucb_steps T=__import__('os').mkdir('ran')", "is not a number"),
        ("exp3_debugger estimate=__import__('os').mkdir('ran')", "__import__"),
        ("5 alpha=1", "Only a panel takes values"),
    ],
)
def test_a_mistake_is_told_and_nothing_starts(arguments, told, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(slides, "serve", lambda *_: pytest.fail("It started."))
    assert main(["present", "--dir=course", *arguments.split()]) == 2
    assert told in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
