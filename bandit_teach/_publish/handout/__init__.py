"""A notebook as a PDF. Voilà runs it and typesets it, and Chromium prints the page."""

import sys
import threading
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from ...panels.kit import chromium
from ..server import Server, serve
from .paper import as_handout

_MARGIN = dict.fromkeys(("top", "right", "bottom", "left"), "16mm")
_WINDOW = {"width": 890, "height": 1300}  # handout.css has the same width
_SCALE = 0.75  # so that this fills an A4 page
_FOOTER = '<p style="width:100%;text-align:center;font:8pt sans-serif" class=pageNumber></p>'
_PATIENCE = 300_000  # milliseconds for the page to draw, once the notebook has run


def as_pdf(notebook: Path, solutions: bool, paper: str) -> bytes:
    address: Future[str] = Future()
    printed: Future[bytes] = Future()
    launched = threading.Event()

    def drive_browser() -> None:
        try:
            with chromium.launch() as browser:
                launched.set()
                pdf = _print(browser, address.result(), paper)
            printed.set_result(pdf)
        except Exception as error:  # raised again below, on the main thread
            printed.set_exception(error)
        launched.set()
        if address.done():
            loop = Server.instance().ioloop
            loop.add_callback(loop.stop)

    # The browser starts first. On Windows, Voilà switches to event loops that cannot start one.
    threading.Thread(target=drive_browser, daemon=True).start()
    launched.wait()
    if not printed.done():
        rewrite = partial(as_handout, solutions=solutions)
        serve(notebook, "handout.html.j2", rewrite, ["--no-browser"], address.set_result)
    if not printed.done():
        raise ValueError("Stopped, and nothing was written.")
    return printed.result()


def _print(browser: Any, address: str, paper: str) -> bytes:
    from playwright.sync_api import Error

    page = browser.new_page(viewport=_WINDOW)
    page.emulate_media(media="print")
    try:
        if not ((reply := page.goto(address, timeout=0)) and reply.ok):
            raise ValueError("The notebook could not be run. The reason is above.")
        page.wait_for_function("window.readyToPrint?.() ?? true", timeout=_PATIENCE)
        for fault in page.evaluate("window.prepareToPrint()"):
            print(f"A cell failed, and the handout says so: {fault}", file=sys.stderr)
    except Error as error:
        raise ValueError(f"The notebook did not run to its end. {error.message}") from None
    return page.pdf(
        format=paper,
        margin=_MARGIN,
        scale=_SCALE,
        print_background=True,
        display_header_footer=True,
        header_template="<p></p>",
        footer_template=_FOOTER,
        tagged=True,
        outline=True,
    )
