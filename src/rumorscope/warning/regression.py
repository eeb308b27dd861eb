"""Our method: a logistic regression on a story's signs. Being linear, it can say what each group of signs added."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array, csr_matrix, hstack
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from rumorscope.warning.signs import MEASURES, Signs

# The larger a block's scale, the less its weights are held back.
SCALES = {"meaning": 1.0, "wording": 2.0, "talk": 3.0} | dict.fromkeys(MEASURES, 0.2)
# Doubt is given as a reason for a warning, so it may never lower one.
DOUBTS = {*MEASURES["crowd"], *MEASURES["stance"]}
FARTHEST = 4
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Regression:
    arrays: Arrays
    """For each block, its `weights`, and the `centre` and `scale` of its columns; and the `bias`."""

    def parts(self, signs: Signs) -> Arrays:
        """What each block adds to each story's log odds."""
        used = [name for name in signs.blocks if f"{name}.weights" in self.arrays]
        return {name: _scaled(signs, name, self.arrays) @ self.arrays[f"{name}.weights"].astype(float) for name in used}

    def log_odds(self, signs: Signs) -> np.ndarray:
        """Where rumours are as common as other stories."""
        return sum(self.parts(signs).values()) + self.arrays["bias"]

    def rescaled(self, slope: float, shift: float) -> "Regression":
        weights = {name: array * slope for name, array in self.arrays.items() if name.endswith(".weights")}
        return Regression(self.arrays | weights | {"bias": self.arrays["bias"] * slope + shift})


def fit(signs: Signs, labels: np.ndarray, weights: np.ndarray, scales: Mapping[str, float] = SCALES) -> Regression:
    """The rows' `weights` must balance the two classes."""
    arrays = {f"{name}.{part}": array for name in scales for part, array in _scaling(signs, name).items()}
    blocks = [csr_matrix(_scaled(signs, name, arrays) * scale) for name, scale in scales.items()]
    floors = [
        [0 if column in DOUBTS else -np.inf for column in MEASURES.get(name, range(block.shape[1]))]
        for name, block in zip(scales, blocks, strict=True)
    ]
    found = _penalised(
        hstack([*blocks, np.ones((len(labels), 1))], "csr"), labels, weights, np.hstack([*floors, -np.inf])
    )
    pieces = np.split(found[:-1], np.cumsum([block.shape[1] for block in blocks])[:-1])
    arrays |= {f"{name}.weights": piece * scale for (name, scale), piece in zip(scales.items(), pieces, strict=True)}
    return Regression(arrays | {"bias": found[-1:]})


def _penalised(inputs: csr_matrix, labels: np.ndarray, weights: np.ndarray, floors: np.ndarray) -> np.ndarray:
    """Logistic regression with an L2 penalty, as in scikit-learn, which has no bounds."""
    found, used = np.zeros(len(floors)), np.flatnonzero(inputs.getnnz(axis=0))
    inputs = inputs[:, used]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        odds = inputs @ point
        misfit = weights @ (np.logaddexp(0, odds) - labels * odds)
        return misfit + point @ point / 2, inputs.T @ (weights * (expit(odds) - labels)) + point

    found[used] = minimize(
        loss, found[used], jac=True, bounds=Bounds(floors[used]), options={"ftol": 1e-4, "maxcor": 5}
    ).x
    return found


def balancing(labels: np.ndarray, stories: int) -> np.ndarray:
    """Weights that add up to the number of `stories`, half for each class."""
    return stories / 2 / np.where(labels, labels.sum(), (~labels).sum())


def calibration(log_odds: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The slope and shift that make held-out log odds right. Where they point the wrong way, they say nothing."""
    fitted = LogisticRegression().fit(log_odds[:, None], labels, weights)
    return (fitted.coef_.item(), fitted.intercept_.item()) if fitted.coef_.item() > 0 else (0.0, 0.0)


def _scaling(signs: Signs, name: str) -> Arrays:
    block = signs.blocks[name]
    if isinstance(block, csr_array):
        stories = np.bincount(block.indices, minlength=block.shape[1])
        return {"scale": np.where(stories > 1, 1 + np.log(block.shape[0] / stories.clip(1)), 0)}
    known = np.ma.masked_invalid(block)
    spread = known.std(axis=0).filled(0) if name in MEASURES else np.ones(block.shape[1])
    return {"centre": known.mean(axis=0).filled(0), "scale": (spread > 1e-6) / spread.clip(1e-6)}


def _scaled(signs: Signs, name: str, arrays: Arrays) -> np.ndarray | csr_array:
    """Terms become TF-IDF. A missing measure becomes the usual value, and so adds nothing."""
    block, scale = signs.blocks[name], arrays[f"{name}.scale"].astype(float)
    if isinstance(block, csr_array):
        weighted = (1 + np.log(block.data)) * scale[block.indices]
        return normalize(csr_array((weighted, block.indices, block.indptr), block.shape))
    return np.nan_to_num((block - arrays[f"{name}.centre"]) * scale).clip(-FARTHEST, FARTHEST)
