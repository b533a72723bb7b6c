"""Draw panels' stills in headless Chromium, for the stored notebooks and for the tests."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bandit_teach.panels.kit.stills import Still, drawing_page

_DRAW = """({ html, picture }) => {
  const panel = document.querySelector(".bt-panel");
  window.forget?.();
  panel.innerHTML = `${html}<div></div>`;
  window.forget = view.showStill(panel.lastChild, picture, window.Plotly);
}"""


@contextmanager
def renderer(width: int = 900, dark: bool = False, scale: float = 1) -> Iterator[Any]:
    """Start the browser once. Yield a function that draws a still and returns its element."""
    with drawing_page(width, dark, scale) as page:

        def draw(still: Still) -> Any:
            page.evaluate(_DRAW, still)
            page.locator(".bt-view[data-drawn]").wait_for(timeout=120_000)
            return page.locator(".bt-panel")

        yield draw
