"""The speed of logs and players: `python benchmarks/logs.py`. It fails if a target is missed."""

import io
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from river import bandit

import bandit_teach as bt

ROWS = 10**6


def seconds(job, repeats=3):
    """The least processor time of a few runs."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return min(times)


rng = np.random.default_rng(0)
names = ["control", "blue button", "green button", "free delivery"]
text = pd.DataFrame(
    {
        "timestamp": pd.date_range("2024-01-01", periods=ROWS, freq="s"),
        "variant": rng.choice(names, ROWS),
        "converted": (rng.random(ROWS) < 0.05).astype(int),
    }
).to_csv(index=False)
frame = pd.read_csv(io.StringIO(text))


def first(rows):
    return bt.Log(frame["variant"][:rows], frame["converted"][:rows])


reading = seconds(lambda: pd.read_csv(io.StringIO(text)))
judging = seconds(lambda: bt.evaluate({"blue button": 1}, first(ROWS)))
print(f"{ROWS:,} rows: read_csv {reading:.2f} s; Log and evaluate {judging:.2f} s")
print(f"  ratio {judging / reading:.2f}")


def rivers_replay(arms, rewards, ids):
    policy = bandit.UCB(delta=2.5**0.5, seed=0)
    chosen = policy.pull(ids)
    for arm, reward in zip(arms, rewards, strict=True):
        if arm == chosen:
            policy.update(arm, reward)
            chosen = policy.pull(ids)


ratios = []
for K, rows in (2, 200_000), (4, 200_000), (30, 200_000), (4, 2000), (4, ROWS):
    log = bt.Log(rng.integers(K, size=rows), rng.random(rows) < 0.05)
    ours = seconds(partial(bt.replay, bt.UCB(), log))
    theirs = seconds(partial(rivers_replay, log.arms.tolist(), log.rewards.tolist(), [*range(K)]))
    ratios.append(theirs / ours)
    print(f"replay of UCB, K = {K}, {rows:,} rows: {ours:.4f} s, {ratios[-1]:.1f}× river's speed")

player, policy, ids = bt.UCB().start(10), bandit.UCB(delta=2.5**0.5, seed=0), [*range(10)]
rewards = rng.random(10_000).tolist()
ours = seconds(lambda: [player.learn(player.choose(), reward) for reward in rewards])
theirs = seconds(lambda: [policy.update(policy.pull(ids), reward) for reward in rewards])
print(f"a player's decision, K = 10: {100 * ours:.1f} µs, and river's {100 * theirs:.1f} µs")

sys.exit(judging > 2 * reading or min(ratios[:3]) < 2)
