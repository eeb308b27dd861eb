"""The three labels of natural language inference as stances. The text is the premise and the claim the hypothesis."""

from collections.abc import Sequence

import numpy as np

from rumorscope.models.stance import Pair, Reading
from rumorscope.schema import DETAILED_METHODS
from rumorscope.text import for_model

LABELS = ("entailment", "contradiction", "neutral")
NEUTRAL = (0.0, 0.0, 1.0)


def as_reading(inferences: np.ndarray, pairs: Sequence[Pair]) -> Reading:
    """The columns of `inferences` follow `LABELS`. A neutral post is unrelated, and a neutral reply is a comment."""
    has_words = np.array([bool(for_model(text)) for _, text, _ in pairs], bool)
    support, deny, neutral = np.where(has_words[:, None], inferences.reshape(-1, len(LABELS)), NEUTRAL).T
    is_post = np.array([context == "post" for *_, context in pairs], bool)
    stances = np.column_stack([support, deny, np.zeros(len(pairs)), neutral * ~is_post, neutral * is_post])
    return Reading(stances, np.zeros((len(pairs), len(DETAILED_METHODS))))
