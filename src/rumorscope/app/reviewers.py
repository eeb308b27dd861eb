"""How far reviewers agree, and where they do not."""

from itertools import combinations

import polars as pl

from rumorscope.debunking.agreement import cohens_kappa
from rumorscope.schema import method_of
from rumorscope.workspace.labels import ITEM

_IS_SETTLEMENT = pl.col("review_mode").eq_missing("settled")
_JUDGEMENTS = {
    # A reply inherits its claim, so nobody judges its match.
    "match": pl.when(pl.col("opener").is_null()).then(pl.col("stance").ne_missing("unrelated").cast(pl.String)),
    "stance": pl.col("stance").replace("unrelated", None),
    "method": method_of(pl.col("method")),
}


def reviewers(labels: pl.DataFrame) -> list[dict]:
    is_random = pl.col("review_mode").eq_missing("sample") | pl.col("sampling_probability").is_not_null()
    counts = labels.group_by("reviewer").agg(labels=pl.len(), random=is_random.sum(), settled=_IS_SETTLEMENT.sum())
    return counts.sort("labels", "reviewer", descending=[True, False]).to_dicts()


def kappas(labels: pl.DataFrame) -> list[dict]:
    """Cohen's kappa of each two reviewers' own labels. A settlement changes none of them."""
    votes = labels.drop_nulls("reviewer").filter(~_IS_SETTLEMENT).unique([*ITEM, "reviewer"], keep="last")
    votes = votes.filter(pl.len().over(ITEM) > 1).select(*ITEM, "reviewer", **_JUDGEMENTS)
    by_reviewer, rows = votes.partition_by("reviewer", as_dict=True), []
    for first, second in combinations(sorted(by_reviewer), 2):
        both = by_reviewer[first].join(by_reviewer[second], ITEM, nulls_equal=True)
        for name in _JUDGEMENTS:
            pairs = both.select(name, f"{name}_right").drop_nulls()
            if len(pairs) and (name != "match" or (pairs.to_numpy() == "false").any()):
                kappa = cohens_kappa(*pairs).row(0, named=True)
                rows.append({"first": first[0], "second": second[0], "of": name} | kappa)
    return rows


def disagreements(labels: pl.DataFrame) -> pl.DataFrame:
    """The items on which reviewers differ and nobody has settled. Ties, which count for nothing, come first."""
    stance, method = pl.col("stance").drop_nulls(), pl.col("method").drop_nulls()
    is_rejected = pl.col("stance").eq_missing("unrelated")
    return (
        labels.filter(pl.len().over(ITEM) > 1)
        .group_by(ITEM)
        .agg(
            labels=pl.struct("reviewer", "stance", "method"),
            tied=(stance.mode().len() > 1) | (method.mode().len() > 1),
            differ=(stance.n_unique() > 1) | (method.n_unique() > 1) | (is_rejected.n_unique() > 1),
            settled=_IS_SETTLEMENT.any(),
        )
        .filter("differ", ~pl.col("settled"))
        .sort(~pl.col("tied"), *ITEM)
        .drop("differ", "settled")
    )
