"""Sampling error: the counts that another set of posts, or of replies, might have given."""

import numpy as np
from scipy.special import stdtrit

DRAWS = 2000
MIN_POSTS = 10
JEFFREYS = 0.5
Z = 1.959964
_BLOCK = 4_000_000


def over_posts(counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Totals of the posts (rows) drawn with replacement.

    The plain bootstrap is too narrow for few posts, or where a few hold most replies. Drawing fewer
    posts than there are widens it by the factor that Student's t has over the normal distribution.
    """
    counts = counts[counts.any(axis=1)]
    sizes = counts.sum(axis=1).astype(float)
    effective = sizes.sum() ** 2 / (sizes**2).sum()
    drawn = max(round((len(counts) - 1) * (Z / stdtrit(max(effective - 1, 3), 0.975)) ** 2), 1)
    kinds, frequency = np.unique(counts, axis=0, return_counts=True)
    blocks = np.array_split(np.arange(DRAWS), min(1 + DRAWS * len(kinds) // _BLOCK, DRAWS))
    totals = [random.multinomial(drawn, frequency / len(counts), len(block)) @ kinds.astype(float) for block in blocks]
    return np.vstack(totals) * len(counts) / drawn


def over_replies(counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Totals as if replies were independent. With `unseen` added, their shares follow the Jeffreys posterior."""
    return random.standard_gamma(counts.sum(axis=0), (DRAWS, counts.shape[1]))


def unseen(random: np.random.Generator) -> np.ndarray:
    """Half a reply of each stance, so that a stance that nobody happened to take is not ruled out."""
    return random.standard_normal((DRAWS, 4)) ** 2 / 2  # Gamma(1/2), drawn four times as fast.


def interval(draws: np.ndarray, level: float = 0.95) -> tuple[float, float]:
    ordered = np.sort(draws)
    outside = int(len(draws) * (1 - level) / 2)
    return float(ordered[outside]), float(ordered[-1 - outside])
