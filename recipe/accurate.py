"""Write the table that `accurate` is trained on: an hour's worth, with the rare labels and the real posts favoured.

python recipe/accurate.py DATA accurate.parquet
"""

import sys
from pathlib import Path

import corpora
import polars as pl
from labelled import hard_cases, labelled, second_round
from rumours import chatter, near_misses, partly_translated, repeats, rumoureval

from rumorscope.text import for_model

# The most rows of one stance, by corpus and context; for invented posts, by file.
CAPS = {
    "ma-twitter post": 850,
    "pheme post": 900,
    "pheme reply_to_rumor": 100,
    "pheme reply_to_debunk": 130,
    "weibo post": 220,
    "weibo reply_to_rumor": 650,
    "weibo reply_to_debunk": 550,
    "arabicfc post": 250,
    "timelines-ar post": 650,
    "authorities-ar post": 250,
    "minimal-pairs post": 450,
    "rejections-zh reply_to_debunk": 400,
}
INVENTED_CAP = 40
METHOD_CAP = 70
PER_THREAD = 60
DEV_CAP = 260
LONGEST = 420


def accurate(data: Path) -> pl.DataFrame:
    first = labelled(data)
    pairs = pl.concat([first, hard_cases(data, first), second_round(data, first)], how="diagonal_relaxed")
    invented, chinese = pl.col("corpus") == "synthetic", pl.col("file").str.contains("^(weibo|ced)")
    source = pl.when(invented).then("file").when(chinese).then(pl.lit("weibo")).otherwise("corpus")
    pairs = pairs.with_columns(
        pl.col("natural").fill_null(False),
        words=pl.col("text").map_elements(for_model, pl.String),
        group=pl.concat_str(source, "context", separator=" "),
    )
    pairs = pairs.filter(pl.col("words").str.len_chars().is_between(1, LONGEST))
    pairs = pairs.unique(["claim", "words", "context"], keep="first", maintain_order=True)
    pairs = pairs.sample(fraction=1, shuffle=True, seed=0)
    dev, place = pairs.filter(split="dev"), pl.int_range(pl.len())
    train = pairs.filter(split="train").join(dev.filter(context="post"), "words", how="anti", maintain_order="left")
    train = train.filter(pl.col("thread").is_null() | (place.over("thread") < PER_THREAD))
    train = train.filter(
        (place.over("group", "stance") < pl.col("group").replace_strict(CAPS, default=INVENTED_CAP))
        | (
            pl.col("method").is_not_null()
            & (place.over("group", "method") < METHOD_CAP)
            & (pl.col("context") == "post")
        )
    )
    known = first.filter(split="train")
    made = [near_misses(known).head(350), chatter(known).head(250), repeats(known).head(150)]
    replies = rumoureval(data).sample(fraction=1, shuffle=True, seed=0)
    replies = replies.filter(place.over("stance") < pl.col("stance").replace_strict({"comment": 700}, default=330))
    dev = dev.sort("natural", descending=True, maintain_order=True)
    dev = dev.filter(place.over("group") < pl.when(invented).then(DEV_CAP // 6).otherwise(DEV_CAP))
    ours = partly_translated(pl.concat([train, *made], how="diagonal_relaxed"))
    table = pl.concat([ours, replies, corpora.ans(data, "train"), dev], how="diagonal_relaxed")
    return table.filter(pl.col("text") != "").select("claim", "text", "context", "stance", "method", "split", "natural")


if __name__ == "__main__":
    accurate(Path(sys.argv[1])).write_parquet(sys.argv[2])
