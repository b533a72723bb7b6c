"""Figures as plain plotly dictionaries, which cost far less to build than plotly's objects.

Every label is escaped here, so a panel may pass the reader's own words. "\\n" breaks a line.
"""

import html
import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..._support.arrays import Array
from ...simulation import Runs
from .styles import BOUND, FAINT, INK, PLAIN, Style, arm_style, learner_style
from .words import listed

Range = tuple[float, float]
Series = Array | Sequence[Any]
SPREAD = "the band holds the middle 80% of runs"
_KINDS = {"bar": "bar chart", "box": "box plot", "heatmap": "heat map"}
GRID = "rgba(128,128,128,0.18)"


def label(text: str) -> str:
    return html.escape(text, quote=False).replace("\n", "<br>")


def as_json(figure: dict[str, Any]) -> str:
    """Fails on NaN and infinity: plotly would leave them out without a word."""
    return json.dumps(figure, allow_nan=False, default=lambda each: np.asarray(each).tolist())


def short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def ceiling(value: float) -> float:
    """A round number above `value`: an axis that ends there stays fixed through small changes."""
    value = max(value, 1e-9)
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 1.5, 2, 3, 5, 7.5, 10, 15) if step * power > value)


def thin(length: int, most: int = 400) -> Array:
    """At most `most` evenly spread indices below `length`, the first and the last included."""
    return np.unique(np.linspace(0, length - 1, min(length, most)).round().astype(int))


