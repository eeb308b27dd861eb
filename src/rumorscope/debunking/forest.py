"""The links along which posts inherit a claim."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class ById(Mapping[str, str]):
    """A column by the posts' ids. A dict would hold every text a second time."""

    rows: Mapping[str, int]
    column: pl.Series

    def __getitem__(self, post: str) -> str:
        return self.column.item(self.rows[post])

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __or__(self, changed: Mapping[str, str]) -> "ById":
        values = pl.Series(list(changed.values()), dtype=pl.String)
        return ById(self.rows, self.column.clone().scatter(self._places(changed), values))

    def of(self, posts: Iterable[str]) -> pl.Series:
        return self.column.gather(self._places(posts))

    def _places(self, posts: Iterable[str]) -> pl.Series:
        return pl.Series([self.rows[post] for post in posts], dtype=pl.UInt32)


@dataclass(frozen=True)
class Forest:
    texts: ById
    kinds: ById
    children: dict[str, list[str]]
    roots: list[str]

    def heads(
        self, matched: Mapping[str, list[str]], insisted: Mapping[str, list[str]]
    ) -> tuple[dict[str, list[str]], list[str]]:
        """The posts that bring a claim into their tree, with their claims; and the posts that are left without one.

        A match counts only where nothing is inherited. A claim that a person `insisted` on counts anywhere.
        """
        heads, without = {}, []
        waiting: list[tuple[str, str | None]] = [(root, None) for root in self.roots]
        for post, claim in waiting:
            if post in matched and (claim is None or claim not in insisted.get(post, [claim])):
                heads[post], claim = matched[post], matched[post][0]
            elif claim is None:
                without.append(post)
            waiting += [(child, claim) for child in self.children.get(post, ())]
        return heads, without


def forest(posts: pl.DataFrame) -> Forest:
    posts = _with_absent_originals(posts.select("id", "text", "quoted_text", "kind", "parent_id", "thread_id"))
    parent, thread = pl.col("parent_id"), pl.col("thread_id")
    posts = posts.with_columns(
        parent=pl.when(parent.is_in(posts["id"].implode()), pl.col("kind") != "post").then(parent)
    )
    # A reply whose parent is missing still belongs to its thread.
    openings = posts.filter(pl.col("parent").is_null(), thread == pl.col("id"))["id"].implode()
    adopted = pl.when(pl.col("kind") == "reply", thread != pl.col("id"), thread.is_in(openings)).then(thread)
    parents = posts.select(pl.col("parent").fill_null(adopted)).to_series()
    rows = {post: row for row, post in enumerate(posts["id"])}
    children = defaultdict(list)
    for post, above in zip(rows, parents, strict=True):
        children[above].append(post)
    roots = children.pop(None, [])
    return Forest(ById(rows, posts["text"].rechunk()), ById(rows, posts["kind"].rechunk()), dict(children), roots)


def _with_absent_originals(posts: pl.DataFrame) -> pl.DataFrame:
    """A repost or a quote carries its original's words, which then stand in for an original that the export lacks."""
    carried = pl.when(pl.col("kind") == "repost").then("text").when(pl.col("kind") == "quote").then("quoted_text")
    absent = ~pl.col("parent_id").is_in(posts["id"].implode()).fill_null(False)
    posts = posts.with_columns(carried=pl.when(absent, carried != "").then(carried))
    by_words = pl.when(pl.col("parent_id").is_null()).then("carried").map_elements(_id_of, pl.String)
    posts = posts.with_columns(pl.col("parent_id").fill_null(by_words))
    originals = posts.drop_nulls("carried").group_by(id="parent_id").agg(text=pl.max("carried")).sort("id")
    return pl.concat([posts, originals.with_columns(kind=pl.lit("post"), thread_id="id")], how="diagonal")


def _id_of(text: str) -> str:
    return "original-" + hashlib.sha256(text.encode()).hexdigest()[:16]
