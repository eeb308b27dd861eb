"""The AuSTR paper's table: train on each mix of Arabic corpora, and test in domain and on AuSTR.

python benchmarks/cross_dataset.py DATA WORK [--base NAME] [--epochs 1] [--learning-rate 6e-4]
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
import polars as pl
from stance import show

import rumorscope
from rumorscope.models.base import MDEBERTA
from rumorscope.retrieval.lexical import CharacterTfidf

sys.path.insert(0, str(Path(__file__).parents[1] / "recipe"))
import corpora

STANCES = {"agree": "support", "disagree": "deny", "unrelated": "comment|unrelated"}
SPLITS = ["train"] * 7 + ["dev"] + ["test"] * 2
CHARACTERS = 250


def arabicfc(data: Path) -> pl.DataFrame:
    """Split 70/10/20 by claim. An article is given by the line that is nearest to the claim, whatever its label."""
    paths, rows = sorted(data.glob("arabicfc/raw_data/*/dataset/*.json")), []
    for path, place in zip(paths, np.random.default_rng(0).permutation(len(paths)), strict=True):
        item = json.loads(path.read_bytes())
        claim = CharacterTfidf([item["claim"]])
        for article, label in zip(item["article"], item["stance"], strict=True):
            if label in STANCES:
                lines = article.split("\n")
                line = lines[claim.scores(lines).argmax()]
                rows.append((item["claim"], line[:CHARACTERS], STANCES[label], SPLITS[place % len(SPLITS)]))
    return pl.DataFrame(rows, ["claim", "text", "stance", "split"], orient="row")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--base", default=MDEBERTA)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--learning-rate", type=float, default=6e-4)
    given = parser.parse_args()
    ans = pl.concat(
        corpora.ans(given.data, split).drop("context").with_columns(split=pl.lit(split))
        for split in ("train", "dev", "test")
    )
    mixes = {"ANS": ans, "ArabicFC": arabicfc(given.data)}
    for name, pairs in (mixes | {"both": pl.concat(mixes.values())}).items():
        seen, test = pairs.filter(pl.col("split") != "test"), pairs.filter(split="test").drop("split")
        settings = {"base": given.base, "epochs": given.epochs, "learning_rate": given.learning_rate, "batch_size": 16}
        model = rumorscope.train(seen, output=given.work / name, **settings)
        for where, table in (("its own test set", test), ("AuSTR", corpora.austr(given.data))):
            print(f"{name}, on {where}", flush=True)
            show(rumorscope.evaluate(table, model=model), "macro-F1", "F1")


if __name__ == "__main__":
    main()
