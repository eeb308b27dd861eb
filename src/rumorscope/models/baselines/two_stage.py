"""The two-stage rule of COVIDLies (Hossain et al. 2020): a BERTScore gate, and then an SBERT head."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from rumorscope.errors import log
from rumorscope.models.base import base_model
from rumorscope.models.baselines.inference import NEUTRAL, as_reading
from rumorscope.models.encoder import TOKENS, Encoder, unit
from rumorscope.models.pairs import split
from rumorscope.models.stance import Pair, Reading
from rumorscope.progress import in_chunks

FITTED = Path(__file__).with_name("two-stage.json")


def bertscore(text: np.ndarray, claim: np.ndarray) -> float:
    """F1 over unit token vectors as COVIDLies has it: with the frame's tokens, and without weights or rescaling."""
    cosines = text @ claim.T
    precision, recall = cosines.max(axis=1).mean(), cosines.max(axis=0).mean()
    return 2 * precision * recall / (precision + recall)


def signs(encoder: Encoder, pairs: Sequence[Pair]) -> np.ndarray:
    """For each pair its BERTScore, and then [u; v; |u - v|] of the text's and the claim's mean token vectors."""
    texts = list({text for pair in pairs for text in pair[:2]})
    tokens = dict(zip(texts, encoder.encode_tokens(texts), strict=True))
    claims, posts = ([tokens[pair[side]] for pair in pairs] for side in (0, 1))
    u, v = (unit(np.array([vectors.mean(axis=0) for vectors in side])) for side in (posts, claims))
    return np.column_stack([list(map(bertscore, posts, claims)), u, v, np.abs(u - v)])


def decide(signs: np.ndarray, gate: float, weights: Sequence[float], bias: float) -> np.ndarray:
    """Past the gate the rule ignores the neutral class, so the head is its entailment less its contradiction logit."""
    agrees = expit(np.einsum("nw,w->n", signs[:, 1:], np.array(weights), dtype=float) + bias)
    return np.where(signs[:, :1] < gate, NEUTRAL, np.column_stack([agrees, 1 - agrees, np.zeros(len(signs))]))


class TwoStage:
    def __init__(self) -> None:
        self._encoder = Encoder()
        self._fitted = json.loads(FITTED.read_bytes())

    def read(self, pairs: Sequence[Pair], description: str = "Reading stance") -> Reading:
        if cut := _too_long([text for _, text, _ in pairs]):
            log.warning("Texts of which this baseline reads only the first %d word pieces: %d.", TOKENS, cut)
        chunks = (decide(signs(self._encoder, chunk), **self._fitted) for chunk in in_chunks(pairs, description))
        return as_reading(np.array([row for chunk in chunks for row in chunk]), pairs)

    def cut_claims(self, claims: Sequence[str]) -> int:
        return _too_long(list(set(claims)))


def _too_long(texts: Sequence[str]) -> int:
    return sum(len(pieces) > TOKENS for pieces in split(base_model(), texts))
