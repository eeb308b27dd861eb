"""Find known claims in social media exports, read stance, and measure which debunks worked."""

from rumorscope.api import (
    analyze,
    credibility,
    demo,
    effectiveness,
    evaluate,
    kappa,
    match,
    read,
    sensitivity,
    stance,
    train,
    verify,
)
from rumorscope.errors import RumorscopeError

__all__ = [
    "RumorscopeError",
    "analyze",
    "credibility",
    "demo",
    "effectiveness",
    "evaluate",
    "kappa",
    "match",
    "read",
    "sensitivity",
    "stance",
    "train",
    "verify",
]
