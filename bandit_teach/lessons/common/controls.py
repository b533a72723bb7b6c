"""Controls and phrases that the lessons about UCB share."""

import numpy as np

from ... import bounds, data
from ...environments import Gaussian, Stochastic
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
    sigma = arms.sigma if isinstance(arms, Gaussian) else 1.0
    bound = bounds.ucb(T, arms.means, alpha, sigma)
    if np.isfinite(bound):
        return bound, f"The theorem's bound is {bound:,.0f}"
    return bound, f"No bound is drawn: the theorem needs {'α > 2' if alpha <= 2 else 'σ ≤ 1'}"
