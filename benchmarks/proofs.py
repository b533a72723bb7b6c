"""How long a chain takes to check, in CPU seconds: `python benchmarks/proofs.py`."""

import time

from bandit_teach import exercises
from bandit_teach.lessons.l14_prove_it_yourself.exercises import EXERCISES


def seconds(name: str, chain: str) -> float:
    started = time.process_time()
    exercises.check(name, chain)
    return time.process_time() - started


print(f"{'':20} {'first':>6} {'again':>6} {'slowest leap to the goal':>25}")
for name, exercise in EXERCISES.items():
    if isinstance(exercise, exercises.Chain):
        first, again = (seconds(name, exercise.solution) for _ in range(2))
        reasons = ["algebra", *exercise.facts, ", ".join(list(exercise.facts)[:3])]
        leap = max(seconds(name, f"{exercise.claim} # {reason}") for reason in reasons)
        print(f"{name:20} {first:6.2f} {again:6.2f} {leap:25.2f}")
