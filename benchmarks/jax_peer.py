"""UCB and EXP3 as one would write them in JAX: `vmap` over the runs and `scan` over the rounds.

benchmarks/engine.py starts this. It answers each line of its input with a game's seconds.
"""

import ast
import sys
import time
from functools import partial

import jax
import jax.numpy as jnp


def ucb(state, t, u, means):
    total, count = state
    index = jnp.where(count == 0, jnp.inf, total / count + jnp.sqrt(5 * jnp.log(t) / count))
    arm = jnp.argmax(index)
    pulled = jnp.arange(len(means)) == arm  # a mask is quicker than indexing
    return total + (pulled & (u[0] < means)), count + pulled


def exp3(state, eta, u, means):
    estimates, count = state
    weights = jax.nn.softmax(-eta * estimates)
    arm = jnp.minimum((jnp.cumsum(weights) <= u[0]).sum(), len(means) - 1)
    pulled = jnp.arange(len(means)) == arm
    return estimates + jnp.where(pulled & (u[1] >= means), 1 / weights, 0), count + pulled


@partial(jax.jit, static_argnums=(0, 2, 3))
def pseudo_regrets(name, means, T, runs):
    K = len(means)
    eta = jnp.sqrt(2 * jnp.log(K) / (T * K))

    def one_run(key):
        def one_round(state, given):
            t, u = given
            return (ucb(state, t, u, means) if name == "UCB" else exp3(state, eta, u, means)), ()

        rounds = jnp.arange(1.0, T + 1), jax.random.uniform(key, (T, 1 + (name == "EXP3")))
        (_, count), _ = jax.lax.scan(one_round, (jnp.zeros(K), jnp.zeros(K)), rounds)
        return count @ (means.max() - means)

    return jax.vmap(one_run)(jax.random.split(jax.random.key(0), runs))


for line in sys.stdin:
    name, _, means, T, runs, _ = ast.literal_eval(line)
    for _ in "compiling", "timed":
        started = time.perf_counter()
        pseudo_regrets(name, jnp.array(means), T, runs).block_until_ready()
    print(time.perf_counter() - started, flush=True)
