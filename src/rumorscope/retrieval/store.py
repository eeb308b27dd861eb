"""Indexes on disk, filed under a hash of their texts."""

import hashlib
import zlib
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from rumorscope.files import cache_folder, replacing
from rumorscope.progress import track

VERSION = 2
WORTH_KEEPING = 500
PART = 1000

Arrays = dict[str, np.ndarray]


def cached(kind: str, texts: Sequence[str], build: Callable[[], Arrays]) -> Arrays:
    return build() if len(texts) < WORTH_KEEPING else stored(kind, texts, build)


def cached_rows(kind: str, texts: Sequence[str], build: Callable[[Sequence[str]], np.ndarray]) -> np.ndarray:
    """A row per text, filed in parts. Where a part ends hangs on a text alone, so a new text spoils only its own."""
    if len(texts) < WORTH_KEEPING:
        return build(texts)
    ends = (place for place, text in enumerate(texts, 1) if zlib.crc32(text.encode()) % PART == 0)
    parts = [texts[start:end] for start, end in pairwise(sorted({0, *ends, len(texts)}))]
    rows = [
        stored(kind, part, lambda: {"rows": build(part)})["rows"]  # noqa: B023
        for part in track(parts, "Indexing", len(parts))
    ]
    return np.vstack(rows)


def stored(kind: str, texts: Sequence[str], build: Callable[[], Arrays]) -> Arrays:
    digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]
    path = cache_folder() / f"index-{VERSION}-{kind}-{digest}.npz"
    if not path.exists():
        arrays = build()
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
    with np.load(path) as kept:
        return dict(kept)
