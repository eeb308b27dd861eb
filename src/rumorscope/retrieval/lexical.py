"""BM25 over words, and TF-IDF over character n-grams."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from rumorscope.retrieval.store import Arrays, cached
from rumorscope.text import for_search, terms

BITS = 22
FEATURES = 2**BITS
K1, B = 1.2, 0.75
LONGEST_NGRAM = 4
MIXER = np.uint64(0x9E3779B97F4A7C15)

_words = HashingVectorizer(
    analyzer=terms, n_features=FEATURES, alternate_sign=False, norm=None, dtype=np.float32
).transform


def _ngrams(texts: Sequence[str]) -> csr_array:
    """Counts of each word's n-grams, with a space at either end, as scikit-learn's `char_wb` but hashed all at once."""
    padded = [f" {for_search(text)} " for text in texts]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32)
    owners = np.arange(len(texts), dtype=np.int32).repeat(list(map(len, padded)))
    in_word, hashes = letters != ord(" "), letters * MIXER
    rows, columns, is_whole = [], [], in_word[:-1] | in_word[1:]
    for last in range(1, LONGEST_NGRAM):
        hashes = ((hashes[:-1] >> np.uint64(BITS)) ^ hashes[:-1] ^ letters[last:]) * MIXER
        rows.append(owners[:-last][is_whole])
        columns.append((hashes[is_whole] >> np.uint64(64 - BITS)).astype(np.int32))
        is_whole = is_whole[:-1] & in_word[last:-1]
    places = np.concatenate(rows), np.concatenate(columns)
    return csr_array((np.ones(len(places[0]), np.float32), places), (len(texts), FEATURES))


class Bm25:
    """Lucene's BM25."""

    def __init__(self, texts: Sequence[str]) -> None:
        def build() -> Arrays:
            counts = _words(texts)
            frequency, lengths = np.bincount(counts.indices, minlength=FEATURES)[counts.indices], counts.sum(axis=1).A1
            idf = np.log1p((len(texts) - frequency + 0.5) / (frequency + 0.5))
            damping = K1 * (1 - B + B * np.repeat(lengths / (lengths.mean() or 1), np.diff(counts.indptr)))
            counts.data = (idf * counts.data / (counts.data + damping)).astype(np.float32)
            return _arrays(counts.T.tocsr())

        self._postings = _matrix(cached("bm25", texts, build), (FEATURES, len(texts)))

    def scores(self, queries: Sequence[str]) -> np.ndarray:
        return (_words(queries).sign() @ self._postings).toarray()

    def scores_among(self, queries: Sequence[str], candidates: np.ndarray) -> np.ndarray:
        return _products(self._postings.T.tocsr(), _each_once(_words, queries).sign(), candidates)


class CharacterTfidf:
    """Cosines of n-grams, which need no segmentation and forgive inflection and typing errors."""

    def __init__(self, texts: Sequence[str]) -> None:
        def build() -> Arrays:
            counts = _ngrams(texts)
            frequency = np.bincount(counts.indices, minlength=FEATURES)
            idf = (1 + np.log((1 + len(texts)) / (1 + frequency))).astype(np.float32)
            return _arrays(_weighted(counts, idf)) | {"idf": idf}

        arrays = cached("characters", texts, build)
        self._texts, self._idf = _matrix(arrays, (len(texts), FEATURES)), arrays["idf"]

    def scores(self, queries: Sequence[str]) -> np.ndarray:
        return (self._texts @ _weighted(_ngrams(queries), self._idf).T).T.toarray()

    def scores_among(self, queries: Sequence[str], candidates: np.ndarray) -> np.ndarray:
        """The scores of each query's own row of candidates only."""
        return _products(self._texts, _weighted(_each_once(_ngrams, queries), self._idf), candidates)


def _each_once(counted: Callable[[Sequence[str]], csr_array], texts: Sequence[str]) -> csr_array:
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    return counted(list(rows))[[rows[text] for text in texts]]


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
