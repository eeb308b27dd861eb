"""Similarity of meaning, across languages."""

from collections.abc import Sequence

import numpy as np

from rumorscope.models.encoder import Encoder
from rumorscope.models.static import StaticEncoder
from rumorscope.retrieval.store import cached_rows

GRID = 2**11


class DenseIndex:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self._encoder = texts, Encoder()
        self._vectors = _on_grid(cached_rows(f"dense-{self._encoder.name}", texts, self._encoder.encode))

    def scores(self, queries: Sequence[str], *, rough: bool = False) -> np.ndarray:
        """Cosines of sentence vectors. The queries' `rough` ones are estimated without the network."""
        return _on_grid((StaticEncoder().estimate if rough else self._encoder.encode)(queries)) @ self._vectors.T

    def bertscores_among(self, queries: Sequence[str], candidates: np.ndarray) -> np.ndarray:
        """BERTScore F1 (Zhang et al. 2020) of each query with its own row of candidates."""
        wanted = np.unique(candidates)
        tokens = dict(zip(wanted, self._encoder.encode_tokens([self._texts[row] for row in wanted]), strict=True))
        asked = zip(self._encoder.encode_tokens(queries), candidates, strict=True)
        return np.array([[_bertscore(query, tokens[row]) for row in rows] for query, rows in asked])


def _on_grid(vectors: np.ndarray) -> np.ndarray:
    """Products of such unit vectors are exact in float32. Others hang on BLAS's order, and so on batch and threads."""
    return (np.rint(vectors * GRID) / GRID).astype(np.float32, copy=False)


def _bertscore(one: np.ndarray, other: np.ndarray) -> float:
    if min(len(one), len(other)) <= 2:
        return 0.0
    cosines = one @ other.T
    precision, recall = cosines.max(axis=1)[1:-1].mean(), cosines.max(axis=0)[1:-1].mean()
    return 2 * precision * recall / (precision + recall)
