"""Agreement between two sets of labels."""

import numpy as np
import polars as pl

from rumorscope.debunking.resampling import Z

TABLE = {
    "n": pl.Int64,
    **dict.fromkeys(("agreement", "kappa", "kappa_low", "kappa_high"), pl.Float64),
    "note": pl.String,
}


def cohens_kappa(first: pl.Series, second: pl.Series) -> pl.DataFrame:
    """Kappa over the rows that have both labels, with the 95% interval of Fleiss, Cohen and Everitt (1969)."""
    both = first.is_not_null() & second.is_not_null()
    n = int(both.sum())
    names, codes = np.unique(pl.concat([first.filter(both), second.filter(both)]).to_numpy(), return_inverse=True)
    left_out = f"Rows left out because a label is missing: {len(both) - n}." if n < len(both) else None
    if len(names) < 2:
        return pl.DataFrame([{"n": n, "note": "Kappa is undefined: fewer than two different labels were used."}], TABLE)
    shares = np.zeros((len(names), len(names)))
    np.add.at(shares, (codes[:n], codes[n:]), 1 / n)
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    observed, chance = np.trace(shares), rows @ columns
    kappa = (observed - chance) / (1 - chance)
    influence = np.eye(len(names)) - (1 - kappa) * np.add.outer(columns, rows)
    variance = ((shares * influence**2).sum() - (shares * influence).sum() ** 2) / (n * (1 - chance) ** 2)
    margin = Z * np.sqrt(max(variance, 0))
    return pl.DataFrame(
        [(n, observed, kappa, max(kappa - margin, -1.0), min(kappa + margin, 1.0), left_out)], TABLE, orient="row"
    )
