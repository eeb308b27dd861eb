"""Write the second stage's table, of posts and replies about rumours; or, with the hard cases added, the third's.

python recipe/rumours.py DATA rumours.parquet [--hard]
"""

import random
import sys
from pathlib import Path

import corpora
import polars as pl
from labelled import DEV_EVENT, HERE, hard_cases, labelled
from sklearn.feature_extraction.text import TfidfVectorizer

from rumorscope.text import for_model, for_search

# Kept out of all training, so that a whole event remains to try the product on.
UNSEEN_EVENT = "ottawashooting"
TRANSLATED_SHARE = 0.25


def rumours(data: Path, *, hard: bool) -> pl.DataFrame:
    pairs = labelled(data)
    if hard:
        pairs = pl.concat([pairs, hard_cases(data, pairs)], how="diagonal")
    pairs = pairs.with_columns(words=pl.col("text").map_elements(for_model, pl.String))
    dev = pairs.filter(split="dev")
    train = pairs.filter(split="train").unique(["claim", "words", "context"], keep="first", maintain_order=True)
    train = train.join(dev.filter(context="post"), on="words", how="anti", maintain_order="left")
    ours = pl.concat([train, near_misses(train), chatter(train), repeats(train)], how="diagonal")
    public = [rumoureval(data), corpora.ans(data, "train").sample(1200, seed=0)]
    table = pl.concat([partly_translated(ours), *public, dev], how="diagonal").filter(pl.col("text") != "")
    return table.select("claim", "text", "context", "stance", "method", "split", pl.col("natural").fill_null(False))


def rumoureval(data: Path) -> pl.DataFrame:
    replies = pl.concat(corpora.rumoureval(data, split) for split in ("train", "dev")).filter(
        pl.col("context") != "post",
        pl.col("source_stance") != "deny",
        ~pl.col("event").is_in([UNSEEN_EVENT, DEV_EVENT]),
    )
    replies = replies.filter(pl.col("text").str.len_chars().is_between(10, 500))
    comments = replies.filter(stance="comment").sample(fraction=0.5, seed=0)
    return pl.concat([replies.filter(pl.col("stance") != "comment"), comments])


def near_misses(train: pl.DataFrame) -> pl.DataFrame:
    """Posts about one claim, paired with the claim of another story that shares most of their words."""
    posts = train.filter(pl.col("context") == "post", pl.col("stance") != "unrelated").sample(2200, seed=0)
    claims = train.unique("claim", keep="first", maintain_order=True)
    words = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), preprocessor=for_search, sublinear_tf=True)
    catalogue = words.fit_transform(claims["claim"])
    likeness = (words.transform(posts["text"]) @ catalogue.T).toarray()
    likeness[(words.transform(posts["claim"]) @ catalogue.T).toarray() > 0.2] = 0
    likeness[posts["story"].to_numpy()[:, None] == claims["story"].to_numpy()] = 0
    return posts.select(
        "text", "context", claim=claims["claim"].gather(likeness.argmax(axis=1)), stance=pl.lit("unrelated")
    )


def chatter(train: pl.DataFrame) -> pl.DataFrame:
    """Away from its thread, "so fake!" is about no claim."""
    replies = train.filter(pl.col("context") != "post").sample(1000, seed=0)
    others = train.filter(context="post").sample(1000, seed=1, shuffle=True)
    pairs = replies.select("text", claim=others["claim"], context=pl.lit("post"), stance=pl.lit("unrelated"))
    return pairs.filter(replies["story"] != others["story"])


def repeats(train: pl.DataFrame) -> pl.DataFrame:
    claims = train.select("claim").unique(maintain_order=True).sample(500, seed=0)
    return claims.with_columns(text="claim", context=pl.lit("post"), stance=pl.lit("support"))


def partly_translated(pairs: pl.DataFrame) -> pl.DataFrame:
    """A catalogue is often in another language than the posts."""
    translations, dice = dict(pl.read_ndjson(HERE / "translations.jsonl").rows()), random.Random(0)
    claims = [
        dice.choice(translations[claim]) if claim in translations and dice.random() < TRANSLATED_SHARE else claim
        for claim in pairs["claim"]
    ]
    return pairs.with_columns(claim=pl.Series(claims))


if __name__ == "__main__":
    rumours(Path(sys.argv[1]), hard="--hard" in sys.argv).write_parquet(sys.argv[2])
