"""The shipped assignment, answered from the students' copy alone, by other routes than its own."""

import nbformat
import numpy as np
from scipy import optimize, stats

import bandit_teach as bt

IX_WEIGHTS = """
def ix_weights(K, arms, observed, eta, gamma):
    logs = np.full(K, -np.log(K))
    for t in range(len(arms)):
        logs[arms[t]] -= eta * observed[t] / (np.exp(logs[arms[t]]) + gamma)
        logs -= np.logaddexp.reduce(logs)
    return np.exp(logs)
"""
UCB_PULLS = """
def ucb_pulls(stacks, T, alpha):
    seen = [[] for _ in stacks[0]]
    for t in range(1, T + 1):
        index = [sum(x) / len(x) + (2 * alpha * np.log(t) / len(x)) ** 0.5 if x else np.inf
                 for x in seen]
        k = index.index(max(index))
        seen[k].append(stacks[len(seen[k])][k])
    return [len(x) for x in seen]
"""
PROOF = """
   E(sum_k(w * (l - lhat)))
=  sum_k(w * l) - sum_k(w * E(lhat))            # algebra
=  sum_k(w * l) - sum_k(w^2 * l / (gamma + w))  # estimate
=  gamma * sum_k(l * w / (gamma + w))           # algebra
<= gamma * sum_k(w / (gamma + w))               # bounded
<= K * gamma                                    # share
"""


def cells(notebook):
    return {cell.metadata.nbgrader.grade_id: cell for cell in notebook.cells}


def answers(notebook, student):
    """The source of each answer cell."""
    names = {}
    exec(cells(notebook)["setup"].source + UCB_PULLS, names)
    two, three, six, seven = (names["your_numbers"](student, q) for q in (2, 3, 6, 7))

    estimate = np.array(stats.bernoulli(two["w"]).stats())
    estimate *= (two["loss"] / (two["w"] + two["gamma"])) ** np.array([1, 2])
    K, T, c = three.values()
    best = optimize.minimize_scalar(
        lambda eta: np.log(K) / eta + eta * T * K / 2 + c * eta * T * K,
        bounds=(1e-5, 1),
        options={"xatol": 1e-12},
    )
    bound = six["sigma"] * bt.bounds.ucb(
        six["T"], np.divide(six["means"], six["sigma"]), six["alpha"]
    )

    def too_many(gap):
        stacks = np.tile([1 - gap, 1], (seven["T"], 1))
        return names["ucb_pulls"](stacks, seven["T"], 1)[0] - seven["n"]

    return {
        "student": f"student = {student!r}",
        "answer_1": IX_WEIGHTS,
        "answer_2": f"mean_and_variance = [{estimate[0]:.3g}, {estimate[1]:.3g}]",
        "answer_3": f"eta_and_bound = [{best.x:.3g}, {best.fun:.3g}]",
        "answer_4": f'proof = """{PROOF}"""',
        "answer_5": UCB_PULLS,
        "answer_6": f"bound_in_points = {bound:.4g}",
        "answer_7": f"two_rewards = [{1 - optimize.brentq(too_many, 0.01, 1)}, 1]",
        "written": "The estimate is too low, and the proof needs no more than that.",
    }


def submission(released, student, **changes):
    notebook = nbformat.read(released, 4)
    for name, source in (answers(notebook, student) | changes).items():
        cells(notebook)[name].source = source
    return notebook
