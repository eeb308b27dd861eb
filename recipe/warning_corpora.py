"""CED, PHEME and ma-twitter as labelled stories. Each function takes the folder that holds them."""

import html
import json
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from rumorscope.schema import POSTS, TIME

TWITTER_TIME = "%a %b %d %H:%M:%S %z %Y"
SNOWFLAKES_FROM, SNOWFLAKE_EPOCH = 30_000_000_000, 1288834974657


def _json(path: Path):
    return json.loads(path.read_bytes())


def _as_posts(table: pl.DataFrame) -> pl.DataFrame:
    """With the columns of an export, and story, event and rumor."""
    absent = {name: pl.lit(None, kind) for name, kind in POSTS.items() if name not in table}
    return table.with_columns(**absent).cast(dict(POSTS)).unique(["story", "id"], keep="first", maintain_order=True)


def ced(data: Path) -> pl.DataFrame:
    """Without the 87 sources that lack a profile, all rumours, and without the final counts of reposts."""
    sources, reposts = [], []
    for path in sorted(data.glob("ced/CED_Dataset/*-repost/*.json")):
        source, story = _json(path.parents[1] / "original-microblog" / path.name), path.stem
        if not isinstance(user := source["user"], dict):
            continue
        sources.append(
            {
                "story": story,
                "rumor": path.parent.name == "rumor-repost",
                "id": story.split("_")[1],
                "text": source["text"],
                "time": datetime.fromtimestamp(source["time"], UTC),
                "author_followers": user["followers"],
                "author_following": user["friends"],
                "author_posts": user["messages"],
                "author_verified": user["verified"],
                "author_created": datetime.fromtimestamp(user["time"], UTC),
                "author_description": "yes" * user["description"],
                "author_location": user["location"],
            }
        )
        reposts += [(story, post["mid"], post["parent"], post["text"], post["date"]) for post in _json(path)]
    first = pl.DataFrame(sources).with_columns(kind=pl.lit("post"), thread_id="id")
    later = pl.DataFrame(reposts, ["story", "id", "parent_id", "text", "time"], orient="row")
    later = later.join(first.select("story", "rumor", "thread_id"), "story").with_columns(
        pl.col("parent_id").replace("", None).fill_null(pl.col("thread_id")),
        (pl.col("time") + "+0800").str.to_datetime("%F %T%z", strict=False).cast(TIME),
        kind=pl.when(pl.col("text") == "").then(pl.lit("repost")).otherwise(pl.lit("reply")),
    )
    return _as_posts(pl.concat([first, later.drop_nulls("time")], how="diagonal").with_columns(event="story"))


def pheme(data: Path) -> pl.DataFrame:
    rows = []
    for source in sorted(data.glob("pheme5/*/*/*/*/source-tweet/*.json")):
        for path in [source, *sorted(source.parents[1].glob("reactions/*.json"))]:
            tweet = _json(path)
            user, links = tweet["user"], {url["url"]: url["expanded_url"] for url in tweet["entities"]["urls"]}
            text = html.unescape(tweet["text"])
            for short, long in links.items():
                text = text.replace(short, long or short)
            rows.append(
                {
                    "story": source.stem,
                    "event": source.parents[3].name,
                    "rumor": source.parents[2].name == "rumours",
                    "id": path.stem,
                    "text": text,
                    "time": tweet["created_at"],
                    "kind": "post" if path == source else "reply",
                    "parent_id": None if path == source else str(tweet["in_reply_to_status_id"] or source.stem),
                    "thread_id": source.stem,
                    "author_followers": user["followers_count"],
                    "author_following": user["friends_count"],
                    "author_posts": user["statuses_count"],
                    "author_verified": user["verified"],
                    "author_created": user["created_at"],
                    "author_description": user["description"] or "",
                    "author_location": user["location"] or "",
                }
            )
    table = pl.DataFrame(rows, infer_schema_length=None)
    return _as_posts(table.with_columns(pl.col("time", "author_created").str.to_datetime(TWITTER_TIME)))


def ma_twitter(data: Path) -> pl.DataFrame:
    """The E events alone, since every other is a non-rumour of other years. Tweets that name Snopes are removed."""
    rows = []
    for line in (data / "ma-twitter/rumor/twitter_label.txt").read_text().splitlines():
        label, story = (field.split(":")[1] for field in line.split("\t")[:2])
        path = data / f"ma-twitter/Data/TwitterData/tweets/{story}.json"
        if story.startswith("E") and story[1:].isdigit() and path.exists():
            rows += [(story, label == "1", tweet, *rest) for tweet, rest in _json(path).items() if rest[1]]
    table = pl.DataFrame(rows, ["story", "rumor", "id", "shown", "text"], orient="row")
    number = pl.col("id").cast(pl.Int64)
    from_id = pl.when(number > SNOWFLAKES_FROM).then(pl.from_epoch(number // 2**22 + SNOWFLAKE_EPOCH, "ms").cast(TIME))
    shown = pl.col("shown").str.extract(r"^(.* \d{4})\b").str.to_datetime("%I:%M %p - %d %b %Y", strict=False)
    pacific = shown.dt.replace_time_zone("America/Los_Angeles", ambiguous="earliest", non_existent="null")
    table = table.with_columns(
        time=pl.coalesce(from_id, pacific.dt.convert_time_zone("UTC")),
        kind=pl.lit("post"),
        thread_id="id",
        event="story",
    )
    return _as_posts(table.filter(~pl.col("text").str.contains("(?i)snopes")).drop_nulls("time").drop("shown"))


CORPORA = {"ced": ced, "pheme": pheme, "ma-twitter": ma_twitter}
