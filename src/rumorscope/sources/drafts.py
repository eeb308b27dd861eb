"""One table's fields, from text to the schema's types. A draft may still repeat a post or link to none."""

import polars as pl

from rumorscope.schema import KINDS, POSTS
from rumorscope.sources import cells, ids, vocabulary
from rumorscope.sources.notes import Notes
from rumorscope.sources.table import Table
from rumorscope.sources.times import Clock, read_times

COUNTS = [name for name, dtype in POSTS.items() if dtype == pl.Int64]
_WORDS = vocabulary.load("words")


def draft(table: Table, fields: pl.DataFrame, clock: Clock, notes: Notes, *, trusted: bool) -> pl.DataFrame:
    """The schema's columns, with what identity.py needs. Ids are `trusted` where a platform issued them."""
    fields = fields.with_columns(_ids(table, fields, notes, trusted)).with_columns(text=_text())
    is_total = pl.col("id").str.to_lowercase().is_in(_WORDS["totals"]) & pl.col("time").is_null()
    empty = fields.select((pl.col("text") == "") & is_total.fill_null(True)).to_series()
    table.note(notes, "{n} [row holds|rows hold] no post and [was|were] skipped.", empty)
    if empty.any():
        table, fields = table.filter(~empty), fields.filter(~empty)
    platforms = vocabulary.meanings("words", "platforms")
    fields = fields.with_columns(
        *(_counts(table, fields[name], notes) for name in COUNTS),
        *(cells.flags(fields[name]) for name in ("author_verified", "is_reply", "is_repost", "is_quote")),
        *read_times(table, [fields["time"], fields["author_created"]], clock, notes),
        kind=_kinds(table, fields["kind"], notes),
        platform=cells.translated(fields["platform"], lambda name: platforms.get(vocabulary.key(name), name.lower())),
    )
    is_other = (pl.col("is_reply") | pl.col("is_repost")).fill_null(False)
    return fields.with_columns(
        author=cells.composed(pl.col("author")).str.strip_chars_start("@"),
        # A reply or a repost may carry a quote, which is then not its parent.
        parent_id=pl.coalesce("repost_of", "parent_id", pl.when(~is_other).then("quote_of")),
        kind=_kind(),
    ).select(*POSTS, "chat", "rounded", "rounded_link", file=pl.lit(table.name), trusted=pl.lit(trusted))


def _text() -> pl.Expr:
    title = pl.when(~pl.col("text").fill_null("").str.starts_with(pl.col("title"))).then("title")
    text = pl.concat_str(title, "text", separator="\n", ignore_nulls=True).fill_null("")
    return cells.composed(text).str.strip_chars(cells.PADDING)


def _ids(table: Table, fields: pl.DataFrame, notes: Notes, trusted: bool) -> pl.DataFrame:
    links = ("parent_id", "repost_of", "quote_of", "thread_id")
    tidy = {
        name: ids.tidied(fields[name].set(cells.is_missing(fields[name]), None)) for name in ("id", "author_id", *links)
    }
    for name in links if trusted else ("repost_of", "quote_of"):
        tidy[name] = tidy[name].replace(_WORDS["no_parent"], None)
    rounded = ids.is_rounded(fields["id"], tidy["id"])
    if rounded.any():
        whole = ids.rebuilt(tidy["id"].set(~rounded, None), fields["url"], fields["bid"])
        sentence = "{n} [id was|ids were] rounded by a spreadsheet, and rebuilt from the address or short id."
        table.note(notes, sentence, (whole != tidy["id"]).fill_null(False), fields["id"])
        tidy["id"], rounded = whole.fill_null(tidy["id"]), rounded & whole.is_null()
        sentence = (
            "{n} [id was|ids were] rounded by a spreadsheet. Different posts were kept apart, but replies may have "
            "lost their parents. Use the original export, or import the id columns as text."
        )
        table.note(notes, sentence, rounded, fields["id"])
    rounded_link = pl.any_horizontal(pl.lit(ids.is_rounded(fields[name], tidy[name])) for name in links)
    return pl.DataFrame(tidy).with_columns(rounded=rounded, rounded_link=rounded_link)


def _counts(table: Table, text: pl.Series, notes: Notes) -> pl.Series:
    counts = cells.counts(text)
    if counts.null_count() > text.null_count():
        unread = counts.is_null() & ~cells.is_missing(text)
        table.note(notes, "{n} [count was|counts were] not understood and left empty.", unread, text)
    return counts


def _kinds(table: Table, text: pl.Series, notes: Notes) -> pl.Series:
    words = vocabulary.meanings("words", "kinds")
    kinds = cells.translated(text, lambda word: words.get(vocabulary.key(word)))
    sentence = f"{{n}} [row has|rows have] a kind other than {', '.join(KINDS)}, so the links decided it."
    table.note(notes, sentence, kinds.is_null() & ~cells.is_missing(text), text)
    return kinds


def _kind() -> pl.Expr:
    """Null for a row with nothing but a parent or a thread, which threads.py settles."""
    return (
        pl.when(pl.col("repost_of").is_not_null())
        .then(pl.lit("repost"))
        .when(pl.col("kind").is_not_null())
        .then("kind")
        .when("is_repost")
        .then(pl.lit("repost"))
        .when("is_reply")
        .then(pl.lit("reply"))
        .when(pl.col("quote_of").is_not_null() & pl.col("parent_id").is_not_null())
        .then(pl.lit("reply"))
        .when(pl.col("quote_of").is_not_null() | pl.col("is_quote"))
        .then(pl.lit("quote"))
    )
