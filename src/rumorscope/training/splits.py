"""Development splits that keep a story on one side."""

import numpy as np

from rumorscope.retrieval.stories import stories


def held_out(claims: list[str], share: float, seed: int) -> np.ndarray:
    """Mark the rows of a random share of the stories."""
    story = stories(claims)
    count = story.max() + 1
    return np.isin(story, np.random.default_rng(seed).permutation(count)[: max(round(share * count), 1)])
