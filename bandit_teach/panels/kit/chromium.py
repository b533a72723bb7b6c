"""Starts the headless browser that draws stills and prints handouts."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from ..._support.checks import InputError, MissingLibrary
from ..._support.extras import missing_extra

_USUAL_PLACES = [
    *("chromium", "chromium-browser", "google-chrome", "microsoft-edge"),
    *(
        f"/Applications/{name}.app/Contents/MacOS/{name}"
        for name in ("Google Chrome", "Microsoft Edge", "Chromium")
    ),
    *(
        f"%{folder}%/{program}"
        for program in (
            "Google/Chrome/Application/chrome.exe",
            "Microsoft/Edge/Application/msedge.exe",
        )
        for folder in ("ProgramFiles", "ProgramFiles(x86)", "LocalAppData")
    ),
]


def find() -> str | None:
    """The browser that CHROMIUM names, or else an installed Chromium, Chrome or Edge."""
    installed = (shutil.which(os.path.expandvars(place)) for place in _USUAL_PLACES)
    return os.environ.get("CHROMIUM") or next(filter(None, installed), None)


def require(purpose: str) -> None:
    if not find_spec("playwright"):
        raise MissingLibrary(missing_extra("handout", purpose))


@contextmanager
def launch() -> Iterator[Any]:
    """Yield a Playwright Browser. If none is installed, Playwright tries its own download."""
    require("Drawing outside a notebook")
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=find())
        except Error as error:
            reason = f"{find()} did not start" if find() else "none was found"
            raise InputError(
                f"This needs Chromium, Chrome or Edge, and {reason}. Install one, or set CHROMIUM "
                f'to the path of one, or run: "{sys.executable}" -m playwright install chromium'
            ) from error
        with browser:
            yield browser
