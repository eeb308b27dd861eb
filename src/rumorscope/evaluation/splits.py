"""Which labelled pairs are measured, and whether the model has met their claims in training."""

from difflib import get_close_matches

import numpy as np
import polars as pl

from rumorscope.errors import RumorscopeError, log
from rumorscope.retrieval.stories import stories


def held_out(pairs: pl.DataFrame, training: pl.DataFrame | None, *, allow_overlap: bool) -> pl.DataFrame:
    """The rows marked test, or else those marked dev, or else all. The table's other rows count as training."""
    split = pl.col("split").str.to_lowercase()
    known = [] if training is None else [training]
    if name := next((name for name in ("test", "dev") if len(pairs.filter(split == name))), None):
        if training is not None and training.equals(pairs.select(training.columns)):
            known = []
        known.append(pairs.filter(split.ne_missing(name)))
        pairs = pairs.filter(split == name)
        if len(known[-1]):
            log.warning("Measuring the %d rows marked %s, and not the other %d.", len(pairs), name, len(known[-1]))
    if trained := sorted({claim for table in known for claim in table["claim"]}):
        _check_overlap(pairs["claim"].unique(maintain_order=True).to_list(), trained, allow_overlap)
    return pairs


def _check_overlap(measured: list[str], trained: list[str], is_allowed: bool) -> None:
    of_measured, of_trained = np.split(stories(measured + trained), [len(measured)])
    if not len(shared := np.flatnonzero(np.isin(of_measured, of_trained))):
        return
    claim, kin = measured[shared[0]], [trained[n] for n in np.flatnonzero(of_trained == of_measured[shared[0]])]
    problem = (
        f"{len(shared):,} of the {len(measured):,} claims to measure on were trained on, in the same or nearly the "
        f"same words, so the figures would flatter the model. For example, {claim[:150]!r} goes with "
        f"{get_close_matches(claim, kin, n=1, cutoff=0)[0][:150]!r}."
    )
    if not is_allowed:
        raise RumorscopeError(f"{problem} Keep each story on one side of the split, or give --allow-overlap.")
    log.warning("%s", problem)
