"""The stance model: probabilities of each stance toward a claim, and of each way of debunking it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rumorscope.models import weights as files
from rumorscope.models.base import base_model
from rumorscope.models.memory import recalled
from rumorscope.models.network import Network, check_base, fingerprint
from rumorscope.models.pairs import CLAIM_TOKENS, split, windows
from rumorscope.schema import DETAILED_METHODS, METHOD_PARTS, STANCES

DENY, UNRELATED = STANCES.index("deny"), STANCES.index("unrelated")
# A combination scores the sum of its parts, so impossible ones, such as denial with evidence, never come out.
METHOD_MEMBERS = np.array([[part in method.split("+") for part in METHOD_PARTS] for method in DETAILED_METHODS], "f")

Pair = tuple[str, str, str]


@dataclass(frozen=True)
class Reading:
    """One row per pair. The columns follow `STANCES` and `DETAILED_METHODS`."""

    stances: np.ndarray
    methods: np.ndarray

    @property
    def related(self) -> np.ndarray:
        """The probabilities of `REPLY_STANCES`, given that the text is about the claim."""
        stances = self.stances[:, :UNRELATED] + [0, 0, 0, 1e-30]
        return stances / stances.sum(axis=1, keepdims=True)


def impossible_stances(contexts: np.ndarray) -> np.ndarray:
    """A reply is in its claim's conversation, so it is never unrelated."""
    return (contexts != "post")[:, None] & (np.arange(len(STANCES)) == UNRELATED)


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


class StanceModel:
    """Remembers what it has read, so that no pair is scored twice in its lifetime."""

    def __init__(self, card: files.Card, weights: files.Weights) -> None:
        self.card, self._scorer = card, _Scorer(card, weights)
        self._seen: dict[Pair, np.ndarray] = {}
        self.name = f"{self._scorer.network.name}-{hashlib.sha256(repr(card.calibration).encode()).hexdigest()[:8]}"

    def read(self, pairs: Sequence[Pair], description: str = "Reading stance") -> Reading:
        """Read (claim, text, context) pairs."""
        new = {json.dumps(pair, ensure_ascii=False): pair for pair in dict.fromkeys(pairs) if pair not in self._seen}
        found = recalled(self.name, list(new), self._scorer, description, self._scorer.network.device.chunk)
        self._seen |= {pair: found[key] for key, pair in new.items()}
        rows = np.array([self._seen[pair] for pair in pairs], float).reshape(-1, len(STANCES) + len(DETAILED_METHODS))
        return Reading(rows[:, : len(STANCES)], rows[:, len(STANCES) :])

    @cached_property
    def for_verdicts(self) -> "StanceModel":
        return stance_model(self.card.verdicts_by) if self.card.verdicts_by else self

    def cut_claims(self, claims: Sequence[str]) -> int:
        """How many of these claims are longer than the model reads."""
        return sum(len(claim) > CLAIM_TOKENS for claim in split(base_model(self.card.base), list(set(claims))))


class _Scorer:
    """The part of a model that travels to a cluster's workers, where it builds its network again."""

    def __init__(self, card: files.Card, weights: files.Weights) -> None:
        self._card, self._weights, self._base = card, weights, base_model(card.base)
        self.network = Network(self._base, weights)

    def __getstate__(self) -> tuple[files.Card, files.Weights, str]:
        return self._card, self._weights, fingerprint(self._base.weights)

    def __setstate__(self, state: tuple[files.Card, files.Weights, str]) -> None:
        card, weights, base = state
        check_base(base_model(card.base), base)
        _Scorer.__init__(self, card, weights)

    def __call__(self, pairs: Sequence[str]) -> np.ndarray:
        """A row of probabilities for each pair, given as JSON."""
        claims, texts, contexts = zip(*map(json.loads, pairs), strict=True)
        words = split(self._base, texts)
        inputs = [windows(self._base, *pair) for pair in zip(split(self._base, claims), words, contexts, strict=True)]
        counts = [len(pair) for pair in inputs]
        vectors = self.network.pool([window for pair in inputs for window in pair])
        # einsum sums each row in one fixed order, whereas BLAS picks its order by the size of the batch.
        logits = np.einsum("nw,lw->nl", vectors, self._weights["head.weight"], dtype=float) + self._weights["head.bias"]
        # Without words, a post is about nothing and a reply takes no position.
        logits[np.repeat([not text for text in words], counts), : len(STANCES)] = [0, 0, 0, 1e3, 2e3]
        stances = calibrated(logits[:, : len(STANCES)], np.repeat(contexts, counts), self._card.calibration)
        methods = np.einsum("np,mp->nm", logits[:, len(STANCES) :], METHOD_MEMBERS)
        methods = softmax(methods * self._card.calibration.get("method", {"scale": 1})["scale"])
        by_pair = np.split(np.hstack([stances, methods]), np.cumsum(counts)[:-1])
        return np.array([_telling_window(rows) for rows in by_pair])


def calibrated(logits: np.ndarray, contexts: np.ndarray, calibration: dict[str, dict]) -> np.ndarray:
    for context, fit in calibration.items():
        rows = (contexts == context)[:, None]
        logits = np.where(rows, logits * fit["scale"] + fit["bias"], logits) if rows.any() else logits
    return softmax(np.where(impossible_stances(contexts), -np.inf, logits))


def _telling_window(rows: np.ndarray) -> np.ndarray:
    """A debunk retells the rumour before it denies it, so a denying window outranks the most related one."""
    if len(rows) == 1:
        return rows[0]
    denying = rows[rows[:, : len(STANCES)].argmax(axis=1) == DENY]
    return denying[denying[:, DENY].argmax()] if len(denying) else rows[rows[:, UNRELATED].argmin()]


def stance_model(model: str | Path = "fast") -> StanceModel:
    from rumorscope.models.cascade import Cascade

    card, weights = files.load(files.locate(model))
    return StanceModel(card, weights) if weights else Cascade(card)
