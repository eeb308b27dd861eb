"""Every article and rating in these tests is invented."""

import random

import polars as pl
import pytest

from rumorscope.api.analysis import DEMO
from rumorscope.sources.articles import read_articles

SUBJECTS = ["The clinic", "A nurse", "The council", "One patient", "The ferry crew", "A teacher", "The night shift"]
DEEDS = ["waited for", "asked about", "looked at", "walked to", "thought about", "came back from", "pointed to"]
THINGS = ["the pump", "the old bridge", "the shelter", "the morning tide", "the new ward", "the market", "the school"]
CAREFUL = ["according to the records", "as a report found", "a spokeswoman said", "the journal reported"]
CARELESS = ["as everyone knows", "which is obviously a scam", "without a doubt", "and you know it"]


@pytest.fixture(scope="session")
def demo_articles():
    return read_articles(DEMO / "articles", fetch=False)


@pytest.fixture(scope="session")
def invented():
    """Articles that cite more, and assert less, the higher their rating."""

    def article(rating, rng):
        endings = rng.choices(CAREFUL, k=2 * rating) + rng.choices(CARELESS, k=10 - 2 * rating)
        return " ".join(f"{rng.choice(SUBJECTS)} {rng.choice(DEEDS)} {rng.choice(THINGS)} again, {e}." for e in endings)

    def table(size, seed):
        rng = random.Random(seed)
        ratings = [1 + number % 5 for number in range(size)]
        texts = [
            f"{article(rating, rng)} The rain had stopped by then, and the river was falling." for rating in ratings
        ]
        ids = [f"a{number}" for number in range(size)]
        return read_articles(pl.DataFrame({"id": ids, "text": texts, "rating": ratings}), fetch=False)

    return table
