"""Rates from counts of successes and of trials."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .arrays import Array
from .checks import InputError, show
from .labels import arm_name, check_header, is_missing
from .tables import Names, arm_names, cells_of, numbers, read_row

_SUCCESSES = "sum|success(es)?|wins|click(s|ed)|conver(sions|ted)|open(s|ed)|sign ?ups|improved"
_TRIALS = (
    "n|count|size|total|trials|pulls|views|impressions|sent|visit(or)?s|sessions|users|patients"
)
_FAILURES = r"0|false|no|(not|non)\b.*|.*fail.*|misses|losses"


def read_counts(successes: Any, trials: Any, names: Iterable[object] | None) -> tuple[Array, Names]:
    """Each arm's successes / trials, and the names. With no `trials`, `successes` holds both."""
    won, tried, found = _table(successes) if trials is None else _pair(successes, trials)
    labels = arm_names((found or None) if names is None else names, len(won))
    for label, given, s, n in zip(labels, found or labels, won, tried, strict=True):
        is_sum = len(won) > 2 and 2 * s == won.sum() and 2 * n == tried.sum()
        if is_sum or given.lower() == "total":
            raise InputError(
                f"{show(given or label)} is a total, not an arm: drop it. "
                "If it really is an arm, pass the rates (successes / trials) to bt.Bernoulli."
            )
        if s % 1 or n % 1 or not 0 <= s <= n or n < 1:
            raise InputError(
                f"{show(label)} has {s:g} successes in {n:g} trials. Counts must be whole "
                "numbers, not rates or percentages, with 0 ≤ successes ≤ trials and trials ≥ 1. "
                "If the file writes 1200 as 1.200, pass decimal=',', thousands='.' to read_csv."
            )
    return won / tried, labels


def _pair(successes: Any, trials: Any) -> tuple[Array, Array, list[str]]:
    won, tried = read_row(successes, None, "Successes")[0], read_row(trials, None, "Trials")[0]
    if isinstance(name := getattr(trials, "name", None), str) and _means(name, _FAILURES):
        raise InputError(f"The trials are named {show(name)}: add the successes to the failures.")
    keys: list[Any] = [line.keys() if hasattr(line, "keys") else [] for line in (successes, trials)]
    first, second = ([*map(arm_name, line)] for line in keys)
    if first != second and sorted(first) == sorted(second) == sorted({*first}):
        return won, tried[[second.index(label) for label in first]], first
    if first != second and all(map(_labels, keys)):
        raise InputError(
            f"The successes and the trials name different arms: {show(first)} and {show(second)}. "
            "An arm with no successes needs a count of 0."
        )
    if len(won) != len(tried):
        raise InputError(f"There are {len(won)} counts of successes but {len(tried)} of trials.")
    # Numbers on an index with no name are only the rows that a filter left.
    named = [k for k in keys if getattr(k, "name", None) or any(isinstance(x, str) for x in k)]
    return won, tried, _labels(named[0]) if named else []


def _table(table: Any) -> tuple[Array, Array, list[str]]:
    """Two columns, or two rows, whose labels say that one is successes and the other trials."""
    cells, rows, columns = _labelled_cells(table)
    for counts, kinds, arms in (cells.T, columns, rows), (cells, rows, columns):
        for order in (0, 1), (1, 0):
            if len(kinds) == 2 and all(map(_means, np.take(kinds, order), (_SUCCESSES, _TRIALS))):
                won, tried = numbers(counts.T, tuple(kinds), "Counts").T[[*order]]
                return won, tried, arms
    if len(columns) == 1 or any(label.startswith("Unnamed: ") for label in columns):
        check_header(columns)  # a wrong separator, or a title above the header
    raise InputError(
        'One table needs just two counts, labelled with words such as "successes" and "trials", '
        f"but its labels are {show(columns)}. Pass the counts as two arguments: "
        'from_counts(table["successes"], table["trials"], names=table["arm"]). If you have '
        "successes and failures, the trials are their sum. To count the rows of a log, use "
        'frame.groupby("variant")["converted"].agg(["sum", "count"]).'
    )


def _labelled_cells(table: Any) -> tuple[Array, list[str], list[str]]:
    """The cells, and the labels of their rows and columns. A column of text labels the rows."""
    cells = cells_of(table, "Counts")
    if cells.ndim != 2 or cells.size == 0:
        return cells, [], []
    rows, columns = [], _labels(table.keys()) if hasattr(table, "keys") else []
    if hasattr(table, "iloc"):
        rows = _labels(table.index)
    elif hasattr((lines := [*(table.values() if hasattr(table, "keys") else table)])[0], "keys"):
        labels = _labels(lines[0].keys())  # a dict or a list of Series
        if any({*_labels(line.keys())} != {*labels} for line in lines if hasattr(line, "keys")):
            raise InputError(f"Every Series of counts needs the same labels as {show(labels)}.")
        rows, columns = (labels, columns) if isinstance(table, Mapping) else ([], labels)
    for j, column in enumerate(cells.T if len(cells.T) > 1 else []):
        if all(is_missing(c) or (isinstance(c, str) and re.search(r"[^\W\d]", c)) for c in column):
            return np.delete(cells, j, axis=1), _labels(column), columns[:j] + columns[j + 1 :]
    return cells, rows, columns


def _labels(keys: Any) -> list[str]:
    """As text; none if they only number the places."""
    if getattr(keys, "name", None) is None and [*keys] == [*range(len(keys))]:
        return []
    return ["" if is_missing(key) else arm_name(key) for key in keys]


def _means(label: str, words: str) -> bool:
    """Whether the label is one of the words, alone or as in n_clicks or ("clicked", "sum")."""
    text = " ".join(re.findall(r"[^\W_]+", label.lower().split(",")[-1]))
    return bool(re.fullmatch(f"((n|num|number of|no of|total) )?({words})", text))
