"""`fast`, with a second opinion from `accurate` where that pays."""

import hashlib
from collections.abc import Sequence

import numpy as np

from rumorscope.models.stance import Pair, Reading, StanceModel, softmax, stance_model
from rumorscope.models.weights import Card
from rumorscope.schema import STANCES

UNSURE = 0.7


class Cascade(StanceModel):
    """Both read every post, the replies to rumours of which `fast` is unsure, and those that seem to reject a debunk.

    On other replies to debunks, a second opinion made the development figures worse.
    """

    def __init__(self, card: Card) -> None:
        self.card, self._first, self._second = card, stance_model("fast"), stance_model("accurate")
        self.name = hashlib.sha256(f"{self._first.name} {self._second.name}".encode()).hexdigest()[:16]
        self.for_verdicts = self._second

    def read(self, pairs: Sequence[Pair], description: str = "Reading stance") -> Reading:
        reading, contexts = self._first.read(pairs, description), np.array([pair[2] for pair in pairs], str)
        rows = np.flatnonzero(
            (contexts == "post")
            | ((contexts == "reply_to_rumor") & (reading.stances.max(axis=1) < UNSURE))
            | ((contexts == "reply_to_debunk") & (reading.stances.argmax(axis=1) == STANCES.index("support")))
        )
        second = self._second.read([pairs[row] for row in rows.tolist()], f"{description} again")
        for ours, theirs in ((reading.stances, second.stances), (reading.methods, second.methods)):
            ours[rows] = softmax(np.log((ours[rows] * theirs).clip(1e-60)) / 2)
        return reading

    def cut_claims(self, claims: Sequence[str]) -> int:
        return max(model.cut_claims(claims) for model in (self._first, self._second))
