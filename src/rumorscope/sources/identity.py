"""One row and one id for each post, whatever the order of the rows and however many files repeat it."""

import polars as pl

from rumorscope.sources import ids
from rumorscope.sources.drafts import COUNTS
from rumorscope.sources.notes import Notes

_CONTENT = ("text", "quoted_text", "time", "author", "author_id", "parent_id", "thread_id", "url", "scope")
_LINKS = ("parent_id", "thread_id")
_ID, _SCOPE = pl.col("id"), pl.col("scope")


def identified(drafts: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    scope = pl.concat_str("platform", "chat", separator=":", ignore_nulls=True).replace("", None)
    posts = _with_stand_ins(drafts.with_columns(scope=scope).with_row_index("order"))
    repeated = posts["id"].is_duplicated()
    if repeated.any():
        posts = pl.concat([posts.filter(~repeated), _merged(posts.filter(repeated), notes)], how="diagonal").sort(
            "order"
        )
    if posts["rounded_link"].any():
        posts = _with_rounded_links_mended(posts, notes)
    if posts["scope"].drop_nulls().n_unique() > 1:
        posts = _with_links_in_scope(posts)
    return _told_apart(posts, notes) if repeated.any() else posts


def _with_stand_ins(posts: pl.DataFrame) -> pl.DataFrame:
    lacking = posts["id"].is_null() | ids.is_coarse(posts["id"])
    if not lacking.any():
        return posts
    rows = posts.filter(lacking)
    stand_ins = rows.select(
        pl.concat_str("id", pl.lit(ids.digest(rows.select(_CONTENT))), separator="~", ignore_nulls=True)
    )
    return posts.with_columns(posts["id"].scatter(lacking.arg_true(), stand_ins.to_series()))


def _merged(rows: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """Rows with one id are one post if a platform issued the id, or if their text or their time agrees."""
    only_scope = pl.when(_SCOPE.drop_nulls().n_unique() == 1).then(_SCOPE.min()).over("id")
    same_moment = pl.col("time").is_not_null().all() & (pl.struct("time", "author").n_unique() == 1)
    words = pl.col("text").replace("", None)
    version = (
        pl.when(pl.col("rounded").any())
        .then(pl.concat_str("text", "author", pl.col("time").cast(pl.String), "parent_id", ignore_nulls=True))
        .when(pl.col("trusted").any() | same_moment)
        .then(pl.lit(""))
        .otherwise(words.fill_null(words.min()).fill_null(""))
    )
    rows = rows.with_columns(scope=_SCOPE.fill_null(only_scope)).with_columns(version=version.over("id", "scope"))
    keys = ["id", "scope", "version"]
    again = rows.filter(~pl.col("embedded")).filter(~pl.struct(keys).is_first_distinct())
    notes.add(
        "{n} [row repeats a post and was|rows repeat a post and were] merged with it.",
        again["id"].unique().sort(),
        again.height,
    )
    others = [name for name in rows.columns if name not in (*keys, *COUNTS, "order", "embedded")]
    # Counts only grow, so the largest is the latest. The rest comes from the fullest copy.
    return (
        rows.sort("embedded", -pl.col("text").str.len_bytes().cast(pl.Int64), *others, nulls_last=True)
        .group_by(keys)
        .agg(
            pl.col(others).drop_nulls().first(),
            pl.col(COUNTS).max(),
            pl.col("embedded").all(),
            pl.col("order").filter(pl.col("embedded") == pl.col("embedded").all()).min(),
        )
    )


def _with_rounded_links_mended(posts: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """A rounded link leads to the one post, if there is one, whose id has the same leading digits."""

    def leading(name: str) -> pl.Expr:
        digits = pl.col(name).str.extract(r"^([0-9]{16,})$")
        return digits.str.head(ids.SURE_DIGITS) + digits.str.len_bytes().cast(pl.String)

    targets = posts.select("id", leading=leading("id")).drop_nulls().unique("leading", keep="none")
    notes.add(
        "{n} [link to a parent or thread was|links to parents or threads were] rounded by a spreadsheet, "
        "and [was|were] followed only where one post fits. Import the id columns as text.",
        posts.filter("rounded_link")["id"],
    )
    for link in _LINKS:
        target = leading(link).replace_strict(targets["leading"], targets["id"], default=None, return_dtype=pl.String)
        posts = posts.with_columns(pl.when("rounded_link").then(target).fill_null(pl.col(link)).alias(link))
    return posts


def _with_links_in_scope(posts: pl.DataFrame) -> pl.DataFrame:
    """Message 5 of another chat is not the message 5 that a reply names."""
    targets = posts.select("id", "scope").unique("id", keep="none")
    for link in _LINKS:
        theirs = pl.col(link).replace_strict(targets["id"], targets["scope"], default=None, return_dtype=pl.String)
        elsewhere = (theirs != _SCOPE) & (pl.col("kind").fill_null("reply") == "reply")
        if link == "thread_id":
            elsewhere &= pl.col("parent_id").is_null()
        posts = posts.with_columns(pl.when(elsewhere).then(_SCOPE + ":" + pl.col(link)).otherwise(link).alias(link))
    return posts


def _told_apart(posts: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """Give new ids to different posts that share one, and follow each link that can mean only one of them."""
    shared = posts["id"].is_duplicated()
    if not shared.any():
        return posts
    parent, thread = pl.col("parent_id"), pl.col("thread_id")
    starts_thread = parent.is_null() & (thread.fill_null(_ID) == _ID) & pl.col("kind").ne_missing("reply")
    # Where rows name only their thread, comment 2 may stand under post 2 of another file by chance.
    only_threads = parent.is_null().all() & thread.is_not_null().all() & (thread != _ID).any()
    only_threads &= pl.col("kind").is_null().all()
    has_roots = (starts_thread.any() & ~only_threads).over("file")
    posts = posts.with_columns(has_roots=has_roots, starts_thread=starts_thread & has_roots)
    twins = posts.filter(shared)
    prefix = pl.when(_SCOPE.n_unique().over("id") > 1).then(_SCOPE + ":")
    suffix = pl.when(pl.len().over("id", "scope") > 1).then("~" + pl.lit(ids.digest(twins.select("version"))))
    twins = twins.with_columns(new=pl.concat_str(prefix, "id", suffix, ignore_nulls=True))
    notes.add("{n} different posts share their ids. They were kept apart under longer ids.", twins["new"].sort())
    # A file of nothing but replies answers the posts of other files.
    rooted = twins.filter("has_roots")
    for link in _LINKS:
        found = [_only(posts, link, twins, "scope"), _only(posts, link, rooted, "file"), _only(posts, link, rooted)]
        posts = posts.with_columns(pl.coalesce(*map(pl.lit, found), link).alias(link))
    posts = posts.with_columns(posts["id"].scatter(shared.arg_true(), twins["new"]))
    return posts.with_columns(thread_id=pl.when(~pl.col("starts_thread")).then("thread_id"))


def _only(posts: pl.DataFrame, link: str, candidates: pl.DataFrame, *within: str) -> pl.Series:
    """For each post, the new id of the one candidate that its link can mean."""
    unique = candidates.select("id", *within, "new").unique(["id", *within], keep="none")
    return posts.select(*within, id=link).join(unique, on=["id", *within], how="left", maintain_order="left")["new"]
