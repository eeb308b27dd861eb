"""Write the list of stories that the stance model was trained or calibrated on.

python recipe/warning_seen.py DATA
"""

import sys
from pathlib import Path

import corpora
import polars as pl
from rumours import UNSEEN_EVENT

HERE = Path(__file__).parent


def seen(data: Path) -> pl.DataFrame:
    tables = [pl.read_ndjson(data / f"labels/{name}.train.jsonl") for name in ("weibo", "tweets")]
    for path in HERE.glob("*/*.csv"):
        tables.append(pl.read_csv(path, infer_schema=False).with_columns(corpus=pl.lit(path.name.split(".")[0])))
    for split in ("train", "dev"):
        threads = corpora.rumoureval(data, split).filter(pl.col("event") != UNSEEN_EVENT)
        tables.append(threads.filter(pl.col("thread").str.contains(r"^\d+$")).with_columns(corpus=pl.lit("pheme")))
    stories = pl.concat(table.select("corpus", story=pl.col("thread").str.split("/").list.first()) for table in tables)
    return stories.filter(pl.col("corpus").is_in(["ced", "pheme", "ma-twitter"])).unique().sort("corpus", "story")


if __name__ == "__main__":
    seen(Path(sys.argv[1])).write_csv(HERE / "seen_stories.csv")
