"""How soon a panel answers, in real JupyterLab: `python benchmarks/panels.py [lesson numbers]`.

Each slider is moved one step up from the keyboard, to a setting not seen before, and back. The
time runs from the first key to the frame after plotly has drawn, and a panel's figure is the median
over its sliders. Run All is timed in a fresh kernel, until every panel has drawn.

Both are given as multiples of the time for a panel that computes nothing. That time drifts, so it
is measured before and after each lesson, and the first line gives only its first value. That panel
is always redrawn in full, because its axis moves. The targets are 1.7× for the median panel, and
4× for the slowest panel and for the slowest Run All.

With `--against FOLDER`, a copy of an earlier release, it compares the two instead. They take turns
at each lesson, and each slider and Run All counts with its best time. It lists what is slower.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import mean, median

from playwright.sync_api import Browser, Locator, Page

from bandit_teach import _compiled
from bandit_teach.panels.kit import chromium

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tools"))
import lab  # noqa: E402

TARGET = 4
NOISE = 1.15  # a ratio above this is listed; time it again, since timings vary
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
  const times = {};
  for (const handle of panel.querySelectorAll(".noUi-handle")) {
    if (!handle.offsetParent) continue;
    const up = await step(handle, "ArrowRight"), down = await step(handle, "ArrowLeft");
    if (up === undefined) await step(handle, "ArrowRight");
    const label = handle.closest(".widget-slider").querySelector("label").textContent;
    if (up ?? down) times[label] = up ?? down;
  }
  return times;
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
    step = median(ms for _ in range(15) for ms in openings[-1][0].evaluate(STEPS).values())
    return step, median(took for _, took in openings)


def time_lesson(page: Page, name: str) -> tuple[float, list[tuple[str, dict[str, float]]]]:
    """Seconds for Run All; and each panel's title, with milliseconds for each of its sliders."""
    panels, took = run_all(page, name)
    page.wait_for_timeout(1500)  # the reader starts to read
    steps = [(p.locator(".bt-title").text_content(), p.evaluate(STEPS)) for p in panels.all()]
    return took, [(title, times) for title, times in steps if times]


@contextmanager
def opened(checkout: Path, browser: Browser, is_cold: bool) -> Iterator[tuple[Page, list[str]]]:
    """A page of JupyterLab that runs this checkout's package, and that checkout's lessons."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        os.environ["PYTHONPATH"] = str(checkout)  # for the command and its kernels
        if is_cold:
            os.environ["NUMBA_CACHE_DIR"] = cache
        elif _compiled.available():
            subprocess.check_output([sys.executable, "-m", "bandit_teach._compiled"], cwd=folder)
        lab.write_notebook(Path(folder, "nothing.ipynb"), NOTHING)
        with lab.course(Path(folder)) as address:
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.set_default_timeout(lab.PATIENCE)
            lab.open_notebook(page, address, "nothing.ipynb")
            run_all(
                page, "nothing.ipynb"
            )  # the first run on a page also loads the widgets' scripts
            yield page, sorted(each.name for each in Path(folder).glob("[0-9]*.ipynb"))


def compare(new: Page, old: Page, lessons: list[str], repeats: int) -> None:
    ratios: dict[str, float] = {}
    for lesson in lessons:
        times: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        for _, (side, page) in product(range(repeats), enumerate([new, old])):
            took, steps = time_lesson(page, lesson)
            page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
            times["Run All"][side].append(1000 * took)
            for title, sliders in steps:
                for label, ms in sliders.items():
                    times[f"{title} ({label})"][side].append(ms)
        print(lesson)
        for what, (now, before) in times.items():
            if now and before:
                ratios[f"{lesson[:2]}: {what}"] = ratio = min(now) / min(before)
                print(
                    f"  {ratio:4.2f}×, {min(now):5.0f} ms against {min(before):5.0f}  {what}",
                    flush=True,
                )
    print(f"The median of {len(ratios)} ratios is {median(ratios.values()):.2f}. Above {NOISE}:")
    for what in sorted(ratios, key=ratios.get, reverse=True):
        if ratios[what] > NOISE:
            print(f"  {ratios[what]:4.2f}×  {what}")


def measure(page: Page, lessons: list[str]) -> None:
    after = time_nothing(page)
    print(f"A panel that computes nothing: {after[0]:.0f} ms; Run All {after[1]:.1f} s")

    runs, slides = [], []
    for lesson in lessons:
        took, steps = time_lesson(page, lesson)
        before, after = after, time_nothing(page)
        floor, floor_run = map(mean, zip(before, after, strict=True))
        runs.append(took / floor_run)
        print(f"{lesson}: Run All {took:.1f} s, {runs[-1]:.1f}×")
        for title, times in steps:
            slides.append(median(times.values()) / floor)
            print(
                f"  {slides[-1]:4.1f}×, slowest {max(times.values()):4.0f} ms  {title}", flush=True
            )
    for what, ratios in [("panels", slides), ("lessons' Run All", runs)]:
        if ratios:
            over = f"{sum(ratio > TARGET for ratio in ratios)} of {len(ratios)} {what}"
            print(f"{over} over {TARGET}×; median {median(ratios):.1f}×, worst {max(ratios):.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", type=int)
    parser.add_argument("--against", type=Path, help="a copy of an earlier release")
    parser.add_argument("--repeats", type=int, default=2, help="of each lesson, with --against")
    parser.add_argument("--cold", action="store_true", help="start with numba's cache empty")
    options = parser.parse_args()
    with chromium.launch() as browser, opened(ROOT, browser, options.cold) as (page, lessons):
        lessons = [n for n in lessons if not options.lessons or int(n[:2]) in options.lessons]
        if not options.against:
            return measure(page, lessons)
        with opened(options.against.resolve(), browser, options.cold) as (old, its_lessons):
            compare(page, old, [n for n in lessons if n in its_lessons], options.repeats)


if __name__ == "__main__":
    main()
