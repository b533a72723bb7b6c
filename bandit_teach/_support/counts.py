"""Rates from counts of successes and of trials, however the reader laid them out.

A table has the arms on one side and the two counts on the other. One known word among its labels
says which side is which, or else its numbers do. If there is a doubt, a warning says how the
table was read.
"""

import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array
from .checks import show
from .labels import check_header, is_missing
from .tables import arm_names, cells_of, numbers, read_row

# What people call the counts. One such word is enough.
_SUCCESSES = "sum|success(es)?|wins?|click(s|ed)?|conver(sions?|ted)|open(s|ed)|sign ?ups|improved"
_TRIALS = (
    "n|count|size|total|trials?|pulls|views|impressions|sent|visit(or)?s|sessions|users|patients"
)
_FAILURES = "0|false|no|(no|not|non|did ?n)(?! of)( .*)?|.*fail.*|miss(es)?|losses"


class _Reading(NamedTuple):
    """A table taken one way round."""

    counts: Array  # a row for each kind of count, and a column for each arm
    kinds: list[str]  # the rows' labels, if they have any
    arms: list[str]
    axis: int  # the axis of the reader's table along which the kinds lie

    def pair(self) -> tuple[Array, Array]:
        first, second = self.counts
        is_trials_first = _count(self.kinds[:1], _TRIALS) or _count(self.kinds[1:], _SUCCESSES)
        return (second, first) if is_trials_first and (first >= second).all() else (first, second)

    def fits(self) -> bool:
        return all(map(_are_counts, *self.pair()))

    def evidence(self) -> tuple[int, bool]:
        return _known(self.kinds), self.fits()


def read_counts(
    successes: Any, trials: Any, names: Iterable[object] | None
) -> tuple[Array, tuple[str, ...]]:
    """Each arm's successes / trials, and the names. With no `trials`, `successes` holds both."""
    if trials is None:
        won, tried, found, doubt = _table(successes, is_named=names is not None)
    else:
        (won, tried, found), doubt = _pair(successes, trials), ""
    labels = arm_names((found or None) if names is None else names, len(won))
    for label, s, n in zip(found or labels, won, tried, strict=True):
        is_sum = len(won) > 2 and 2 * s == won.sum() and 2 * n == tried.sum()
        if is_sum or (label.lower() == "total" and len(won) > 1):
            which = show(label) if label else "The arm with no name"
            raise ValueError(
                f"{which} is a total, not an arm: drop it. If it really is an arm, pass the rates "
                "(successes / trials) to bt.Bernoulli."
            )
    if "" in labels:
        raise ValueError(f"Arm {labels.index('') + 1} has no name: give it one, or drop it.")
    for label, s, n in zip(labels, won, tried, strict=True):
        if not _are_counts(s, n):
            raise ValueError(
                f"{show(label)} has {s:g} successes in {n:g} trials. Counts must be whole "
                "numbers, not rates or percentages, with 0 ≤ successes ≤ trials and trials ≥ 1."
            )
    if doubt:
        warnings.warn(
            f"The table was read with {doubt} as successes and trials, so {show(labels[0])} has "
            f"the rate {won[0]:.0f}/{tried[0]:.0f}. If that is wrong, pass two "
            "arguments: from_counts(successes, trials).",
            stacklevel=3,
        )
    return won / tried, labels


def _pair(successes: Any, trials: Any) -> tuple[Array, Array, list[str]]:
    won, tried = read_row(successes, None, "Successes")[0], read_row(trials, None, "Trials")[0]
    if isinstance(name := getattr(trials, "name", None), str) and _count([name], _FAILURES):
        raise ValueError(f"The trials are named {show(name)}: add the successes to the failures.")
    keys: list[Any] = [line.keys() if hasattr(line, "keys") else [] for line in (successes, trials)]
    first, second = ([str(key).strip() for key in line] for line in keys)
    if first != second and sorted(first) == sorted(second) == sorted({*first}):
        return won, tried[[second.index(label) for label in first]], first
    if first != second and all(map(_labels, keys)):
        raise ValueError(
            f"The successes and the trials name different arms: {show(first)} and {show(second)}. "
            "An arm with no successes needs a count of 0."
        )
    if len(won) != len(tried):
        raise ValueError(f"There are {len(won)} counts of successes but {len(tried)} of trials.")
    # Numbers on an index with no name are only the rows that a filter left.
    named = [k for k in keys if getattr(k, "name", None) or any(isinstance(x, str) for x in k)]
    return won, tried, _labels(named[0]) if named else []


