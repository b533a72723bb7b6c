"""A panel's values as text: in a Python call, in a link, and on the command line.

Text is only ever read as data: a number, some words, or a Python literal such as a list.
"""

import ast
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

import numpy as np

from ..._support.checks import InputError, show
from ..._support.typed import read_number
from ...environments import Gaussian
from .controls import Control, Seed, Values
from .sliders import Sliding

LONGEST = 20_000  # characters in one value
MOST_VALUES = 30  # in a link; no panel has so many controls
MOST_ROWS = 50  # of the reader's own table, if a call is to write it out


def read_values(pairs: Iterable[tuple[str, str]], controls: dict[str, Control]) -> Values:
    """The values that (name, text) pairs stand for. The panel checks them when they are set."""
    values: Values = {}
    for name, text in pairs:
        if name in values:
            raise InputError(f"{name} is given twice.")
        try:
            values[name] = _read(text, controls.get(name))
        except ValueError as error:
            raise InputError(f"{name}: {error}") from None
    return values


def _read(text: str, control: Control | None) -> Any:
    if len(text) > LONGEST:
        raise InputError(f"The value has {len(text):,} characters; the limit is {LONGEST:,}.")
    if text in ("True", "False", "None") or text.startswith(tuple("[({'\"")):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return ast.literal_eval(text)  # if this fails, it may be a formula in brackets
    if isinstance(control, Sliding | Seed):
        return int(text) if text.isdecimal() else read_number(text)
    return text


def follow_link(
    query: str, controls: dict[str, Control], usual: Values, draw_at: Callable[..., object]
) -> str:
    """Draw a panel at a link's values. If one is bad, draw it as usual and return the reason."""
    pairs, notice = parse_qsl(query, keep_blank_values=True)[:MOST_VALUES], ""
    while pairs:  # An error need not name its control. So drop values until the rest can be drawn.
        try:
            draw_at(**read_values(pairs, controls))
            break
        except Exception as error:  # a link may hold anything
            notice = f"The link is not used, since {show(pairs.pop()[0])} is wrong in it. {error}"
            draw_at(**usual)
    if notice:
        draw_at(**usual)
    return notice


def described(draw: Any, controls: dict[str, Control], settings: Values) -> dict[str, Any]:
    """How to open a panel again at these settings. view.js offers it under the picture.

    A link leaves out the objects that code gave (`own`). The call names the variable that holds
    such an object, or writes it out, or else has dots in its place (`missing`).
    """
    if not hasattr(draw, "__name__"):  # a result, such as that of `compare`
        return {}
    code, link = {}, {}
    for name, value in settings.items():
        if isinstance(value, Gaussian):
            means = dict(zip(value.names, value.means.tolist(), strict=True))
            code[name] = f"bt.Gaussian({means}, sigma={_plain(value.sigma)})"
        elif value is controls[name].given and not isinstance(value, int | float | None):
            code[name] = _variable(value) or _written_out(value)
        else:
            code[name] = repr(_plain(value))
            is_bare = isinstance(value, str) and _read(value, controls[name]) == value
            link[name] = value if is_bare else code[name]
    module = "panels." * draw.__module__.startswith("bandit_teach.")
    arguments = ", ".join(f"{name}={text}" for name, text in code.items())
    return {
        "name": draw.__name__,
        "python": f"{module}{draw.__name__}({arguments})",
        "query": urlencode(link, safe=",", quote_via=quote),
        "own": [name for name in code if name not in link],
        "missing": [name for name in code if code[name] == "..."],
    }


def _variable(value: Any) -> str | None:
    """The name that the notebook has for an object. IPython's own names start with _."""
    shell = sys.modules["IPython"].get_ipython()  # ipywidgets has imported it
    names = dict(shell.user_ns) if shell else {}
    return next((name for name in names if names[name] is value and name[0] != "_"), None)


def _written_out(value: Any) -> str:
    with suppress(TypeError, ValueError, SyntaxError):
        if len(value) <= MOST_ROWS:
            return repr(ast.literal_eval(repr(_plain(value))))
    return "..."


def _plain(value: Any) -> Any:
    """With Python's lists and numbers in place of NumPy's."""
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
