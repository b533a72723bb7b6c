"""A panel's picture without a kernel, drawn in headless Chromium by the panels' own script.

A still is plain data: a panel's `picture`, and plain HTML that looks like its controls.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from importlib.resources import files
from typing import Any

from . import chromium
from .view import SCRIPT

Still = dict[str, Any]
_KIT = files(__package__)


def still_of(state: dict[str, Any], model_id: str) -> Still | None:
    """The still of one widget in Jupyter's stored widget `state`, or None if it is not a panel."""

    def widget(reference: str) -> dict[str, Any]:
        found = state[reference.removeprefix("IPY_MODEL_")]
        return found["state"] | {"kind": found["model_name"].removesuffix("Model")}

    panel = widget(model_id)
    if "bt-panel" not in panel.get("_dom_classes", ()):
        return None
    title, controls, view = map(widget, panel["children"])
    return {"html": title["value"] + _as_html(controls, widget), "picture": view["picture"]}


def _as_html(control: dict[str, Any], widget: Callable[[str], dict[str, Any]]) -> str:
    """Plain HTML that looks like a control."""
    if widget(control["layout"]).get("display") == "none":
        return ""
    kind, value = control["kind"], control.get("value", "")
    label = escape(control.get("description") or "")
    classes, look = " ".join([kind, *control.get("_dom_classes", ())]), ""
    if "children" in control:
        inner = "".join(_as_html(widget(child), widget) for child in control["children"])
    elif "Slider" in kind:
        ends = f"min={control['min']} max={control['max']}" if "min" in control else ""
        ends = ends or f"min=0 max={len(control['_options_labels']) - 1}"
        place = control.get("index", value)
        inner = f"<label>{label}</label><input type=range {ends} step=any value={place}>"
        if control["readout"]:
            inner += control["_options_labels"][place] if "index" in control else f"{value:,}"
    elif kind == "Checkbox":
        inner = f"<input type=checkbox {'checked' * value}>{label}"
    elif kind in ("Dropdown", "Text"):
        text = value if kind == "Text" else control["_options_labels"][control["index"]]
        inner = f"<label>{label}</label>" * bool(label) + f"<span>{escape(text)}</span>"
    else:
        inner = {"Play": "▶", "Label": escape(str(value)), "HTML": value}.get(kind, label)
        if kind == "Button" and (colour := widget(control["style"]).get("button_color")):
            look = f"background: {escape(colour)}"
    return f'<div class="{escape(classes)}" style="{look}">{inner}</div>'


@contextmanager
def drawing_page(width: int = 900, dark: bool = False, scale: float = 1) -> Iterator[Any]:
    """Start the browser. Yield a page that has `Plotly`, and the panels' script as `view`."""
    with chromium.launch() as browser:
        size = {"width": width, "height": 900}
        page = browser.new_page(viewport=size, device_scale_factor=scale)
        page.set_content(f"<body class={'dark' if dark else 'light'}><div class=bt-panel></div>")
        for sheet in ("view.css", "stills.css"):
            page.add_style_tag(content=(_KIT / sheet).read_text(encoding="utf-8"))
        page.add_script_tag(path=str(files("plotly") / "package_data" / "plotly.min.js"))
        page.evaluate(_LOAD, SCRIPT)
        yield page


_LOAD = """async (source) => {
  window.view = await import(`data:text/javascript,${encodeURIComponent(source)}`);
}"""
