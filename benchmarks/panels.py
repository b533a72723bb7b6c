"""How soon a panel answers, in real JupyterLab: `python benchmarks/panels.py [lesson numbers]`.

Each slider is moved one step up from the keyboard, to a setting not seen before, and back. The
time runs from the first key to the frame after plotly has drawn, and a panel's figure is the median
over its sliders. Run All is timed in a fresh kernel, until every panel has drawn.

Both are given as multiples of the time for a panel that computes nothing. That time drifts, so it
is measured before and after each lesson, and the first line gives only its first value. That panel
is always redrawn in full, because its axis moves. The targets are 1.7× for the median panel, and
4× for the slowest panel and for the slowest Run All.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from playwright.sync_api import Locator, Page

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tools"))
import lab  # noqa: E402

TARGET = 4
NOTHING = """
from bandit_teach import panels
kit = getattr(panels, "kit", None) or panels._kit  # its name in version 0.1

@kit.panel("Nothing?", x=kit.Slider("x", 0, 100, 50))
def nothing(x):
    figure = kit.Figure()
    figure.plot("x", "y").line([0, 1], [0, x])
    return figure, str(x)

nothing()
"""
STEPS = """async (panel) => {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const view = panel.querySelector(".bt-view");
  async function step(handle, key) {
    const [drawn, place, start] = [view.dataset.drawn, handle.ariaValueNow, performance.now()];
    handle.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    if (handle.ariaValueNow === place) return;  // the end of the slider
    while (view.dataset.drawn === drawn) {
      await pause(1);
      const isIdle = !view.matches(".bt-busy") && performance.now() - start > 1500;
      if (isIdle) return NaN;  // this step did not change the picture
    }
    await frame();
    const took = performance.now() - start;
    while (view.matches(".bt-busy")) await pause(5);
    await pause(20);
    return took;
  }
  for (const _ of "123") panel.scrollIntoView({ block: "center" }), await frame();
  const times = [];
  for (const handle of panel.querySelectorAll(".noUi-handle")) {
    if (!handle.offsetParent) continue;
    const up = await step(handle, "ArrowRight"), down = await step(handle, "ArrowLeft");
    if (up === undefined) await step(handle, "ArrowRight");
    times.push(up ?? down);
  }
  return times.filter(Boolean);
}"""


def run_all(page: Page, name: str) -> tuple[Locator, float]:
    """Run a notebook alone, as if on a new page: plotly.js is sent again."""
    page.evaluate("""async () => {
      await jupyterapp.serviceManager.sessions.shutdownAll();
      for (const widget of [...jupyterapp.shell.widgets("main")]) widget.dispose();
      delete window.banditTeach;
    }""")
    lab.run_command(page, "docmanager:open", path=name)
    lab.wait_for_kernel(page)
    page.wait_for_timeout(700)
    started = time.perf_counter()
    return lab.run_all(page), time.perf_counter() - started


def time_nothing(page: Page) -> tuple[float, float]:
    """Milliseconds for a step, and seconds for Run All, of the panel that computes nothing."""
    openings = [run_all(page, "nothing.ipynb") for _ in range(2)]
    step = median(ms for _ in range(15) for ms in openings[-1][0].evaluate(STEPS))
    return step, median(took for _, took in openings)


def time_lesson(page: Page, name: str) -> tuple[float, list[tuple[str, list[float]]]]:
    """Seconds for Run All; and each panel's title, with milliseconds for each of its sliders."""
    panels, took = run_all(page, name)
    page.wait_for_timeout(1500)  # the reader starts to read
    steps = [(p.locator(".bt-title").text_content(), p.evaluate(STEPS)) for p in panels.all()]
    return took, [(title, times) for title, times in steps if times]


def measure(wanted: list[int], folder: Path) -> None:
    lab.write_notebook(folder / "nothing.ipynb", NOTHING)
    with lab.course(folder) as address, lab.browser() as page:
        lab.open_notebook(page, address, "nothing.ipynb")
        run_all(page, "nothing.ipynb")  # the first run on a page also loads the widgets' scripts
        after = time_nothing(page)
        print(f"A panel that computes nothing: {after[0]:.0f} ms; Run All {after[1]:.1f} s")

        runs, slides = [], []
        for lesson in sorted(folder.glob("[0-9]*.ipynb")):
            if wanted and int(lesson.name[:2]) not in wanted:
                continue
            took, steps = time_lesson(page, lesson.name)
            before, after = after, time_nothing(page)
            floor, floor_run = map(mean, zip(before, after, strict=True))
            runs.append(took / floor_run)
            print(f"{lesson.stem}: Run All {took:.1f} s, {runs[-1]:.1f}×")
            for title, times in steps:
                slides.append(median(times) / floor)
                print(f"  {slides[-1]:4.1f}×, slowest {max(times):4.0f} ms  {title}", flush=True)
    for what, ratios in [("panels", slides), ("lessons' Run All", runs)]:
        if ratios:
            over = f"{sum(ratio > TARGET for ratio in ratios)} of {len(ratios)} {what}"
            print(f"{over} over {TARGET}×; median {median(ratios):.1f}×, worst {max(ratios):.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", type=int)
    parser.add_argument("--against", type=Path, help="another checkout, to measure afterwards")
    parser.add_argument("--cold", action="store_true", help="start with numba's cache empty")
    options = parser.parse_args()
    for checkout in [ROOT, options.against.resolve()] if options.against else [ROOT]:
        print(f"== {checkout}", flush=True)
        os.environ["PYTHONPATH"] = str(checkout)  # for the command and its kernels
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
            if options.cold:
                os.environ["NUMBA_CACHE_DIR"] = cache
            elif checkout == ROOT:
                subprocess.check_output([sys.executable, "-m", "bandit_teach._compiled"])
            measure(options.lessons, Path(folder))


if __name__ == "__main__":
    main()
