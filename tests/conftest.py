"""Tests that need a program from outside Python skip without it, except in CI, where they fail."""

import os
import shutil
import signal

import pytest
from checkouts import lacking
from lab import CHROMIUM, PATIENCE
from playwright.sync_api import expect

from bandit_teach import _compiled

expect.set_options(timeout=PATIENCE)

# A shell makes its background jobs ignore Ctrl-C, which some tests press.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Jupyter chooses a free port some seconds before it takes it, so each worker has ports of its own.
os.environ["JUPYTER_PORT"] = str(18_000 + 200 * int(os.getenv("PYTEST_XDIST_WORKER", "gw0")[2:]))

# marker: (the program, if it is here; how to get it)
NEEDS = {
    "browser": (CHROMIUM, "Chromium: put it on PATH, or set CHROMIUM to its path"),
    "firefox": (shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox"),
    "webkit": (
        shutil.which("WebKitWebDriver") and shutil.which("xvfb-run"),
        "WebKitWebDriver and xvfb-run",
    ),
    "site": (shutil.which("npm"), "npm, which comes with Node.js"),
    "wheel": (shutil.which("uv") and shutil.which("git"), "uv and git"),
}


def pytest_collection_modifyitems(config, items):
    """With several workers, start the long modules first, so that all end at about one time."""
    longest_first = ["site", "wheel", "homework", "browser", "slow"]
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: [not item.get_closest_marker(name) for name in longest_first])


@pytest.hookimpl(tryfirst=True)  # before a fixture tries to start the program
def pytest_runtest_setup(item):
    for marker, (found, program) in NEEDS.items():
        if item.get_closest_marker(marker) and not found:
            lacking(program)


@pytest.fixture(autouse=True)
def _numba_does_not_fail():
    """The course would carry on in NumPy, and later tests would compare NumPy with itself."""
    worked = _compiled._works
    yield
    assert _compiled._works == worked, "numba failed: see the captured log"
