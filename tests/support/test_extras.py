"""The advice for a missing extra suits the way in which the course was installed.

cli/test_manual_commands.py and cli/test_installing.py follow the advice in real installs.
"""

import sys
from pathlib import Path

import IPython
import pytest

from bandit_teach._support import extras

SYNC, PIP = "sync --inexact --extra site`", 'pip install -q "bandit-teach[site]"`'


@pytest.mark.parametrize(
    ("files", "prefix", "shell", "advice"),
    [
        (["uv.lock", ".uv/bin/uv"], ".venv", None, f"`{Path('.uv/bin/uv')} {SYNC}"),
        (["uv.lock"], ".venv", None, f"`uv {SYNC}"),
        (["uv.lock"], ".venv", "a kernel", f"`%{PIP}"),
        ([], ".venv", None, f'`"/my env/python" -m {PIP}'),
        (["uv.lock"], "conda", None, f" -m {PIP}"),
        (["theirs/uv.lock"], "theirs/.venv", None, f" -m {PIP}"),
    ],
    ids=["README", "own uv", "notebook", "pip", "conda", "another project"],
)
def test_the_advice(files, prefix, shell, advice, tmp_path, monkeypatch):
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(extras, "CLONE", tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / prefix))
    monkeypatch.setattr(sys, "executable", "/my env/python")
    monkeypatch.setattr(IPython, "get_ipython", lambda: shell)
    assert advice in extras.missing_extra("site", "Building the site")