class Figure:
    """One to three plots side by side, one legend, and perhaps a table below.

    Parameters
    ----------
    height : int
        In pixels. It grows if the names on an axis need more, or if the plots must be stacked.

    Examples
    --------
    >>> figure = Figure()
    >>> figure.plot("arm", "pulls").bars(["old", "new"], [30, 70], digits="d")
    >>> figure.table(["arm", "wins"], [["old", 3], ["new", 11]])
    >>> figure.rows[2]
    ['new', '11']
    """

    def __init__(self, height: int = 340) -> None:
        self.traces: list[dict[str, Any]] = []
        self.plots: list[Plot] = []
        self.rows: list[list[str]] = []
        self.layout: dict[str, Any] = {
            "height": height,
            "margin": {"l": 60, "r": 20, "t": 34, "b": 45},
            "font": {"size": 14, "color": INK.colour},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "dragmode": False,
            "annotations": [],
            "shapes": [],
        }

    def plot(
        self,
        x: str,
        y: str,
        title: str = "",
        *,
        x_range: Range | None = None,
        y_range: Range | None = None,
        log_x: bool = False,
        log_y: bool = False,
        width: float = 1.0,
    ) -> "Plot":
        """Add a plot to the right of the others.

        Parameters
        ----------
        x, y : str
            The names of its axes.
        title : str
        x_range, y_range : (float, float), optional
            Give them, or the axes will move with the sliders and hide the change.
        log_x, log_y : bool
        width : float
            Relative to the other plots'.
        """
        plot = Plot(self, _axis(x, x_range, log_x), _axis(y, y_range, log_y), width)
        plot.title = title
        self.plots.append(plot)
        if title:
            plot.annotate(title, x=0.5, y=1, yanchor="bottom")
            # Clear of the titles, as a fraction of the height between the margins.
            self.layout["legend"]["y"] = 1 + 25 / (self.layout["height"] - 115)
        return plot

    def table(self, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """Show a table under the plots. Each cell is shown as `str` gives it."""
        self.rows = [[str(cell) for cell in row] for row in [header, *rows]]

    def describe(self) -> str:
        """The plots in words, for a screen reader. The panel's sentence gives the numbers."""
        return " ".join(plot.describe() for plot in self.plots)

    def to_json(self) -> str:
        gap = 0.1
        unit = (1 - gap * (len(self.plots) - 1)) / (sum(plot.width for plot in self.plots) or 1)
        layout, left = dict(self.layout), 0.0
        for plot in self.plots:
            right = min(1.0, left + unit * plot.width)
            layout[f"xaxis{plot.id}"] = plot.x | {"domain": [left, right], "anchor": f"y{plot.id}"}
            layout[f"yaxis{plot.id}"] = plot.y | {"anchor": f"x{plot.id}"}
            left = right + gap
        layout["showlegend"] = any(trace.get("showlegend") for trace in self.traces)
        return as_json({"data": self.traces, "layout": layout})


Picture = tuple[Figure, str]
Pictures = Iterator[Picture]  # a slow panel yields a rough picture first, and then better ones


class Plot:
    """A pair of axes, as `Figure.plot` gives it.

    In each method, `x` and `y` are lists or arrays of one length. A `name` puts the mark in the
    legend, once, and a `style` comes from `arm_style` or `learner_style`.

    Examples
    --------
    >>> plot = Figure().plot("round t", "regret", y_range=(0, 10))
    >>> plot.line([0, 50, 100], [0, 4, 6], "arm 1", arm_style(0))
    >>> plot.mark_y(8, "bound")
    >>> [trace["name"] for trace in plot.figure.traces]
    ['arm 1']
    """

    def __init__(self, figure: Figure, x: dict[str, Any], y: dict[str, Any], width: float) -> None:
        self.figure, self.x, self.y, self.width = figure, x, y, width
        self.title = ""
        self.id = str(len(figure.plots) + 1) if figure.plots else ""
        # What the plot needs when it stands alone: see plain.py.
        self.marks: list[dict[str, Any]] = []
        self.notes: list[dict[str, Any]] = []
        self.captions: list[dict[str, Any]] = []
        self.tick_names: dict[str, list[str]] = {}
        self.changes: dict[int, dict[str, Any]] = {}  # by the trace's position

    @property
    def traces(self) -> list[dict[str, Any]]:
        return [trace for trace in self.figure.traces if trace["xaxis"] == f"x{self.id}"]

    def describe(self) -> str:
        """The title, the kind of plot, the names of the axes, and the names of the marks."""
        kind = _KINDS.get(self.traces[0]["type"] if self.traces else "", "plot")
        names = list(dict.fromkeys(trace["name"] for trace in self.traces if trace["name"]))
        text = f"A {kind} with {self.x['title']['text']} across and {self.y['title']['text']} up"
        text += f", showing {listed(names)}." if names else "."
        text = f"{self.title}: a{html.unescape(text)[1:]}" if self.title else html.unescape(text)
        return text.replace("<br>", " ").replace("\n", " ")

    def add(self, kind: str, name: str = "", **trace: Any) -> None:
        """Any plotly trace, by its type and attributes. Only `name` is escaped for you."""
        named = [other["name"] for other in self.figure.traces]
        self.figure.traces.append(
            {
                "type": kind,
                "name": label(name),
                "showlegend": bool(name) and label(name) not in named,
                "xaxis": f"x{self.id}",
                "yaxis": f"y{self.id}",
                **trace,
            }
        )

    def alone(self, name: str = "", **changes: Any) -> None:
        """Change the last trace in the panel's `plots` only, where the other plots are missing."""
        self.changes[len(self.traces) - 1] = changes | ({"name": label(name)} if name else {})

    def line(
        self, x: Series, y: Series, name: str = "", style: Style = INK, width: float = 2.5
    ) -> None:
        """A line through the points, `width` pixels thick."""
        line = {"color": style.colour, "dash": style.dash, "width": width}
        mode = "lines" if len(x) > 1 else "markers"
        self.add("scatter", name, x=x, y=y, mode=mode, line=line)

    def by_round(
        self, values: Array, name: str = "", style: Style = INK, width: float = 2.5, most: int = 400
    ) -> None:
        """A line through the values of rounds 1, 2, …, drawn from at most `most` of them."""
        shown = thin(len(values), most)
        self.line(shown + 1, values[shown], name, style, width)

    def band(
        self, x: Series, low: Series, high: Series, style: Style = INK, name: str = ""
    ) -> None:
        """A shaded band from `low` to `high`."""
        x, y = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
        paint = {"fill": "toself", "fillcolor": style.tint(0.18), "hoverinfo": "skip"}
        self.add("scatter", name, x=x, y=y, mode="none", **paint)

    def spread(self, x: Series, curves: Series, name: str = "", style: Style = INK) -> None:
        """The mean of `curves`, runs × points, in a band that holds the middle 80% of the runs."""
        if np.ptp(curves, axis=0).any():
            low, high = np.quantile(curves, [0.1, 0.9], axis=0)
            self.band(x, low, high, style)
            self.alone("middle 80% of runs", legendrank=2000)
        self.line(x, np.mean(curves, axis=0), name, style)

    def regret(self, runs: Runs, name: str = "") -> None:
        """The `spread` of what `simulate` gave, in its learner's style."""
        learner = runs.learner.name
        self.spread(runs.rounds, runs.curves, name or learner, learner_style(learner))

    def strands(self, x: Array, curves: Array, style: Style, name: str = "") -> None:
        """Single runs as thin lines. They share one trace, which draws much faster than many."""
        shown = thin(len(x), 100)
        xs = [*x[shown].tolist(), None] * len(curves)
        ys = [y for curve in curves for y in [*curve[shown].tolist(), None]]
        line = {"color": style.tint(0.6), "width": 1.5}
        self.add("scatter", name, x=xs, y=ys, mode="lines", line=line, hoverinfo="skip")

    def histogram(self, sample: Series, ends: Range, style: Style = INK, name: str = "") -> None:
        """The share of the sample in each of 20 bins. The end bins take all that lies beyond."""
        counts, edges = np.histogram(np.clip(sample, *ends), 20, ends)
        middles, size = (edges[1:] + edges[:-1]) / 2, 0.92 * (edges[1] - edges[0])
        look = {"marker": {"color": style.tint(0.7)}, "width": size, "offset": -size / 2}
        self.add("bar", name, x=middles, y=counts / len(sample), **look)

    def points(
        self,
        x: Series,
        y: Series,
        name: str = "",
        style: Style = INK,
        size: Series | float = 10,
        error: Series | None = None,
    ) -> None:
        """A symbol at each point, `size` pixels across, with whiskers of ± `error`."""
        marker: dict[str, Any] = {"color": style.colour, "symbol": style.symbol, "size": size}
        marker["line"] = {"color": style.colour, "width": 2 if "-" in style.symbol else 0}
        self.add(
            "scatter", name, x=x, y=y, mode="markers", marker=marker, **_whiskers(error, style)
        )

    def bars(
        self,
        names: Sequence[str],
        heights: Series,
        styles: Sequence[Style] | Style | None = None,
        name: str = "",
        digits: str | None = ".2f",
        error: Series | None = None,
        hollow: bool = False,
        **trace: Any,
    ) -> None:
        """A bar for each name, at 0, 1, …; in the arms' colours unless told otherwise."""
        if styles is None:
            styles = [arm_style(k) for k in range(len(names))]
        each = [styles] * len(names) if isinstance(styles, Style) else styles
        marker = {
            "color": [style.tint(0.15 if hollow else 0.9) for style in each],
            "line": {"color": [style.colour for style in each], "width": 1.5},
        }
        values = [format(height, digits) if digits else "" for height in heights]
        text = {"text": values, "textposition": "outside", "cliponaxis": False}
        text["constraintext"] = "none"
        x = np.arange(len(names))
        self.add(
            "bar", name, x=x, y=heights, marker=marker, **text, **_whiskers(error, INK), **trace
        )
        self.name_ticks(names)

    def row_bars(
        self,
        names: list[str],
        lengths: Array,
        styles: Sequence[Style] = (),
        notes: Sequence[str] = (),
    ) -> None:
        """A horizontal bar for each name, in plain grey unless told, with any note at its end."""
        self.add(
            "bar",
            orientation="h",
            width=min(0.8, 0.2 * len(names)),  # or a lone bar would fill the plot
            x=lengths,
            y=np.arange(len(names)),
            marker={"color": [style.tint(0.9) for style in styles or [PLAIN] * len(names)]},
            text=[label(note) for note in notes or [""] * len(names)],
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            hoverinfo="x",
        )
        self.name_rows(names)

    def on_bars(self, heights: Series, name: str, symbol: str, size: float) -> None:
        """A symbol in ink at each bar's place, such as its arm's true mean."""
        self.points(np.arange(len(heights)), heights, name, INK._replace(symbol=symbol), size)

    def heatmap(
        self, values: Array, names: Sequence[str], rounds: Array | None = None, shading: str = ""
    ) -> None:
        """Rounds × arms, from 0 to 1, or None for a blank. `shading` says what the values are."""
        rounds = np.arange(1, len(values) + 1) if rounds is None else rounds
        shades = [[0, "rgba(122,140,163,0.12)"], [1, "rgba(122,140,163,0.85)"]]
        look: Any = {"zmin": 0, "zmax": 1, "colorscale": shades, "showscale": False}
        gap = 1 if len(values) <= 60 else 0
        self.add("heatmap", x=rounds, z=values.T, xgap=gap, ygap=2, hoverongaps=False, **look)
        self.alone(showscale=True, colorbar={"title": {"text": label(shading), "side": "right"}})
        self.name_ticks(names, "y")
        self.x["showgrid"] = False

    def cells(self, losses: Array, names: Sequence[str], seen: Array) -> None:
        """A small table with its losses written in, and a question mark where they are hidden."""
        seen = np.broadcast_to(seen, losses.shape)
        self.heatmap(np.where(seen, losses, np.array(None)), names, shading="loss")
        rounds, arms = np.indices(losses.shape).reshape(2, -1)
        text = [f"{x:.2g}" if s else "?" for x, s in zip(losses.flat, seen.flat, strict=True)]
        self.add("scatter", x=rounds + 1, y=arms, text=text, mode="text", hoverinfo="skip")
        self.x["range"] = [0.5, len(losses) + 0.5]

    def name_ticks(self, names: Sequence[str], axis: str = "x", most: int = 32) -> None:
        """Put the names at 0, 1, …: left to right, or top to bottom, in `most` characters."""
        numbered = axis == "x" and list(names) == [f"arm {k + 1}" for k in range(len(names))]
        shown = [name[4:] if numbered else name for name in names]
        self.tick_names[axis] = [*map(label, shown)]
        ends = [-0.6, len(names) - 0.4]
        (self.x if axis == "x" else self.y).update(
            tickvals=list(range(len(names))),
            ticktext=[label(short(name, most)) for name in shown],
            range=ends if axis == "x" else ends[::-1],
            showgrid=False,
            zeroline=False,
        )

    def name_rows(self, names: Sequence[str]) -> None:
        """Name the rows from top to bottom, with room for a phrase in each."""
        self.name_ticks(names, "y", most=40)

    def bound(self, x: Series, y: Series, name: str, style: Style = BOUND) -> None:
        """Draw a bound without changing the y range. A note gives its end, if that is too high."""
        self.line(x, y, name, style, width=2)
        top = self.y["range"][1]
        if y[-1] > (10**top if self.y["type"] == "log" else top):
            self.caption(f"↑ {name} ends at {y[-1]:,.0f}", x=1, y=1, xanchor="right")

    def mark_x(self, x: float, text: str = "", style: Style = FAINT, low: bool = False) -> None:
        """A vertical line, named at its top or, if `low`, at its foot."""
        place, ends = _position(self.x, x), self.x.get("range")
        side = "right" if ends and place > 0.3 * ends[0] + 0.7 * ends[1] else "left"
        words = {"xanchor": side, "yanchor": "bottom" if low else "top"}
        words |= {"text": label(text), "textposition": "start" if low else "end"}
        self._mark(style, words, "x", "y domain", x0=x, x1=x, y0=0, y1=1)
        if text:
            self.annotate(text, x=place, y=0 if low else 1, xref=f"x{self.id}", xanchor=side)

    def mark_y(self, y: float, text: str = "", style: Style = FAINT) -> None:
        """A horizontal line, named above its right end."""
        words = {"text": label(text), "textposition": "end", "xanchor": "right"}
        self._mark(style, words, "x domain", "y", x0=0, x1=1, y0=y, y1=y)
        if text:
            place = _position(self.y, y)
            self.annotate(text, x=1, y=place, yref=f"y{self.id}", xanchor="right", yanchor="bottom")

    def note(self, x: float, y: float, text: str, **placing: Any) -> None:
        """Text at a point of the data."""
        axes = {"xref": f"x{self.id}", "yref": f"y{self.id}"}
        self.annotate(text, x=_position(self.x, x), y=_position(self.y, y), **axes, **placing)
        self.notes.append({"x": x, "y": y, "text": label(text), **placing})

    def caption(self, text: str, **placing: Any) -> None:
        """Text placed in fractions of the plot."""
        self.captions.append(self.annotate(text, **placing) | {"xref": "paper", "yref": "paper"})

    def annotate(self, text: str, **placing: Any) -> dict[str, Any]:
        """Text for the panel alone, and not for its `plots`."""
        frame = {"xref": f"x{self.id} domain", "yref": f"y{self.id} domain", "showarrow": False}
        self.figure.layout["annotations"].append(words := {"text": label(text), **frame, **placing})
        return words

    def _mark(
        self, style: Style, words: dict[str, Any], xref: str, yref: str, **ends: float
    ) -> None:
        line = {"color": style.colour, "dash": style.dash, "width": 1.5}
        shape = {"type": "line", "line": line, **ends}
        axes = {"xref": xref.replace("x", f"x{self.id}"), "yref": yref.replace("y", f"y{self.id}")}
        self.figure.layout["shapes"].append(shape | axes)
        self.marks.append(shape | {"xref": xref, "yref": yref, "label": words | {"textangle": 0}})


def _axis(name: str, ends: Range | None, log: bool) -> dict[str, Any]:
    axis: dict[str, Any] = {
        "title": {"text": label(name), "standoff": 6},
        "type": "log" if log else "linear",
        "gridcolor": GRID,
        "zerolinecolor": "rgba(128,128,128,0.6)",
        "automargin": True,
        "ticks": "",
        "exponentformat": "B",
        "minexponent": 4,
        "ticklabelstandoff": 3,
    }
    if ends is not None:
        axis["range"] = [_position(axis, end) for end in ends]
    if log:
        decades = axis["range"][1] - axis["range"][0] if ends else 3
        axis["minorloglabels"] = "complete"
        axis["dtick"] = "D2" if decades < 1.7 else math.ceil(decades / 7)
        if ends and ends[0] < 1e-3:
            axis.update(exponentformat="power", minexponent=3)
    return axis


def _position(axis: dict[str, Any], value: float) -> float:
    """plotly places ranges and text on a logarithmic axis by their exponents."""
    return math.log10(value) if axis["type"] == "log" else float(value)


def _whiskers(error: Series | None, style: Style) -> dict[str, Any]:
    if error is None:
        return {}
    return {"error_y": {"array": error, "color": style.colour, "thickness": 1.5, "width": 2}}
