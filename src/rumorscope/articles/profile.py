"""Everything that is counted in an article, and where in its text."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from rumorscope.articles.cues import LISTS, Span, cues_in, tokens_of
from rumorscope.articles.grammar import mistakes_in
from rumorscope.cores import cores
from rumorscope.progress import track

INDICATORS = ("grammar", *LISTS["indicators"])
CHECKLIST = tuple(LISTS["checklist"])
COUNTED = ("words", *INDICATORS, *CHECKLIST)


@dataclass(frozen=True)
class Profile:
    text: str
    forms: list[str]
    spans: list[Span]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(span.kind for span in self.spans) + Counter(words=sum(form[0].isalnum() for form in self.forms))

    @property
    def terms(self) -> Counter[str]:
        """Words and pairs of words."""
        return Counter([*self.forms, *map(" ".join, pairwise(self.forms))])

    @property
    def fingerprint(self) -> str:
        """The same for texts that differ only in case, spacing, plain punctuation and the value of numbers."""
        return hashlib.sha256(" ".join(self.forms).encode()).hexdigest()[:12]

    def rate(self, kind: str) -> float:
        return self.counts[kind] / max(self.counts["words"], 1)


def profile_of(text: str) -> Profile:
    """Without the grammar check, which is slow to start and which a text that gets no score does not need."""
    tokens = tokens_of(text)
    return Profile(text, [token.form for token in tokens], cues_in(tokens))


def with_grammar(profiles: Sequence[Profile]) -> list[Profile]:
    workers = ThreadPoolExecutor(cores())
    try:
        found = track(workers.map(mistakes_in, [each.text for each in profiles]), "Checking grammar", len(profiles))
        return [replace(each, spans=each.spans + mistakes) for each, mistakes in zip(profiles, found, strict=True)]
    finally:
        workers.shutdown(cancel_futures=True)


def counts_of(profiles: Sequence[Profile]) -> np.ndarray:
    """A row per article, and a column for each of COUNTED."""
    return np.array([[each.counts[kind] for kind in COUNTED] for each in profiles], int).reshape(-1, len(COUNTED))


def indicators(counts: np.ndarray) -> np.ndarray:
    """The paper's x, y, z and w: counts per word."""
    return counts[:, 1 : 1 + len(INDICATORS)] / counts[:, :1]
