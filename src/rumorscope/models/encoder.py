"""The base model as it was published: a vector per text, in one space for all its languages."""

from collections.abc import Sequence

import numpy as np

from rumorscope.models.base import base_model
from rumorscope.models.memory import recalled
from rumorscope.models.network import Network, check_base, fingerprint
from rumorscope.models.pairs import Tokens
from rumorscope.text import for_model

TOKENS = 126


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


class Encoder:
    """Reads the first 126 tokens of a text, which is all that the model was trained on."""

    def __init__(self) -> None:
        self._base = base_model()
        self._network = Network(self._base, self._base.weights)
        self.name, self.width = self._network.name, self._base.config["hidden_size"]

    def __getstate__(self) -> str:
        return fingerprint(self._base.weights)

    def __setstate__(self, base: str) -> None:
        check_base(base_model(), base)
        Encoder.__init__(self)

    def encode(self, texts: Sequence[str], description: str = "Encoding") -> np.ndarray:
        """A unit vector per text. Each distinct text is encoded once."""
        rows = recalled(self.name, texts, self._pooled, description, self._network.device.chunk)
        return unit(np.array([rows[text] for text in texts], np.float32).reshape(len(texts), self.width))

    def encode_tokens(self, texts: Sequence[str]) -> list[np.ndarray]:
        """A unit vector per token of each text, the frame included."""
        return [unit(states) for states in self._network.states(self._tokens(texts))]

    def _pooled(self, texts: Sequence[str]) -> np.ndarray:
        return self._network.pool(self._tokens(texts))

    def _tokens(self, texts: Sequence[str]) -> list[Tokens]:
        opening, closing = self._base.frame
        encodings = self._base.tokenizer.encode_batch_fast(
            [for_model(text) for text in texts], add_special_tokens=False
        )
        framed = [np.array([opening, *encoding.ids[:TOKENS], closing]) for encoding in encodings]
        return [Tokens(ids, np.zeros_like(ids)) for ids in framed]
