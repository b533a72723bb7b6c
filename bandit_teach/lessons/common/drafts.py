"""A slow panel draws a third of its simulations first, and then all of them."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from ...panels import kit

Item = TypeVar("Item")
Result = TypeVar("Result")

DRAFT = "This is a rough picture. The rest is still being simulated."
_QUICK = 0.04  # seconds. If the first third takes less, the rest is ready before a rough picture.

# For the points of a sweep over stochastic arms, so that another slider need not repeat them.
final_costs = lru_cache(maxsize=64)(kit.final_regrets)


def rough_first(
    simulate: Callable[[Item], Result],
    items: Sequence[Item],
    draw: Callable[[dict[Item, Result]], kit.Picture],
) -> Iterator[kit.Picture]:
    """Draw the results of every third item, and then those of all. Nothing is simulated twice."""
    started, first = time.monotonic(), items[::3]
    results = dict(zip(first, kit.in_parallel(simulate, first), strict=True))
    if time.monotonic() - started > _QUICK:
        yield draw(results)[0], DRAFT
    rest = [item for item in items if item not in results]
    results |= zip(rest, kit.in_parallel(simulate, rest), strict=True)
    yield draw({item: results[item] for item in items})
