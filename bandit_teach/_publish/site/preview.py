"""Pictures that let the course's first slider work in a page while Python is still loading."""

from collections.abc import Iterator
from typing import Any

from ipywidgets import SelectionSlider
from ipywidgets.embed import dependency_state

from ...panels.kit.stills import still_of

MOST_POSITIONS = 60  # each one makes the page larger


def preview_of(panel: Any) -> dict[str, Any] | None:
    """A panel's picture for each position of its first slider, if that has a list of positions."""
    slider = next((part for part in _parts(panel) if "Slider" in type(part).__name__), None)
    if not isinstance(slider, SelectionSlider) or len(slider.options) > MOST_POSITIONS:
        return None
    start, positions = slider.index, []
    for index, (text, _) in enumerate(slider.options):
        slider.index = index
        still: Any = still_of(dependency_state(panel, drop_defaults=False), panel.model_id)
        positions.append({"text": text, "picture": still["picture"]})
    return {"label": slider.description, "start": start, "positions": positions}


def _parts(widget: Any) -> Iterator[Any]:
    yield widget
    for child in getattr(widget, "children", ()):
        yield from _parts(child)
