"""Fit the weights that find an authority's answer in its timeline, and print how right each confidence is.

python recipe/evidence.py DATA
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from labelled import hard_cases, labelled, second_round
from matching import fit

from rumorscope.matching import evidence, odds
from rumorscope.matching.matcher import Matcher
from rumorscope.models.stance import stance_model
from rumorscope.schema import REPLY_STANCES
from rumorscope.sources.claims import claims_from_texts

CLAIMS_PER_SOURCE = 45
ANSWERS, NEAR_MISSES, OTHERS = 2, 6, 40
SIGNS = ["rare_words", "rare_characters", "meaning", "other_language"]


def timelines(data: Path) -> Iterator[pl.DataFrame]:
    """For development claims: a few posts that take a position, near misses, and posts of other stories."""
    first, dice = labelled(data), random.Random(0)
    pairs = pl.concat([first, hard_cases(data, first), second_round(data, first)], how="diagonal_relaxed")
    pairs = pairs.filter(pl.col("stance").is_in(["support", "deny", "unrelated"]), split="dev", context="post")
    pairs = pairs.filter(pl.col("file").str.contains("timelines|arabicfc|pheme|ma-twitter|debunks-zh"))
    pairs = pairs.unique(["claim", "text"], keep="first", maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
    for _, source in pairs.group_by(pl.col("file").str.split(".").list.first(), maintain_order=True):
        for claim in source["claim"].unique(maintain_order=True).head(CLAIMS_PER_SOURCE):
            own = source.filter(claim=claim)
            answers = own.filter(pl.col("stance") != "unrelated").head(dice.choice([0, ANSWERS, ANSWERS, ANSWERS]))
            others = source.filter(~pl.col("story").is_in(own["story"].implode())).join(own, "text", how="anti")
            # All of one event's posts may be about all its claims.
            others = others.filter(pl.col("event").is_null()).head(OTHERS).with_columns(stance=pl.lit("unrelated"))
            posts = pl.concat([answers, own.filter(stance="unrelated").head(NEAR_MISSES), others])
            if len(posts):
                yield posts.select("text", "stance", "file", claim=pl.lit(claim)).unique("text", maintain_order=True)


def main(data: Path) -> None:
    model, weights, found = stance_model("accurate"), odds.fitted(), []
    for posts in timelines(data):
        matcher = Matcher(claims_from_texts([posts["claim"][0]]), model)
        found.append(evidence.candidates(matcher, posts["text"].to_list()).join(posts.drop("claim"), "text"))
    pairs = pl.concat(found).with_columns(same=pl.col("stance") != "unrelated")
    weights["nearest"] = fit(pairs, SIGNS)
    pairs = evidence.read(evidence.nearest(pairs), model)
    weights["evidence"] = fit(pairs, [*SIGNS, "related", "position"])
    Path(odds.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=1) + "\n")

    stances = model.read(pairs.select("claim", "text", pl.lit("post")).rows()).related
    pairs = evidence.with_odds(pairs, "evidence").with_columns(
        said=pl.Series(REPLY_STANCES).gather(stances.argmax(axis=1)), confidence=evidence.SCORE * stances.max(axis=1)
    )
    for side in ("support", "deny"):
        for least in (0.5, 0.6, 0.7, 0.8, 0.9):
            truth = pairs.filter(pl.col("confidence") >= least, said=side)["stance"]
            print(side, least, dict(truth.value_counts(sort=True).rows()), "of", (pairs["stance"] == side).sum())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
