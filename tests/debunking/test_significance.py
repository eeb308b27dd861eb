import numpy as np
import polars as pl
import pytest
import scikit_posthocs
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

import rumorscope
from rumorscope.debunking.study import study
from rumorscope.schema import REPLY_STANCES

SHARES = {
    ("a", "denial"): [0.1, 0.3, 0.1, 0.5],
    ("a", "refutation"): [0.05, 0.45, 0.1, 0.4],
    ("a", "person"): [0.1, 0.35, 0.1, 0.45],
    ("a", "none"): [0.3, 0.1, 0.1, 0.5],
    ("b", "denial"): [0.1, 0.3, 0.1, 0.5],
    ("b", "person"): [0.1, 0.3, 0.1, 0.5],
}


def chi_square(result, claim, test):
    return result.chi_square.filter(pl.col("claim").eq_missing(claim), test=test).row(0, named=True)


@pytest.mark.parametrize("claim", [None, "a", "b"])
def test_stance_by_method_agrees_with_scipy(replies, claim):
    result = study(replies(SHARES))
    table = result.effectiveness.filter(pl.col("claim").eq_missing(claim)).select(REPLY_STANCES).to_numpy()
    ours, theirs = chi_square(result, claim, "stance by method"), stats.chi2_contingency(table, correction=False)
    assert (ours["chi_square"], ours["df"], ours["p"]) == pytest.approx((theirs.statistic, theirs.dof, theirs.pvalue))
    assert ours["cramers_v"] == pytest.approx(stats.contingency.association(table))


def test_method_by_claim_agrees_with_scipy(replies):
    table = np.array([[6, 6, 6], [6, 0, 6]])
    ours = chi_square(study(replies(SHARES, posts=6)), None, "method by claim")
    theirs = stats.chi2_contingency(table, correction=False, method=stats.MonteCarloMethod(rng=0))
    assert ours["chi_square"] == pytest.approx(theirs.statistic)
    assert ours["p_permutation"] == pytest.approx(theirs.pvalue, abs=0.03)
    assert ours["p"] is None
    assert "too small" in ours["note"]


def test_the_permutation_test_moves_whole_posts(replies):
    result = study(replies(SHARES, size=200))
    posts = result.per_post.filter(claim="b")
    counts = posts.select(REPLY_STANCES).to_numpy()

    def statistic(one, other):
        return stats.chi2_contingency([counts[one].sum(axis=0), counts[other].sum(axis=0)]).statistic

    groups = [np.flatnonzero(posts["method"] == method) for method in ("denial", "person")]
    theirs = stats.permutation_test(groups, statistic, alternative="greater", n_resamples=2000, rng=0)
    ours = chi_square(result, "b", "stance by method")
    assert ours["p_permutation"] == pytest.approx(theirs.pvalue, abs=0.05)
    assert ours["p"] < ours["p_permutation"]


@pytest.mark.parametrize("index", ["di", "ri", "dei"])
@pytest.mark.parametrize("claim", [None, "a"])
def test_rank_tests_agree_with_scipy_and_scikit_posthocs(replies, claim, index):
    result = study(replies(SHARES, size=4))
    posts = result.per_post.filter(pl.col("method") != "none", pl.col("claim").is_in([claim] if claim else ["a", "b"]))
    defined = posts.drop_nulls(index).with_columns(pl.col(index).round(9))
    scope = pl.col("claim").eq_missing(claim) & (pl.col("index") == index)
    ours = result.kruskal_wallis.filter(scope).row(0, named=True)
    assert (ours["h"], ours["p"]) == pytest.approx(stats.kruskal(*(g[index] for g in defined.partition_by("method"))))
    assert ours["left_out"] == len(posts) - len(defined)
    dunn = scikit_posthocs.posthoc_dunn(defined.to_pandas(), index, "method", p_adjust="bonferroni")
    pairs = result.dunn.filter(scope).select("method", "other", "p_bonferroni").rows()
    assert [p for *_, p in pairs] == pytest.approx([dunn.loc[one, other] for one, other, _ in pairs])
    assert len(pairs) == 3


@pytest.mark.parametrize("seed", range(3))
def test_kappa_agrees_with_statsmodels(seed):
    table = np.random.default_rng(seed).integers(1, 20, (3, 3)) + 30 * np.eye(3, dtype=int)
    rows = [("SDQ"[i], "sdq"[j]) for i in range(3) for j in range(3) for _ in range(table[i, j])] + [("S", None)]
    ours = rumorscope.kappa(pl.DataFrame(rows, ["one", "two"], orient="row"), "one", "two").row(0, named=True)
    theirs = cohens_kappa(table)
    assert [ours["kappa"], ours["kappa_low"], ours["kappa_high"]] == pytest.approx(
        [theirs.kappa, theirs.kappa_low, theirs.kappa_upp]
    )
    assert "missing: 1" in ours["note"]
