"""The stance model, in use and in training."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rumorscope.api import inputs
from rumorscope.extras import require

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.sources import Source


def stance(pairs: Source, *, model: str | Path = "fast", ray: str | None = None) -> pl.DataFrame:
    """The rows of `pairs`, each with its text's stance toward its claim, and the method where it debunks."""
    from rumorscope.cluster.connection import on_cluster
    from rumorscope.models.baselines import stance_reader
    from rumorscope.models.table import with_stances
    from rumorscope.sources.pairs import read_pairs

    with on_cluster(ray):
        return with_stances(read_pairs(pairs), stance_reader(model))


def train(
    *labelled: Source,
    output: str | Path,
    start: str | Path | None = None,
    base: str | Sequence[str] = (),
    adapt_to: Source | None = None,
    teacher: str | Path | None = None,
    epochs: int | Sequence[int] = 3,
    learning_rate: float | Sequence[float] = 1e-4,
    batch_size: int | Sequence[int] = 32,
    seed: int = 0,
) -> Path:
    """Train a stance and method model on labelled pairs, and write a folder that `model` takes.

    Training begins from `start` (a shipped model or an earlier one's folder), or from a pretrained `base`, which first
    learns the language of the posts in `adapt_to`. A `teacher` model labels the rows that have no stance.
    Several bases or settings make a grid: the best trial is kept, and grid.csv compares them.
    An interrupted run resumes when it is called again with the same data and settings.
    """
    from itertools import product

    require("train", "Training")
    from rumorscope.sources.pairs import read_labelled_pairs
    from rumorscope.training.loop import Settings
    from rumorscope.training.run import train_model

    return train_model(
        read_labelled_pairs(*labelled, unlabelled=teacher is not None),
        Path(output),
        [Settings(*each) for each in product(*map(_several, (epochs, learning_rate, batch_size, seed)))],
        start=start,
        bases=[str(name) for name in _several(base)],
        posts=[] if adapt_to is None else inputs.posts([adapt_to], None, None, None).table["text"].to_list(),
        teacher=teacher,
    )


def _several(values: object) -> list:
    return list(dict.fromkeys(values)) if isinstance(values, list | tuple | range) else [values]
