"""The grouping of narratives, on shuffled mixes of ma-twitter's events. benchmarks/warning.py reports it."""

from pathlib import Path

import numpy as np
import polars as pl
from warning_cache import Kept
from warning_model import Workbench
from warning_splits import posts_of, stories_of

from rumorscope.models.memory import remembering
from rumorscope.schema import TIME
from rumorscope.warning.narratives import narratives

EVENTS, TWEETS = 50, 100


def mixes(data: Path, work: Path, *, test: bool, events: int = EVENTS) -> list[pl.DataFrame]:
    """Each mix has at most `TWEETS` random tweets from each of its events, and no event is in two mixes."""
    stories = (
        stories_of("ma-twitter", data, work).filter(is_test=test)["story"].sample(fraction=1, shuffle=True, seed=0)
    )
    posts = posts_of("ma-twitter", data, work).select("story", "words").sample(fraction=1, shuffle=True, seed=0)
    posts = posts.filter(pl.int_range(pl.len()).over("story") < TWEETS).sample(fraction=1, shuffle=True, seed=1)
    parts = np.array_split(stories.to_numpy(), max(round(len(stories) / events), 1))
    return [posts.filter(pl.col("story").is_in(list(part))) for part in parts]


def b_cubed(truth: pl.Series, found: pl.Series) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    table, both = pl.DataFrame({"truth": truth, "found": found}), pl.len().over("truth", "found")
    precision, recall = (table.select((both / pl.len().over(side)).mean()).item() for side in ("found", "truth"))
    return precision, recall, 2 * precision * recall / (precision + recall)


def grouping(bench: Workbench) -> None:
    for events in (EVENTS, 1000):
        scores, parts = [], mixes(bench.data, bench.work, test=True, events=events)
        for mix in parts:
            posts = mix.with_row_index("id").with_columns(pl.col("id").cast(pl.String).str.zfill(6), truth="story")
            posts = posts.with_columns(head="id", kind=pl.lit("post"), in_export=True, time=pl.lit(None, TIME))
            with remembering(Kept(bench.work)):
                found = narratives(posts.drop("story"), bench.stance, None, 1)
            found = posts.join(found.select("id", found="story"), "id", how="left")
            scores.append(b_cubed(found["truth"], found["found"].fill_null(found["id"])))
        sizes = f"{len(parts)} mixes of {parts[0]['story'].n_unique()} events, {sum(map(len, parts)):,} tweets in all"
        print(f"{sizes}: B-cubed precision, recall and F1 {np.round(np.mean(scores, axis=0), 3)}")
