"""Choosing candidates is linear in the pool: `python benchmarks/queries_scaling.py`.

It fails if ten times the pool takes over 15 times as long, or if memory passes 1 GB.
"""

import sys
import time
import timeit
import tracemalloc

import numpy as np

from bandit_teach import queries

K, QUERY = 10, "w1 w20 w300"


def made_up_log(size: int) -> list[list[str]]:
    """Sessions of ten queries of seven words, whose frequencies follow Zipf's law."""
    words = np.random.default_rng(0).zipf(1.2, (size // 10, 10, 7)) % 50_000
    return [[" ".join(f"w{word}" for word in query) for query in session] for session in words]


def first_use(log: list[list[str]]) -> tuple[queries.Pool, queries.ContextualRecommender]:
    pool = queries.Pool(log)
    recommender = queries.ContextualRecommender(pool, k=K)
    recommender.recommend(QUERY)  # which builds the indices
    return pool, recommender


def measure(size: int) -> dict[str, float]:
    log, started = made_up_log(size), time.process_time()
    pool, recommender = first_use(log)
    figures = {"Index the log, once (ms)": 1000 * (time.process_time() - started)}
    similarities = pool.similarities(QUERY)
    for name, call in {
        "`Pool.similarities`": lambda: pool.similarities(QUERY),
        "`max_utility`": lambda: queries.max_utility(similarities, K, 0.1),
        "`ContextualRecommender.recommend`": lambda: recommender.recommend(QUERY),
    }.items():
        figures[f"{name} (ms)"] = 1000 * min(timeit.repeat(call, number=1, repeat=50))
    tracemalloc.start()
    first_use(log)
    figures["Peak memory allocated (MB)"] = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return figures


if __name__ == "__main__":
    small, large = measure(10**4), measure(10**5)
    print("| | 10⁴ queries | 10⁵ queries | Ratio |\n|---|---|---|---|")
    for name in small:
        ratio = large[name] / small[name]
        print(f"| {name} | {small[name]:,.2f} | {large[name]:,.2f} | {ratio:.1f} |")
    linear = all(large[name] <= 15 * small[name] for name in small)
    sys.exit(0 if linear and large["Peak memory allocated (MB)"] < 1000 else "A target is missed.")
