"""Finding and starting the browser."""

import ntpath
import os
import shutil

import pytest

from bandit_teach.panels.kit import chromium


@pytest.mark.parametrize(
    "installed",
    [
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe",
    ],
)
def test_a_browser_is_found_where_each_system_puts_it(monkeypatch, installed):
    monkeypatch.delenv("CHROMIUM", raising=False)
    monkeypatch.setenv("ProgramFiles(x86)", "C:/Program Files (x86)")
    monkeypatch.setattr(os.path, "expandvars", ntpath.expandvars)
    monkeypatch.setattr(shutil, "which", {installed: installed}.get)
    assert chromium.find() == installed
    monkeypatch.setenv("CHROMIUM", "my-browser")
    assert chromium.find() == "my-browser"


@pytest.mark.browser
def test_a_browser_that_does_not_start_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("CHROMIUM", str(tmp_path / "missing"))
    with pytest.raises(ValueError, match="missing did not start"), chromium.launch():
        pass
