"""A table's labels must not be data.

If they look like data, read_csv took a row for the header, or a column for the index.
"""

import re
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from .checks import show

TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|all|overall|mean|average):?", re.I)


def as_number(cell: object) -> float:
    """NaN if the cell is no number. It goes through text, so that a date is not its nanoseconds."""
    text = str(cell).strip().lower()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return np.nan


def is_missing(cell: object) -> bool:
    blanks = ("",) if isinstance(cell, str) else ("nan", "None", "<NA>", "NaT")
    return str(cell).strip() in blanks


def check_header(columns: Iterable[object]) -> None:
    header = [str(name).strip() for name in columns]
    if len(header) == 1 and (mark := re.search(r"[;\t|]|,|(?<=\d) (?=[-\d])", header[0])):
        raise ValueError(
            f"The only column is named {show(header[0])}, so the file was read with the wrong "
            f"separator: pass sep={mark[0]!r} to read_csv."
        )
    # read_csv tells equal names apart by adding .1, .2, …
    stems = [re.sub(r"(?<=.)\.\d+$", "", name).replace(",", "") for name in header]
    is_numbered = len(header) > 1 and header == [str(k + 1) for k in range(len(header))]
    if not is_numbered and np.isfinite([as_number(stem) for stem in stems]).all():
        raise ValueError(
            f"The columns are named {show(header)}, which looks like a row of data. If the file "
            "has no header, pass header=None to read_csv; if these are the names, put a word "
            'before each, as frame.add_prefix("no. ") does.'
        )
    for name in header:
        if not name or name.startswith("Unnamed: "):
            raise ValueError(
                f"Column {name!r} has no name. It may be a saved index (pass index_col=0 to "
                "read_csv), an empty column (drop it), or a title above the header (pass skiprows)."
            )


def check_index(index: Any) -> None:
    labels = index.get_level_values(-1)
    for label in labels if labels.dtype.kind == "O" else ():
        if TOTAL.fullmatch(str(label).strip()):
            where = f"index={label!r}" + ", level=-1" * (index.nlevels > 1)
            raise ValueError(f"The row {show(label)} holds totals: use .drop({where}).")
    is_numbering = labels.dtype.kind in "iu" and index.is_unique
    could_be_losses = labels.dtype.kind in "biuf" and not ((labels < 0) | (labels > 1)).any()
    if labels.name is None and could_be_losses and not is_numbering:
        doubt = (
            f"The rows are labelled {labels[:4].tolist()}, which looks like a column of data. Name "
            "every column in the file's header, or pass index_col=False to read_csv if the lines "
            "end with a comma. If these are only labels, use .reset_index(drop=True)."
        )
        if labels.dtype.kind != "i" or labels.any():  # pd.concat labels single rows 0, 0, 0, …
            raise ValueError(doubt)
        warnings.warn(doubt, stacklevel=4)
