"""Fit the matcher's logistic weights on the stories that the stance model did not train on.

python recipe/matching.py DATA
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import corpora
import numpy as np
import polars as pl
from labelled import HERE, labelled
from scipy.optimize import minimize
from scipy.special import expit

from rumorscope.matching import odds
from rumorscope.matching.catalogue import Catalogue
from rumorscope.matching.matcher import IS_NEAR, SURE, Matcher
from rumorscope.models.languages import differ, languages
from rumorscope.models.stance import stance_model
from rumorscope.schema import CLAIMS

# A catalogue's size, how many of its claims have posts, and how many such catalogues there are.
CATALOGUES = ((1, 1, 30), (5, 5, 24), (40, 40, 4), (400, 160, 1), (3000, 160, 1))
TRANSLATED_SHARE = 0.3
PENALTY = 1.0
BERTSCORE_POSTS = 12
LOST_IN_SCREENING = 0.015


def streams(data: Path, pairs: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, list[str]]]:
    """Catalogues of many sizes, each with its claims' posts and near misses, other posts, and chatter."""
    dice, translations = random.Random(0), dict(pl.read_ndjson(HERE / "translations.jsonl").rows())
    dev = pairs.filter(split="dev")
    posts = dev.filter(context="post")
    claims = sorted(set(posts["claim"]))
    others = sorted({*pairs.filter(split="train")["claim"], *corpora.ans(data, "train")["claim"]})
    for size, own, count in CATALOGUES:
        for _ in range(count):
            ids = dice.sample(claims, own) + dice.sample(others, size - own)
            translate = [claim in translations and dice.random() < TRANSLATED_SHARE for claim in ids]
            worded = [
                dice.choice(translations[claim]) if yes else claim for claim, yes in zip(ids, translate, strict=True)
            ]
            texts = posts.filter(pl.col("claim").is_in(ids))["text"].to_list()
            texts += dev["text"].sample(len(texts), seed=dice.randrange(10**6)).to_list()
            yield (
                pl.DataFrame({"id": ids, "claim": worded}).match_to_schema(CLAIMS, missing_columns="insert"),
                sorted(set(texts)),
            )


def judged(found: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Labelled pairs keep their label. Others are no match, unless they are of one story, and so unknown."""
    labels = (
        pairs.filter(context="post")
        .group_by("text", claim_id="claim")
        .agg(same=(pl.col("stance") != "unrelated").any())
    )
    one_story = pairs.select("text", "story").unique().join(pairs.select("story", claim_id="claim").unique(), "story")
    unknown = one_story.join(labels, ["text", "claim_id"], how="anti")
    found = found.join(unknown, ["text", "claim_id"], how="anti", maintain_order="left")
    return found.join(labels, ["text", "claim_id"], how="left", maintain_order="left").with_columns(
        pl.col("same").fill_null(False)
    )


def fit(table: pl.DataFrame, signs: list[str]) -> dict[str, float]:
    """Logistic regression in which no likeness may count against a match, as it otherwise can among twins."""
    x, same = table.select(*signs, intercept=1.0).to_numpy(), table["same"].to_numpy()
    is_likeness = np.array([sign not in ("catalogue_size", "behind") for sign in signs] + [False])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        z, penalty = x @ weights, PENALTY * weights * is_likeness
        return (np.logaddexp(0, z) - same * z).sum() + penalty @ weights / 2, (expit(z) - same) @ x + penalty

    bounds = [(0 if likeness else None, None) for likeness in is_likeness]
    weights = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return dict(zip([*signs, "intercept"], weights.round(4).tolist(), strict=True))


def candidates(catalogue: Catalogue, texts: list[str], method: str) -> pl.DataFrame:
    found = catalogue.candidates(texts, method)
    pairs = {
        "text": np.repeat(texts, found.claims.shape[1]),
        "claim_id": catalogue.table["claim_id"].gather(found.claims.ravel()),
    }
    return pl.DataFrame(pairs | {name: values.ravel().astype(float) for name, values in found.signs.items()})


def screening_floors(cases: list[tuple[Matcher, list[str]]]) -> dict[str, float]:
    """The rough odds that all but a few of the sure matches reach, within a language and across languages."""
    reached = {"floor": [], "foreign_floor": []}
    for matcher, texts in cases:
        catalogue = matcher.catalogue
        matches = matcher.match(pl.DataFrame({"id": texts, "text": texts}), exhaustive=True)
        sure = matches.filter(pl.col("score") >= SURE, rank=1).join(catalogue.table, "claim_id")
        if len(sure := sure.filter(catalogue.can_screen(sure["post_id"]))):
            signs = catalogue.candidates(sure["post_id"].to_list(), "hybrid", rough=True).signs
            foreign = differ(languages(sure["post_id"]), languages(sure["claim"]))
            of_kind = signs["other_language"] == foreign[:, None]
            best = odds.retrieval_odds(signs, "hybrid").max(axis=1, where=of_kind, initial=-20)
            reached["floor"] += best[~foreign].tolist()
            reached["foreign_floor"] += best[foreign].tolist()
    return {
        name: round(float(np.quantile(values, LOST_IN_SCREENING, method="higher")), 2)
        for name, values in reached.items()
    }


def main(data: Path) -> None:
    pairs, model, weights = labelled(data), stance_model(), odds.fitted()
    cases = [(Matcher(claims, model), texts) for claims, texts in streams(data, pairs)]
    for method in ("tfidf", "bm25", "embedding", "bertscore", "hybrid"):
        step = BERTSCORE_POSTS if method == "bertscore" else 1
        found = pl.concat(candidates(matcher.catalogue, texts[::step], method) for matcher, texts in cases)
        signs = found.columns[2:]
        weights[method] = fit(judged(found, pairs), signs)
    # Fitted alone, hybrid leans on the encoder, which is weak on noisy Arabic. Its mean with TF-IDF ranks better.
    weights["hybrid"] = {
        name: round((own + weights["tfidf"].get(name, 0)) / 2, 4) for name, own in weights["hybrid"].items()
    }
    foreign = judged(found.filter(other_language=1), pairs)
    weights["across"] = fit(foreign.with_columns(other_language=0), signs)
    near = pl.concat(
        matcher.retrieve(texts, IS_NEAR).with_columns(case=case) for case, (matcher, texts) in enumerate(cases)
    )
    read = odds.stance_signs(cases[0][0].stances(near))
    near = judged(near.with_columns(**read), pairs)
    signs = [*signs, "odds", "behind", *read]
    confirmed = weights["confirmed"] = fit(near, signs)
    plausible = near.filter(odds.odds_of(near, confirmed) >= odds.PLAUSIBLE)
    confirmed["share"] = round(plausible.group_by("case", "text").agg(pl.any("same"))["same"].mean(), 4)
    weights["screening"] = screening_floors(cases)
    Path(odds.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
