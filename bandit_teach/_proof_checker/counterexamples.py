"""The smallest game on which a statement fails, in words."""

import numpy as np

from .._support.arrays import Array
from .expressions import Statement, names
from .games import ARM, ROUND, RUN, Games
from .settings import Setting


def counterexample(statement: Statement, setting: Setting) -> str | None:
    """The game and the values of both sides; or None, if the statement holds in all real games."""
    for games in setting.real():
        fails = ~games.satisfy(statement)
        if fails.any():
            left, right = games(statement.left), games(statement.right)
            plainly = fails & ~np.isclose(left, right, rtol=0.01, atol=1e-3)
            return _failure(statement, setting, games, plainly if plainly.any() else fails)
    return None


def _failure(statement: Statement, setting: Setting, games: Games, fails: Array) -> str:
    place, shape = tuple(np.argwhere(fails)[0]), fails.shape
    # Name the statement's symbols, and those from which the definitions compute them.
    shown = set(statement.names())
    ties = [*setting.given, *setting.ties_of(setting.facts)]
    for tie in ties * len(ties):
        if tie.relation == "=" and tie.left in shown:
            shown |= {*names(tie.right)}
    if setting.draws and any(games(name).shape[RUN] > 1 for name in shown):
        shown.add(setting.draws)
    copies = {a: b for a, relation, b in ties if relation == "=" and b in setting.symbols}
    shown = {str(copies.get(name, name)) for name in shown}

    aliases = {value: name for name, value in setting.notation.items()}
    has_arms = any(s.meaning and s.varies("arm") for s in setting.symbols.values())
    sizes = [x for x in "K" * has_arms + "T" if x in setting.names and x not in setting.symbols]
    words = [f"{aliases.get(size, size)} = {games(size).item():g}" for size in sizes]
    for name in setting.symbols:
        values = games(name)[min(place[0], len(games(name)) - 1)]
        if name in shown and (shape[RUN] > 1 or (values == values[0]).all()):
            words.append(f"{name} = {_numbers(values[min(place[RUN], len(values) - 1)].squeeze())}")
    text = "with " + ", ".join(words) if words else "in every game"
    if shape[RUN] > 1:
        arms = games("drawn")[0, place[RUN]].argmax(axis=1) + 1
        kind = "arm" if has_arms and setting.indices[0] == "k" else "outcome"
        draws = [f"{kind} {arm}" for arm in arms]
        text += f", on the run that draws {', then '.join(draws)}"
    for axis, letter in zip((ARM, ROUND), setting.indices, strict=False):
        text += f", at {letter} = {place[axis] + 1}" * (shape[axis] > 1 and letter not in shown)
    return f"{text}: {_sides(*(np.broadcast_to(games(x), shape)[place] for x in statement[::2]))}"


def _numbers(values: Array) -> str:
    return f"({', '.join(map(_numbers, values))})" if values.ndim else f"{values:z.6g}"


def _sides(left: float, right: float) -> str:
    for side, value in ("left", left), ("right", right):
        if not np.isfinite(value):
            return f"the {side} side has no finite value"
    left, right = round(left, 14), round(right, 14)
    digits = next((n for n in range(4, 12) if f"{left:.{n}g}" != f"{right:.{n}g}"), 4)
    return f"the left side is {left:z.{digits}g} and the right side is {right:z.{digits}g}"
