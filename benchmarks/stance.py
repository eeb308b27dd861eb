"""Stance models on the test sets, through the public function.

python benchmarks/stance.py DATA [--model fast two-stage nli] [--dev | --speed]

For `fast`, also writes benchmarks/confusions.json, from which benchmarks/intervals.py takes how far error rates drift.
`--speed` needs the `train` extra and an otherwise idle machine.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import polars as pl

import rumorscope
from rumorscope.debunking.indices import di
from rumorscope.evaluation.intervals import estimate
from rumorscope.evaluation.results import Evaluation
from rumorscope.evaluation.stance import confusions
from rumorscope.models.baselines import stance_reader
from rumorscope.schema import REPLY_STANCES

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "recipe"))
import corpora  # noqa: E402
from labelled import labelled  # noqa: E402

SPEED_PAIRS = 320
WARM_UP_PAIRS = 16


def test_sets(data: Path) -> dict[str, pl.DataFrame]:
    weibo, tweets = (
        pl.read_ndjson(data / f"labels/{name}.test.jsonl", infer_schema_length=None) for name in ("weibo", "tweets")
    )
    return {
        "Weibo replies to rumours": weibo.filter(context="reply_to_rumor"),
        "Weibo replies to debunks": weibo.filter(context="reply_to_debunk"),
        "tweets": tweets,
        "RumourEval 2019": corpora.rumoureval(data, "test").filter(pl.col("claim") != ""),
        "AuSTR": corpora.austr(data),
        "ANS": corpora.ans(data, "test"),
    }


def method_sets(data: Path) -> dict[str, pl.DataFrame]:
    """Real debunks, each with its method."""
    arabic = pl.read_ndjson(data / "labels/methods-ar.test.jsonl")
    sets = {"Arabic": arabic.with_columns(pl.col("method").list.join("+"))}
    for language, corpus in (("Chinese", "ced"), ("English", "ma-twitter")):
        labels = pl.read_csv(HERE / f"methods/{corpus}.csv", infer_schema=False)
        texts = dict(post for thread in labels["thread"].unique() for post in corpora.texts(data, corpus, thread))
        sets[language] = labels.with_columns(text=labels["id"].replace_strict(texts))
    return {name: part.select("claim", "text", "method", stance=pl.lit("deny")) for name, part in sets.items()}


def dev_sets(data: Path) -> dict[str, pl.DataFrame]:
    parts = labelled(data).filter(split="dev").partition_by("corpus", "context", "natural", as_dict=True)
    return {" ".join(map(str, key)): part for key, part in sorted(parts.items()) if len(part) >= 50}


def shown(value: float | None, low: float | None, high: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f} ({low:.3f} to {high:.3f})"


def show(result: Evaluation, *measures: str) -> None:
    for measure, of, *found, n in result.measures.filter(pl.col("measure").is_in(measures)).rows():
        print(f"  {measure}{f', {of}' if of else ''}: {shown(*found)}, n = {n}")


def stances(sets: dict[str, pl.DataFrame], model: str) -> dict[str, list[list[int]]]:
    """Print each set's measures, and give the confusion matrices of those that have the four stances of replies."""
    matrices = {}
    for name, pairs in sets.items():
        print(f"{model}, {name}: {len(pairs)} pairs, {pairs['claim'].n_unique()} claims")
        result = rumorscope.evaluate(pairs.select(pl.col("^(claim|text|context|stance)$")), model=model)
        show(result, "macro-F1", "F1", "ECE", "Brier")
        classes = result.confusion["label"].to_list()
        counts = confusions(result.cases, classes)
        print(f"  confusion of {', '.join(classes)}: {counts[0].astype(int).tolist()}")
        if tuple(label.split("|")[0] for label in classes) == REPLY_STANCES:
            matrices[name] = counts[0].astype(int).tolist()
            print(f"  error in DI: {shown(*estimate(di(counts.sum(axis=1)) - di(counts.sum(axis=2))))}")
    return matrices


def speed(data: Path, models: list[str]) -> None:
    """The same development pairs for each model, once it is loaded and warm, with the threads that it chooses."""
    dev = labelled(data).filter(split="dev").select("claim", "text", "context").unique(maintain_order=True)
    pairs, rates = dev.sample(WARM_UP_PAIRS + SPEED_PAIRS, seed=0, shuffle=True).rows(), {}
    for model in dict.fromkeys(["nli", *models]):
        reader = stance_reader(model)
        reader.read(pairs[:WARM_UP_PAIRS])
        start = time.perf_counter()
        reader.read(pairs[WARM_UP_PAIRS:])
        rates[model] = SPEED_PAIRS / (time.perf_counter() - start)
        print(f"{model}: {rates[model]:.1f} pairs a second, {rates[model] / rates['nli']:.1f} times zero-shot mDeBERTa")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", nargs="+", default=["fast"])
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--dev", action="store_true", help="measure on the development stories instead")
    instead.add_argument("--speed", action="store_true", help="measure pairs a second instead, beside mDeBERTa")
    arguments = parser.parse_args()
    if arguments.speed:
        speed(arguments.data, arguments.model)
        return
    sets = (dev_sets if arguments.dev else test_sets)(arguments.data)
    debunks = {} if arguments.dev else method_sets(arguments.data)
    for model in arguments.model:
        matrices = stances(sets, model)
        if arguments.dev:
            print(json.dumps(matrices))
        elif model == "fast":
            (HERE / "confusions.json").write_text(json.dumps(matrices) + "\n")
        for language, pairs in debunks.items():
            print(f"{model}, {language} methods: {len(pairs)} debunks")
            show(rumorscope.evaluate(pairs, model=model), "method accuracy")


if __name__ == "__main__":
    main()
