"""Find known claims in social media exports, read stance, and measure which debunks worked."""

import os

from rumorscope.api.analysis import analyze, demo, effectiveness
from rumorscope.api.articles import credibility, sensitivity
from rumorscope.api.evaluation import checklist, evaluate, kappa
from rumorscope.api.matching import match, verify
from rumorscope.api.reading import read
from rumorscope.api.review import adapt, serve
from rumorscope.api.stance import stance, train
from rumorscope.api.warning import train_warning, warn
from rumorscope.errors import RumorscopeError

# ONNX Runtime reads this when it is imported. Without it, it reports to Microsoft even with its events disabled.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "RumorscopeError",
    "adapt",
    "analyze",
    "checklist",
    "credibility",
    "demo",
    "effectiveness",
    "evaluate",
    "kappa",
    "match",
    "read",
    "sensitivity",
    "serve",
    "stance",
    "train",
    "train_warning",
    "verify",
    "warn",
]
