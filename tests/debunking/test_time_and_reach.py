from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.sparse.csgraph import shortest_path

from rumorscope.debunking.reach import cascades
from rumorscope.debunking.timing import around_first_debunk, timeline

START = datetime(2031, 5, 12, tzinfo=UTC)


@pytest.mark.parametrize("seed", range(5))
def test_a_cascades_shape_agrees_with_shortest_paths(seed):
    random = np.random.default_rng(seed)
    parents = [None, *(int(random.integers(n)) for n in range(1, 30))]
    links = np.zeros((30, 30))
    links[range(1, 30), parents[1:]] = 1
    distances = shortest_path(links, directed=False)
    posts = pl.DataFrame({"post_id": range(30), "parent": parents, "head": 0, "claim": "c", "stance": "deny"}).cast(
        pl.String
    )
    row = cascades(posts).row(0, named=True)
    assert (row["side"], row["size"], row["depth"]) == ("debunking", 30, distances[0].max())
    assert row["breadth"] == np.bincount(distances[0].astype(int)).max()
    assert row["structural_virality"] == pytest.approx(distances.sum() / (30 * 29))


def test_the_first_debunk_is_the_first_sure_one():
    stances = ["support", "deny", "support", "query", "deny", "support", "deny", "deny"]
    posts = pl.DataFrame(
        {"stance": stances, "confidence": [0, 0.6, 0, 0, 0.9, 0, 0.9, 0.9]}, strict=False
    ).with_columns(
        claim=pl.lit("c"),
        role=pl.lit("post"),
        post_id=pl.int_range(8).cast(pl.String),
        time=pl.Series([START + timedelta(hours=hour) for hour in range(8)]),
        is_debunk=pl.col("stance") == "deny",
        text=pl.lit("words"),
        labelled_by=pl.lit("model"),
    )
    row = around_first_debunk(posts).row(0, named=True)
    assert (row["first_debunk_id"], row["delay_hours"], row["share_before"]) == ("4", 4, 0.5)
    assert [row["share_after_low"], row["share_after_high"]] == pytest.approx(
        stats.binomtest(1, 3).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize("days", [0, 1, 40, 4000])
def test_a_timeline_counts_every_dated_post_in_a_readable_number_of_periods(days):
    times = [START + timedelta(days=days) * n / 500 for n in range(500)]
    periods = timeline(pl.DataFrame({"time": [*times, None], "claim": "c", "stance": "query"}))
    assert periods["query"].sum() == 500
    assert len(periods) <= 80
