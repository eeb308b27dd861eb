"""Posts from any export: recognised, typed, made distinct and joined into threads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.schema import POSTS
from rumorscope.sources import Source, documents, layouts, quotations
from rumorscope.sources.drafts import draft
from rumorscope.sources.flattening import flattened
from rumorscope.sources.identity import identified
from rumorscope.sources.inputs import File, Unrecognised
from rumorscope.sources.layouts import KNOWN, PLAIN, Layout
from rumorscope.sources.nested import Pool, reader_for
from rumorscope.sources.notes import Notes
from rumorscope.sources.repairs import REPAIRS
from rumorscope.sources.table import Table, as_table, read_parts
from rumorscope.sources.threads import threaded
from rumorscope.sources.times import Clock, DateOrder
from rumorscope.sources.vocabulary import key

_RECORDS_TO_RECOGNISE = 200


@dataclass(frozen=True)
class Posts:
    table: pl.DataFrame
    embedded: pl.DataFrame
    """Originals and parents that the export only carries along: context, which is not to be counted."""
    notes: tuple[str, ...]


def read_posts(
    *sources: Source,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: DateOrder | None = None,
) -> Posts:
    """Read files, folders, `-` or data frames as one collection.

    `columns` maps a field to the column that holds it. `timezone` and `date_order` settle what a time leaves unsaid.
    """
    if not sources:
        raise RumorscopeError("No posts were given. Name a file or a folder, or - for standard input.")
    notes = Notes()
    reading = Reading(columns or {}, Clock(timezone, date_order), notes)
    for source in sources:
        read_parts(source, reading.known, notes, reading.add)
    return posts_from(reading.drafts(), notes)


def posts_from(drafts: pl.DataFrame, notes: Notes) -> Posts:
    """The drafts of any files, made distinct and joined into threads."""
    posts = identified(quotations.separated(drafts), notes)
    posts = quotations.with_originals(threaded(quotations.with_reposts_checked(posts, notes), notes))
    table, embedded = (posts.filter(pl.col("embedded") == side).select(POSTS.names()) for side in (False, True))
    wordless = table["id"].filter(table["text"] == "")
    notes.add("{n} [post has|posts have] no words of [its|their] own.", wordless.bottom_k(3).sort(), len(wordless))
    notes.add(
        "{n} more [post is|posts are] only embedded in others. [It gives|They give] context and [is|are] not counted.",
        embedded["id"].sort(),
    )
    return Posts(table, embedded, notes.sentences())


class Reading:
    """The drafts of all files so far."""

    def __init__(self, columns: Mapping[str, str], clock: Clock, notes: Notes) -> None:
        if unknown := [field for field in columns if field not in (*POSTS, "title", "chat")]:
            raise RumorscopeError(f'--column cannot set "{unknown[0]}". Choose from {", ".join(POSTS)}, title, chat.')
        self.known = KNOWN | {key(name) for name in columns.values()}
        self._columns, self._unused, self._clock, self._notes = columns, dict(columns), clock, notes
        self._drafts: list[pl.DataFrame] = []
        self._pool = Pool(notes)
        self._last_table: Table | None = None

    def add(self, part: File | Table) -> None:
        if isinstance(part, Table) or not documents.is_json(part):
            return self._add_table(as_table(part, self.known, self._notes))
        records, unit = documents.records(part, self._notes), documents.unit(part)
        first = list(islice(records, _RECORDS_TO_RECOGNISE))
        reader = None if "text" in self._columns else reader_for([record for _, record in first])
        if reader is None:
            frame = flattened(part, chain(first, records), self.known, self._notes, only_known=True)
            return self._add_table(Table(part.name, frame, unit))
        return self._pool.add(reader, part.name, unit, chain(first, records))

    def drafts(self) -> pl.DataFrame:
        for field, name in self._unused.items():
            if self._last_table:
                self._last_table.require(name, remedy=f"Name one of them with --column {field}=NAME.")
            raise RumorscopeError(f"--column {field}={name} does not apply to a platform's own JSON. Leave it out.")
        for layout, table, embedded in self._pool.tables():
            self._add_fields(table, layout, layouts.fields_of(table, layout, {}), embedded)
        return pl.concat(self._drafts, rechunk=True)

    def _add_table(self, table: Table) -> None:
        layout = layouts.layout_of(table)
        table = layouts.with_tail_named(table, layout)
        fields = layouts.fields_of(table, layout, self._columns)
        self._last_table = table
        self._unused = {field: name for field, name in self._unused.items() if not table.find(name)}
        if not self._add_fields(table, layout, fields, embedded=False):
            raise Unrecognised(f"{table.name} holds no posts. Check that the export is not empty.")
        sentence = (
            "{n} [row has|rows have] more cells than the header. The surplus was ignored; "
            "if it comes from a comma outside quotes, other cells are misplaced too."
        )
        table.note(self._notes, sentence, table.overflowing())
        if layout.embedded:
            fields = layouts.embedded_fields_of(table, layout)
            present = fields["id"].is_not_null()
            self._add_fields(table.filter(present), layout, fields.filter(present), embedded=True)

    def _add_fields(self, table: Table, layout: Layout, fields: pl.DataFrame, embedded: bool) -> int:
        if fields.is_empty():
            return 0
        if layout.repair:
            fields = REPAIRS[layout.repair](fields, self._notes)
        clock = replace(self._clock, timezone=layout.timezone or self._clock.timezone)
        drafted = draft(table, fields, clock, self._notes, trusted=layout is not PLAIN)
        self._drafts.append(drafted.with_columns(embedded=embedded))
        return drafted.height
