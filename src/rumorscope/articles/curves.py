"""The paper's four curves, each from an indicator to a score."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rumorscope.articles.rated import HIGHEST, LOWEST


class Curve(NamedTuple):
    """A line in the rate or, given a floor, in its logarithm. Rates below the floor count as the floor."""

    intercept: float
    slope: float
    floor: float | None = None

    def __call__(self, rates: np.ndarray) -> np.ndarray:
        return np.clip(self.intercept + self.slope * _scaled(rates, self.floor), LOWEST, HIGHEST)


# Both logarithmic curves pass 5 well above this floor, so a rate of zero scores 5.
_ALMOST_ZERO = 1e-9
GR = Curve(-1.0019 * math.log(23.910), -1.0019, _ALMOST_ZERO)
LO = Curve(4.3979, -202.81)
PP = Curve(-0.34024 * math.log(0.091420), -0.34024, _ALMOST_ZERO)
CI = Curve(1.9086, 166.29)
PUBLISHED = (GR, LO, PP, CI)


def refitted(rates: np.ndarray, ratings: np.ndarray) -> list[Curve]:
    """The same shapes by least squares, each with the other three indicators held at their means."""
    floors = [
        None if published.floor is None else float(column[column > 0].min(initial=1) / 2)
        for published, column in zip(PUBLISHED, rates.T, strict=True)
    ]
    scaled = np.column_stack([_scaled(column, floor) for column, floor in zip(rates.T, floors, strict=True)])
    means = scaled.mean(axis=0)
    slopes = np.linalg.lstsq(scaled - means, ratings - ratings.mean())[0]
    return [
        Curve(*each) for each in zip((ratings.mean() - slopes * means).tolist(), slopes.tolist(), floors, strict=True)
    ]


def points_of(rates: np.ndarray, curves: Sequence[Curve]) -> np.ndarray:
    return np.column_stack([curve(column) for curve, column in zip(curves, rates.T, strict=True)])


def _scaled(rates: np.ndarray, floor: float | None) -> np.ndarray:
    return rates if floor is None else np.log(np.maximum(rates, floor))
