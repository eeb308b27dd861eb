"""A quick likeness of the encoder: a text's vector is the sum of its tokens' own."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array

from rumorscope.models.base import base_model
from rumorscope.models.encoder import unit
from rumorscope.progress import in_chunks
from rumorscope.text import for_model

TABLE = Path(__file__).with_name("static.safetensors")
TO_ENCODER = TABLE.with_name("static-to-encoder.safetensors")


def token_counts(texts: Sequence[str]) -> csr_array:
    """A row per text and a column per token, with the square root of how often it occurs."""
    base = base_model()
    encodings = base.tokenizer.encode_batch_fast([for_model(text) for text in texts], add_special_tokens=False)
    ids = [encoding.ids for encoding in encodings]
    tokens, starts = np.fromiter(chain(*ids), np.int32), np.cumsum([0, *map(len, ids)])
    counts = csr_array((np.ones(len(tokens), np.float32), tokens, starts), (len(texts), len(base.words)))
    counts.sum_duplicates()
    return counts.sqrt()


@cache
def _table() -> np.ndarray:
    """Rare tokens, of which the file has no vector, count for nothing."""
    stored = load_file(TABLE)
    table = np.zeros((len(base_model().words), stored["vectors"].shape[1]), np.float32)
    table[stored["tokens"]] = stored["vectors"] * stored["scales"][:, None]
    return table


@cache
def _mapping() -> dict[str, np.ndarray]:
    return load_file(TO_ENCODER)


class StaticEncoder:
    """Reads a whole text, however long, but not the order of its words."""

    def __init__(self) -> None:
        self.width = _table().shape[1]

    def encode(self, texts: Sequence[str], description: str = "Encoding") -> np.ndarray:
        """A unit vector per text, or zeros for a text with no known token."""
        vectors = np.empty((len(texts), self.width), np.float32)
        for rows in in_chunks(range(len(texts)), description, 5000):
            vectors[rows] = unit(token_counts([texts[row] for row in rows]) @ _table())
        return vectors

    def estimate(self, texts: Sequence[str]) -> np.ndarray:
        """A guess at the unit vector that the encoder would give each text."""
        return unit(self.encode(texts).astype(float) @ _mapping()["weight"] + _mapping()["bias"])
