import numpy as np
import polars as pl
import pytest

from rumorscope.debunking.misreading import ErrorRates
from rumorscope.debunking.study import study

GOOD, POOR = [0.02, 0.6, 0.05, 0.33], [0.15, 0.25, 0.05, 0.55]
CLEAR = {("c", "refutation"): GOOD, ("c", "denial"): POOR}
ERRORS = ErrorRates(np.eye(4) * 70 + 8, np.eye(4) * 70 + 8, np.eye(6) * 60 + 4)


def overall(table, errors=None):
    return study(table, errors).advice.row(0, named=True)


def test_a_clear_lead_wins_for_the_claim_its_category_and_overall(replies):
    advice = study(replies(CLEAR).with_columns(category=pl.lit("health"))).advice
    assert advice.select("category", "claim", "winner", "provisional").rows() == [
        (None, None, "refutation", False),
        ("health", None, "refutation", False),
        ("health", "c", "refutation", False),
    ]


def test_few_posts_name_no_winner_however_many_replies(replies):
    row = overall(replies(CLEAR, posts=9, size=300))
    assert row["winner"] is None
    assert "Too little data" in row["note"]


def test_equal_methods_seldom_give_a_winner(replies):
    alike = {("c", method): GOOD for method in ("denial", "refutation")}
    assert sum(overall(replies(alike, seed=seed))["winner"] is not None for seed in range(40)) <= 2


def test_a_gap_between_claims_is_not_credited_to_a_method(replies):
    table = pl.concat(
        [
            replies({("easy", "refutation"): GOOD, ("hard", "denial"): POOR}, posts=100),
            replies({("easy", "denial"): GOOD, ("hard", "refutation"): POOR}, posts=12),
        ]
    )
    pooled = study(table).effectiveness.filter(pl.col("claim").is_null())
    assert pooled.filter(method="refutation")["dei_low"][0] > pooled.filter(method="denial")["dei_high"][0]
    assert overall(table)["winner"] is None


@pytest.mark.parametrize(("collected", "reason"), [((20, 20), "thinly"), ((100, 60), "unevenly")])
def test_poor_collection_names_no_winner(replies, collected, reason):
    share = pl.when(method="denial").then(collected[0]).otherwise(collected[1])
    row = overall(replies(CLEAR).with_columns(replies_collected=share, replies_reported=100))
    assert row["winner"] is None
    assert reason in row["note"]


def test_the_models_ranking_is_provisional_and_says_how_many_labels_would_settle_it(replies):
    row = overall(replies(CLEAR, posts=40).with_columns(stance_guessed=True, method_guessed=True), ERRORS)
    assert (row["winner"], row["provisional"]) == ("refutation", True)
    assert 40 <= row["more_labels"] <= 600
