import numpy as np
import polars as pl
import pytest

from rumorscope.schema import REPLY_STANCES


@pytest.fixture
def replies():
    """Clustered replies, from the true shares of each (claim, method)."""

    def make(shares, posts=15, size=20, seed=0):
        random, rows = np.random.default_rng(seed), []
        for (claim, method), cell in shares.items():
            for post in range(posts):
                stances = random.choice(
                    REPLY_STANCES, random.poisson(size) + 1, p=random.dirichlet(30 * np.array(cell))
                )
                rows += [(claim, f"{claim}-{method}-{post}", method, stance) for stance in stances]
        return pl.DataFrame(rows, ["claim", "post_id", "method", "stance"], orient="row")

    return make
