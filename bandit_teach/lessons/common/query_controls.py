"""What the panels of lessons 12 and 13 share: the reader's log, and rows of queries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import ipywidgets as widgets

from ...panels import kit
from ...queries import Pool, sample_log
from ...queries.sessions import Sessions, checked_log, checked_query
from ...queries.similarity import Embed, checked_embed

MOST_QUERIES = 5000  # beyond this a slider would lag
MOST_ROWS = 11  # as many queries as one picture can name


@dataclass
class _Hidden(kit.Control):
    """An argument that only code can give."""

    start: Any = None
    value: Any = None

    def build(self, changed: Callable[..., None]) -> None:
        self.widget = widgets.Box(layout={"display": "none"})

    def read(self, context: kit.Context) -> Any:
        return self.value


class _Sessions(_Hidden):
    def set(self, value: Any) -> None:
        self.value = checked_log(sample_log() if value is None else value, MOST_QUERIES)
        self.given = value

    def setting(self, value: Any) -> Any:
        return self.given


class _Embed(_Hidden):
    """Declared after `log`, it turns that into the pool, which the panel takes as `pool`."""

    def set(self, value: Any) -> None:
        self.value = checked_embed(value)

    def read(self, context: kit.Context) -> Any:
        context.values["pool"] = _pool(context.values["log"], self.value)
        return self.value


OWN_LOG: dict[str, kit.Control] = {"log": _Sessions(), "embed": _Embed()}


@lru_cache(maxsize=2)
def _pool(log: Sessions, embed: Embed | None) -> Pool:
    return Pool(log, embed)


@dataclass
class Query(kit.Text):
    """A box for a query. None stands for `example` on the sample log, else the log's first."""

    label: str = "your query"
    start: Any = None
    example: str = "mercury"

    def set(self, value: Any) -> None:
        self._unset = value is None
        super().set("" if self._unset else value)

    def read(self, context: kit.Context) -> str:
        if self._unset:
            is_sample = context.values["log"] == checked_log(sample_log())
            self.set(self.example if is_sample else context.values["pool"].queries[0])
        return checked_query(super().read(context))


@dataclass
class Session(kit.Slider):
    """One of the sessions that can be replayed, counted from 1. It gives its place in the log."""

    label: str = "session"
    low: float = 1
    high: float = MOST_QUERIES
    start: float = 1

    def set(self, value: float) -> None:
        self.widget.max = self.high
        super().set(value)

    def read(self, context: kit.Context) -> int:
        replayable = context.values["pool"].replayable
        self.widget.max = len(replayable)
        return replayable[self.widget.value - 1]


def session_length(values: kit.Values) -> int:
    return len(values["pool"].sessions[values["session"]])


def quoted(query: str) -> str:
    return f"“{kit.short(query, 44)}”"


def matched_words(pool: Pool, query: str) -> str:
    """Sentences that say which of the query's keywords the matches rest on, and which not."""
    matched, unknown = (
        kit.listed([*map(quoted, found[:4]), *["more"] * (len(found) > 4)]) if found else ""
        for found in pool.keywords(query)
    )
    if not matched and not unknown:
        return " Its words are too general to be keywords."
    known = f" The matches rest on {matched}." if matched else ""
    return known + (f" The rest of the pool never mentions {unknown}." if unknown else "")


def nothing_like(pool: Pool, query: str) -> kit.Picture:
    words = f"Nothing else in the pool resembles {quoted(query)}.{matched_words(pool, query)}"
    return kit.Figure(), f"{words} Try other words."


def query_figure(height: int) -> kit.Figure:
    """Room for queries on the left, so that the axes do not move as the queries change."""
    figure = kit.Figure(height)
    figure.layout["margin"]["l"] = 320
    return figure
