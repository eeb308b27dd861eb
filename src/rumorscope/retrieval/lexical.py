"""BM25 over words, and TF-IDF over character n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from rumorscope.retrieval.store import Arrays, cached
from rumorscope.text import for_search, terms

FEATURES = 2**22
K1, B = 1.2, 0.75

_COUNTING = {"n_features": FEATURES, "alternate_sign": False, "norm": None, "dtype": np.float32}
_WORDS = HashingVectorizer(analyzer=terms, **_COUNTING)
_NGRAMS = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), preprocessor=for_search, **_COUNTING)


class Bm25:
    """Lucene's BM25."""

    def __init__(self, texts: Sequence[str]) -> None:
        def build() -> Arrays:
            counts = _WORDS.transform(texts)
            frequency, lengths = np.bincount(counts.indices, minlength=FEATURES)[counts.indices], counts.sum(axis=1).A1
            idf = np.log1p((len(texts) - frequency + 0.5) / (frequency + 0.5))
            damping = K1 * (1 - B + B * np.repeat(lengths / (lengths.mean() or 1), np.diff(counts.indptr)))
            counts.data = (idf * counts.data / (counts.data + damping)).astype(np.float32)
            return _arrays(counts.T.tocsr())

        self._postings = _matrix(cached("bm25", texts, build), (FEATURES, len(texts)))

    def scores(self, queries: Sequence[str]) -> np.ndarray:
        return (_WORDS.transform(queries).sign() @ self._postings).toarray()

    def scores_among(self, queries: Sequence[str], candidates: np.ndarray) -> np.ndarray:
        return _products(self._postings.T.tocsr(), _each_once(_WORDS, queries).sign(), candidates)


class CharacterTfidf:
    """Cosines of n-grams, which need no segmentation and forgive inflection and typing errors."""

    def __init__(self, texts: Sequence[str]) -> None:
        def build() -> Arrays:
            counts = _NGRAMS.transform(texts)
            frequency = np.bincount(counts.indices, minlength=FEATURES)
            idf = (1 + np.log((1 + len(texts)) / (1 + frequency))).astype(np.float32)
            return _arrays(_weighted(counts, idf)) | {"idf": idf}

        arrays = cached("characters", texts, build)
        self._texts, self._idf = _matrix(arrays, (len(texts), FEATURES)), arrays["idf"]

    def scores(self, queries: Sequence[str]) -> np.ndarray:
        return (self._texts @ _weighted(_NGRAMS.transform(queries), self._idf).T).T.toarray()

    def scores_among(self, queries: Sequence[str], candidates: np.ndarray) -> np.ndarray:
        """The scores of each query's own row of candidates only."""
        return _products(self._texts, _weighted(_each_once(_NGRAMS, queries), self._idf), candidates)


def _each_once(vectorizer: HashingVectorizer, texts: Sequence[str]) -> csr_array:
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    return vectorizer.transform(rows)[[rows[text] for text in texts]]


def _products(texts: csr_array, queries: csr_array, candidates: np.ndarray) -> np.ndarray:
    repeated = queries[np.arange(len(candidates)).repeat(candidates.shape[1])]
    return np.asarray(texts[candidates.ravel()].multiply(repeated).sum(axis=1)).reshape(candidates.shape)


def _weighted(counts: csr_array, idf: np.ndarray) -> csr_array:
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return normalize(counts)


def _arrays(matrix: csr_array) -> Arrays:
    return {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}


def _matrix(arrays: Arrays, shape: tuple[int, int]) -> csr_array:
    return csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape)
