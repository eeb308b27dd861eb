"""How much of one text's information another repeats, whatever else is in the index."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from rumorscope.models.base import base_model
from rumorscope.retrieval.store import Arrays, cached, stored
from rumorscope.text import for_search

# Tokens commoner than this, in nats, are the grammar of some language and count for nothing.
COMMON = 8.0


@cache
def _information() -> np.ndarray:
    """The tokenizer is a unigram language model, so it knows how rare each token is in a hundred languages."""
    path = base_model().folder / "tokenizer.json"

    def build() -> Arrays:
        return {"nats": -np.array([score for _, score in json.loads(path.read_bytes())["model"]["vocab"]])}

    return (stored("information", [str(path)], build)["nats"] - COMMON).clip(0)


class Coverage:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = _matrix(cached("tokens", texts, lambda: _tokens(texts)))

    def among(self, queries: Sequence[str], candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each query and its candidates: the share of the candidate that is in the query, and the reverse."""
        found = self._texts[candidates.ravel()]
        asked = _matrix(_tokens(queries))[np.arange(len(queries)).repeat(candidates.shape[1])]
        shared = found.multiply(asked) @ _information()
        of_text, of_query = (
            (shared / (side @ _information() + 1)).reshape(candidates.shape) for side in (found, asked)
        )
        return of_text, of_query


def _tokens(texts: Sequence[str]) -> Arrays:
    encodings = base_model().tokenizer.encode_batch_fast([for_search(text) for text in texts], add_special_tokens=False)
    ids = [sorted(set(encoding.ids)) for encoding in encodings]
    return {"ids": np.fromiter(chain(*ids), np.int32), "starts": np.cumsum([0, *map(len, ids)])}


def _matrix(tokens: Arrays) -> csr_array:
    shape = len(tokens["starts"]) - 1, len(_information())
    return csr_array((np.ones(len(tokens["ids"]), np.float32), tokens["ids"], tokens["starts"]), shape)
