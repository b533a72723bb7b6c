"""A lesson's page against bare Pyodide with NumPy: `python benchmarks/site.py SITE [REPEATS]`.

SITE is a folder that `bandit-teach site` has built. Both are served from this machine, in turn, to
a new Chromium profile, and each figure is the median of the repeats.
"""

import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parent.parent / "tools"))
from hosting import hosted
from lab import CHROMIUM, PATIENCE

from bandit_teach._publish.site.assets import install_libraries
from bandit_teach._publish.site.runtime import install_packages

LESSON, NEXT_LESSON = "04_exp3.html", "05_exp3_proof.html"
BARE = """
import { loadPyodide } from "./pyodide.mjs";
const numpy = fetch("numpy.zip").then((response) => response.arrayBuffer());
const pyodide = await loadPyodide();
pyodide.unpackArchive(await numpy, "zip");
pyodide.runPython("import numpy");
postMessage("ready");
"""
# In the page, so that no time goes on driving the browser: step a slider as soon as there is one.
FIRST_ANSWER = """async () => {
  const until = async (found) => {
    while (!found()) await new Promise((resolve) => setTimeout(resolve, 20));
    return found();
  };
  (await until(() => document.querySelector(".bt-panel"))).scrollIntoView({ block: "center" });
  await until(() => document.querySelector(".bt-view[data-drawn]"));
  const picture = performance.now();
  const view = await until(() => document.querySelector(".jupyter-widgets .bt-view[data-drawn]"));
  const before = view.querySelector(".bt-sentence").textContent;
  const handle = view.closest(".bt-panel").querySelector(".noUi-handle");
  handle.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
  await until(() => view.querySelector(".bt-sentence").textContent !== before);
  return [picture / 1000, performance.now() / 1000];
}"""
LONGEST_FRAME = """async () => {
  let longest = 0;
  for (let i = 0; i < 100; i++) {
    const start = performance.now();
    scrollBy(0, i % 2 ? 20 : -20);
    await new Promise(requestAnimationFrame);
    longest = Math.max(longest, performance.now() - start);
  }
  return longest;
}"""


def make_floor(floor: Path) -> None:
    """Pyodide as npm has it, and the files of NumPy's wheel, of the versions that the site uses."""
    with tempfile.TemporaryDirectory() as scratch:
        install_libraries(Path(scratch, "node"))
        install_packages(Path(scratch, "packages"))
        shutil.copytree(Path(scratch, "node/node_modules/pyodide"), floor)
        shutil.make_archive(str(floor / "numpy"), "zip", Path(scratch, "packages"), "numpy")
    (floor / "bare.js").write_text(BARE)
    worker = "new Worker('bare.js', { type: 'module' }).onmessage"
    (floor / "index.html").write_text(
        f"<script>{worker} = () => ready = performance.now()</script>"
    )


@contextmanager
def newcomer(playwright):
    """A profile on disk: a private window's cache is too small to hold Python."""
    with tempfile.TemporaryDirectory() as profile:
        context = playwright.chromium.launch_persistent_context(profile, executable_path=CHROMIUM)
        context.set_default_timeout(PATIENCE)
        context.pages[0].wait_for_timeout(1000)  # the browser is still starting
        yield context.pages[0]
        context.close()


def megabytes(sent: list[Path], folder: str = "") -> float:
    return sum(file.stat().st_size for file in sent if folder in file.parts or not folder) / 1e6


def measure(playwright, site: Path, floor: Path) -> dict[str, float]:
    found = {}
    with hosted(floor) as (address, sent), newcomer(playwright) as page:
        page.goto(address)
        found["bare Python, s"] = page.wait_for_function("window.ready").json_value() / 1000
        found["bare Python, MB"] = megabytes(sent)
    with hosted(site) as (address, sent), newcomer(playwright) as page:
        page.goto(address + LESSON, wait_until="commit")
        found["first picture, s"], found["first slider's answer, s"] = page.evaluate(FIRST_ANSWER)
        found["Python, MB"], found["the whole page, MB"] = (
            megabytes(sent, "pyodide"),
            megabytes(sent),
        )
        sent.clear()
        page.goto(address + NEXT_LESSON, wait_until="commit")
        found["next lesson's first answer, s"] = page.evaluate(FIRST_ANSWER)[1]
        found["next lesson's Python, MB"] = megabytes(sent, "pyodide")

        page.locator(".cm-content").first.fill("while True: pass")
        page.keyboard.press("Shift+Enter")
        page.get_by_text("Running…").wait_for()
        page.wait_for_timeout(1000)
        found["longest frame in an endless loop, ms"] = page.evaluate(LONGEST_FRAME)
        started = time.monotonic()
        page.click("#stop")
        page.wait_for_selector("body:not([data-python=loading])")
        found["from Stop to a new Python, s"] = time.monotonic() - started
    found["time against bare (target 2)"] = (
        found["first slider's answer, s"] / found["bare Python, s"]
    )
    found["download against bare (target 1.5)"] = found["Python, MB"] / found["bare Python, MB"]
    return found


def main(site: str, repeats: str = "5") -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        make_floor(floor := Path(scratch, "floor"))
        runs = [measure(playwright, Path(site), floor) for _ in range(int(repeats))]
    for name in runs[0]:
        values = [run[name] for run in runs]
        print(f"{name:40}{median(values):7.2f}   ({min(values):.2f} to {max(values):.2f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
