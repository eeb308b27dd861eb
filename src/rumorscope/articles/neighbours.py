"""The score of Qi, Hu, Liu and Song (2020): the mean rating of the nearest articles, by four weighted curves."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from rumorscope.articles.calibration import Calibration, folds, whole
from rumorscope.articles.curves import PUBLISHED, Curve, points_of, refitted

PUBLISHED_WEIGHTS = (0.4, 0.9, 0.01, 0.6)
TRIBES = 3


@dataclass(frozen=True)
class Variant:
    """`power` is 1 for the arithmetic mean and 2 for the square mean. `share` of the known articles are neighbours."""

    power: int = 1
    dynamic: bool = False
    tribes: bool = False
    published: bool = False
    share: float = 0.2
    step: float = 1 / 3


VARIANTS = {
    "published": Variant(published=True),
    "static": Variant(),
    "static-square": Variant(power=2),
    "dynamic": Variant(dynamic=True),
    "dynamic-square": Variant(dynamic=True, power=2),
    "kmeans": Variant(tribes=True),
}


@dataclass(frozen=True)
class NeighbourModel:
    variant: Variant
    curves: list[Curve]
    weights: np.ndarray
    calibration: Calibration

    @classmethod
    def fit(cls, rates: np.ndarray, ratings: np.ndarray, variant: Variant) -> "NeighbourModel":
        """Weights are searched on a fifth of the rated articles, which plays the paper's weighting set."""
        curves = list(PUBLISHED) if variant.published else refitted(rates, ratings)
        points, splits = points_of(rates, curves), folds(len(ratings))

        def held_out(train: np.ndarray, test: np.ndarray, weights: np.ndarray) -> np.ndarray:
            return neighbour_means(points[test], points[train], ratings[train], weights, variant)

        candidates = np.array([PUBLISHED_WEIGHTS]) if variant.published else weight_grid(variant.step)
        residuals = np.abs(whole(held_out(*splits[0], candidates)) - ratings[splits[0][1]])
        best = candidates[[residuals.mean(axis=1).argmin()]]
        estimates = np.empty(len(ratings))
        for train, test in splits:
            estimates[test] = held_out(train, test, best)[0]
        return cls(variant, curves, best[0], Calibration.of(estimates, ratings))

    def place(self, rates: np.ndarray) -> np.ndarray:
        """The paper's V."""
        return points_of(rates, self.curves) * self.weights

    def estimate(self, rates: np.ndarray, known: np.ndarray, ratings: np.ndarray) -> np.ndarray:
        """The paper's S before it is rounded, given the rates and ratings of the known articles."""
        points, known_points = points_of(rates, self.curves), points_of(known, self.curves)
        return neighbour_means(points, known_points, ratings, self.weights[None], self.variant)[0]


def weight_grid(step: float) -> np.ndarray:
    """Only the weights' ratios matter, so the largest is 1."""
    grid = np.array(list(product(np.linspace(0, 1, round(1 / step) + 1), repeat=len(PUBLISHED))))
    return grid[grid.max(axis=1) == 1]


def neighbour_means(
    points: np.ndarray, known: np.ndarray, ratings: np.ndarray, weights: np.ndarray, variant: Variant
) -> np.ndarray:
    """A row for each row of weights, and a column for each point. All who tie for the last place are neighbours."""
    if variant.tribes:
        known, ratings = tribes(known, ratings)
    count = max(round(variant.share * len(known)), 1)
    everyone = np.vstack([known, points])
    powers = np.tile(np.append(ratings, np.zeros(len(points))) ** variant.power, (len(weights), 1))
    means = np.empty((len(weights), len(points)))
    for number, point in enumerate(points):
        size = len(known) + number * variant.dynamic
        distances = weights**2 @ ((everyone[:size] - point) ** 2).T
        near = distances <= np.partition(distances, count - 1, axis=1)[:, [count - 1]] * (1 + 1e-9)
        means[:, number] = (np.einsum("ij,ij->i", near, powers[:, :size]) / near.sum(axis=1)) ** (1 / variant.power)
        powers[:, len(known) + number] = whole(means[:, number]) ** variant.power
    return means


def tribes(points: np.ndarray, ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centres of up to three clusters for each whole rating, which stand in for the articles."""
    from sklearn.cluster import KMeans

    centres, labels = [], []
    for rating in np.unique(whole(ratings)):
        members = points[whole(ratings) == rating]
        count = min(TRIBES, len(np.unique(members.round(6), axis=0)))
        centres.append(KMeans(count, n_init=3, random_state=0).fit(members).cluster_centers_)
        labels += [rating] * count
    return np.vstack(centres), np.array(labels)
