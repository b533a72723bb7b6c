"""What would have happened? Judge a policy or a learner on the log of someone else's decisions."""

from .evaluation import Evaluation, evaluate
from .log import Log
from .replays import Replay, replay

__all__ = ["Evaluation", "Log", "Replay", "evaluate", "replay"]
