"""The sample that grows as people label, and how it shares the replies with labels that were not drawn at random."""

import numpy as np
import polars as pl
import pytest

from rumorscope.debunking.indices import di
from rumorscope.debunking.misreading import ErrorRates
from rumorscope.debunking.sample import IN_ORDER, ordered, reached, sample, with_chances
from rumorscope.debunking.study import study
from rumorscope.schema import REPLY_STANCES

ERRORS = ErrorRates(np.eye(4) * 60 + 10, np.eye(4) * 60 + 10, np.eye(6) * 60 + 4)


def population(prefix="", denials=900, responses=100):
    methods = ["denial"] * denials + ["person"] * responses
    return pl.DataFrame({"method": methods, "stance": "deny", "id": [f"{prefix}-{n}" for n in range(len(methods))]})


def checked(replies, ids):
    return reached(ordered(replies).with_columns(checked=pl.col("id").is_in(list(ids)))).filter("checked")


def test_the_order_begins_with_the_sample_of_any_size():
    drawn = sample(population(), 80)
    assert set(drawn["id"]) == set(ordered(population())["id"].head(len(drawn)))


@pytest.mark.parametrize("size", [10, 60, 400])
def test_wherever_people_stop_the_chances_add_up_to_each_methods_replies(size):
    totals = []
    for seed in range(100):
        order = ordered(population(seed)).with_columns(checked=pl.int_range(pl.len()) < size)
        totals.append([(1 / reached(order).filter(method=name)["chance"]).sum() for name in ("denial", "person")])
    error = np.std(totals, axis=0) / 10
    assert (abs(np.mean(totals, axis=0) - [900, 100]) <= 3 * error).all()


def test_a_few_new_replies_leave_the_sample_standing_and_many_must_be_caught_up_with():
    old = population("old")
    done = set(ordered(old)["id"].head(200))
    assert len(checked(pl.concat([old, population("new", 18, 2)]), done)) == 200
    doubled = pl.concat([old, population("new")])
    assert len(checked(doubled, done)) < 20
    done |= set(ordered(doubled).filter(~pl.col("id").is_in(list(done)))["id"].head(100))
    caught_up = checked(doubled, done)
    assert len(caught_up) > 180
    assert (1 / caught_up["chance"]).sum() == pytest.approx(2000, rel=0.25)


def test_beside_a_larger_given_sample_the_ordered_one_only_overrides():
    place = pl.int_range(pl.len())
    marks = pl.when(place < 10).then(IN_ORDER).when(place % 20 == 19).then(0.05)
    replies = ordered(population()).select("id", "method", "stance", sampling_probability=marks)
    assert with_chances(replies)["sampling_probability"].drop_nulls().to_list() == [0.05] * 50


def test_errors_that_people_sought_out_and_mended_are_not_corrected_again(replies):
    found, truths = [], []
    for seed in range(12):
        table, random = (
            replies({("c", "denial"): [0.2, 0.4, 0.1, 0.3]}, posts=100, seed=seed),
            np.random.default_rng(seed),
        )
        is_missed = (table["stance"] == "support") & pl.Series(random.random(len(table)) < 0.7)
        is_checked, is_mended = (
            pl.Series(random.random(len(table)) < 0.2),
            is_missed & pl.Series(random.random(len(table)) < 0.8),
        )
        guess = pl.when(is_missed).then(pl.lit("deny")).otherwise("stance")
        read = table.with_columns(
            model_stance=guess,
            stance=pl.when(is_checked | is_mended).then("stance").otherwise(guess),
            stance_guessed=~(is_checked | is_mended),
            sampling_probability=pl.when(is_checked).then(0.2),
        )
        found.append(study(read, ERRORS).effectiveness["di"][0])
        truths.append(di(np.array([(table["stance"] == stance).sum() for stance in REPLY_STANCES])))
    assert np.mean(found) == pytest.approx(np.mean(truths), abs=0.04)


def test_with_no_known_error_rates_the_interval_rules_almost_nothing_out(replies):
    unknown = ErrorRates(np.zeros((4, 4)), np.zeros((4, 4)), ERRORS.methods)
    guessed = replies({("c", "denial"): [0.2, 0.4, 0.1, 0.3]}).with_columns(stance_guessed=True)
    row = study(guessed, unknown).effectiveness.row(0, named=True)
    assert row["di_low"] < -0.95 < 0.95 < row["di_high"]
