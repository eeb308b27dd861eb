"""Matching: ranking on CheckThat!, and the decision to match on a stream of real posts.

python benchmarks/matching.py DATA ranking|stream [--dev] [--methods hybrid bm25 ...] [--model fast]
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import precision_recall_curve

import rumorscope
from rumorscope.matching.matcher import SURE

sys.path.insert(0, str(Path(__file__).parents[1] / "recipe"))

MATCHING_SHARE = 0.05
RECALL = 0.8


def checkthat(data: Path, language: str, *, dev: bool) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Posts, claims, and the right pairs."""

    def table(path: Path, *names: str, header: bool = True) -> pl.DataFrame:
        rows = pl.read_csv(path, separator="\t", has_header=header, infer_schema=False)
        return rows.rename(dict(zip(rows.columns, names, strict=False)))

    if language == "en":
        folder = data / "checkthat2020-en" / ("data/v3.0/dev" if dev else "test-input")
        queries, qrels = folder / "tweets.queries.tsv", folder / "tweet-vclaim-pairs.qrels"
        claims = table(data / "checkthat2020-en/data/v3.0/verified_claims.docs.tsv", "id", "claim", "title")
    else:
        folder, split = data / "checkthat2021-ar/task2/data/subtask-2a--arabic", "Dev" if dev else "Dev-Test"
        queries, qrels = (next(folder.glob(f"*-{split}_{part}.*")) for part in ("Queries", "QRELs"))
        # Whether a claim has a title gives away how the partial pool was gathered.
        claims = table(data / "checkthat2021-ar/derived/partial_vclaims.tsv", "id", "claim").select("id", "claim")
    gold = table(qrels, "post_id", "zero", "claim_id", header=False).filter(
        pl.col("claim_id").is_in(claims["id"].implode())
    )
    return table(queries, "id", "text"), claims, gold


def ranking(data: Path, methods: list[str], model: str, *, dev: bool) -> None:
    for language in ("en", "ar"):
        posts, claims, gold = checkthat(data, language, dev=dev)
        for method in methods:
            measures = rumorscope.evaluate(
                rumorscope.match(posts, claims=claims, top=5, method=method, model=model), gold=gold
            ).measures
            shown = measures.filter(pl.col("measure").is_in(["H@1", "H@5", "MAP@5"])).rows()
            print(
                language,
                method,
                *(f"{name} {value:.3f} ({low:.3f} to {high:.3f})" for name, value, low, high, _ in shown),
            )


def stream(data: Path, methods: list[str], model: str, *, dev: bool) -> None:
    """Tweets found by searching for a claim's keywords. Those labelled unrelated share its topic, and match nothing.

    They are weighted to be 95% of the stream. Mere comments on a claim are left out, being neither.
    """
    if dev:
        from labelled import labelled

        pairs = labelled(data).filter(split="dev", context="post", corpus="ma-twitter")
    else:
        pairs = pl.read_ndjson(data / "labels/tweets.test.jsonl", infer_schema_length=None)
    pairs = pairs.filter(pl.col("stance") != "comment").with_columns(same=pl.col("stance") != "unrelated")
    claims, same = pairs.select("claim", id="claim").unique().sort("id"), pairs["same"].to_numpy()
    weights = np.where(same, MATCHING_SHARE / same.sum(), (1 - MATCHING_SHARE) / (~same).sum())
    print(f"{same.sum()} matching and {(~same).sum()} near misses, {len(claims)} claims")
    for method in methods:
        found = rumorscope.match(pairs.select("id", "text"), claims=claims, top=3, method=method, model=model)
        own = pairs.join(
            found, left_on=["id", "claim"], right_on=["post_id", "claim_id"], how="left", maintain_order="left"
        )
        scores = own["score"].fill_null(0).to_numpy()
        precision, recall, _ = precision_recall_curve(same, scores, sample_weight=weights)
        sure = scores >= SURE
        print(
            f"{method}: precision {precision[recall >= RECALL].max():.3f} at recall {RECALL}; "
            f"score {SURE} takes {sure[same].mean():.3f} of the matches and {sure[~same].mean():.3f} of the near misses"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=["ranking", "stream"])
    parser.add_argument("--methods", nargs="+", default=["hybrid", "bm25", "tfidf", "embedding", "bertscore"])
    parser.add_argument("--model", default="fast")
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    {"ranking": ranking, "stream": stream}[arguments.measure](
        arguments.data, arguments.methods, arguments.model, dev=arguments.dev
    )
