"""The stance model on the test sets, through the public function.

python benchmarks/stance.py DATA [--model fast] [--dev]

Also writes benchmarks/confusions.json, from which benchmarks/intervals.py takes how far error rates drift.
"""

import argparse
import csv
import json
import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import confusion_matrix

import rumorscope
from rumorscope.debunking.indices import di
from rumorscope.schema import REPLY_STANCES, STANCES, method_of

sys.path.insert(0, str(Path(__file__).parents[1] / "recipe"))
import corpora

DRAWS = 1000
THREE_WAY = {"query": "unrelated", "comment": "unrelated", "comment|unrelated": "unrelated"}


def test_sets(data: Path) -> dict[str, tuple[pl.DataFrame, dict[str, str]]]:
    """Each set, and how its labels merge ours."""
    weibo, tweets = (
        pl.read_ndjson(data / f"labels/{name}.test.jsonl", infer_schema_length=None) for name in ("weibo", "tweets")
    )
    with (data / "austr/ECIR2023/data/AuSTR_ECIR2023.tsv").open(encoding="utf-8", newline="") as file:
        austr = pl.DataFrame(csv.DictReader(file, delimiter="\t"))
    austr = austr.select(
        claim="rumor_text",
        text="evidence_text",
        stance=pl.col("stance").replace({"agree": "support", "disagree": "deny"}),
    )
    return {
        "Weibo replies to rumours": (weibo.filter(context="reply_to_rumor"), {}),
        "Weibo replies to debunks": (weibo.filter(context="reply_to_debunk"), {}),
        "tweets": (tweets, {}),
        "RumourEval 2019": (corpora.rumoureval(data, "test").filter(pl.col("claim") != ""), {"unrelated": "comment"}),
        "AuSTR": (austr, THREE_WAY),
        "ANS": (corpora.ans(data, "test"), THREE_WAY),
    }


def dev_sets(data: Path) -> dict[str, tuple[pl.DataFrame, dict[str, str]]]:
    from labelled import labelled

    parts = labelled(data).filter(split="dev").partition_by("corpus", "context", "natural", as_dict=True)
    return {" ".join(map(str, key)): (part, {}) for key, part in sorted(parts.items()) if len(part) >= 50}


def macro_f1(counts: np.ndarray) -> np.ndarray:
    present = counts.sum(axis=-1).reshape(-1, counts.shape[-1]).any(axis=0)
    hits, both = counts.diagonal(axis1=-2, axis2=-1), counts.sum(axis=-1) + counts.sum(axis=-2)
    return (2 * hits / both.clip(1))[..., present].mean(axis=-1)


def resampled(counts: np.ndarray) -> np.ndarray:
    draws = np.random.default_rng(0).multinomial(counts.sum(), counts.ravel() / counts.sum(), DRAWS)
    return draws.reshape(DRAWS, *counts.shape)


def shown(measure, counts: np.ndarray) -> str:
    low, high = np.nanquantile(measure(resampled(counts)), [0.025, 0.975])
    return f"{measure(counts):.3f} ({low:.3f} to {high:.3f})"


def di_error(counts: np.ndarray) -> np.ndarray:
    return di(counts.sum(axis=-2)) - di(counts.sum(axis=-1))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--dev", action="store_true", help="measure on the development stories instead")
    arguments = parser.parse_args()
    confusions = {}
    for name, (pairs, merged) in (dev_sets if arguments.dev else test_sets)(arguments.data).items():
        read = rumorscope.stance(pairs.select(pl.col("^(claim|text|context)$")), model=arguments.model)
        counts = confusion_matrix(pairs["stance"].replace(merged), read["stance"].replace(merged), labels=STANCES)
        print(f"{name}: {len(pairs)} pairs, macro-F1 {shown(macro_f1, counts)}, confusion {counts.tolist()}")
        if not counts[-1].any():
            confusions[name] = counts[: len(REPLY_STANCES), : len(REPLY_STANCES)].tolist()
            print(f"  error in DI {shown(di_error, counts)}")
    if arguments.dev:
        print(json.dumps(confusions))
        return
    Path(__file__).with_name("confusions.json").write_text(json.dumps(confusions) + "\n")
    debunks = pl.read_ndjson(arguments.data / "labels/methods-ar.test.jsonl")
    truth = debunks.select(method_of(pl.col("method").list.join("+"))).to_series()
    found = rumorscope.stance(debunks.select("claim", "text"), model=arguments.model)["method"]
    print(
        f"Arabic methods: {len(truth)} debunks, {truth.eq_missing(found).mean():.3f} called deny with the right method;"
    )
    print(f"  of the {found.count()} called deny, {(truth == found).mean():.3f} have the right method")


if __name__ == "__main__":
    main()
