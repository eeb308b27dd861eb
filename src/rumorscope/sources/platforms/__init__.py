"""One small reader for each nested format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

Post = dict[str, Any]
"""Any of `layouts.FIELDS` as the platform wrote them, and `embedded` for a post that is only context."""


@dataclass(frozen=True)
class Reader:
    name: str
    platform: str
    recognises: Callable[[dict[str, Any]], bool]
    read: Callable[[dict[str, Any]], Iterable[Post | None]]
    """The posts in one record, with None for each entry that is not a post."""
    timezone: str | None = None
    repair: str | None = None
    caveat: str | None = None


def embedded(posts: Iterable[Post | None]) -> Iterator[Post]:
    return (post | {"embedded": True} for post in posts if post)
