"""Write the table that the pruned `fast` learns: every labelled pair, and unlabelled ones for `accurate` to teach.

python recipe/student.py DATA student.parquet
"""

import random
import re
import sys
from pathlib import Path

import corpora
import numpy as np
import polars as pl
from labelled import hard_cases, invented, labelled, second_round
from rumours import chatter, near_misses, partly_translated, repeats, rumoureval
from sklearn.feature_extraction.text import TfidfVectorizer

from rumorscope.text import for_model, for_search

LONGEST = 420
INFERENCE_PAIRS = 3000
TAUGHT = 1500
NUMBER = re.compile(r"(?<![\d.,])[1-9]\d*")
NAME = re.compile(r"\b[a-z]+ ([A-Z][a-z]{3,})\b(?! [A-Z])")


def student(data: Path) -> pl.DataFrame:
    first = labelled(data)
    parts = [first, hard_cases(data, first), second_round(data, first), invented(data, "contrasts")]
    pairs = pl.concat(parts, how="diagonal_relaxed").with_columns(
        words=pl.col("text").map_elements(for_model, pl.String)
    )
    pairs = pairs.unique(["claim", "words", "context"], keep="first", maintain_order=True)
    dev, known = pairs.filter(split="dev"), first.filter(split="train")
    train = pairs.filter(split="train").join(dev.filter(context="post"), "words", how="anti", maintain_order="left")
    made = [near_misses(known).head(1200), chatter(known).head(600), repeats(known), altered(train)]
    again = train.filter(pl.col("file").str.contains("^(contrasts|minimal-pairs)"))  # Short, and slow to be learnt.
    ours = partly_translated(pl.concat([train, *made, again], how="diagonal_relaxed"))
    ans = corpora.ans(data, "train")
    public = [
        rumoureval(data),
        ans,
        ans,
        corpora.nli(data).filter(pl.col("text").str.len_chars() < 90).sample(INFERENCE_PAIRS, seed=0),
    ]
    train = pl.concat([ours, *public, unlabelled(data, train, ans)], how="diagonal_relaxed")
    table = pl.concat([train.filter(pl.col("text").str.len_chars() <= LONGEST), dev], how="diagonal_relaxed")
    table = table.filter(pl.col("text") != "")
    return table.select("claim", "text", "context", "stance", "method", "split", pl.col("natural").fill_null(False))


def altered(train: pl.DataFrame) -> pl.DataFrame:
    """Posts that support a claim, under that claim with another name or number than both had."""
    posts = train.filter(context="post", stance="support").sample(fraction=1, shuffle=True, seed=0)
    posts = posts.filter(pl.int_range(pl.len()).over("claim") < 5)
    dice, names = random.Random(0), sorted({name for claim in posts["claim"] for name in NAME.findall(claim)})
    rows = []
    for claim, text in posts.select("claim", "text").rows():
        if shared := [number for number in NUMBER.findall(claim) if number in NUMBER.findall(text)]:
            other = str(int(shared[0]) * dice.randint(2, 4) + dice.randint(0, 1) * 5)
            rows.append((claim.replace(shared[0], other), text, "deny|unrelated"))
        if (shared := [name for name in NAME.findall(claim) if name in text]) and (
            other := dice.choice(names)
        ) not in text:
            rows.append((claim.replace(dice.choice(shared), other), text, "unrelated"))
    return pl.DataFrame(rows, ["claim", "text", "stance"], orient="row").with_columns(context=pl.lit("post"))


def unlabelled(data: Path, train: pl.DataFrame, ans: pl.DataFrame) -> pl.DataFrame:
    """Arabic news, which `accurate` reads far better: claims with the nearest unlabelled lines and headlines."""
    claims = train.filter(corpus="arabicfc").unique("thread", keep="first", maintain_order=True)
    lines = pl.DataFrame(
        {"text": [line for thread in claims["thread"] for _, line in corpora.texts(data, "arabicfc", thread)]}
    )
    lines = lines.filter(pl.col("text").str.len_chars().is_between(30, 240))
    found = [_nearest(claims, lines, 6).join(train, ["claim", "text"], how="anti", maintain_order="left")]
    found.append(_nearest(ans, ans, 4).join(ans, ["claim", "text"], how="anti", maintain_order="left"))
    return pl.concat(part.sample(min(TAUGHT, len(part)), seed=0) for part in found).with_columns(context=pl.lit("post"))


def _nearest(claims: pl.DataFrame, texts: pl.DataFrame, count: int) -> pl.DataFrame:
    claim, text = claims["claim"].unique(maintain_order=True), texts["text"].unique(maintain_order=True)
    words = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), preprocessor=for_search, sublinear_tf=True)
    likeness = (words.fit_transform(text) @ words.transform(claim).T).toarray()
    best = np.argsort(-likeness, axis=0, kind="stable")[:count].ravel()
    return pl.DataFrame([pl.concat([claim] * count), text.gather(best)])


if __name__ == "__main__":
    student(Path(sys.argv[1])).write_parquet(sys.argv[2])
