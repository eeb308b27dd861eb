import tracemalloc

import numpy as np
import polars as pl
import pytest
from ppi_py import ppi_mean_pointestimate
from scipy import stats

from rumorscope.debunking import misreading
from rumorscope.debunking.indices import dei, di, ri
from rumorscope.debunking.misreading import ErrorRates
from rumorscope.debunking.sample import sample
from rumorscope.debunking.study import study
from rumorscope.schema import REPLY_STANCES

GOOD = [0.03, 0.5, 0.07, 0.4]
RATES = np.array([[50, 15, 5, 30], [4, 75, 3, 18], [4, 8, 70, 18], [6, 12, 4, 78]])
ERRORS = ErrorRates(RATES, RATES, np.eye(6) * 60 + 4)


def one_post(support, deny, query, comment):
    stances = np.repeat(REPLY_STANCES, [support, deny, query, comment]).tolist() or [None]
    rows = pl.DataFrame({"stance": stances}, {"stance": pl.String})
    return rows.with_columns(claim=pl.lit("c"), post_id=pl.lit("p"), method=pl.lit("denial"))


def first_row(replies, errors=None):
    return study(replies, errors).effectiveness.row(0, named=True)


def misread(replies, seed=0):
    random = np.random.default_rng(seed)
    guesses = [random.choice(REPLY_STANCES, p=RATES[REPLY_STANCES.index(s)] / 100) for s in replies["stance"]]
    return replies.with_columns(truth="stance", stance=pl.Series(guesses), stance_guessed=True)


@pytest.mark.parametrize(("counts", "expected"), [((0, 1, 0, 1), 2), ((0, 10, 80, 10), 10), ((3, 1, 0, 4), -1)])
def test_dei_is_di_over_ri(counts, expected):
    assert dei(np.array(counts)) == pytest.approx(expected)
    assert di(np.array(counts)) / ri(np.array(counts)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("counts", "defined", "reason"),
    [
        ((0, 0, 0, 0), [], "No replies"),
        ((0, 0, 2, 3), ["ri"], "supports or denies"),
        ((1, 4, 0, 0), ["di", "ri"], "RI is 0"),
    ],
)
def test_an_undefined_index_is_empty_and_says_why(counts, defined, reason):
    row = first_row(one_post(*counts))
    assert [name for name in ("di", "ri", "dei", "dei_low") if row[name] is not None] == defined
    assert reason in row["note"]


def test_few_posts_get_the_jeffreys_interval_over_replies():
    row = first_row(one_post(10, 40, 5, 45))
    assert row["interval_over"] == "replies"
    assert "no ranking" in row["note"]
    assert [row["di_low"], row["di_high"]] == pytest.approx(
        2 * stats.beta(40.5, 10.5).ppf([0.025, 0.975]) - 1, abs=0.02
    )


def test_many_posts_get_scipys_bootstrap_over_posts(replies):
    result = study(replies({("c", "denial"): GOOD}, posts=300, size=60))
    counts = result.per_post.select(REPLY_STANCES).to_numpy()
    reference = stats.bootstrap(
        (np.arange(300),), lambda rows: dei(counts[rows].sum(axis=0)), vectorized=False, method="percentile", rng=0
    ).confidence_interval
    row = result.effectiveness.row(0, named=True)
    assert [row["dei_low"], row["dei_high"]] == pytest.approx(reference, abs=0.015)


def test_no_support_seen_does_not_mean_none_exists(replies):
    row = first_row(replies({("c", "denial"): [1e-9, 0.5, 0.1, 0.4]}))
    assert row["di"] == 1
    assert row["di_low"] < 0.99


def test_intervals_cover_the_truth_with_few_clustered_posts(replies):
    rows = [first_row(replies({("c", "denial"): GOOD}, posts=12, seed=seed)) for seed in range(60)]
    assert sum(row["dei_low"] <= dei(np.array(GOOD)) <= row["dei_high"] for row in rows) >= 55


def test_row_order_changes_nothing(replies):
    table = replies({("a", "denial"): GOOD, ("a", "person"): GOOD, ("b", "none"): GOOD})
    for one, other in zip(vars(study(table)).values(), vars(study(table.reverse())).values(), strict=True):
        assert one.equals(other)


