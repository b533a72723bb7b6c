"""Controls and phrases that the lessons about UCB share."""

import numpy as np

from ... import bounds, data
from ...environments import Stochastic
from ...panels import kit

ALPHAS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 2.1, 2.5, 3.0, 4.0]
HORIZONS = [step * 10**power for power in range(2, 6) for step in (1, 2, 5)] + [10**6]
ALPHA = kit.Ladder("α", [0.0, *ALPHAS], 2.5)
REWARDS = kit.Choice("rewards", ["Bernoulli", "Gaussian"])
STYLE = kit.learner_style("UCB")
STUDIES = {
    "streptomycin": data.streptomycin(),
    "aspirin": data.aspirin(),
    "headlines": data.headlines(),
}


def ucb_bound(T: int, arms: Stochastic, alpha: float) -> tuple[float, str]:
    """The theorem's bound, and the same in words, or why there is none."""
    bound, sigma = bounds.ucb(T, arms, alpha), arms.sub_gaussian
    if np.isfinite(bound):
        return bound, f"{'The theorem' if alpha > 2 else 'Lesson 14'}'s bound is {bound:,.0f}"
    needs = "σ ≤ 1" if sigma > 1 else "α > 2" if sigma > 0.5 else "α > ½ on these arms"
    return bound, f"No bound is drawn: the theorem needs {needs}"
