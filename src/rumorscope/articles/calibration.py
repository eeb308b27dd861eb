"""What a model's errors on rated articles that it did not see say about its next score."""

import math
from dataclasses import dataclass

import numpy as np

COVERAGE = 0.8
FOLDS = 5


def folds(size: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows to fit on, and rows to test on."""
    fold = np.random.default_rng(0).permutation(size) % FOLDS
    return [(np.flatnonzero(fold != each), np.flatnonzero(fold == each)) for each in range(FOLDS)]


def whole(estimates: np.ndarray) -> np.ndarray:
    return np.floor(estimates + 0.5)


@dataclass(frozen=True)
class Calibration:
    margin: float
    beats_median: bool

    @classmethod
    def of(cls, estimates: np.ndarray, ratings: np.ndarray) -> "Calibration":
        """The margin is the conformal quantile of the absolute residuals. A win is one by two standard errors."""
        margin = np.sort(np.abs(estimates - ratings))[math.ceil(COVERAGE * (len(ratings) + 1)) - 1]
        # Rounded, or against whole ratings the median would gain merely by being whole.
        gains = np.abs(np.median(ratings) - ratings) - np.abs(whole(estimates) - ratings)
        return cls(float(margin), bool(gains.mean() > 2 * gains.std(ddof=1) / math.sqrt(len(gains))))
