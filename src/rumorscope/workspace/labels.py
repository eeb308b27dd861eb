"""People's labels: a log that only grows, and what it says now."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from rumorscope.debunking.sample import IN_ORDER, LEAST_CHECKED
from rumorscope.schema import LABELS
from rumorscope.sources.labels import deciding, stated
from rumorscope.warning.narratives import PREFIX
from rumorscope.workspace.database import Connection

ITEM = ["post_id", "claim_id"]
OPENING = 24
LOG = pl.Schema(
    {"id": pl.Int64(), "batch": pl.Int64(), **LABELS}
    | dict.fromkeys(("review_mode", "time", "opening", "opener"), pl.String())
    | dict.fromkeys(("imported", "population"), pl.Int64())
)
_MODE, _PROBABILITY = pl.col("review_mode"), pl.col("sampling_probability")
# A settlement is nobody's own vote, and there is one to an item.
_WHO = pl.when(_MODE.ne_missing("settled")).then(pl.col("reviewer").fill_null("")).alias("voter")
_VOTER = [*map(pl.col, ITEM), _WHO]
_LENGTHENED = re.compile(r"~[0-9a-f]{16}$")


@dataclass(frozen=True)
class Imported:
    new: int
    known: int
    """Those that the workspace had, or that their reviewer has changed in the app since."""
    blank: int


def log(db: Connection, post_id: str | None = None) -> pl.DataFrame:
    query = f"SELECT {', '.join(LOG)} FROM labels WHERE NOT undone"
    rows = db.execute(f"{query} AND post_id = ?", [post_id]) if post_id else db.execute(query)
    return pl.DataFrame(rows.fetchall(), LOG, orient="row")


def current(entries: pl.DataFrame) -> pl.DataFrame:
    """Each reviewer's last word on each item. An item that they met in the sample stays in it."""
    was_sampled = _MODE.eq_missing("sample").any().over(_VOTER)
    return entries.with_columns(
        pl.col("sampling_probability", "population").drop_nulls().last().over(_VOTER),
        review_mode=pl.when(was_sampled).then(pl.lit("sample")).otherwise(_MODE),
    ).filter(pl.col("batch") == pl.max("batch").over(_VOTER))


def record(db: Connection, label: Mapping[str, Any]) -> int:
    """Save a label from the app. It keeps what its reviewer said before and does not contradict."""
    own = current(log(db, label["post_id"])).filter(
        pl.col("claim_id").eq_missing(label["claim_id"]), reviewer=label["reviewer"]
    )
    stance, method = label["stance"], label["method"]
    if len(own) and (earlier := own.row(-1, named=True))["stance"] != "unrelated":
        stance = stance or earlier["stance"]
        method = method or (earlier["method"] if stance == earlier["stance"] else None)
    _insert(db, [{**label, "stance": stance, "method": method, "imported": 0}])
    return db.execute("SELECT last_insert_rowid()").fetchone()[0]


def undo(db: Connection, reviewer: str, label_id: int | None = None) -> dict | None:
    """Take back one of a reviewer's labels from the app, by default the last. What they said before holds again."""
    own = "reviewer = :reviewer AND NOT imported AND NOT undone AND id = coalesce(:id, id)"
    last = db.execute(
        f"SELECT {', '.join(LOG)} FROM labels WHERE {own} ORDER BY id DESC", {"reviewer": reviewer, "id": label_id}
    )
    if row := last.fetchone():
        db.execute("UPDATE labels SET undone = 1 WHERE id = ?", row[:1])
    return dict(zip(LOG, row, strict=True)) if row else None


def add(db: Connection, reviews: pl.DataFrame, posts: pl.DataFrame) -> Imported:
    """Take in a table of labels. The same table may come again with every run, and undoes nothing done in the app."""
    filled = stated(reviews.filter(_MODE.ne_missing("set_aside"))).with_columns(
        # The probabilities of the app's own sample follow from the posts, so they are worked out afresh.
        pl.when(_MODE.ne_missing("sample")).then(_PROBABILITY),
    )
    said = _votes(log(db)).with_columns(is_last=pl.col("batch") == pl.max("batch").over(*ITEM, "voter"))
    changed_in_app = (pl.col("is_last") & (pl.col("imported") == 0)).any().over(*ITEM, "voter")
    fresh = _votes(filled.with_columns(batch=0, imported=1)).join(
        said.filter(pl.col("is_last") | changed_in_app), [*ITEM, "voter", "votes"], how="anti", nulls_equal=True
    )
    new = filled.with_columns(_WHO).join(fresh, [*ITEM, "voter"], how="semi", nulls_equal=True).drop("voter")
    new = new.join(_openings(posts), "post_id", how="left", maintain_order="left")
    population = pl.when(_PROBABILITY.is_not_null()).then(len(posts))
    _insert(db, new.with_columns(imported=1, population=population).to_dicts())
    return Imported(len(new), len(filled) - len(new), len(reviews) - len(filled))


