"""The columns of a log, as people have them. A fault is reported with its row."""

import warnings
from collections.abc import Mapping, Set
from typing import Any

import numpy as np

from .arrays import Array
from .checks import MAX_ARMS, InputError, show
from .labels import THOUSANDS, arm_name, as_number, is_ambiguous, is_missing

MAX_ROWS = 10**7


class Column:
    """A list, an array or a Series. `what` is its name in messages."""

    def __init__(self, values: Any, what: str) -> None:
        wanted = f'The {what} must be one column, such as frame["{what}"] or a list'
        if isinstance(values, str | bytes | Mapping | Set) or not hasattr(values, "__len__"):
            raise InputError(f"{wanted}, not {show(values)}.")
        if len(getattr(values, "shape", [0])) != 1:
            raise InputError(f"{wanted}, not something of shape {values.shape}.")
        if not 1 <= len(values) <= MAX_ROWS:
            raise InputError(f"A log must have from 1 to {MAX_ROWS:,} rows, not {len(values):,}.")
        self.what, self.index = what, values.index if hasattr(values, "iloc") else None
        self.name = what if getattr(values, "name", None) is None else values.name
        self.categories = getattr(getattr(values, "dtype", None), "categories", ())
        if hasattr(values, "dtype") and not np.ma.is_masked(values):
            self.cells = np.asarray(values)
        else:  # as objects, so that a NaN among words stays a NaN
            self.cells = np.fromiter(values.tolist() if np.ma.isMA(values) else values, object)

    def check_matches(self, other: "Column") -> None:
        """The two columns describe the same rows."""
        both = f"The {other.what} and the {self.what}"
        if (n := len(self.cells)) != (m := len(other.cells)):
            raise InputError(
                f"{both} have {m:,} and {n:,} rows, so row {min(m, n) + 1:,} has only one of them."
            )
        if self.index is None or other.index is None or self.index.equals(other.index):
            return
        for row, (theirs, mine) in enumerate(zip(other.index, self.index, strict=True), 1):
            if str(theirs) != str(mine):
                raise InputError(
                    f"{both} label row {row:,} differently, as {show(theirs)} and {show(mine)}. "
                    "Take both from one DataFrame, or pair them by position with .to_numpy()."
                )

    def arms(self) -> tuple[Array, tuple[str, ...]]:
        """Each row's arm, from 0, and the names: in the categories' order, or else sorted."""
        codes, distinct = self._distinct()
        self.refuse(np.array([*map(is_missing, distinct)])[codes], "must all be given")
        texts = [*map(arm_name, distinct)]
        if len(unique := {*texts}) > MAX_ARMS:
            raise InputError(
                f"A log may have {MAX_ARMS:,} arms, not {len(unique):,}. Is the column that "
                f"starts with {show(texts[0])} really the arm that was shown?"
            )
        names = [name for name in dict.fromkeys(map(arm_name, self.categories)) if name in unique]
        if not names:
            are_numbers = np.isfinite([*map(as_number, unique)]).all()
            names = sorted(sorted(unique), key=as_number if are_numbers else str)
        _warn_of_lookalikes(names)
        place = {name: k for k, name in enumerate(names)}
        return np.array([place[text] for text in texts])[codes], tuple(names)

    def numbers(self, advice: str) -> Array:
        """The cells as finite floats. `advice` is for a number that is written in another way."""
        if self.cells.dtype.kind in "biuf":
            values = self.cells.astype(float)
        else:
            codes, distinct = self._distinct()
            self.refuse(is_ambiguous(distinct)[codes], "must not be ambiguous", THOUSANDS)
            values = np.array([*map(as_number, distinct)])[codes]
            words = [str(cell) for cell in distinct if isinstance(cell, str)]
            if len(words) <= 10 and any(word.strip()[:1].isalpha() for word in words):
                pairs = ", ".join(f"{word!r}: ..." for word in words)
                advice = f"Give each word its number, such as 1 or 0, in column.map({{{pairs}}})."
        self.refuse(~(abs(values) < 1e100), "must be finite numbers", advice)
        return values

    def refuse(self, bad: Array, rule: str, advice: str = "") -> None:
        """Raise an error about the first bad row, if there is one."""
        if bad.any():
            row = int(bad.argmax())
            cell = self.cells[row]
            found = show(str(cell) if isinstance(cell, str) else cell)
            if is_missing(cell):
                found, advice = "missing", self._advice_for_blanks()
            label = "" if self.index is None else f" (index {show(self.index[row])})"
            raise InputError(
                f"The {self.what} {rule}, but row {row + 1:,}{label} is {found}. {advice}"
            )

    def _advice_for_blanks(self) -> str:
        has_text = any(isinstance(cell, str) for cell in self._distinct()[1])
        blanks = r'.replace(r"^\s*$", None, regex=True)' * has_text
        if self.what == "rewards":
            untyped = ".astype(object)" * (self.cells.dtype.kind != "f")  # so that 0 fits the type
            return (
                f"If a blank means 0, use frame[{self.name!r}]{blanks}{untyped}.fillna(0). "
                "Dropping those rows would leave only the rewarded ones."
            )
        return (
            f"Fill it in, or drop such rows with frame{blanks}.dropna(subset=[{self.name!r}]). If "
            "the file has a word such as None or NA there, pass keep_default_na=False to read_csv."
        )

    def _distinct(self) -> tuple[Array, list[Any]]:
        """Each row's place in a list of the distinct cells, which are then read once each."""
        if self.cells.dtype != object:
            distinct, codes = np.unique(self.cells, return_inverse=True)
            return codes, list(distinct)
        try:
            place = {cell: k for k, cell in enumerate(dict.fromkeys(self.cells))}
        except TypeError:
            raise InputError(f"The {self.what} must be one column, not rows of lists.") from None
        return np.fromiter(map(place.__getitem__, self.cells), int, len(self.cells)), list(place)


def _warn_of_lookalikes(names: list[str]) -> None:
    """Only a warning, since two headlines may differ by no more than a capital or a full stop."""
    seen: dict[str, str] = {}
    for name in names:
        if (first := seen.setdefault(name.casefold().rstrip("."), name)) != name:
            advice = f"If they are one, use column.str.strip().replace({name!r}, {first!r})."
            warnings.warn(
                f"{show(first)} and {show(name)} count as two arms. {advice}", stacklevel=4
            )
            return
