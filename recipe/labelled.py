"""The model-labelled and model-written pairs, joined to their texts and split by story."""

from pathlib import Path

import corpora
import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rumorscope.retrieval.stories import stories

HERE = Path(__file__).parent
DEV_SHARE = 0.15
DEV_EVENT = "germanwings-crash"
# CED threads: a retelling of a story in weibo.test, and two sexual rumours about minors.
LEFT_OUT = "^(1692|1708|2534)_"


def labelled(data: Path) -> pl.DataFrame:
    """All pairs, with `story` and `split` (train or dev)."""
    files = [data / "labels/weibo.train.jsonl", data / "labels/tweets.train.jsonl"]
    pairs = _read(data, [*files, *sorted(HERE.glob("written/*")), *sorted(HERE.glob("labels/*"))])
    pairs = pairs.filter(~pl.col("thread").str.contains(LEFT_OUT).fill_null(False))
    story = _stories(pairs)
    return pairs.with_columns(story=story).with_columns(split=_side(), natural=pl.col("sample").eq_missing("random"))


def second_round(data: Path, pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs in more/. Those on a story of `pairs` take its side, and new stories are split in the same way."""
    more = _read(data, sorted(HERE.glob("more/*")))
    more = more.filter(~pl.col("thread").str.contains(LEFT_OUT).fill_null(False))
    threads = pairs.filter(pl.col("stance") != "unrelated").drop_nulls("thread")
    for known, key in ((pairs, "claim"), (threads, "thread")):
        sides = known.group_by(key).agg(pl.min("split").alias(f"by_{key}"))
        more = more.join(sides, key, how="left", maintain_order="left")
    by_event = pl.when(pl.col("event").is_not_null()).then(_side())
    return more.with_columns(story=stories(more["claim"].to_list())).with_columns(
        split=pl.coalesce(by_event, pl.min_horizontal("by_claim", "by_thread"), _side())
    )


def _side() -> pl.Expr:
    """A story's side hangs on its own first claim, so that adding stories moves none."""
    first_claim = pl.col("claim").min().over("story").map_elements(lambda claim: sum(claim.encode()) % 100, pl.Int64)
    is_dev = (pl.col("event") == DEV_EVENT).fill_null(first_claim < 100 * DEV_SHARE)
    return pl.when(is_dev).then(pl.lit("dev")).otherwise(pl.lit("train"))


def hard_cases(data: Path, pairs: pl.DataFrame) -> pl.DataFrame:
    """Pairs of the kinds that the model gets wrong most, all on training stories or on new ones."""
    hard = _read(data, sorted(HERE.glob("hard/*")))
    hard = hard.join(pairs.select("claim", "story").unique(), "claim", how="left", maintain_order="left")
    return hard.with_columns(
        pl.col("story").fill_null(-pl.col("claim").rank("dense").cast(pl.Int32)), split=pl.lit("train")
    )


def invented(data: Path, folder: str) -> pl.DataFrame:
    """The pairs in a folder of stories that no other has, split by story."""
    pairs = _read(data, sorted(HERE.glob(f"{folder}/*")))
    pairs = pairs.with_columns(story=stories(pairs["claim"].to_list()), event=pl.lit(None, pl.String))
    return pairs.with_columns(split=_side())


def _read(data: Path, paths: list[Path]) -> pl.DataFrame:
    tables = {path: _with_texts(data, path) if path.suffix == ".csv" else _whole(path) for path in paths}
    return pl.concat([table.with_columns(file=pl.lit(path.stem)) for path, table in tables.items()], how="diagonal")


def _whole(path: Path) -> pl.DataFrame:
    table = pl.read_ndjson(path, infer_schema_length=None)
    return table.with_columns(pl.col("method").list.join("+").replace("", None))


def _with_texts(data: Path, path: Path) -> pl.DataFrame:
    corpus = path.name.split(".")[0]
    labels = pl.read_csv(path, infer_schema=False).with_columns(corpus=pl.lit(corpus))
    texts = {post: text for thread in labels["thread"].unique() for post, text in corpora.texts(data, corpus, thread)}
    if corpus == "arabicfc":  # Its claims are the corpus's words too.
        claims = {thread: corpora.arabicfc_item(data, thread)["claim"] for thread in labels["thread"].unique()}
        labels = labels.with_columns(claim=pl.col("thread").replace_strict(claims))
    return labels.with_columns(text=pl.Series([texts[post] for post in labels["id"]]))


def _stories(pairs: pl.DataFrame) -> np.ndarray:
    """Claims are one story when their words are alike, or when one thread is about both."""
    worded = pairs.with_columns(wording=stories(pairs["claim"].to_list()))
    links = worded.filter(pl.col("stance") != "unrelated", pl.col("thread").is_not_null()).select(
        "wording", other=pl.col("wording").min().over(pl.col("thread").str.split("/").list.first())
    )
    size = worded["wording"].max() + 1
    graph = coo_array((np.ones(len(links)), (links["wording"], links["other"])), shape=(size, size))
    return connected_components(graph, directed=False)[1][worded["wording"]]
