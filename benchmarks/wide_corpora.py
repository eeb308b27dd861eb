"""The real posts that the wide benchmark draws on, and which of them the stance models have met."""

import json
import sys
from pathlib import Path

import polars as pl

RECIPE = Path(__file__).parents[1] / "recipe"
sys.path.append(str(RECIPE))
import corpora  # noqa: E402
import warning_corpora  # noqa: E402

EXPORT = ["id", "text", "time", "author", "parent_id", "thread_id", "kind"]


def training_labels(data: Path) -> pl.DataFrame:
    """thread, id and claim of every real post that a model was trained or tuned on."""
    tables = [pl.read_csv(path, infer_schema=False) for path in sorted(RECIPE.glob("*/*.csv"))]
    tables += [model_labelled(data, f"{name}.train") for name in ("tweets", "weibo")]
    return pl.concat(table.select("thread", "id", "claim") for table in tables).with_columns(
        pl.col("thread").str.split("/").list.first()
    )


def model_labelled(data: Path, name: str) -> pl.DataFrame:
    return pl.read_ndjson(data / f"labels/{name}.jsonl", infer_schema_length=None)


def real_posts(data: Path) -> pl.DataFrame:
    """An export's columns, and corpus, story, rumor and is_seen. Posts with a training label are left out.

    A story is seen if another of its posts has such a label.
    """
    author = pl.when(kind="post").then(pl.col("story").str.split("_").list.last())
    tables = {
        "ced": warning_corpora.ced(data).with_columns(author=author),
        "pheme": warning_corpora.pheme(data),
        "ma-twitter": _ma_twitter(data),
    }
    posts = pl.concat(
        (table.with_columns(corpus=pl.lit(name)) for name, table in tables.items()), how="diagonal_relaxed"
    ).select(*EXPORT, "corpus", "story", "rumor")
    labels = training_labels(data)
    posts = posts.join(labels, "id", how="anti", maintain_order="left").unique("id", keep="first", maintain_order=True)
    return posts.with_columns(is_seen=pl.col("story").is_in(labels["thread"].implode()))


def _ma_twitter(data: Path) -> pl.DataFrame:
    """Every event, whereas the warning model's recipe takes only some."""
    rows = [
        (path.stem, tweet, shown, text)
        for path in sorted(data.glob("ma-twitter/Data/TwitterData/tweets/*.json"))
        for tweet, (shown, text) in json.loads(path.read_bytes()).items()
        if text
    ]
    time = pl.col("time").str.extract(r"^(.* \d{4})\b")
    return pl.DataFrame(rows, ["story", "id", "time", "text"], orient="row").with_columns(
        time.str.to_datetime("%I:%M %p - %d %b %Y", time_zone="UTC", strict=False), kind=pl.lit("post"), thread_id="id"
    )


def test_posts(data: Path) -> pl.DataFrame:
    """The stance test sets as one export, with each post's set, claim and stance."""
    tweets = model_labelled(data, "tweets.test").with_columns(set=pl.lit("Tweets"), thread_id="id")
    first = pl.col("id").filter(context="post").first().over("thread")
    weibo = model_labelled(data, "weibo.test").with_columns(set=pl.lit("Weibo"), thread_id=pl.coalesce(first, "thread"))
    # Where the corpus gives only the replies, the claim's wording stands in for the post, and is not scored.
    absent = weibo.filter(pl.col("thread_id") == pl.col("thread")).join(
        weibo, left_on="thread", right_on="id", how="anti"
    )
    absent = absent.unique("thread", keep="first", maintain_order=True).select(
        "thread_id", "claim", id="thread", text="claim", context=pl.lit("post")
    )
    parents = {
        reply: parent
        for path in data.glob("rumoureval2019/data/rumoureval-2019-test-data/**/structure.json")
        for reply, parent in _parents(json.loads(path.read_bytes()))
    }
    threads = corpora.rumoureval(data, "test").filter(pl.col("claim") != "")
    threads = threads.with_columns(
        set=pl.lit("RumourEval 2019"), thread_id="thread", parent_id=pl.col("id").replace_strict(parents, default=None)
    )
    is_reply = pl.col("context") != "post"
    return pl.concat([tweets, absent, weibo, threads], how="diagonal").select(
        *("id", "text", "thread_id", "set", "claim", "stance"),
        parent_id=pl.when(is_reply).then(pl.coalesce("parent_id", "thread_id")),
        kind=pl.when(is_reply).then(pl.lit("reply")).otherwise(pl.lit("post")),
    )


def _parents(tree: dict | list, parent: str | None = None):
    for post, below in dict(tree).items():
        yield post, parent
        yield from _parents(below, post)


def articles(data: Path) -> pl.DataFrame:
    """FakeHealth's press releases, and then its news stories, on which the credibility model was fitted."""
    pages = [
        {"id": path.stem} | {name: page.get(name) for name in ("title", "text", "url")}
        for path in sorted(data.glob("fakehealth/dataset/content/Health*/*.json"))
        for page in [json.loads(path.read_bytes())]
    ]
    return pl.DataFrame(pages).filter(pl.col("text") != "")