def _table(table: Any, is_named: bool) -> tuple[Array, Array, list[str], str]:
    counts, rows, columns, names_column = _labelled_counts(table)
    readings = [_Reading(counts, rows, columns, 0), _Reading(counts.T, columns, rows, 1)]
    readings = [reading for reading in readings if len(reading.counts) == 2]
    if len(counts) == 1 and not _known(columns):
        readings = []  # more likely two arms with no trials than one arm
    # A tie goes to a column per arm, unless a column of text names the rows.
    best = max(readings[:: -1 if names_column else 1], key=_Reading.evidence, default=None)
    if best is None or _known(best.arms) > max(1, _known(best.kinds)):
        raise ValueError(
            "Counts need two rows or two columns, successes and trials, with no totals or ids. "
            f"This table is {len(counts):,} × {counts.shape[1]:,}: pass the two that you need as "
            "two arguments. "
            'To count a log, use frame.groupby("variant")["converted"].agg(["sum", "count"]).'
        )
    if not _count(best.kinds, _TRIALS):
        _refuse_outcomes(table, best, readings, names_column)
    if columns and not is_named and hasattr(table, "iloc") and table.columns.dtype.kind == "O":
        check_header(columns)
    order = best.kinds if (best.pair()[0] == best.counts[0]).all() else best.kinds[::-1]
    # The word must be the trials': beside known successes, the other count could be the failures.
    names_trials = [_count([kind], _TRIALS) for kind in order] == [0, 1]
    fitting = [reading.axis for reading in readings if reading.fits()]
    is_plain = not best.kinds and best is readings[0] and fitting == [best.axis]
    is_settled = _known(order) == 2 or ((names_trials or is_plain) and not _known(best.arms))
    arm, kinds = (("column", "rows"), ("row", "columns"))[best.axis]

    doubt = f"a {arm} per arm, and the {kinds} {order or ''}".rstrip()
    return *best.pair(), best.arms, "" if is_settled else doubt


def _labelled_counts(table: Any) -> tuple[Array, list[str], list[str], list[object]]:
    """The numbers, the labels of their rows and columns, and any column that held the former."""
    cells = cells_of(table, "Counts")
    if cells.ndim != 2 or cells.size == 0:
        raise ValueError(
            f"Give successes and trials, or one table of both, not shape {cells.shape}."
        )
    rows, columns = [], _labels(table.keys()) if hasattr(table, "keys") else []
    if hasattr(table, "iloc"):
        rows = _labels(table.index)
    elif hasattr((lines := [*(table.values() if hasattr(table, "keys") else table)])[0], "keys"):
        labels = _labels(lines[0].keys())  # a dict or a list of Series
        if len({frozenset(line.keys()) for line in lines if hasattr(line, "keys")}) > 1:
            raise ValueError(f"Every Series of counts needs the same labels as {show(labels)}.")
        rows, columns = (labels, columns) if isinstance(table, Mapping) else ([], labels)
    if len(columns) == 1 and not columns[0].isdigit():
        check_header(columns)  # for a wrong separator
    texts = [j for j, column in enumerate(cells.T) if _are_names(column)]
    names_column: list[object] = []
    if texts and cells.shape[1] > 1:
        j = texts[0]
        names_column = [columns[j] if columns else j]
        rows, cells = _labels(cells[:, j]), np.delete(cells, j, axis=1)
        columns = columns[:j] + columns[j + 1 :]
    if any(label.startswith("Unnamed: ") for label in columns):
        check_header(columns)
    place = tuple(columns) or tuple(str(k + 1) for k in range(cells.shape[1]))
    return numbers(cells, place, "Counts"), rows, columns, names_column


def _refuse_outcomes(
    table: Any, best: _Reading, readings: list[_Reading], names_column: list[object]
) -> None:
    """Successes beside failures would pass every other check, and give wrong rates."""
    is_crosstab = hasattr(table, "iloc") and table.index.name and table.columns.name
    for reading in sorted(readings, key=lambda reading: -reading.axis):
        failures = [kind for kind in reading.kinds if _count([kind], _FAILURES)]
        # If there are no other labels, "aspirin" and "no aspirin" are arms.
        if failures and (reading is best or best.kinds or _known(reading.kinds)):
            break
    else:
        reading, failures = readings[-1], readings[-1].kinds[:1] if is_crosstab else []
    if failures:
        side = ("table.loc[success]", "table[success]")[reading.axis]
        frame = "table" if hasattr(table, "iloc") else "pd.DataFrame(table)"
        frame += f".set_index({names_column})" * bool(names_column)
        first = f"set table = {frame} and " * (frame != "table")
        raise ValueError(
            f"One of the counts must hold all trials, not {show(failures[0])} alone. If "
            f"{show(reading.kinds)} are outcomes, {first}call from_counts({side}, "
            f"table.sum(axis={reading.axis})), where success is the label of the good one."
        )


def _labels(keys: Any) -> list[str]:
    """As text; none if they only number the places."""
    if getattr(keys, "name", None) is None and [*keys] == [*range(len(keys))]:
        return []
    return ["" if is_missing(key) else str(key).strip() for key in keys]


def _count(labels: list[str], words: str) -> int:
    """How many labels are one of the words, alone or as in n_clicks or ("clicked", "sum")."""
    texts = [" ".join(re.findall(r"[^\W_]+", label.lower().split(",")[-1])) for label in labels]
    form = f"((n|num|number of|no of|total) )?({words})( count)?"
    return sum(re.fullmatch(form, text) is not None for text in texts)


def _known(labels: list[str]) -> int:
    return (_count(labels, _SUCCESSES) > 0) + (_count(labels, _TRIALS) > 0)


def _are_names(column: Array) -> bool:
    """Words, with perhaps a blank, which is how a row of totals is often labelled."""
    given = [cell for cell in column if not is_missing(cell)]
    return bool(given) and all(isinstance(c, str) and re.search(r"[^\W\d]", c) for c in given)


def _are_counts(successes: float, trials: float) -> bool:
    return not (successes % 1 or trials % 1) and 0 <= successes <= trials and trials >= 1
