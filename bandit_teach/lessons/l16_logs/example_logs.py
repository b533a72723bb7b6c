"""Lesson 16's simulated logs, and the menu that offers them or takes the reader's own."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ..._support.arrays import Array
from ...learners import exponential_weights
from ...logs import Log
from ...logs.log import check_log
from ...panels import kit

NAMES = ("A", "B", "C")
RATES = np.array([0.2, 0.25, 0.35])
DAYS, PER_DAY = 20, 200


def split_log(split: tuple[float, ...], seed: int) -> Log:
    """An A/B test of 12,000 emails, at rates that never change."""
    rng = np.random.default_rng(seed)
    arms = rng.choice(3, 12_000, p=split)
    return Log(np.array(NAMES)[arms], rng.random(len(arms)) < RATES[arms])


def daily_rates(keenness: float) -> Array:
    """Days × arms. On the first day every rate is higher by `keenness`, and this then fades."""
    return RATES + keenness * 0.75 ** np.arange(DAYS)[:, None]


def exp3_log(eta: float, keenness: float, rng: np.random.Generator) -> tuple[Log, Array]:
    """The log of an EXP3 that learns each night, and its probabilities as days × arms."""
    totals, days = np.zeros(3), []
    for rates in daily_rates(keenness):
        weights = exponential_weights(totals, eta)
        arms = rng.choice(3, PER_DAY, p=weights)
        opened = rng.random(PER_DAY) < rates[arms]
        totals += np.bincount(arms, (1 - opened) / weights[arms], 3)
        days.append((np.array(NAMES)[arms], opened, weights[arms], [weights]))
    *columns, daily_weights = map(np.concatenate, zip(*days, strict=True))
    return Log(*columns), daily_weights


def shop_log(seed: int) -> Log:
    """30 items with rare clicks. Their probabilities drift apart, as a learner's would."""
    rng = np.random.default_rng(seed)
    rates, scores, days = rng.uniform(0.002, 0.008, 30), rng.normal(size=30), []
    for _ in range(DAYS):
        scores += rng.normal(scale=0.3, size=30)
        weights = exponential_weights(scores, 1.0)
        items = rng.choice(30, 500, p=weights)
        days.append((items, rng.random(500) < rates[items], weights[items]))
    return Log(*map(np.concatenate, zip(*days, strict=True)))


SPLITS: dict[str, Callable[[int], Log]] = {
    "simulated: even split": partial(split_log, (1 / 3, 1 / 3, 1 / 3)),
    "simulated: 80% to A": partial(split_log, (0.8, 0.1, 0.1)),
    "simulated: 80% to C": partial(split_log, (0.1, 0.1, 0.8)),
}
SHOP = "simulated shop"


@lru_cache(maxsize=4)
def drawn_log(chosen: str | Log, seed: int) -> Log:
    """The log that a `Logs` menu stands for."""
    return chosen if isinstance(chosen, Log) else {SHOP: shop_log, **SPLITS}[chosen](seed)


class Logs(kit.Choice):
    """A menu that gives the name of a simulated log, or else the `Log` that code has set."""

    OWN = "your log"

    def checked(self, value: Any) -> Log:
        check_log(value)
        return value

    def read(self, context: kit.Context) -> str | Log:
        return self.own if self.widget.value == self.OWN else self.widget.value

    def allowed(self) -> str:
        return f"{super().allowed()}; or your own bt.Log"
