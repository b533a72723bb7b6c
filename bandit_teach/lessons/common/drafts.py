"""A slow panel draws some of its simulations first, and then all of them."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from ...panels import kit
from ...simulation import simulate

Item = TypeVar("Item")
Result = TypeVar("Result")

DRAFT = "This is a rough picture. The rest is still being simulated."

# For the points of a sweep over stochastic arms, so that another slider need not repeat them.
final_costs = kit.remembered(64)(kit.final_regrets)
swept_runs = kit.remembered(64)(simulate)


def rough_first(
    play: Callable[[Item], Result],
    items: Sequence[Item],
    draw: Callable[[dict[Item, Result]], kit.Picture],
    small: Item | None = None,
) -> kit.Pictures:
    """Draw the results of every third item, or of one `small` item, and then those of all.

    The rough picture is left out if it came so quickly that the rest will soon be ready too.
    """

    def played(some: Sequence[Item]) -> dict[Item, Result]:
        if len(some) == 1:
            return {some[0]: play(some[0])}
        return dict(zip(some, kit.in_parallel(play, some), strict=True))

    first, quick = (items[::3], 0.04) if small is None else ([small], 0.001)  # seconds
    started, results = time.perf_counter(), played(first)
    rest = [item for item in items if item not in results]
    if rest and time.perf_counter() - started > quick:
        yield draw(results)[0], DRAFT
    results |= played(rest)
    yield draw({item: results[item] for item in items})
