"""Pearson's chi-square for methods by claim and for reply stances by method, beside permutation tests over posts."""

import numpy as np
import polars as pl
from scipy.special import chdtrc

from rumorscope.schema import NO_METHOD, REPLY_STANCES

PERMUTATIONS = 999
_BLOCK = 2_000_000

TABLE = {
    **dict.fromkeys(("claim", "test"), pl.String),
    "n": pl.Int64,
    "chi_square": pl.Float64,
    "df": pl.Int64,
    **dict.fromkeys(("p", "p_permutation", "cramers_v"), pl.Float64),
    "note": pl.String,
}


def chi_square_tests(posts: pl.DataFrame) -> pl.DataFrame:
    """Both tests for all claims together and for each claim, from a row per post."""
    random = np.random.default_rng(0)
    rows = _stance_tests(posts, random) + _method_tests(posts.filter(pl.col("method") != NO_METHOD), random)
    return pl.DataFrame(rows, TABLE).sort("claim", maintain_order=True)


def _stance_tests(posts: pl.DataFrame, random: np.random.Generator) -> list[dict]:
    """A post's replies move together, and only among posts on the same claim."""
    posts = posts.filter(pl.sum_horizontal(REPLY_STANCES) > 0).with_columns(pl.col("method").rank("dense") - 1)
    groups = posts["method"].n_unique()
    together, rows = np.zeros((1 + PERMUTATIONS, groups, len(REPLY_STANCES))), []
    for (claim,), part in posts.group_by("claim", maintain_order=True):
        tables = _shuffled_tables(part["method"].to_numpy(), part.select(REPLY_STANCES).to_numpy(), groups, random)
        together += tables
        rows.append(_test(claim, "stance by method", tables))
    return [_test(None, "stance by method", together), *rows]


def _shuffled_tables(methods: np.ndarray, counts: np.ndarray, groups: int, random: np.random.Generator) -> np.ndarray:
    """The observed table of methods by stances, followed by those of shuffled methods."""
    observed = methods.astype(np.int8)[None]
    block = max(_BLOCK // len(methods), 1)
    sizes = [min(block, PERMUTATIONS - done) for done in range(0, PERMUTATIONS, block)]

    def tables(labels: np.ndarray) -> np.ndarray:
        return np.stack([(labels == group) @ counts.astype(float) for group in range(groups)], axis=1)

    return np.vstack([tables(observed), *(tables(random.permuted(observed.repeat(n, 0), axis=1)) for n in sizes)])


def _method_tests(debunks: pl.DataFrame, random: np.random.Generator) -> list[dict]:
    claims, by_claim = _crossed(debunks, "claim")
    rows = [_test(None, "method by claim", _random_tables(by_claim, random))]
    if debunks["category"].drop_nulls().n_unique() > 1:
        by_category = _crossed(debunks.drop_nulls("category"), "category")[1]
        rows.append(_test(None, "method by category", _random_tables(by_category, random)))
    for claim, own in zip(claims, by_claim, strict=True):
        against_rest = np.stack([own, by_claim.sum(axis=0) - own])
        rows.append(_test(claim, "method, this claim against the rest", _random_tables(against_rest, random)))
    return rows


def _crossed(debunks: pl.DataFrame, column: str) -> tuple[list[str], np.ndarray]:
    names = debunks[column].unique().sort().to_list()
    table = np.zeros((len(names), debunks["method"].n_unique()), int)
    np.add.at(table, tuple(debunks.select(pl.col(column, "method").rank("dense") - 1).to_numpy().T), 1)
    return names, table


def _random_tables(table: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The observed table, followed by those that shuffling the posts' methods gives."""
    tables = np.empty((1 + PERMUTATIONS, *table.shape), np.int32)
    tables[0], left = table, np.tile(table.sum(axis=0), (PERMUTATIONS, 1))
    for row, total in enumerate(table.sum(axis=1)):
        wanted = np.full(PERMUTATIONS, total)
        for column in range(table.shape[1]):
            drawn = random.hypergeometric(left[:, column], left[:, column + 1 :].sum(1), wanted)
            tables[1:, row, column], wanted = drawn, wanted - drawn
        left -= tables[1:, row]
    return tables


def _expected(tables: np.ndarray) -> np.ndarray:
    rows, columns = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    return rows * columns / rows.sum(axis=-2, keepdims=True)


def _pearson(tables: np.ndarray) -> np.ndarray:
    expected = _expected(tables)
    return ((tables - expected) ** 2 / expected).sum(axis=(1, 2))


def _test(claim: str | None, name: str, tables: np.ndarray) -> dict:
    total = tables[0].sum()
    row = {"claim": claim, "test": name, "n": int(total)}
    filled_rows, filled_columns = tables[0].any(axis=1), tables[0].any(axis=0)
    if min(filled_rows.sum(), filled_columns.sum()) < 2:
        return row | {"note": "There is nothing to compare: the table has fewer than two rows or columns."}
    blocks = np.array_split(tables, 1 + tables.size // _BLOCK)
    statistics = np.concatenate([_pearson(block[:, filled_rows][:, :, filled_columns]) for block in blocks])
    expected = _expected(tables[0][filled_rows][:, filled_columns])
    height, width = expected.shape
    df = (height - 1) * (width - 1)
    row |= {
        "chi_square": statistics[0],
        "df": df,
        "p_permutation": (statistics >= statistics[0] - 1e-9).mean(),
        "cramers_v": np.sqrt(statistics[0] / total / (min(height, width) - 1)),
    }
    # Cochran's rule.
    if expected.min() < 1 or (expected < 5).mean() > 0.2:
        return row | {"note": "Expected counts are too small for Pearson's p. Use the permutation test."}
    return row | {"p": chdtrc(df, statistics[0])}
