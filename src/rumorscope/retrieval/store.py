"""Indexes on disk, filed under a hash of their texts."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from rumorscope.files import cache_folder, replacing

VERSION = 1
WORTH_KEEPING = 500

Arrays = dict[str, np.ndarray]


def cached(kind: str, texts: Sequence[str], build: Callable[[], Arrays]) -> Arrays:
    if len(texts) < WORTH_KEEPING:
        return build()
    digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]
    path = cache_folder() / f"index-{VERSION}-{kind}-{digest}.npz"
    if not path.exists():
        arrays = build()
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
    with np.load(path) as stored:
        return dict(stored)
