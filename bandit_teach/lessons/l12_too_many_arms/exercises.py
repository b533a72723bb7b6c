"""Lesson 12: too many arms."""

import math
from functools import partial
from typing import Any

import numpy as np

from ..._support.arrays import Array
from ..._support.checks import show
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import floats
from ...queries.candidates import coverage, exhaustive, greedy


def coverage_gains(p: Array, similarity: Array, chosen: list[int]) -> Array:
    covered = similarity[chosen].max(axis=0)
    return np.maximum(similarity - covered, 0) @ p


def _fools_greedy(answer: Any) -> tuple[bool, str]:
    table = floats(answer)
    if table is None or table.ndim != 2 or not np.isin(table, (0, 1)).all():
        return False, f"Give three equally long rows of 0s and 1s, not {show(answer)}."
    if len(table) != 3 or not 1 <= table.shape[1] <= 100:
        turn = " A candidate is a row: transpose it." * (table.shape[1] == 3)
        return False, f"The table needs 3 rows and 1 to 100 columns, not {table.shape}.{turn}"
    value = partial(coverage, np.ones(table.shape[1]), table)
    picks, best = greedy(value, 3, 2), exhaustive(value, 3, 2)
    if not value(best):
        return False, "No candidate covers anything. Put in some 1s."
    text = (
        f"Greedy takes row {picks[0] + 1}, then row {picks[1] + 1}, and covers {value(picks):g}. "
        f"The best pair covers {value(best):g}: greedy gets {value(picks) / value(best):.1%}."
    )
    if table.sum(axis=0).max() == 1:
        text += " Your rows do not overlap, so coverage is a plain sum, on which greedy is exact."
    elif value(picks) == value(best):
        text += " Its first pick belongs to a best pair. Make it start with a row that does not."
    return 5 * value(picks) <= 4 * value(best), text


def tempting_row() -> Array:
    return np.array([[0, 1, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1]])


EXERCISES: dict[str, Exercise] = {
    "coverage_gains": Function(
        solution=coverage_gains,
        cases=[
            (np.array([0.75, 0.25]), np.array([[1.0, 0.2], [0.2, 1.0]]), [0]),
            (
                np.array([0.5, 0.3, 0.2]),
                np.array([[1.0, 0.8, 0.1], [0.8, 1.0, 0.3], [0.1, 0.3, 1.0]]),
                [0, 2],
            ),
            (
                np.array([0.1, 0.2, 0.3, 0.4]),
                np.array([[0.9, 0.1, 0.4, 0.0], [0.2, 0.7, 0.5, 0.1], [0.3, 0.9, 0.2, 0.6]]),
                [1, 0],
            ),
        ],
        mistakes={
            "That is the coverage with the candidate added. Subtract the coverage without it.": (
                lambda p, s, chosen: np.maximum(s, s[chosen].max(0)) @ p
            ),
            "That is what each candidate covers alone. Count what it adds to `chosen`.": (
                lambda p, s, chosen: s @ p
            ),
            "A new candidate never lowers the coverage. Count a negative difference as 0.": (
                lambda p, s, chosen: (s - s[chosen].max(0)) @ p
            ),
            "You count all queries alike. Weigh each by its preference score.": (
                lambda p, s, chosen: coverage_gains(np.ones_like(p), s, chosen)
            ),
            "You add up the chosen rows. A query is covered by its nearest candidate alone.": (
                lambda p, s, chosen: np.maximum(s - s[chosen].sum(0), 0) @ p
            ),
            "You look only at the last pick. Every candidate in `chosen` covers something.": (
                lambda p, s, chosen: coverage_gains(p, s, chosen[-1:])
            ),
        },
        hints=[
            "First find how well each query is covered now: a maximum over the chosen rows.",
            "A candidate helps a query only by as much as its similarity exceeds that.",
        ],
        why="As the set grows, `covered` can only rise, so every gain can only fall. That is "
        "the proof that coverage is submodular.",
    ),
    "linucb_by_hand": Number(
        solution=-0.2 + math.sqrt(0.6),
        mistakes={
            "That is the estimate alone. Add r times the width.": -0.2,
            "That is the width alone. The estimate is not 0: the arms share θ.": (math.sqrt(0.6)),
            "Take the square root of xᵀV⁻¹x.": -0.2 + 0.6,
            "V starts from the identity matrix, not from 0.": -1 + math.sqrt(2),
            "The width uses the inverse of V, not V.": -0.2 + math.sqrt(2),
            "You kept only the diagonal of V. (1, 1) adds 1 to all four entries.": math.sqrt(0.5),
            "That is the lower end of the interval. LinUCB uses the upper end.": -0.2
            - math.sqrt(0.6),
        },
        hints=[
            "V is the identity plus xxᵀ for both arms shown. b is the sum of reward × x.",
            "V has rows (3, 1) and (1, 2), so its inverse has rows (2, −1)/5 and (−1, 3)/5.",
        ],
        why="With b = (1, 0), θ̂ = (0.4, −0.2). The estimate is −0.2 and the width √0.6. The arm "
        "was never shown. Its estimate is negative because (1, 1) earned less than (1, 0).",
    ),
    "fool_greedy": Construction(
        test=_fools_greedy,
        solution=tempting_row,
        hints=[
            "Let two of the rows cover everything between them, half each.",
            "Make the third row look at least as good as either, by overlapping both.",
        ],
        why="Greedy takes the first row, and then either of the others adds only one query: 3 of "
        "4. No table does worse, as two greedy steps reach at least 1 − (1 − 1/2)² of the best.",
    ),
}