def follow_posts(db: Connection, posts: pl.DataFrame) -> None:
    """When a later export uses an id for another post, both get longer ids. The labels go with theirs."""
    entries, openings = log(db), _openings(posts)
    astray = entries.drop_nulls("opening").join(openings, "post_id", how="anti").select("post_id", "opening").unique()
    found = [
        (old, opening, new)
        for old, opening, new in astray.join(openings, "opening").iter_rows()
        if _LENGTHENED.sub("", old).rpartition(":")[2] == _LENGTHENED.sub("", new).rpartition(":")[2]
    ]
    moves = pl.DataFrame(found, ["old", "opening", "new"], orient="row").unique(["old", "opening"], keep="none")
    db.executemany("UPDATE labels SET post_id = :new WHERE post_id = :old AND opening = :opening", moves.to_dicts())


def standing(entries: pl.DataFrame, posts: pl.DataFrame, claim_ids: pl.Series) -> pl.DataFrame:
    """The current labels with their sampling probabilities, and why any is `set_aside` for these posts and claims."""
    labels = current(entries).join(_openings(posts), "post_id", how="left", suffix="_now", maintain_order="left")
    then, now = pl.col("opening"), pl.col("opening_now")
    votes = deciding(labels).group_by(opener="post_id", claim_id="claim_id").agg(pl.col("stance") == "unrelated")
    rejected = votes.filter(pl.col("stance").list.mean() > 0.5).select("opener", "claim_id", rejected=True)
    claim = pl.col("claim_id")
    is_claim = claim.is_in(claim_ids.implode()) if len(claim_ids) else claim.str.starts_with(PREFIX)
    reasons = {
        "their claim is no longer among the claims": ~is_claim,
        "their post's id now belongs to another text": ~now.str.starts_with(then) & ~then.str.starts_with(now),
        "their thread was found not to be about the claim": pl.col("rejected"),
    }
    # A sample of yesterday's posts says nothing of today's.
    is_outgrown = pl.col("population") < LEAST_CHECKED * len(posts)
    in_order = (_MODE.eq_missing("sample") | is_outgrown) & pl.col("stance").is_not_null()
    return labels.join(rejected, ["opener", "claim_id"], how="left", maintain_order="left").select(
        pl.exclude("opening_now", "rejected", "sampling_probability"),
        sampling_probability=pl.when(in_order).then(IN_ORDER).otherwise(_PROBABILITY),
        set_aside=pl.coalesce(pl.when(holds).then(pl.lit(reason)) for reason, holds in reasons.items()),
    )


def usable(labels: pl.DataFrame) -> pl.DataFrame:
    """`standing` labels as an analysis takes them."""
    return deciding(labels.filter(pl.col("set_aside").is_null()))


def without(items: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """The items that have none of these labels. One that names no claim holds for any."""
    items = items.join(labels, ITEM, how="anti", maintain_order="left")
    return items.join(labels.filter(pl.col("claim_id").is_null()), "post_id", how="anti", maintain_order="left")


def notes(labels: pl.DataFrame) -> Iterable[str]:
    aside = labels.drop_nulls("set_aside").group_by("set_aside").agg(pl.len(), pl.min("post_id")).sort("set_aside")
    for reason, count, post in aside.iter_rows():
        yield f"Labels kept but not used, because {reason}: {count:,}, such as that of post {post}."


def _openings(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.select(post_id="id", opening=pl.col("text").str.head(OPENING))


def _votes(entries: pl.DataFrame) -> pl.DataFrame:
    """What each voter said of each item in each batch, as one comparable text."""
    vote = pl.concat_str(
        pl.col("stance", "method", "sampling_probability").cast(pl.String).fill_null(""), separator=" "
    )
    return entries.group_by(*_VOTER, "batch", "imported").agg(votes=vote.sort().str.join(";"))


def _insert(db: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        batch = db.execute("SELECT coalesce(max(id), 0) + 1 FROM labels").fetchone()[0]
        names = list(rows[0])
        query = f"INSERT INTO labels (batch, {', '.join(names)}) VALUES ({batch}, :{', :'.join(names)})"
        db.executemany(query, rows)
