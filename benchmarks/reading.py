"""Time the reading of invented posts, as CSV and as flat JSON Lines, and of labelled replies.

python benchmarks/reading.py [ROWS]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from rumorscope.schema import METHODS, REPLY_STANCES
from rumorscope.sources.labels import read_replies
from rumorscope.sources.posts import read_posts

PHRASES = pl.Series(
    [
        "The tap water is poisoned, my cousin says",
        'that is "fake news" 🙄',
        "自来水真的有毒吗",
        "هل هذا الخبر صحيح؟",
        "the utility has denied it:\nhttps://example.org/statement",
        "stay safe everyone",
    ]
)
FIRST_ID = 1_700_000_000_000_000_001
FIRST_SECOND = 1_900_000_000


def invented_posts(rows: int) -> pl.DataFrame:
    """Seven in ten posts answer an earlier one."""
    random = np.random.default_rng(0)
    number = np.arange(rows)
    words = [pl.lit(PHRASES.gather(random.integers(len(PHRASES), size=rows))) for _ in range(3)]
    earlier = pl.Series(FIRST_ID + (number * random.random(rows)).astype(np.int64))
    return pl.DataFrame({"id": FIRST_ID + number}).with_columns(
        pl.col("id").cast(pl.String),
        text=pl.concat_str(*words, pl.int_range(pl.len()), separator=" "),
        time=pl.from_epoch(pl.lit(FIRST_SECOND + number)).dt.to_string("%FT%TZ"),
        author=pl.format("user{}", pl.lit(random.integers(100_000, size=rows))),
        parent_id=pl.when(pl.lit((random.random(rows) < 0.7) & (number > 0))).then(earlier.cast(pl.String)),
        platform=pl.lit("x"),
        likes=random.integers(1000, size=rows),
        reposts=random.integers(100, size=rows),
    )


def invented_replies(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    post = random.integers(rows // 20 + 1, size=rows)
    return pl.DataFrame(
        {
            "claim": post % 50,
            "post_id": FIRST_ID + post,
            "method": pl.Series(METHODS).gather(post % len(METHODS)),
            "stance": pl.Series(REPLY_STANCES).gather(random.integers(len(REPLY_STANCES), size=rows)),
        }
    )


def measure(path: Path, write: Callable[[Path], None], read: Callable[[Path], pl.DataFrame]) -> None:
    write(path)
    wall, processor = time.perf_counter(), time.process_time()
    rows = read(path).height
    wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"{path.name:12} {rows:,} rows, {path.stat().st_size / 1e6:.0f} MB: {wall:.1f} s ({processor:.1f} s of CPU)")


def main(rows: int = 1_000_000) -> None:
    posts = invented_posts(rows)
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder, "posts.csv"), posts.write_csv, lambda path: read_posts(path).table)
        measure(Path(folder, "posts.jsonl"), posts.write_ndjson, lambda path: read_posts(path).table)
        measure(Path(folder, "replies.csv"), invented_replies(rows).write_csv, read_replies)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
