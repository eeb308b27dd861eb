"""A small layer over a stance model: a logistic correction from its log probabilities and a text's words."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction.text import HashingVectorizer

from rumorscope.models.stance import Pair, Reading, StanceModel
from rumorscope.schema import REPLY_STANCES, STANCES
from rumorscope.text import for_search, terms

FOLDS = 10
# Every weight has the same penalty, so a feature's size says how freely the layer may use it.
WORDS, LOGITS = 1.5, 0.15
SHARPNESS_PENALTY = 10
# The indices rest on the rare stances, which a calibrated model seldom names. A close call leans toward them.
LEAN = 0.5

_KINDS = len(REPLY_STANCES)
_WORDS = HashingVectorizer(
    analyzer=lambda text: terms(text) + [mark for mark in "?？؟!！" if mark in text], alternate_sign=False, binary=True
)


@dataclass(frozen=True)
class Layer:
    """A text's fold follows from its words, and each fold's weights were fitted without that fold's labels.

    So no text is ever read by weights that saw its label, and a checked reply is read just as an unchecked one is.
    """

    features: np.ndarray
    weights: np.ndarray
    """By feature, fold and stance. The last row is no feature's: it holds each fold's lean."""

    @classmethod
    def fit(cls, texts: Sequence[str], probabilities: np.ndarray, stances: np.ndarray) -> "Layer":
        logits, folds = _logits(probabilities), _folds(texts)
        signs, truth = _signs(texts, logits), np.eye(_KINDS)[stances]
        features = np.union1d(np.arange(1 + _KINDS), signs.indices)
        signs = signs[:, features]
        fits = [_fit(signs[rows], logits[rows], truth[rows]) for rows in (folds != fold for fold in range(FOLDS))]
        return cls(features, np.stack(fits, axis=1))

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> "Layer":
        return cls(table["feature"].drop_nulls().to_numpy(), table["weights"].to_numpy())

    @property
    def table(self) -> pl.DataFrame:
        return pl.DataFrame({"feature": [*self.features.tolist(), None], "weights": self.weights})

    def read(self, texts: Sequence[str], probabilities: np.ndarray) -> np.ndarray:
        """The corrected probabilities of `REPLY_STANCES`."""
        logits, folds = _logits(probabilities), _folds(texts)
        by_fold = _signs(texts, logits)[:, self.features] @ self.weights[:-1].reshape(len(self.features), -1)
        logits = logits + by_fold.reshape(-1, FOLDS, _KINDS)[np.arange(len(texts)), folds]
        leaning = logits + self.weights[-1, folds]
        is_close = leaning.argmax(axis=1) != logits.argmax(axis=1)
        return softmax(np.where(is_close[:, None], leaning, logits), axis=1)


class AdaptedModel(StanceModel):
    """A model under a layer for some contexts. Whether a post is related, and by which method it debunks, stay its."""

    def __init__(self, base: StanceModel, layers: Mapping[str, Layer]) -> None:
        self._unadapted, self._layers = base, layers
        weights = b"".join(layers[context].weights.tobytes() for context in sorted(layers))
        self.name = f"{base.name}-{hashlib.sha256(weights).hexdigest()[:8]}"
        # The measured error rates are another model's. Only checked replies can tell this one's.
        unknown = np.zeros((len(STANCES), len(STANCES)), int).tolist()
        replies = dict.fromkeys(("reply_to_rumor", "reply_to_debunk"), unknown) if set(layers) - {"post"} else {}
        self.card = replace(base.card, confusion=base.card.confusion | replies)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._unadapted, name)

    def read(self, pairs: Sequence[Pair], description: str = "Reading stance") -> Reading:
        reading = self._unadapted.read(pairs, description)
        stances, related = reading.stances.copy(), reading.related
        for context, layer in self._layers.items():
            if rows := [row for row, pair in enumerate(pairs) if pair[2] == context and pair[1]]:
                corrected = layer.read([pairs[row][1] for row in rows], related[rows])
                stances[rows, :_KINDS] = corrected * stances[rows, :_KINDS].sum(axis=1, keepdims=True)
        return replace(reading, stances=stances)


def _folds(texts: Sequence[str]) -> np.ndarray:
    return np.array([zlib.crc32((for_search(text) or text).encode()) % FOLDS for text in texts], int)


def _logits(probabilities: np.ndarray) -> np.ndarray:
    logits = np.log(probabilities.clip(1e-4))
    return logits - logits.mean(axis=1, keepdims=True)


def _signs(texts: Sequence[str], logits: np.ndarray) -> sparse.csr_array:
    own = sparse.csr_array(np.column_stack([np.ones(len(texts)), LOGITS * logits]))
    return sparse.hstack([own, WORDS * sparse.csr_array(_WORDS.transform(texts))], format="csr")


def _fit(signs: sparse.csr_array, logits: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """With all weights at 0 the layer changes nothing, so few labels move it little."""

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        sharper, weights = parameters[0], parameters[1:].reshape(-1, _KINDS)
        fitted = log_softmax((1 + sharper) * logits + signs @ weights, axis=1)
        errors, penalty = np.exp(fitted) - truth, ((weights**2).sum() + SHARPNESS_PENALTY * sharper**2) / 2
        slopes = (errors * logits).sum() + SHARPNESS_PENALTY * sharper, signs.T @ errors + weights
        return penalty - (fitted * truth).sum(), np.append(*slopes)

    start = np.zeros(1 + signs.shape[1] * _KINDS)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    weights = best[1:].reshape(-1, _KINDS)
    weights[1 : 1 + _KINDS] += best[0] / LOGITS * np.eye(_KINDS)
    return np.vstack([weights, -LEAN * np.log(truth.sum(axis=0) + 2)])
