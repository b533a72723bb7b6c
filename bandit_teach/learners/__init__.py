"""The learners, one algorithm to a file. Start with hedge.py, exp3.py and ucb.py."""

from .epsilon_greedy import EpsilonGreedy
from .exp3 import EXP3, exp3_rate
from .exp3_variants import AnytimeEXP3, RewardEXP3
from .exp4 import EXP4
from .explore_then_commit import ExploreThenCommit
from .fixed_share import FixedShare
from .follow_the_leader import FollowTheLeader
from .hedge import Hedge, exponential_weights, hedge_rate
from .importance_weighting import importance_weighted
from .kl_ucb import KLUCB, bernoulli_kl, kl_index
from .lin_ucb import LinUCB
from .own import IndexRule, Own, PlainClass, WeightRule, as_learner, is_built_in
from .player import Player
from .protocol import FullInformation, Learner
from .sliding_window_ucb import SlidingWindowUCB
from .state import new_state
from .thompson import GaussianThompson, Thompson
from .tsallis_inf import TsallisINF
from .ucb import UCB, half_width, upper_confidence_bound
