"""Writes a figure, or a panel's whole picture, as a PDF, SVG or PNG file."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..._support.checks import InputError, MissingFile, number, whole
from . import chromium
from .stills import drawing_page


def save(
    figure: Any,
    path: str | os.PathLike[str],
    width: int | None = None,
    height: int | None = None,
    scale: float = 1,
) -> None:
    """Write a plotly figure, such as one of a panel's `plots`, to a file.

    This needs the extra `handout`, and Chromium, Chrome or Edge. If one is missing, the message
    says how to add it.

    Parameters
    ----------
    figure : plotly figure
    path : str or Path
        A name that ends in .pdf, .svg or .png. The first two stay sharp at any size.
    width, height : int, optional
        In pixels, of which 96 make an inch. Unless given, the figure's own, or else 700 × 450.
    scale : float
        A PNG has this many dots for each pixel, across and down. Use 3 for print.

    Examples
    --------
    >>> from bandit_teach import panels
    >>> panels.save(panels.exp3_regret().plots[0], "regret.pdf", 480, 320)  # doctest: +SKIP
    """
    import plotly.graph_objects as go

    if not isinstance(figure, go.Figure):
        kind = type(figure).__name__
        raise InputError(f"Give one plotly figure, such as a panel's plots[0], not a {kind}.")
    sized = go.Figure(figure)
    for side, pixels, usual in [("width", width, 700), ("height", height, 450)]:
        pixels = round(sized.layout[side] or usual) if pixels is None else pixels
        sized.layout[side] = whole(f"{side}, in pixels,", pixels, 100, 5000)
    write(
        "(figure) => view.plainSvg(JSON.parse(figure), Plotly)",
        sized.to_json(),
        path,
        number("scale", scale, 1, 4),
    )


def write(as_svg: str, given: object, path: str | os.PathLike[str], scale: float) -> None:
    """`as_svg` is JavaScript that draws what is `given`."""
    path = Path(path).expanduser()
    if (kind := path.suffix.lower()) not in (".svg", ".pdf", ".png"):
        raise InputError(f"The file's name must end in .svg, .pdf or .png, not {path.name!r}.")
    if not path.parent.is_dir():
        raise MissingFile(f"There is no folder {path.parent} to hold {path.name}.")
    chromium.require("Saving a picture")

    def drawn() -> bytes:
        with drawing_page(scale=scale) as page:
            svg = page.evaluate(as_svg, given)
            if kind == ".svg":
                return svg.encode()
            page.set_content(page.evaluate("(svg) => view.asPage(svg)", svg))
            if kind == ".pdf":
                return page.pdf(prefer_css_page_size=True, print_background=True)
            return page.locator("body > svg").screenshot()

    with ThreadPoolExecutor(1) as thread:  # Playwright cannot run in a notebook's event loop
        path.write_bytes(thread.submit(drawn).result())
