"""Numbers as people type them."""

import math
import re

from .checks import InputError, show


def read_number(text: str) -> float:
    """Read 0.25, 1/4, 25%, 1e4 or 10,000. A decimal comma, as in 0,25, is refused."""
    plain = text.strip().replace("−", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", plain):
        plain = plain.replace(",", "")
    top, slash, bottom = plain.removesuffix("%").partition("/")
    try:
        value = float(top) / float(bottom if slash else 1) / (100 if plain.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{show(text)} is not a number. Write one such as 0.25, 1/4 or 25%.")
    return value
