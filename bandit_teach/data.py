"""Real data for the lessons.

Arms built from a study's counts simulate its observed rates. They do not replay the study.
"""

import csv
from pathlib import Path

from ._support.checks import one_of
from ._support.sources import download, plotly_table
from .environments import Bernoulli, LossTable
from .logs import Log

__all__ = ["aspirin", "headlines", "open_bandit", "shares", "streptomycin"]

OPEN_BANDIT_URL = (
    "https://raw.githubusercontent.com/st-tech/zr-obp/8cbd5fa4558b7ad2ba4781546d6604e4cc3e07c4/obd/"
)
OPEN_BANDIT_FILES = {
    "random/men/men.csv": "ede6d08c6877f99cd3770f7d09e26c738e6aa6de4445ccccfb1356ba5d06b1eb",
    "bts/men/men.csv": "db6d1f7ed2d591ba521533e45286d4c1fba7fe57a8ad2e80342210335f43c527",
    "random/women/women.csv": "e65f3bd3beb17664fa69cc129bf7bf852a775f8ffa630506e505fc905315bb34",
    "bts/women/women.csv": "e5d1b49a39b608585a2f3014a3f54970430cd37a495c1b73fceb85cdf428a5b8",
}


def streptomycin() -> Bernoulli:
    """Tuberculosis patients improved at six months (Medical Research Council, BMJ, 1948).

    Examples
    --------
    >>> streptomycin()
    Bernoulli([0.6909, 0.3269], names=['streptomycin', 'bed rest'])
    """
    return Bernoulli.from_counts([38, 17], [55, 52], ["streptomycin", "bed rest"])


def aspirin() -> Bernoulli:
    """Stroke patients alive and independent at six months.

    From the International Stroke Trial's open database, doi:10.7488/ds/104 (ODC-By).

    Examples
    --------
    >>> aspirin()
    Bernoulli([0.3775, 0.365], names=['aspirin', 'no aspirin'])
    """
    return Bernoulli.from_counts([3639, 3521], [9639, 9646], ["aspirin", "no aspirin"])


def headlines() -> Bernoulli:
    """Clicks in one test of the Upworthy Research Archive (CC BY 4.0), from a second-hand copy.

    Examples
    --------
    >>> headlines().means.round(3)
    array([0.016, 0.007, 0.01 , 0.003])
    """
    names = [f"headline {letter}" for letter in "ABCD"]
    return Bernoulli.from_counts([49, 20, 31, 9], [3060, 2982, 3112, 3083], names)


def shares() -> LossTable:
    """Six shares, week by week through 2018 and 2019, from the `stocks` table in plotly.

    The loss is ½ − 2 × the week's return: a gain of 25% loses 0, and a fall of 25% loses 1.

    Examples
    --------
    >>> shares().losses.shape
    (104, 6)
    """
    header, rows = plotly_table("stocks")
    prices = rows[:, 1:].astype(float)
    return LossTable(0.5 - 2 * (prices[1:] / prices[:-1] - 1), header[1:])


def open_bandit(
    campaign: str = "men", policy: str = "thompson", folder: str | Path | None = None
) -> Log:
    """The items that a fashion shop showed, the clicks, and the probability of each showing.

    These are the samples of the Open Bandit Dataset (Saito, Aihara, Matsutani and Narita, 2020,
    arXiv:2008.07146), from github.com/st-tech/zr-obp (Apache 2.0). A row's place on the page, and
    what is known of its visitor, are left out. Each `Log` has 10,000 rows, and its arms are named
    by the items' ids.

    Parameters
    ----------
    campaign : "men" or "women"
        With 34 items and 46.
    policy : "thompson" or "uniform"
        How the shop chose: by Thompson sampling, or uniformly at random.
    folder : str or Path, optional
        If it lacks the file (under 4 MB), that is downloaded into it and checked. It defaults to
        the user's cache.

    Examples
    --------
    >>> open_bandit("women")  # doctest: +SKIP
    Log(10,000 rows, 46 arms)
    """
    one_of("campaign", campaign, ("men", "women"))
    one_of("policy", policy, ("thompson", "uniform"))
    file = f"{'bts' if policy == 'thompson' else 'random'}/{campaign}/{campaign}.csv"
    hashes = {file: OPEN_BANDIT_FILES[file]}
    (path,) = download(OPEN_BANDIT_URL, hashes, folder, "obd", "lesson 16's simulated shop")
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    return Log(*([row[name] for row in rows] for name in ("item_id", "click", "propensity_score")))
