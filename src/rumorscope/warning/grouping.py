"""Texts into stories, one at a time and in order, so that a later text never takes an earlier one out of its story.

Each text is compared with a bounded number of open stories, by meaning and by shared rare words.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from rumorscope.models.base import base_model
from rumorscope.models.encoder import unit
from rumorscope.progress import in_chunks
from rumorscope.text import for_search

OPEN_STORIES = 8192
BUCKETS = 4093
BLOCK = 256
# The tokenizer numbers its tokens from the commonest, so the logarithm of an id tells how rare a token is.
COMMON_TOKENS = 1000
FEWEST_TOKENS = 3
# A token that many texts so far have held names the export's topic, not a story, and its weight fades.
FADING, UNSEEN_TEXTS = 6, 30
# When no place is free, the story that has been idle longest closes. Each doubling of its size is worth so many texts.
RESPITE = 10_000
SCRIPTS = (
    r"\p{Latin}+",
    r"\p{Han}{1,2}",
    r"\p{Arabic}+",
    r"\p{Cyrillic}+",
    r"[\p{L}--[\p{Latin}\p{Han}\p{Arabic}\p{Cyrillic}]]{1,4}",
)

Words = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Bar:
    """How alike is alike enough: in meaning and words together or, between scripts, in meaning alone."""

    together: float
    across_scripts: float

    def margin(self, meaning: np.ndarray, words: np.ndarray, scripts_differ: np.ndarray) -> np.ndarray:
        return np.maximum((meaning + words) / 2 - self.together, scripts_differ * meaning - self.across_scripts)


JOIN, MERGE = Bar(0.38, 0.6), Bar(0.52, 0.7)


def grouped(texts: Sequence[str], vectors: np.ndarray, join: Bar = JOIN, merge: Bar = MERGE) -> np.ndarray:
    """For each text, the place of the text that its story is named after. `vectors` are unit vectors of meaning."""
    stories = _OpenStories(_scripts(texts), vectors.shape[1], join, merge)
    for block in in_chunks(range(len(texts)), "Grouping", BLOCK):
        stories.take(block, vectors[block], _words([texts[place] for place in block]))
    names = stories.names
    while (names != names[names]).any():
        names = names[names]
    return names


def _scripts(texts: Sequence[str]) -> np.ndarray:
    """The number of the script that has most of each text's words."""
    counts = [pl.Series(texts, dtype=pl.String).str.count_matches(script).to_numpy() for script in SCRIPTS]
    return np.argmax(counts, axis=0)


def _words(texts: list[str]) -> list[Words]:
    """Each text's rare tokens: the buckets that they fall into, and their weights."""
    found = []
    for encoding in base_model().tokenizer.encode_batch_fast(list(map(for_search, texts)), add_special_tokens=False):
        ids = np.array([token for token in set(encoding.ids) if token > COMMON_TOKENS], int)
        buckets, first = np.unique(ids % BUCKETS, return_index=True)
        # With a sign each, tokens that only share a bucket cancel out.
        found.append((buckets, (np.log(ids / COMMON_TOKENS) * (-1) ** (ids // BUCKETS))[first]))
    return found


class _OpenStories:
    """Each open story has a slot, which holds the sums of its texts' vectors."""

    def __init__(self, scripts: np.ndarray, width: int, join: Bar, merge: Bar) -> None:
        slots = min(len(scripts), OPEN_STORIES)
        self.names, self._scripts = np.arange(len(scripts)), scripts
        self._join, self._merge = join, merge
        self._meanings, self._words = np.zeros((slots, width), np.float32), np.zeros((BUCKETS, slots), np.float32)
        self._meaning_norms, self._word_norms = np.full((2, slots), 1e-9, np.float32)
        self._founders, self._sizes = np.zeros((2, slots), int)
        self._open_until, self._holders = np.full(slots, -1.0), np.zeros(BUCKETS)

    def take(self, places: Sequence[int], vectors: np.ndarray, words: list[Words]) -> None:
        used = min(np.flatnonzero(self._sizes).max(initial=0) + 1 + len(places), len(self._sizes))
        products = vectors @ self._meanings[:used].T
        for row, (place, (buckets, rarities)) in enumerate(zip(places, words, strict=True)):
            if len(buckets) < FEWEST_TOKENS:
                continue
            weights = self._weights(place, buckets, rarities)
            shared = weights @ self._words[buckets, :used]
            differ = self._scripts[self._founders[:used]] != self._scripts[place]
            margins = self._join.margin(
                products[row] / self._meaning_norms[:used], shared / self._word_norms[:used], differ
            )
            slot = int(margins.argmax())
            if margins[slot] <= 0:
                slot = int(self._open_until[:used].argmin())
                self._close(slot)
                self._founders[slot], shared[slot] = place, 0
            self.names[place], margins[slot] = self._founders[slot], -1
            self._meanings[slot] += vectors[row]
            self._words[buckets, slot] += weights
            self._word_norms[slot] = np.sqrt(max(self._word_norms[slot] ** 2 + 2 * shared[slot] + 1, 1e-9))
            self._grow(slot, 1, place)
            changed = [slot]
            if margins[rival := int(margins.argmax())] > 0 and self._merged(slot, rival, place):
                changed.append(rival)
            products[:, changed] = vectors @ self._meanings[changed].T

    def _weights(self, place: int, buckets: np.ndarray, rarities: np.ndarray) -> np.ndarray:
        fading = (1 - self._holders[buckets] / (place + UNSEEN_TEXTS)) ** FADING
        self._holders[buckets] += 1
        return unit(rarities * fading.clip(0.05)).astype(np.float32)

    def _merged(self, one: int, other: int, place: int) -> bool:
        """Two stories that a text fits may have grown into one. The larger keeps its name."""
        meaning = self._meanings[one] @ self._meanings[other] / self._meaning_norms[[one, other]].prod()
        words = self._words[:, one] @ self._words[:, other] / self._word_norms[[one, other]].prod()
        if self._merge.margin(meaning, words, np.not_equal(*self._scripts[self._founders[[one, other]]])) <= 0:
            return False
        kept, gone = sorted((one, other), key=lambda slot: (-self._sizes[slot], self._founders[slot]))
        self.names[self._founders[gone]] = self._founders[kept]
        self._meanings[kept] += self._meanings[gone]
        self._words[:, kept] += self._words[:, gone]
        self._word_norms[kept] = np.linalg.norm(self._words[:, kept])
        self._grow(kept, self._sizes[gone], place)
        self._close(gone)
        return True

    def _grow(self, slot: int, texts: int, place: int) -> None:
        self._sizes[slot] += texts
        self._meaning_norms[slot] = np.linalg.norm(self._meanings[slot]).clip(1e-9)
        self._open_until[slot] = place + RESPITE * np.log2(self._sizes[slot])

    def _close(self, slot: int) -> None:
        if self._sizes[slot]:
            self._meanings[slot], self._words[:, slot], self._sizes[slot], self._open_until[slot] = 0, 0, 0, -1
            self._meaning_norms[slot] = self._word_norms[slot] = 1e-9
