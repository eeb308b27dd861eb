"""Reply trees: each post's kind, parent and thread, with no cycles."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rumorscope.sources import vocabulary
from rumorscope.sources.notes import Notes

_ID, _KIND, _PARENT, _THREAD = pl.col("id"), pl.col("kind"), pl.col("parent_id"), pl.col("thread_id")
Rows = NDArray[np.int64]


def threaded(posts: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """Also adds `parent_row`, the position of each post's parent where that is present."""
    posts = _with_thread_starts_as_parents(_without_empty_links(posts, notes))
    posts = _without_cycles(posts.with_columns(parent_row=_rows_of(posts, "parent_id")), notes)
    inferred = pl.when(_PARENT.is_null()).then(pl.lit("post")).otherwise(pl.lit("reply"))
    posts = posts.with_columns(kind=_KIND.replace("post", None).fill_null(inferred))
    top = pl.Series(tops(posts, _KIND != "quote"))
    # Above a reply whose parent is absent, the thread is the one that the export names for it or for its replies.
    named = pl.when(_KIND != "repost").then(_THREAD)
    below = pl.when(_PARENT.is_not_null()).then(named.min().over(pl.lit(top)))
    thread = pl.when(_KIND == "quote").then(_ID).otherwise(pl.coalesce(_THREAD, below, _PARENT, _ID))
    posts = posts.with_columns(thread_id=thread.gather(top))
    _note_gaps(posts.filter(~pl.col("embedded")), notes)
    return posts


def tops(posts: pl.DataFrame, climbs: pl.Expr) -> Rows:
    """The row reached from each post by going to the parent for as long as `climbs` holds."""
    step = pl.when(climbs).then("parent_row").fill_null(pl.int_range(pl.len()))
    reached: Rows = posts.select(step.cast(pl.Int64)).to_series().to_numpy()
    # Each round doubles the distance, so a chain of any depth takes a few rounds.
    for _ in range(len(reached).bit_length()):
        further = reached[reached]
        if np.array_equal(further, reached):
            break
        reached = further
    return reached


def _rows_of(posts: pl.DataFrame, link: str) -> pl.Series:
    rows = posts.select("id").with_row_index("row")
    return posts.select(id=link).join(rows, on="id", how="left", maintain_order="left")["row"].cast(pl.Int64)


def _without_empty_links(posts: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    words = vocabulary.load("words")["no_parent"]
    nothing = list(set(words) - set(posts["id"].filter(posts["id"].is_in(words))))
    own = posts.filter(_PARENT == _ID, ~pl.col("trusted"))["id"]
    notes.add(
        "{n} [post names itself as its|posts name themselves as their] parent; that link was dropped.", own.sort()
    )
    return posts.with_columns(
        pl.when(_PARENT != _ID, ~_PARENT.is_in(nothing)).then(_PARENT),
        # X gives a repost a conversation of its own.
        pl.when(~_THREAD.is_in(nothing), (_THREAD != _ID) | _PARENT.is_null()).then(_THREAD),
    )


def _with_thread_starts_as_parents(posts: pl.DataFrame) -> pl.DataFrame:
    """A thread's first post has the thread's id or, where that id is only a label, is its earliest post."""
    unlinked = _PARENT.is_null() & (_THREAD != _ID)
    if not posts.select(unlinked.any()).item():
        return posts
    starts = posts.filter(unlinked, _KIND.fill_null("post") == "post").sort("time", "id", nulls_last=True)
    starts = starts.unique("thread_id", keep="first")
    earliest = _THREAD.replace_strict(starts["thread_id"], starts["id"], default=None, return_dtype=pl.String)
    is_present = pl.lit(_rows_of(posts, "thread_id").is_not_null())
    parent = (
        pl.when(unlinked, is_present, _KIND.fill_null("reply") == "reply")
        .then(_THREAD)
        .when(unlinked, _KIND == "reply")
        .then(earliest.fill_null(_THREAD))
        .otherwise(_PARENT)
    )
    return posts.with_columns(parent_id=parent)


def _without_cycles(posts: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """The earliest post of a cycle cannot be answering a later one, so it loses its parent."""
    reached = np.unique(tops(posts, pl.lit(True)))
    circling = posts.select("id", "time", "parent_row").with_row_index("row")[reached].drop_nulls("parent_row")
    if circling.is_empty():
        return posts
    # Climbing ends within a cycle, and reaches each of its posts from another of them.
    parents = dict(circling.select("row", "parent_row").iter_rows())
    cuts = []
    for row in circling.sort("time", "id", nulls_last=True)["row"]:
        if row in parents:
            cuts.append(row)
        while row in parents:
            row = parents.pop(row)
    cut = pl.int_range(pl.len()).is_in(cuts)
    sentence = "{n} reply [cycle was|cycles were] broken at [its|their] earliest post, which now starts a thread."
    notes.add(sentence, posts.filter(cut)["id"].sort())
    return posts.with_columns(pl.when(~cut).then(pl.col("parent_id", "parent_row", "thread_id", "kind")))


def _note_gaps(posts: pl.DataFrame, notes: Notes) -> None:
    posts = posts.select("id", "kind", "parent_id", "parent_row")
    replies = posts.filter(_KIND == "reply")
    absent = _PARENT.is_not_null() & pl.col("parent_row").is_null()
    gaps = {
        "{n} [reply answers a post that is|replies answer posts that are] not in the export.": replies.filter(absent),
        "{n} [repost or quote passes on a post that is|reposts or quotes pass on posts that are] not in the export.": (
            posts.filter(absent, _KIND != "reply")
        ),
        "{n} [reply does not say which post it answers|replies do not say which post they answer]. "
        "Add a parent_id or thread_id column.": replies.filter(_PARENT.is_null()),
    }
    for sentence, rows in gaps.items():
        notes.add(sentence, rows["id"].bottom_k(3).sort(), rows.height)
    if replies["parent_id"].count() == 0:
        notes.say(
            "The export has no reply links, so the effectiveness of debunks cannot be measured from it. "
            "Collect the replies too, or name their column with --column parent_id=NAME."
        )
