"""What a cell or a label stands for: a number, a name, a blank, or data in the wrong place."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

from .arrays import Array
from .checks import InputError, show

TOTAL = re.compile(r"(.+ |sub-?)?totals?:?|(sum|all|overall|mean|average):?", re.I)
# No-break spaces, ligatures and full-width letters. All of NFKC would also turn x² into x2.
_OTHER_FORMS = re.compile("[\u00a0\u202f\u3000\ufb00-\ufb06\uff01-\uffee]")
THOUSANDS = (
    "If the dot separates thousands, pass decimal=',', thousands='.' to read_csv. If it is a "
    "decimal point, use .astype(float)."
)


def arm_name(cell: object) -> str:
    """A name as it is matched: in one Unicode form, and without spaces at the ends.

    The ids 7 and 7.0 are both "7", since pandas may turn one into the other.
    """
    if not isinstance(cell, str):
        return str(cell).removesuffix(".0")
    text = _OTHER_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), str(cell))
    return unicodedata.normalize("NFC", text.strip("\u200b\ufeff").strip())


def as_number(cell: object) -> float:
    """NaN if the cell is no number. It goes through text, so that a date is not its nanoseconds."""
    text = str(cell).strip().lower().replace("−", "-")
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return np.nan


def is_ambiguous(cells: Iterable[object]) -> Array:
    """The texts such as "50.000", unless another text shows that the dot is a decimal point."""
    dotted = [cell.strip() if isinstance(cell, str) and "." in cell else "" for cell in cells]
    is_clear = any(not re.fullmatch(r"(-?[1-9]\d{0,2}(\.\d{3})+)?", text) for text in dotted)
    return np.array([bool(text) and not is_clear for text in dotted])


def is_missing(cell: object) -> bool:
    blanks = ("",) if isinstance(cell, str) else ("nan", "None", "<NA>", "NaT")
    return str(cell).strip() in blanks


def check_header(columns: Iterable[object]) -> None:
    """Names that look like data mean that read_csv took the wrong row or separator."""
    header = [str(name).strip() for name in columns]
    if len(header) == 1 and (mark := re.search(r"[;\t|]|,|(?<=\d) (?=[-\d])", header[0])):
        raise InputError(
            f"The only column is named {show(header[0])}, so the file was read with the wrong "
            f"separator: pass sep={mark[0]!r} to read_csv."
        )
    # read_csv tells equal names apart by adding .1, .2, …
    stems = [re.sub(r"(?<=.)\.\d+$", "", name).replace(",", "") for name in header]
    is_numbered = len(header) > 1 and header == [str(k + 1) for k in range(len(header))]
    if not is_numbered and np.isfinite([as_number(stem) for stem in stems]).all():
        raise InputError(
            f"The columns are named {show(header)}, which looks like a row of data. If the file "
            "has no header, pass header=None to read_csv; if these are the names, put a word "
            'before each, as frame.add_prefix("no. ") does.'
        )
    for name in header:
        if not name or name.startswith("Unnamed: "):
            raise InputError(
                f"Column {name!r} has no name. It may be a saved index (pass index_col=0 to "
                "read_csv), an empty column (drop it), or a title above the header (pass skiprows)."
            )


def check_index(index: Any) -> None:
    """The rows' labels must be neither totals, nor an arm that read_csv took for the index."""
    labels = index.get_level_values(-1)
    for label in labels if labels.dtype.kind == "O" else ():
        if TOTAL.fullmatch(str(label).strip()):
            where = f"index={label!r}" + ", level=-1" * (index.nlevels > 1)
            raise InputError(f"The row {show(label)} holds totals: use .drop({where}).")
    if is_missing(labels[-1]) and not any(map(is_missing, labels[:-1])) and len(labels) > 1:
        raise InputError("Only the last row has no label. If it holds totals, use .iloc[:-1].")
    is_numbering = labels.dtype.kind in "iu" and index.is_unique
    could_be_losses = labels.dtype.kind in "biuf" and not ((labels < 0) | (labels > 1)).any()
    if labels.name is None and could_be_losses and not is_numbering:
        raise InputError(
            f"The rows are labelled {labels[:4].tolist()}, which looks like a column of data. Name "
            "every column in the file's header, or pass index_col=False to read_csv if the lines "
            "end with a comma. If these are only labels, use .reset_index(drop=True)."
        )
