"""Find known claims in social media exports, read stance, and measure which debunks worked."""

from rumorscope.api import analyze, demo, effectiveness, evaluate, kappa, match, read, stance, train, verify
from rumorscope.errors import RumorscopeError

__all__ = [
    "RumorscopeError",
    "analyze",
    "demo",
    "effectiveness",
    "evaluate",
    "kappa",
    "match",
    "read",
    "stance",
    "train",
    "verify",
]
