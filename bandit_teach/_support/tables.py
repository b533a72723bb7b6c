"""Turn a reader's list, array or DataFrame into numbers, or say what is wrong with it.

Nothing is dropped or rescaled: each fault gets a message with the column and a likely cause.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .arrays import Array
from .checks import MAX_ARMS, InputError, fits_in_memory, show
from .labels import THOUSANDS, TOTAL, arm_name, as_number, check_header, check_index, is_ambiguous

Names = tuple[str, ...]

_LOG = "If each row is one decision, use bt.Log(arms, rewards) on two of the columns."
_IF_MEANT = "If the table is right as it is, pass the arms' names too, as names=[…]."
_CAUSES = {  # by the text of a cell that is no finite number
    r"|nan|none|<na>|nat": "Fill the cell in, or drop its row or column.",
    r"[-+]?inf": "It may come from a division by zero.",
    r".*\d\s*%": "Write percentages as fractions: 0.45 for 45%.",
    r"[-+]?\d*([,.'\s]\d+)+": "In read_csv, set decimal=',', thousands= or sep= to match.",
    r"[-+\de]*\.[-+\de]+( [-+.\de]+)+": "For spaces between columns, use read_csv's sep=' '.",
    r".*": f"Correct the cell, or drop the column. Dates and row labels go in index_col. {_LOG}",
}


def arm_names(names: Iterable[object] | None, K: int) -> Names:
    """One distinct name per arm. Prose and pictures count arms from 1."""
    if not 1 <= K <= MAX_ARMS:
        raise InputError(f"There must be from 1 to {MAX_ARMS:,} arms, not {K:,}.")
    if names is None:
        return tuple(f"arm {k + 1}" for k in range(K))
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"names must be a list with one name per arm, not {show(names)}.")
    given = tuple(arm_name(str(name)) for name in names)
    if len(given) != K:
        raise InputError(f"There are {K} arms but {len(given)} names: give one name per arm.")
    if "" in given:
        raise InputError(f"Arm {given.index('') + 1} has no name: give it one, or drop it.")
    if len(set(given)) < K:
        twice = next(name for name in given if given.count(name) > 1)
        raise InputError(f"Two arms are named {show(twice)}: each needs a name of its own.")
    return given


def read_table(table: Any, names: Iterable[object] | None, what: str) -> tuple[Array, Names]:
    """A read-only rows × arms array of finite numbers, and the arms' names."""
    cells, header = cells_of(table, what), list(table.keys()) if hasattr(table, "keys") else []
    if hasattr(table, "iloc") and not header and table.index.name:
        check_header([table.index.name])  # with a wrong separator, index_col takes every column
    if cells.ndim != 2 or cells.size == 0:
        wanted = "a table with a column per arm and at least one row"
        raise InputError(f"{what} must be {wanted}, not something of shape {cells.shape}.")
    if names is None and header != list(range(len(header))):
        check_header(header)
        names = header
    if hasattr(table, "iloc"):
        check_index(table.index)
    labels = arm_names(names, cells.shape[1])
    return numbers(cells, labels, what), labels


def read_rounds(table: Any, names: Iterable[object] | None, what: str) -> tuple[Array, Names]:
    """A row for each round and a column for each arm, with no totals and no row numbers."""
    values, labels = read_table(table, names, what)
    _check_no_total_arm(values, labels)
    # A pattern must last this many rows. In a short list, typed by hand, it may be chance.
    least = 10 if names is not None else 2 if hasattr(table, "keys") else 3
    if len(values) <= least:
        return values, labels
    may_count = (values[: least + 1] % 1 == 0).all(axis=0) & (values[0] != values[1])
    for k in np.flatnonzero(may_count) if names is None else ():
        steps = np.diff(values[:, k]) * np.sign(values[1, k] - values[0, k])
        if (steps > 0).all() and not (steps % 1).any():
            raise InputError(
                f"{what} need a column for each arm, but column {show(labels[k])} counts the rows: "
                f"drop it, or pass index_col to read_csv. {_IF_MEANT} {_LOG}"
            )
    above, size = values[:-1], abs(values[-1]).max()
    error = abs(np.einsum("tk->k", above) - values[-1]).max()
    rounding = size * min(0.001 * len(values), 0.02)
    if size > 1e-9 and error <= rounding and np.count_nonzero(above, axis=0).max() >= least:
        raise InputError(
            f"{what} need a row for each round, but the last row holds the totals of the others: "
            f"drop it. {_IF_MEANT * (len(values) <= 10)}"
        )
    return values, labels


