"""A writer's own words apart from those that they pass on, and the original's words for a bare repost."""

import polars as pl

from rumorscope.sources import vocabulary
from rumorscope.sources.notes import Notes
from rumorscope.sources.threads import tops

_TEXT, _QUOTED, _KIND = pl.col("text"), pl.col("quoted_text"), pl.col("kind")
_RETWEET = r"^RT @\w+: ?"
_CHAIN = r"(?s)//\s?@.*"
_STUB = rf"(?i)^(?:{'|'.join(vocabulary.load('words')['repost_stubs'])})[。.]?$"
_COMPARED_CHARACTERS = 20


def separated(posts: pl.DataFrame) -> pl.DataFrame:
    """Move Weibo's `//@` chains and lines quoted with `>` to quoted_text, and recognise reposts by their text."""
    is_retweet = _TEXT.str.contains(_RETWEET) & (_KIND.fill_null("repost") == "repost")
    # Outside Reddit, a line may well start with ">90%".
    on_reddit = pl.col("platform").eq_missing("reddit")
    marker = {True: r"(?m)^>.*\n?", False: r"(?m)^>+ .*\n?"}
    posts = posts.with_columns(
        is_retweet=is_retweet,
        text=pl.when(is_retweet).then(_TEXT.str.replace(_RETWEET, "")).otherwise(_TEXT),
        kind=pl.when(is_retweet).then(pl.lit("repost")).otherwise(_KIND),
    ).with_columns(chain=_TEXT.str.extract(_CHAIN, 0), text=_TEXT.str.replace(_CHAIN, ""))
    for reddit, pattern in marker.items():
        quotes = posts.select((on_reddit == reddit) & _TEXT.str.contains(pattern)).to_series()
        if quotes.any():
            lines = _TEXT.str.extract_all(pattern).list.join("").str.replace_all(r"(?m)^>+ ?", "").str.strip_chars()
            posts = posts.with_columns(
                text=pl.when(quotes).then(_TEXT.str.replace_all(pattern, "")).otherwise(_TEXT),
                quoted_text=pl.when(quotes).then(_joined(lines, _QUOTED)).otherwise(_QUOTED),
            )
    posts = posts.with_columns(_TEXT.str.strip_chars())
    has_chain, is_stub = pl.col("chain").is_not_null(), _TEXT.str.contains(_STUB)
    silent_quote = _KIND.eq_missing("quote") & pl.col("platform").eq_missing("weibo")
    is_bare = _KIND.ne_missing("reply") & (is_stub | ((_TEXT == "") & (has_chain | silent_quote)))
    adds_words = has_chain & ~pl.col("is_retweet") & _KIND.ne_missing("reply")
    adds_words &= _KIND.is_not_null() | pl.coalesce("parent_id", "thread_id").is_null()
    passed_on = pl.coalesce(
        _QUOTED, pl.col("chain").str.replace(r"(?s)^.*//\s?@[^:：]*[:：]?", "").str.strip_chars(), pl.lit("")
    )
    return posts.with_columns(
        kind=pl.when(is_bare).then(pl.lit("repost")).when(adds_words).then(pl.lit("quote")).otherwise(_KIND),
        text=pl.when(is_bare).then(passed_on).otherwise(_TEXT),
        quoted_text=pl.when(is_bare).then("chain").otherwise(_joined(pl.col("chain"), _QUOTED)),
        surely_bare=is_bare | pl.col("is_retweet") | pl.col("trusted"),
    ).drop("chain", "is_retweet")


def with_reposts_checked(posts: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """A row that a plain table calls a repost is a quote if its words are not the original's."""
    claimed = (_KIND == "repost") & ~pl.col("surely_bare") & (_TEXT != "")
    if not posts.select(claimed.any()).item():
        return posts
    written = posts.select("id", "text").filter(_TEXT != "")
    original = pl.col("parent_id").replace_strict(written["id"], written["text"], default=None)
    opening = _TEXT.str.strip_chars_end("….").str.head(_COMPARED_CHARACTERS)
    copied = original.str.contains(opening, literal=True) | _TEXT.str.ends_with(original)
    differs = posts.select((claimed & ~copied).fill_null(False)).to_series()
    sentence = "{n} [repost has|reposts have] other words than the original, and [is a quote|are quotes] here."
    notes.add(sentence, posts["id"].filter(differs).sort())
    return posts.with_columns(kind=pl.when(differs).then(pl.lit("quote")).otherwise(_KIND))


def with_originals(posts: pl.DataFrame) -> pl.DataFrame:
    """Give reposts their original's whole text, and quotes the text that they quote."""
    is_repost = _KIND == "repost"
    original = _TEXT.gather(pl.Series(tops(posts, is_repost))).replace("", None)
    posts = posts.with_columns(text=original.fill_null(_TEXT))
    quoted = pl.when(_KIND == "quote").then(_TEXT.gather("parent_row").replace("", None))
    # X shows the original's counts on each of its reposts.
    borrowed = is_repost & pl.col("trusted") & pl.col("platform").eq_missing("x")
    return posts.with_columns(
        pl.when(~borrowed).then(pl.col("likes", "reposts", "replies")),
        quoted_text=_QUOTED.fill_null(quoted),
    )


def _joined(first: pl.Expr, second: pl.Expr) -> pl.Expr:
    return pl.concat_str(first, second, separator="\n", ignore_nulls=True).replace("", None)
