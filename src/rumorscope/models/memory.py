"""Where the networks' results outlive a run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

import numpy as np

from rumorscope.models.stages import Work, stage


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


def current_memory() -> Memory | None:
    return _MEMORY.get()


def recalled(
    network: str, inputs: Sequence[str], compute: Work[np.ndarray], description: str, size: int
) -> dict[str, np.ndarray]:
    """A row for each distinct input. New rows are kept chunk by chunk, so that an interrupted run loses little."""
    memory, distinct = current_memory(), list(dict.fromkeys(inputs))
    rows = dict(memory.recall(network, distinct)) if memory else {}
    unknown = [item for item in distinct if item not in rows]
    for chunk, computed in stage(compute, unknown, description, size, any_cut=True):
        new = dict(zip(chunk, computed.astype(np.float32), strict=True))
        rows |= new
        if memory:
            memory.keep(network, new)
    return rows
