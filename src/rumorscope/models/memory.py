"""Where the networks' results outlive a run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

import numpy as np

from rumorscope.progress import in_chunks


class Memory(Protocol):
    """Rows of float32, by the network that made them and by its input."""

    def recall(self, network: str, inputs: Sequence[str]) -> Mapping[str, np.ndarray]: ...

    def keep(self, network: str, rows: Mapping[str, np.ndarray]) -> None: ...


_MEMORY: ContextVar[Memory | None] = ContextVar("memory", default=None)


@contextmanager
def remembering(memory: Memory) -> Iterator[None]:
    """Within this block, no network computes what `memory` holds, and all that they compute goes there."""
    token = _MEMORY.set(memory)
    try:
        yield
    finally:
        _MEMORY.reset(token)


def recalled(
    network: str, inputs: Sequence[str], compute: Callable[[Sequence[str]], np.ndarray], description: str
) -> dict[str, np.ndarray]:
    """A row for each distinct input. New rows are kept chunk by chunk, so that an interrupted run loses little."""
    memory, distinct = _MEMORY.get(), list(dict.fromkeys(inputs))
    rows = dict(memory.recall(network, distinct)) if memory else {}
    for chunk in in_chunks([item for item in distinct if item not in rows], description):
        new = dict(zip(chunk, compute(chunk).astype(np.float32), strict=True))
        rows |= new
        if memory:
            memory.keep(network, new)
    return rows