def _check_no_total_arm(table: Array, names: Names) -> None:
    if TOTAL.fullmatch(names[-1]) and np.allclose(table[:, :-1].sum(axis=1), table[:, -1], 0.02):
        raise InputError(f"{show(names[-1])} is the total of the other arms: drop it.")


def read_means(means: Any, names: Iterable[object] | None, what: str) -> tuple[Array, Names]:
    """One mean for each arm, or a row of them for each round."""
    if not hasattr(means, "columns"):
        by_round = cells_of(means, what).ndim > 1
    else:  # a DataFrame of one row is fixed arms; one column is more likely a mistake
        by_round = 1 not in means.shape
        label = getattr(means, "index", [0])[0] if len(means) else 0
        if by_round and isinstance(label, str) and label[:1].isalpha():
            raise InputError(
                f"{what} need a row for each round, but a row is called {show(label)}. If the "
                "rows are arms, pass one column. If they are rounds, use reset_index(drop=True)."
            )
    if by_round:
        return read_rounds(means, names, what)
    values, labels = read_row(means, names, what)
    _check_no_total_arm(values[None], labels)
    return values, labels


def read_row(row: Any, names: Iterable[object] | None, what: str) -> tuple[Array, Names]:
    """One number per arm. A dict's keys or a Series' labels name the arms."""
    if hasattr(row, "columns"):
        values, labels = read_table(row, names, what)
        if len(values) != 1:
            raise InputError(f"{what} must be one row, a number per arm, not {len(values)} rows.")
        return values[0], labels
    if hasattr(row, "items"):
        if names is None and all(isinstance(key, str) for key, _ in row.items()):
            names = row.keys()
        row = [value for _, value in row.items()]
    cells = cells_of(row, what)
    if cells.ndim != 1:
        raise InputError(f"{what} must be a list with one number per arm, not {show(row)}.")
    labels = arm_names(names, len(cells))
    return numbers(cells[None], labels, what)[0], labels


def check_fractions(values: Array, names: Names, what: str) -> None:
    """Every entry of a table, or of one row, lies in [0, 1]."""
    table = np.atleast_2d(values)
    if (bad := (table < 0) | (table > 1)).any():
        first = table[bad][0]
        advice = "If these are percentages, divide them by 100. " * bool(1 < first <= 100)
        advice += _LOG * bool(first > 1 and len(table) > 2)
        raise _fault(f"{what} must lie in [0, 1]", table, bad, names, advice)


def cells_of(table: Any, what: str) -> Array:
    """The cells as they are. Rows or columns that have the same labels are matched by them."""
    fits_in_memory(what, int(np.prod(getattr(table, "shape", 1))))
    if isinstance(table, Mapping):
        return cells_of(list(table.values()), what).T
    if isinstance(table, list | tuple) and table and all(hasattr(x, "keys") for x in table):
        lines = [{arm_name(label): cell for label, cell in line.items()} for line in table]
        is_distinct = [*map(len, lines)] == [*map(len, table)]
        if is_distinct and all(line.keys() == lines[0].keys() for line in lines):
            table = [[line[label] for label in lines[0]] for line in lines]
    try:  # asarray alone would expose masked values
        return np.asarray(table.astype(float).filled(np.nan) if np.ma.is_masked(table) else table)
    except ValueError:
        raise InputError(f"{what} is ragged: every row needs one number per arm.") from None


def numbers(cells: Array, names: Names, what: str) -> Array:
    """Rows × columns of cells as read-only finite floats."""
    is_numeric = cells.dtype.kind in "biuf"
    values = (cells if is_numeric else np.vectorize(as_number)(cells)).astype(float, order="C")
    if (bad := ~np.isfinite(values)).any():
        text = str(cells[bad][0]).strip()
        cause = next(c for form, c in _CAUSES.items() if re.fullmatch(form, text, re.I | re.S))
        raise _fault(f"{what} must be finite numbers", cells, bad, names, cause)
    if not is_numeric and (bad := is_ambiguous(cells.flat).reshape(cells.shape)).any():
        raise _fault(f"{what} must not be ambiguous", cells, bad, names, THOUSANDS)
    values.setflags(write=False)
    return values


def _fault(rule: str, cells: Array, bad: Array, names: Names, advice: str) -> InputError:
    row, column = np.argwhere(bad)[0]
    cell, name = cells[row, column], show(names[column])
    found = show(cell.strip()) if isinstance(cell, str) else str(cell).removesuffix(".0")
    found = "empty (NaN)" if advice.startswith("Fill") else found
    place = f"the value for {name}" if len(cells) == 1 else f"row {row + 1} of column {name}"
    return InputError(f"{rule}, but {place} is {found}. {advice}".rstrip())
