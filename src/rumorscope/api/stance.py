"""The stance model, in use and in training."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from rumorscope.errors import RumorscopeError

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.sources import Source


def stance(pairs: Source, *, model: str | Path = "fast") -> pl.DataFrame:
    """The rows of `pairs`, each with its text's stance toward its claim, and the method where it debunks."""
    from rumorscope.models.stance import stance_model
    from rumorscope.models.table import with_stances
    from rumorscope.sources.pairs import read_pairs

    return with_stances(read_pairs(pairs), stance_model(model))


def train(
    *labelled: Source,
    output: str | Path,
    start: str | Path | None = None,
    base: str | None = None,
    epochs: int = 3,
    learning_rate: float = 1e-4,
    seed: int = 0,
) -> Path:
    """Train a stance and method model on labelled pairs, and write a folder that `model` takes.

    Training begins from a pretrained `base`, or from `start`: "fast" or an earlier model's folder.
    An interrupted run resumes when it is called again with the same data and settings.
    """
    from importlib.util import find_spec

    if not (find_spec("torch") and find_spec("transformers")):
        raise RumorscopeError('Training needs PyTorch. In the project\'s folder, run: pip install ".[train]"')
    from rumorscope.sources.pairs import read_labelled_pairs
    from rumorscope.training.loop import Settings
    from rumorscope.training.run import train_model

    return train_model(read_labelled_pairs(*labelled), Path(output), start, base, Settings(epochs, learning_rate, seed))
