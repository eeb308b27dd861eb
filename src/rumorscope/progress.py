"""Progress of long work, on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich import progress
from rich.console import Console

from rumorscope.errors import log

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 20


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
