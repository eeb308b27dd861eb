"""Write the first stage's table: inference and headline pairs, which teach the encoder to compare two texts.

python recipe/general.py DATA general.parquet
"""

import sys
from pathlib import Path

import corpora
import polars as pl


def general(data: Path) -> pl.DataFrame:
    arabicfc = corpora.arabicfc(data)
    train = [
        corpora.nli(data),
        corpora.emergent(data),
        *[corpora.ans(data, "train")] * 2,
        arabicfc.filter(pl.col("stance") != "unrelated"),
        arabicfc.filter(stance="unrelated").sample(500, seed=0),
    ]
    dev = corpora.ans(data, "dev").with_columns(split=pl.lit("dev"))
    return pl.concat([*train, dev], how="diagonal")


if __name__ == "__main__":
    general(Path(sys.argv[1])).write_parquet(sys.argv[2])
