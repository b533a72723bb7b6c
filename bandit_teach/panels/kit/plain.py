"""One plot of a panel as a plain plotly figure, for the reader to edit and put in a report.

plotly gives ranges and annotations on a logarithmic axis by their exponents. A plain figure uses
neither, so that the reader can change an axis's type.
"""

import json
from typing import Any

import numpy as np

from .figure import GRID, Plot, as_json
from .styles import INK, arm_style

_AXIS = {"automargin": True, "gridcolor": GRID, "zeroline": False, "minorloglabels": "complete"}
_AXIS |= {"showline": True, "linecolor": INK.colour, "ticks": "outside", "title": {"standoff": 8}}
# The look is in a template, where it outlasts `update_layout(title=…)` and yields to the reader's.
_LOOK = {
    "font": {"size": 14, "color": INK.colour, "family": "Helvetica, Arial, sans-serif"},
    "margin": {"l": 60, "r": 25, "t": 20, "b": 45},
    "title": {"automargin": True, "yref": "paper", "x": 0.5, "pad": {"t": 8, "b": 8}},
    "legend": {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"},
    "colorway": [arm_style(k).colour for k in range(10)],
    "xaxis": _AXIS,
    "yaxis": _AXIS,
}
_PANELS_OWN = {"range", "dtick", "gridcolor", "zerolinecolor", "ticks"}


def plain(plot: Plot) -> Any:
    import plotly.graph_objects as go

    data = _traces(plot)
    layout = {"template": {"layout": _LOOK}, "annotations": plot.captions, "shapes": plot.marks}
    layout |= {f"{along}axis": _axis(plot, along, data) for along in "xy"}
    return go.Figure(json.loads(as_json({"data": data, "layout": layout | {"showlegend": True}})))


def _traces(plot: Plot) -> list[dict[str, Any]]:
    """Each name is in the legend once, even if the panel's legend took it from another plot."""
    traces, names = [], {""}
    for trace in [*plot.traces, *map(_as_trace, plot.notes)]:
        trace = {key: value for key, value in trace.items() if key not in ("xaxis", "yaxis")}
        traces.append(trace | {"showlegend": trace["name"] not in names})
        names.add(trace["name"])
        if trace["type"] == "heatmap" and plot.shading:
            traces[-1].update(
                showscale=True,
                colorbar={
                    "title": {"text": plot.shading, "side": "right"},
                    "thickness": 14,
                    "outlinewidth": 0,
                },
            )
    return traces


def _as_trace(note: dict[str, Any]) -> dict[str, Any]:
    up = {"bottom": "top", "top": "bottom"}.get(note.get("yanchor", ""), "middle")
    across = {"left": "right", "right": "left"}.get(note.get("xanchor", ""), "center")
    text = note["text"] + "<br> " * (
        note.get("yshift", 0) // 9
    )  # each line lifts it by half a line
    look = {"mode": "text", "textposition": f"{up} {across}", "cliponaxis": False}
    return {"type": "scatter", "name": "", "x": [note["x"]], "y": [note["y"]], "text": text, **look}


def _axis(plot: Plot, along: str, traces: list[dict[str, Any]]) -> dict[str, Any]:
    """The axis fits what is drawn, unless the panel cuts something off, such as a high bound."""
    given = getattr(plot, along)
    if "tickvals" in given:
        return given | {"ticktext": plot.tick_names.get(along, given["ticktext"])}
    axis = {key: value for key, value in given.items() if key not in _PANELS_OWN}
    if "range" in given:
        low, high = np.power(10.0, given["range"]) if given["type"] == "log" else given["range"]
        drawn = [np.array(trace.get(along, []), dtype=float) for trace in traces]
        drawn += [
            np.array(mark[f"{along}0"]) for mark in plot.marks if mark[f"{along}ref"] == along
        ]
        slack = 1e-9 * abs(high)
        if any((values < low - slack).any() or (values > high + slack).any() for values in drawn):
            axis["autorangeoptions"] = {"clipmin": low, "clipmax": high}
    return axis
