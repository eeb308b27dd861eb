"""A stage does the same work on each chunk of texts: here, or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

from rumorscope.progress import CHUNK, cut, in_chunks

T = TypeVar("T")
Work = Callable[[Sequence[str]], T]

# Fewer texts than this are done here sooner than a cluster can hand them out.
FEWEST_SENT = 500
SMALLEST_CHUNK = 64


class Cluster(Protocol):
    def cpus(self) -> int: ...

    def map(self, work: Work[T], chunks: Sequence[Sequence[str]]) -> Iterator[T]:
        """Each chunk's result, in order."""


_CLUSTER: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def spreading(cluster: Cluster) -> Iterator[None]:
    """Within this block, the large stages run on `cluster`."""
    token = _CLUSTER.set(cluster)
    try:
        yield
    finally:
        _CLUSTER.reset(token)


def is_spreading() -> bool:
    return _CLUSTER.get() is not None


def stage(
    work: Work[T], texts: Sequence[str], description: str, size: int = CHUNK, *, any_cut: bool = False
) -> Iterator[tuple[Sequence[str], T]]:
    """Each chunk of `size` texts with its result, in order. `work` must pickle.

    Where `any_cut` gives the same results, a cluster gets chunks small enough to keep all its CPUs busy.
    """
    cluster = _CLUSTER.get() if len(texts) >= FEWEST_SENT else None
    if cluster and any_cut:
        size = min(size, max(len(texts) // (4 * cluster.cpus() or 1), SMALLEST_CHUNK))
    results = (cluster.map if cluster and len(texts) > size else map)(work, cut(texts, size))
    return zip(in_chunks(texts, description, size), results, strict=True)
