"""What some tools' tables need beyond new column names. Each repair takes and returns `layouts.FIELDS` as text."""

from collections.abc import Callable

import polars as pl

from rumorscope.sources import meltwater
from rumorscope.sources.notes import Notes

_TEXT = pl.col("text")
_STATUS = r"/status(?:es)?/(\d+)"
_WEIBO_CAP = "1000000"


def _unescaped(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many({"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'"})


def _twarc(fields: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    return fields.with_columns(text=_unescaped(_TEXT.str.replace_all("\\n", "\n", literal=True)))


def _4cat(fields: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """4CAT writes -1 for a count that it lacks, and its DMI-TCAT source calls every post a reply."""
    return fields.with_columns(
        pl.col("likes", "reposts", "replies").replace("-1", None),
        is_reply=pl.when(pl.col("thread_id") != pl.col("id")).then("is_reply"),
    )


def _minet(fields: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """minet writes a quoted post into the text, as « name: words — address »."""
    parts = _TEXT.str.extract_groups(r"(?s)^(?<own>.*?)« [\w.@-]+: (?<quoted>.*) — https?://\S+ »(?<after>.*)$").struct
    own = pl.concat_str(parts["own"], parts["after"])
    return fields.with_columns(text=own.fill_null(_TEXT), quoted_text=parts["quoted"])


def _weibo(fields: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    capped = fields.filter(pl.any_horizontal(pl.col("reposts", "replies") == _WEIBO_CAP))["id"].drop_nulls().unique()
    notes.add("{n} Weibo [post shows|posts show] a count of 1,000,000, where Weibo stops counting.", capped.sort())
    text = _TEXT.str.replace_all(r"<br ?/?>", "\n").str.replace_all(r"""<img [^>]*?alt=["']?(\[[^\]]*\])[^>]*>""", "$1")
    fields = fields.with_columns(text=_unescaped(text.str.replace_all(r"</?(?:a|span|img)\b[^>]*>", "")))
    # weiboSpider puts a repost's comment and its original into one cell.
    parts = _TEXT.str.extract_groups(
        r"(?s)^(?:转发理由:)?(?<own>.*?)(?:\s*原始用户: [^\n]*?)?\s*转发内容: (?<quoted>.*)$"
    ).struct
    return fields.with_columns(
        text=parts["own"].fill_null(_TEXT),
        quoted_text=parts["quoted"].fill_null(pl.col("quoted_text")),
        kind=pl.when(parts["quoted"].is_not_null()).then(pl.lit("quote")).otherwise("kind"),
    )


def _reddit(fields: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """Comments and submissions are numbered apart, so an id gets the prefix that references to it carry."""
    gone = _TEXT.is_in(["[deleted]", "[removed]"])
    notes.add("{n} Reddit [text was|texts were] deleted before collection.", fields.filter(gone)["id"].drop_nulls())
    prefix = pl.when(pl.col("title").is_null()).then(pl.lit("t1_")).otherwise(pl.lit("t3_"))
    thread = pl.col("thread_id").str.replace(r"^(?:t3_)?", "t3_")
    bare_parent = pl.when("t3_" + pl.col("parent_id") == thread).then(thread).otherwise("t1_" + pl.col("parent_id"))
    return fields.with_columns(
        id=prefix + pl.col("id").str.replace(r"^t[13]_", ""),
        parent_id=pl.when(pl.col("parent_id").str.contains(r"^t[13]_")).then("parent_id").otherwise(bare_parent),
        thread_id=thread,
        title=_unescaped(pl.col("title")),
        text=pl.when(~gone).then(_unescaped(_TEXT)),
        author=pl.col("author").replace("[deleted]", None),
        url=pl.col("url").str.replace("^/", "https://www.reddit.com/"),
    )


def _crowdtangle(fields: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    return fields.with_columns(
        text=pl.concat_str("text", "excerpt", separator="\n", ignore_nulls=True),
        platform=pl.col("url").str.extract(r"(facebook|instagram|reddit)\.com"),
    )


def _brandwatch(fields: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """Links between posts on X are addresses, so such posts go by the id in their own address."""
    return fields.with_columns(
        pl.col("parent_id", "repost_of").str.extract(_STATUS),
        id=pl.col("url").str.extract(_STATUS).fill_null(pl.col("id")),
    )


REPAIRS: dict[str, Callable[[pl.DataFrame, Notes], pl.DataFrame]] = {
    "twarc": _twarc,
    "4cat": _4cat,
    "minet": _minet,
    "weibo": _weibo,
    "reddit": _reddit,
    "crowdtangle": _crowdtangle,
    "brandwatch": _brandwatch,
    "meltwater": meltwater.repair,
}
