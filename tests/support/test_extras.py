"""The advice for a missing extra suits the way in which the course was installed."""

import sys
from pathlib import Path

import pytest

from bandit_teach._support import extras


@pytest.mark.parametrize(
    ("files", "has_pip", "advice"),
    [
        (
            ["pyproject.toml", ".uv/bin/uv"],
            False,
            f"`{Path('.uv/bin/uv')} sync --inexact --extra site`",
        ),
        (["pyproject.toml"], False, "`uv sync --inexact --extra site`"),
        (["pyproject.toml"], True, '-m pip install "bandit-teach[site]"`'),
        ([], False, "as in `[fast,site]`"),
    ],
    ids=["README", "own uv", "pip", "uv tool"],
)
def test_the_advice(files, has_pip, advice, tmp_path, monkeypatch):
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    monkeypatch.setattr(extras, "find_spec", lambda name: has_pip)
    assert advice in extras.missing_extra("site", "Building the site")
