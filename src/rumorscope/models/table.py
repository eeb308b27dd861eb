"""A table of pairs with the stance model's reading beside it."""

import polars as pl

from rumorscope.errors import log
from rumorscope.models.baselines import Reader
from rumorscope.schema import COMBINATIONS, DETAILED_METHODS, STANCES, method_of, only_accepts


def with_stances(pairs: pl.DataFrame, model: Reader) -> pl.DataFrame:
    """An input column with the name of a new one is kept as `input_<name>`."""
    if cut := model.cut_claims(pairs["claim"].to_list()):
        log.warning("Claims of which the model reads only the beginning: %d.", cut)
    reading = model.read(pairs.select("claim", "text", "context").rows())
    found = pl.DataFrame(
        {
            "stance": pl.Series(STANCES).gather(reading.stances.argmax(axis=1)),
            **{f"p_{stance}": reading.stances[:, column].round(6) for column, stance in enumerate(STANCES)},
            "method": pl.Series(DETAILED_METHODS).gather(reading.methods.argmax(axis=1)),
        }
    )
    debunks = (found["stance"] == "deny") & ~only_accepts(pairs["context"], found["method"])
    method = pl.when(debunks & (pl.Series(reading.methods.sum(axis=1)) > 0)).then("method")
    found = found.with_columns(method=method_of(method), method_parts=pl.when(method.is_in(COMBINATIONS)).then(method))
    kept = {name: f"input_{name}" for name in pairs.columns if name in found}
    return pl.concat([pairs.drop(*kept.values(), strict=False).rename(kept), found], how="horizontal")
