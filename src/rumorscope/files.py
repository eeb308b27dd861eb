"""Where the cache is, and writing that is whole or absent whenever the process dies."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

MANIFEST = ".rumorscope-files.json"
"""Marks a folder of results, and lists the files that rumorscope wrote there."""


def cache_folder() -> Path:
    return Path(os.environ.get("RUMORSCOPE_CACHE") or user_cache_path("rumorscope"))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
