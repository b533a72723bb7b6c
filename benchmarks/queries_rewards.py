"""Mean reward of every query recommender and baseline on the TREC CAsT sessions.

python benchmarks/queries_rewards.py [folder that holds or will hold the CAsT files]

It needs the extra `embeddings`, and prints the tables of docs/queries.md.
"""

import sys
from collections.abc import Sequence

import numpy as np

from bandit_teach import queries
from bandit_teach._support.arrays import Array
from bandit_teach.panels.kit import mean_and_error
from bandit_teach.queries import simulated_users as users
from bandit_teach.queries.experts import train
from bandit_teach.queries.growing import RULES, Repaired, late_arrival

K, ALPHA, ROUNDS, RUNS = 10, 0.3, 1000, 20
EXPERTS, THRESHOLD, REPLAYED = 3, 0.05, 500


def table(header: Sequence[str], rows: dict[str, list[Array]], digits: int = 3) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for name, samples in rows.items():
        print(f"| {name} | " + " | ".join(mean_and_error(x, digits) for x in samples) + " |")


def contextual(pools: dict[str, queries.Pool]) -> None:
    rows = {}
    for similarity, pool in pools.items():
        for kind, epsilon in [("max-utility", None), ("max-utility", 0.3), ("random", None)]:
            offered = users.offers(pool, kind, K, ROUNDS, RUNS, 0, epsilon)
            name = f"{similarity}, {kind}" + f", ε = {epsilon}" * bool(epsilon)
            rows[name] = [users.earn(c, offered, ALPHA, 0).mean(axis=0) for c in users.CHOOSERS]
    table(["Similarity, candidates", *users.CHOOSERS], rows)


def growing(pools: dict[str, queries.Pool]) -> None:
    pool, sizes = pools["TF-IDF"], []
    rows: dict[str, list[list[float]]] = {}
    for session in pool.replayable:
        own = pool.sessions[session]
        experts = [train(pool, number, held_out=session) for number in range(EXPERTS)]
        scores = [users.session_scores(pool, session, expert) for expert in experts]
        candidates, game, turns = users.session_game(pool, session, scores, THRESHOLD, REPLAYED)
        sizes.append(len(candidates))
        players = {f"{name} rule": (game, rule) for name, rule in RULES.items()}
        players["EXP3 with all arms"] = game.without_arrivals(), Repaired
        earned = {}
        for name, (played, rule) in players.items():
            learner = rule(rule.rate(REPLAYED, len(candidates)), RUNS)
            earned[name] = played.earned(played.play(learner, seed=session)).mean(axis=1)
        earned["random candidate"] = game.uniform_rewards()
        best = np.max(scores, axis=0)  # −1 stands for no suggestion
        first_choices = {"the experts' top score": np.where(best.any(axis=1), best.argmax(1), -1)}
        for name, other in pools.items():
            nearest = [[*users.nearest(other, j), -1][0] for j in own]
            first_choices[f"most similar, {name}"] = np.array(nearest)
        for name, shown in first_choices.items():
            earned[name] = np.isin(shown, own)[turns]
        for name, rewards in earned.items():
            parts = rewards[: len(own)], rewards, rewards[-100:]
            rows.setdefault(name, []).append([part.mean() for part in parts])
    header = ["Method", "First pass", f"All {REPLAYED} rounds", "Last 100"]
    table(header, {name: list(np.transpose(means)) for name, means in rows.items()})
    print(f"\nCandidates per session: {mean_and_error(np.array(sizes))}")


def late() -> None:
    rows: dict[str, list[Array]] = {f"{name} rule": [] for name in RULES}
    horizons = [10**3, 10**4, 10**5]
    for T in horizons:
        game = late_arrival([0.5, 0.3, 0.2], 0.9, T // 2, T)
        for name, rule in RULES.items():
            earned = game.earned(game.play(rule(rule.rate(T, 4), RUNS), seed=0))
            rows[f"{name} rule"].append((0.9 - earned[T // 2 :]).sum(axis=0))
    table(["Regret from arrival", *(f"T = {T:,}" for T in horizons)], rows, digits=0)


if __name__ == "__main__":
    log = queries.cast_log(*sys.argv[1:2])
    pools = {"TF-IDF": queries.Pool(log), "MiniLM": queries.Pool(log, queries.minilm)}
    print(pools["TF-IDF"])
    contextual(pools)
    growing(pools)
    late()
