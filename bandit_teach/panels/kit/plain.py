"""One plot of a panel as a plain plotly figure, for the reader to edit and put in a report.

plotly gives ranges and annotations on a logarithmic axis by their exponents. A plain figure uses
neither, so that the reader can change an axis's type.
"""

import json
from numbers import Real
from typing import Any

import numpy as np

from ..._support.arrays import Array
from .figure import GRID, Plot, as_json
from .styles import INK, arm_style

_AXIS = {"showline": True, "linecolor": INK.colour, "ticks": "outside", "gridcolor": GRID}
# The look is in a template, where it outlasts `update_layout(title=…)` and yields to the reader's.
_LOOK = {
    "font": {"size": 12, "color": INK.colour, "family": "Helvetica, Arial, sans-serif"},
    "margin": {"l": 50, "r": 25, "t": 15, "b": 40},
    "title": {"automargin": True, "yref": "paper", "x": 0.5, "pad": {"t": 8, "b": 8}},
    "legend": {"orientation": "h", "x": 0.5, "xanchor": "center"}
    | {"y": 0, "yanchor": "bottom", "xref": "container", "yref": "container"},
    "colorway": [arm_style(k).colour for k in range(10)],
    "xaxis": _AXIS | {"zeroline": False},
    "yaxis": _AXIS | {"zeroline": False},
}
_FRACTIONS = np.union1d(np.linspace(0, 1, 51), np.geomspace(1e-4, 0.1, 25))
_PANELS_OWN = {"range", "dtick", "gridcolor", "zerolinecolor", "ticks"}


def plain(plot: Plot) -> Any:
    import plotly.graph_objects as go

    data = [*_traces(plot), *map(_as_trace, plot.notes)]
    layout = {f"{along}axis": _axis(plot, along) for along in "xy"}
    given = {"data": data, "layout": layout | {"annotations": plot.captions, "shapes": plot.marks}}
    figure = go.Figure(json.loads(as_json(given)))
    figure.layout.template, figure.layout.showlegend = {"layout": _LOOK}, True
    for mark in figure.select_shapes({"yref": "y"}):  # a name outside the plot would be cut off
        heights = _drawn(plot, "y")
        mark.label.yanchor = "top" if mark.y0 > (heights.min() + heights.max()) / 2 else "bottom"
    return figure.update_traces(textposition="auto", selector={"orientation": "h"})


def _traces(plot: Plot) -> list[dict[str, Any]]:
    """Each name is in the legend once, even if the panel's legend took it from another plot."""
    traces, names = [], {""}
    for i, trace in enumerate(plot.traces):
        trace = trace | {"xaxis": "x", "yaxis": "y"} | plot.changes.get(i, {})
        if trace.get("mode") == "lines" and len(trace["x"]) == 2:
            trace |= {along: _between(trace[along], getattr(plot, along)) for along in "xy"}
        traces.append(trace | {"showlegend": trace["name"] not in names})
        names.add(trace["name"])
    return traces


def _between(ends: Array, axis: dict[str, Any]) -> Array:
    """Many points of a straight line, which is a curve once an axis has another type."""
    if axis["type"] == "log" and min(ends) > 0:
        return ends[0] * (ends[1] / ends[0]) ** _FRACTIONS
    return ends[0] + (ends[1] - ends[0]) * _FRACTIONS


def _as_trace(note: dict[str, Any]) -> dict[str, Any]:
    up = {"bottom": "top", "top": "bottom"}.get(note.get("yanchor", ""), "middle")
    across = {"left": "right", "right": "left"}.get(note.get("xanchor", ""), "center")
    text = note["text"] + "<br> " * (note.get("yshift", 0) // 9)  # each lifts it by 9 pixels
    look = {"mode": "text", "textposition": f"{up} {across}", "cliponaxis": False}
    return {"x": [note["x"]], "y": [note["y"]], "text": text, "showlegend": False, **look}


def _drawn(plot: Plot, along: str) -> Array:
    """The numbers along this axis of all traces and marks."""
    values = [value for trace in plot.traces for value in trace.get(along, [])]
    values += [mark[f"{along}0"] for mark in plot.marks if mark[f"{along}ref"] == along]
    return np.array([value for value in values if isinstance(value, Real)])


def _axis(plot: Plot, along: str) -> dict[str, Any]:
    """The axis fits what is drawn, unless the panel cuts something off, such as a high bound."""
    given = getattr(plot, along)
    if "tickvals" in given:
        return given | {"ticktext": plot.tick_names.get(along, given["ticktext"])}
    axis = {key: value for key, value in given.items() if key not in _PANELS_OWN}
    if given["type"] == "log":
        axis["nticks"] = 4  # with more, the labels between the powers of ten run together
    if "range" in given:
        low, high = np.power(10.0, given["range"]) if given["type"] == "log" else given["range"]
        values = _drawn(plot, along)
        if not np.allclose(values.clip(low, high), values, atol=0):
            axis["autorangeoptions"] = {"clipmin": low, "clipmax": high}
    return axis