def test_true_claims_are_counted_but_have_no_index_and_stay_out_of_the_total(replies):
    table = replies({("false", "denial"): GOOD, ("true", "denial"): GOOD})
    total, false, true = study(table.with_columns(claim_is_true=pl.col("claim") == "true")).effectiveness.to_dicts()
    assert (total["claim"], total["deny"], total["dei"]) == (None, false["deny"], false["dei"])
    assert true["deny"] > 0
    assert true["dei"] is None


def test_combinations_are_pooled_and_taken_apart(replies):
    result = study(replies({("c", "refutation+person"): GOOD, ("c", "refutation+organization"): GOOD}))
    pooled, parts = result.effectiveness.filter(claim="c"), result.combinations.filter(claim="c")
    assert pooled["method"].to_list() == ["combination"]
    assert parts["method"].to_list() == ["refutation+person", "refutation+organization"]
    assert parts["deny"].sum() == pooled["deny"][0]


def test_the_models_error_widens_the_interval_to_the_truth(replies):
    table = misread(replies({("c", "denial"): GOOD}, posts=200))
    plain, honest = first_row(table), first_row(table, ERRORS)
    assert plain["di_high"] < di(np.array(GOOD)) < honest["di_high"]
    assert (honest["di"], honest["labels"]) == (plain["di"], "model")


def test_checked_labels_correct_the_estimate_and_others_only_override(replies):
    checked, rows = pl.int_range(pl.len()) % 8 == 0, []
    for seed in range(20):
        table = misread(replies({("c", "denial"): GOOD}, posts=100, seed=seed), seed + 100)
        stance = pl.when(checked).then("truth").otherwise("stance")
        table = table.with_columns(model_stance="stance", stance=stance, stance_guessed=~checked)
        rows.append(first_row(table.with_columns(sampling_probability=pl.when(checked).then(1 / 8)), ERRORS))
    assert (first_row(table, ERRORS)["labels"], rows[-1]["labels"]) == ("model", "corrected")
    assert np.mean([row["di"] for row in rows]) == pytest.approx(di(np.array(GOOD)), abs=0.03)
    assert sum(row["dei_low"] < dei(np.array(GOOD)) < row["dei_high"] for row in rows) >= 18


def test_prediction_powered_shares_agree_with_ppi_python():
    random = np.random.default_rng(1)
    guess, truth, chance = random.integers(4, size=200), random.integers(4, size=200), random.uniform(0.05, 0.5, 200)
    unchecked, weight = random.choice(4, 5000, p=GOOD), 1 / chance - 1
    table = misreading.truth_given_guess(np.column_stack([guess, truth, chance]))
    ours = misreading.prediction_powered(np.bincount(unchecked), table, np.zeros((4, 4))) / 5000
    for stance in range(4):
        gold = (truth == stance).astype(float)
        recalibrated = np.array([np.average(gold[guess == g], weights=weight[guess == g]) for g in range(4)])
        theirs = ppi_mean_pointestimate(gold, recalibrated[guess], recalibrated[unchecked], lam=1, w=weight)
        assert ours[stance] == pytest.approx(theirs[0])


def test_a_sample_is_even_across_methods_and_grows_without_losing_rows(replies):
    table = pl.concat([replies({("c", "denial"): GOOD}, posts=200), replies({("c", "person"): GOOD}, posts=20)])
    table = table.with_columns(id=pl.int_range(pl.len()).cast(pl.String))
    small, large = sample(table, 200), sample(table, 400)
    assert set(small["id"]) < set(large["id"])
    assert small["method"].value_counts()["count"].to_list() == pytest.approx([100, 100], abs=25)
    assert (1 / large["chance"]).sum() == pytest.approx(len(table), rel=0.15)
    assert sample(table, 10**6)["chance"].to_list() == [1] * len(table)


def test_a_long_catalogue_is_studied_without_holding_every_claims_draws():
    def peak(claims):
        replies = one_post(1, 2, 0, 2).drop("claim").join(pl.DataFrame({"claim": map(str, range(claims))}), how="cross")
        tracemalloc.start()
        study(replies.with_columns(stance_guessed=True), ERRORS)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(110) - peak(10) < 100 * 30_000
