"""An arm keeps its style through the course, and so does a learner.

The colours come from Okabe and Ito's and Paul Tol's colour-blind-safe palettes, and show on light
and dark pages. A dash pattern and a symbol go with each, so that colour is never the only sign.
"""

from collections.abc import Sequence
from math import dist
from typing import NamedTuple


class Style(NamedTuple):
    colour: str
    dash: str = "solid"
    symbol: str = "circle"

    @property
    def rgb(self) -> tuple[int, ...]:
        return tuple(bytes.fromhex(self.colour[1:]))

    def tint(self, opacity: float) -> str:
        red, green, blue = self.rgb
        return f"rgba({red},{green},{blue},{opacity})"


INK = Style("#222223")  # view.js swaps this value, and its tints, for the theme's text colour
BOUND = INK._replace(dash="dash")
FAINT = Style("#909090", "dot", "x")
PLAIN = Style("#7A8CA3", "solid", "square")
DOTS = PLAIN._replace(symbol="circle")  # for a cloud of points
GOOD = Style("#009988", "solid", "circle")
BAD = Style("#CC3311", "dashdot", "x")

_ARM_COLOURS = "#0072B2 #E69F00 #009E73 #CC79A7 #56B4E9 #D55E00 #999933 #8866CC #AA4466 #888888"
_DASHES = ["solid", "7px,4px", "2px,3px", "9px,3px,2px,3px", "14px,3px"]
_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "star", "cross"]

_LEARNERS = {
    "you": INK._replace(symbol="star"),
    "Hedge": Style("#6F63D9", "solid", "square"),
    "follow the leader": Style("#CC3311", "dashdot", "x"),
    "regularised leader": Style("#6F63D9", "solid", "square"),
    "gradient descent": Style("#0077BB", "solid", "diamond"),
    "round robin": Style("#7A8CA3", "dot", "square"),
    "successive rejects": Style("#EE7733", "solid", "diamond"),
    "sequential halving": Style("#AA4499", "dashdot", "triangle-down"),
    "successive elimination": Style("#6F63D9", "dash", "star"),
    "EXP3": Style("#EE3377", "solid", "diamond"),
    "UCB": Style("#009988", "12px,3px", "circle"),
    "greedy": Style("#A6761D", "dot", "x"),
    "ε-greedy": Style("#EE7733", "dashdot", "cross"),
    "explore-then-commit": Style("#999933", "dot", "square"),
    "Thompson": Style("#0077BB", "solid", "triangle-up"),
    "KL-UCB": Style("#33BBEE", "dash", "triangle-down"),
    "Tsallis-INF": Style("#AA4499", "longdashdot", "pentagon"),
    "sliding-window UCB": Style("#EE7733", "solid", "hexagon"),
    "fixed share": Style("#6F63D9", "longdash", "pentagon"),
    "EXP4": Style("#6F63D9", "solid", "square"),
    "LinUCB": Style("#999933", "solid", "hexagon"),
    "linear Thompson": Style("#0077BB", "dash", "triangle-up"),
    "most similar": Style("#EE7733", "dashdot", "square"),
    "closest spelling": Style("#AA4499", "longdash", "diamond"),
    "random pick": Style("#909090", "dot", "x"),
    "repaired rule": Style("#0077BB", "dash", "circle"),
    "printed rule": Style("#A6761D", "dashdot", "x"),
}
_OWN_COLOURS = [INK.colour, "#E69F00", "#8866CC", "#AA4466", "#56B4E9", "#888888"]
_own: dict[str, int] = {}  # the readers' learners, in the order in which they were first drawn


def arm_style(k: int) -> Style:
    """The colour, dash pattern and symbol of arm `k`, counted from 0.

    Examples
    --------
    >>> arm_style(0)
    Style(colour='#0072B2', dash='solid', symbol='circle')
    """
    colours = _ARM_COLOURS.split()
    return Style(colours[k % len(colours)], _DASHES[k % len(_DASHES)], _SYMBOLS[k % len(_SYMBOLS)])


def learner_style(name: str) -> Style:
    """A learner's style, by its name. Each new name gets a line of its own, and keeps it.

    Examples
    --------
    >>> learner_style("EXP3").colour
    '#EE3377'
    """
    if name in _LEARNERS:
        return _LEARNERS[name]
    k = _own.setdefault(name, len(_own))
    return arm_style(k)._replace(colour=_OWN_COLOURS[k % len(_OWN_COLOURS)])


def side_by_side(names: Sequence[str]) -> list[Style]:
    """A colour each for up to ten learners, even of one name. The course's keep theirs if free."""

    def distance(style: Style) -> float:
        return min(dist(style.rgb, other.rgb) for other in chosen.values())

    chosen: dict[int, Style] = {}
    for i, name in enumerate(names):
        usual = _LEARNERS.get(name, _LEARNERS["you"])
        if not chosen or distance(usual) > 0:
            chosen[i] = usual
    for i in sorted({*range(len(names))} - chosen.keys()):
        chosen[i] = max(map(arm_style, range(10)), key=distance)
    return [chosen[i] for i in range(len(names))]
