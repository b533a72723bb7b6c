"""The course in real JupyterLab and headless Chromium, for tests, benchmarks and screenshots."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
from playwright.sync_api import Locator, Page

from bandit_teach.panels.kit import chromium

CHROMIUM = chromium.find()
COMMAND = str(Path(sys.executable).with_name("bandit-teach"))
PATIENCE = 180_000  # milliseconds


@contextmanager
def browser(width: int = 1280, height: int = 900, **context: object) -> Iterator[Page]:
    with chromium.launch() as launched:
        page = launched.new_page(viewport={"width": width, "height": height}, **context)
        page.set_default_timeout(PATIENCE)
        yield page


def live_address(printed: str) -> str | None:
    """The address that a server has printed, once it listens there. Jupyter prints it earlier."""
    if found := re.search(r"(http://(localhost|127\.0\.0\.1):(\d+)\S*token=\w{8,})\s", printed):
        with suppress(ConnectionRefusedError), socket.create_connection((found[2], int(found[3]))):
            return found[1]
    return None


@contextmanager
def serving(command: Sequence[str]) -> Iterator[str]:
    """Run a Jupyter server with no settings of the user's. Yield the address that it prints."""
    with tempfile.TemporaryDirectory() as scratch:
        # The runtime folder stays the user's. Its note that numba's cache is full saves seconds.
        folders = ("JUPYTER_CONFIG_DIR", "IPYTHONDIR")
        environment = os.environ | dict.fromkeys(folders, scratch)
        log = Path(scratch, "log")
        with log.open("w") as sink:
            server = subprocess.Popen(command, env=environment, stdout=sink, stderr=sink)
        try:
            deadline = time.monotonic() + PATIENCE / 1000
            while not (address := live_address(log.read_text())):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.2)
            yield address
        finally:
            server.terminate()
            server.wait()


@contextmanager
def course(folder: Path, command: Sequence[str] = (COMMAND,)) -> Iterator[str]:
    """Start the README's command on a folder."""
    offline = ["--LabApp.extension_manager=readonly"]
    options = ["--no-browser", "--expose-app-in-browser", *offline]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")
    with serving([*command, f"--dir={folder}", *options]) as address:
        yield address


def write_notebook(path: Path, *sources: str) -> None:
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


def open_notebook(page: Page, address: str, name: str) -> None:
    """Open one notebook alone, and wait for its kernel."""
    origin, token = re.fullmatch(r"(http://[^/]+).*token=(\w+)", address).groups()
    page.goto(f"{origin}/lab/tree/{name}?token={token}&reset")
    wait_for_kernel(page)


def switch_notebook(page: Page, address: str, name: str) -> None:
    """Like `open_notebook`, with a new kernel, but JupyterLab is not loaded a second time."""
    if not page.evaluate("!!window.jupyterapp"):
        return open_notebook(page, address, name)
    page.evaluate(
        """async (path) => {
          await jupyterapp.serviceManager.sessions.shutdownAll();
          [...jupyterapp.shell.widgets("main")].forEach((widget) => widget.dispose());
          await (await jupyterapp.commands.execute("docmanager:open", { path })).context.ready;
        }""",
        name,
    )
    page.wait_for_function(
        "(path) => jupyterapp.shell.currentWidget?.context?.path === path", arg=name
    )
    wait_for_kernel(page)


def wait_for_kernel(page: Page) -> None:
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
    page.evaluate(f"{kernel}.info")


def run_command(page: Page, name: str, **arguments: str) -> None:
    script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
    page.evaluate(script, [name, arguments])


def run_all(page: Page) -> Locator:
    """Run All, wait until every panel has drawn, and return the panels."""
    run_command(page, "notebook:run-all-cells")
    page.wait_for_function(
        """() => {
          const cells = jupyterapp.shell.currentWidget.model.toJSON().cells;
          const widgets = cells.flatMap((cell) => cell.outputs ?? [])
            .filter((output) => output.data?.["application/vnd.jupyter.widget-view+json"]);
          return document.querySelectorAll(".bt-view[data-drawn]").length >= widgets.length;
        }""",
        polling=50,
    )
    return page.locator(".bt-panel")


def drawn_data(panel: Locator) -> str:
    """The numbers that plotly has on screen."""
    return panel.locator(".bt-plot").evaluate("(plot) => JSON.stringify(plot.data)")


def bring_into_view(panel: Locator) -> None:
    """JupyterLab lays cells out as they come into sight, so scroll until the panel stays put."""
    place = None
    while place != (place := panel.bounding_box()):
        panel.evaluate("(panel) => panel.scrollIntoView({ block: 'center' })")
        panel.page.wait_for_timeout(200)


def drag(panel: Locator, label: str, fraction: float, steps: int = 8) -> None:
    """Drag a slider's handle with the mouse to a fraction of its track."""
    bring_into_view(panel)
    slider = panel.locator(".widget-slider", has_text=label).first
    slider.locator(".noUi-handle").hover()
    track, mouse = slider.locator(".noUi-base").bounding_box(), panel.page.mouse
    mouse.down()
    mouse.move(track["x"] + fraction * track["width"], track["y"], steps=steps)
    mouse.up()


def type_value(panel: Locator, label: str, text: str, key: str = "Enter") -> Locator:
    """Click the number beside a slider and type over it. Return that number's element."""
    readout = panel.locator(".widget-slider", has_text=label).first.locator(".widget-readout")
    readout.click()
    panel.page.keyboard.type(text)
    panel.page.keyboard.press(key)
    return readout


@contextmanager
def redrawing(panel: Locator) -> Iterator[None]:
    """Wait, on leaving, until the panel has drawn again and is at rest."""
    view = panel.locator(".bt-view")
    before = view.get_attribute("data-drawn")
    yield
    panel.locator(f'.bt-view:not([data-drawn="{before}"]):not(.bt-busy)').wait_for()
