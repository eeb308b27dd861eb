"""What `adapt` gains from 50, 200 and 500 labels on COVID-19 rumour tweets (Cheng et al. 2021), which trained no model.

python benchmarks/adapt.py DATA [--model fast]
"""

import argparse
import csv
import time
import zlib
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import accuracy_score, f1_score

from rumorscope.models.stance import stance_model
from rumorscope.schema import REPLY_STANCES
from rumorscope.workspace.adaptation import adaptation
from rumorscope.workspace.layer import AdaptedModel

SIZES, DRAWS, PER_THREAD = (50, 200, 500), 20, 12
# By thread: a fifth was set aside to choose the layer's design, two give the labels, and two measure.
PARTS = ("design", "labels", "labels", "test", "test")


def replies(data: Path) -> pl.DataFrame:
    """Up to 12 replies of each thread, with the thread's first tweet as the claim."""
    folder, rows = data / "covid-rumor/Data/twitter", []
    claims = {row["source"]: row["content"] for row in _rows(folder / "Twitter.csv")}
    for path in sorted(folder.glob("*.csv")):
        if claim := claims.get(path.stem):
            part = PARTS[zlib.crc32(path.stem.encode()) % len(PARTS)]
            rows += [(path.stem, part, claim, row.get("comment"), row.get("stance")) for row in _rows(path)]
    table = pl.DataFrame(rows, dict.fromkeys(("thread", "part", "claim", "text", "stance"), pl.String), orient="row")
    table = table.filter(pl.col("stance").is_in(REPLY_STANCES), pl.col("text") != "")
    table = table.unique("text", keep="first", maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
    return table.filter(pl.int_range(pl.len()).over("thread") < PER_THREAD).with_columns(
        context=pl.lit("reply_to_rumor")
    )


def _rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return list(csv.DictReader(file))


def scores(model, test: pl.DataFrame) -> tuple[float, float]:
    read = model.read(test.select("claim", "text", "context").rows()).related
    truth, found = test["stance"], np.array(REPLY_STANCES)[read.argmax(axis=1)]
    return f1_score(truth, found, average="macro"), accuracy_score(truth, found)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    table, model = replies(arguments.data), stance_model(arguments.model)
    pool, test = table.filter(part="labels").with_columns(random=True), table.filter(part="test")
    model.read(pool.select("claim", "text", "context").rows())
    before = scores(model, test)
    print(f"{len(test):,} replies of {test['thread'].n_unique()} other threads")
    print("unadapted: macro-F1 {:.3f}, accuracy {:.3f}".format(*before))
    for size in SIZES:
        after, kept, seconds = [], 0, []
        for seed in range(DRAWS):
            start = time.process_time()
            layers = adaptation(pool.sample(size, seed=seed), model).layers
            seconds.append(time.process_time() - start)
            after.append(scores(AdaptedModel(model, layers), test))
            kept += bool(layers)
        (f1, accuracy), gains = np.mean(after, axis=0), np.array(after)[:, 0] - before[0]
        print(
            f"{size} labels: kept in {kept} of {DRAWS} draws; macro-F1 {f1:.3f}, a gain of {gains.mean():+.3f} "
            f"({gains.min():+.3f} to {gains.max():+.3f}); accuracy {accuracy:.3f}; {max(seconds):.1f} s at most"
        )


if __name__ == "__main__":
    main()
