"""Progress of long work, on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich import progress
from rich.console import Console

from rumorscope.errors import log

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 20
CHUNK = 1024


def track(steps: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Show a bar on a terminal, and an occasional line where standard error goes to a file."""
    console = Console(stderr=True)
    if console.is_terminal and log.isEnabledFor(logging.INFO):
        yield from progress.track(steps, description, total, console=console, transient=True)
        return
    reported = time.monotonic()
    for done, step in enumerate(steps, 1):
        yield step
        if time.monotonic() - reported > SECONDS_BETWEEN_LINES:
            log.info("%s: %d%%", description, 100 * done // total)
            reported = time.monotonic()


def cut(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def in_chunks(items: Sequence[T], description: str, size: int = CHUNK) -> Iterator[Sequence[T]]:
    """Cut work into pieces that bound its memory, and show progress where there are several."""
    chunks = cut(items, size)
    return track(chunks, description, len(chunks)) if len(chunks) > 1 else iter(chunks)
