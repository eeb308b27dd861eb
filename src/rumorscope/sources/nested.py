"""Platforms' own JSON: choose a reader, and pool what it finds, since a folder may hold a file for every post."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from rumorscope.sources.cells import as_text, column_of
from rumorscope.sources.grids import ROW
from rumorscope.sources.inputs import Unrecognised
from rumorscope.sources.layouts import FIELDS, Layout
from rumorscope.sources.notes import Notes
from rumorscope.sources.platforms import Post, Reader, bluesky, mastodon, telegram, weibo, x, youtube
from rumorscope.sources.table import Table

READERS = (
    x.WEB,
    x.V1,
    x.V2,
    bluesky.VIEWS,
    bluesky.JETSTREAM,
    mastodon.API,
    youtube.API,
    youtube.YT_DLP,
    telegram.DESKTOP,
    weibo.CRAWLERS,
)
_BATCH = 20_000


def reader_for(records: list[Any]) -> Reader | None:
    objects = [record for record in records if isinstance(record, dict)]
    return next((reader for reader in READERS if any(map(reader.recognises, objects))), None)


class Pool:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._pending: dict[tuple[Reader, bool], list[Post]] = defaultdict(list)
        self._frames: dict[tuple[Reader, bool], list[pl.DataFrame]] = defaultdict(list)

    def add(self, reader: Reader, name: str, unit: str, records: Iterable[tuple[int, Any]]) -> None:
        found, skipped, notes = 0, [], self._notes
        for number, record in records:
            place = f"{name}, {unit} {number}"
            its_reader = reader if isinstance(record, dict) and reader.recognises(record) else reader_for([record])
            posts = _posts_in(record, its_reader)
            own = [post for post in posts if post and not post.get("embedded")]
            skipped += [place] * (posts.count(None) or not own)
            found += len(own)
            if its_reader and own:
                for post in filter(None, posts):
                    self._keep(its_reader, post | {ROW: place})
        if not found:
            raise Unrecognised(
                f"{name} is from {reader.name} but holds no posts. "
                "It may list users, counts or events; export the posts themselves."
            )
        notes.add("{n} [entry is not a post and was|entries are not posts and were] skipped.", skipped)
        if reader.caveat:
            notes.say(reader.caveat)

    def tables(self) -> Iterator[tuple[Layout, Table, bool]]:
        """Each reader's posts, with a layout for them and whether they are only embedded."""
        for (reader, embedded), pending in self._pending.items():
            layout = Layout(
                reader.name,
                columns={name: [name] for name in FIELDS},
                constants={"platform": reader.platform},
                timezone=reader.timezone,
                repair=reader.repair,
            )
            yield layout, Table(reader.name, pl.concat([*self._frames[reader, embedded], _frame(pending)])), embedded

    def _keep(self, reader: Reader, post: Post) -> None:
        group = reader, bool(post.get("embedded"))
        self._pending[group].append(post)
        if len(self._pending[group]) == _BATCH:
            self._frames[group].append(_frame(self._pending[group]))
            self._pending[group] = []


def _posts_in(record: Any, reader: Reader | None) -> list[Post | None]:
    try:
        return list(reader.read(record)) if reader else []
    except (AttributeError, KeyError, TypeError):
        # A record of another shape than the platform's is counted as skipped.
        return []


def _frame(posts: list[Post]) -> pl.DataFrame:
    return pl.DataFrame([as_text(column_of(name, [post.get(name) for post in posts])) for name in (ROW, *FIELDS)])
