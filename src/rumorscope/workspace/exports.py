"""The exports of all runs. They are kept as drafts, so that today's reply can find yesterday's post."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

import polars as pl

from rumorscope.sources import Source
from rumorscope.sources.cells import as_text
from rumorscope.sources.inputs import File
from rumorscope.sources.notes import Notes
from rumorscope.sources.posts import Posts, Reading, posts_from
from rumorscope.sources.table import Table, read_parts
from rumorscope.sources.times import Clock
from rumorscope.workspace.database import Connection, packed, unpacked


@dataclass(frozen=True)
class Export:
    name: str
    digest: str
    """Of the file and not of its reading, so that reading it again with other options replaces it."""
    notes: tuple[str, ...]
    drafts: pl.DataFrame


def read_exports(
    sources: Sequence[Source], columns: Mapping[str, str], clock: Clock, results: Set[Path] = frozenset()
) -> list[Export]:
    """`results` are files that an earlier run wrote, which are passed over in a folder of exports."""
    notes = Notes()
    contents: dict[str, Any] = defaultdict(hashlib.sha256)
    reading = Reading(columns, clock, notes)
    results = results - {Path(source).resolve() for source in sources if isinstance(source, str | Path)}

    def add(part: File | Table) -> None:
        if not results or Path(part.name).resolve() not in results:
            reading.add(part)
            contents[part.name].update(part.data if isinstance(part, File) else packed(_plain(part.frame)))

    for source in sources:
        read_parts(source, reading.known, notes, add)
    if not contents:
        return []
    by_file = reading.drafts().partition_by("file", as_dict=True, include_key=False)
    return [
        Export(name, (contents.get(name) or hashlib.sha256(packed(drafts))).hexdigest(), notes.sentences(), drafts)
        for (name,), drafts in by_file.items()
    ]


def held(db: Connection) -> list[Export]:
    rows = db.execute("SELECT name, digest, notes, parquet FROM exports ORDER BY rowid")
    return [Export(name, digest, tuple(json.loads(notes)), unpacked(content)) for name, digest, notes, content in rows]


def merged(earlier: Sequence[Export], new: Sequence[Export]) -> list[Export]:
    """An export takes the place of the same file, and of an earlier one of its name whose every row it has."""
    digests, by_name = {export.digest for export in new}, {export.name: export.drafts for export in new}

    def is_replaced(old: Export) -> bool:
        if old.digest in digests or (drafts := by_name.get(old.name)) is None:
            return old.digest in digests
        return old.drafts.join(drafts, drafts.columns, how="anti", nulls_equal=True).is_empty()

    return [*filterfalse(is_replaced, earlier), *new]


def store(db: Connection, exports: Sequence[Export], new: Sequence[Export]) -> None:
    """`exports` are all that the workspace is to hold, the `new` ones among them."""
    staying = {export.digest for export in exports} - {export.digest for export in new}
    db.execute("DELETE FROM exports WHERE digest NOT IN (SELECT value FROM json_each(?))", [json.dumps(list(staying))])
    rows = ((export.name, export.digest, json.dumps(export.notes), packed(export.drafts)) for export in new)
    db.executemany("INSERT INTO exports VALUES (?, ?, ?, ?)", rows)


def assembled(exports: Sequence[Export]) -> Posts:
    """What `read_posts` gives for all these files at once."""
    drafts = pl.concat([export.drafts.with_columns(file=pl.lit(export.digest)) for export in exports], rechunk=True)
    posts, of_files = posts_from(drafts, Notes()), dict.fromkeys(note for export in exports for note in export.notes)
    return replace(posts, notes=(*of_files, *posts.notes))


def _plain(frame: pl.DataFrame) -> pl.DataFrame:
    """Parquet cannot hold Python objects."""
    return frame.with_columns(as_text(column) for column in frame if column.dtype == pl.Object).rechunk()
