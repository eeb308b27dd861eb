"""From a labelled table to a model folder: one trial for each base and setting, of which the best is kept."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import polars as pl

from rumorscope.errors import RumorscopeError, log
from rumorscope.models import weights as files
from rumorscope.models.base import MINILM, PINNED, base_model
from rumorscope.models.stance import StanceModel, calibrated, stance_model
from rumorscope.sources.output import write_table
from rumorscope.training.bases import prepared
from rumorscope.training.calibration import calibration, confusion
from rumorscope.training.examples import examples
from rumorscope.training.loop import Settings, fit, macro_f1
from rumorscope.training.network import StanceNetwork
from rumorscope.training.splits import held_out

DEV_SHARE = 0.15
UNFINISHED = ".rumorscope-training"
GRID = "grid.csv"


def train_model(
    labelled: pl.DataFrame,
    folder: Path,
    grid: Sequence[Settings],
    *,
    start: str | Path | None,
    bases: Sequence[str],
    posts: Sequence[str],
    teacher: str | Path | None,
) -> Path:
    if start and (bases or posts):
        raise RumorscopeError("Give either a model to start from, or a base and posts to adapt it to, not both.")
    if not grid or any(min(each.epochs, each.batch_size, each.learning_rate) <= 0 for each in grid):
        raise RumorscopeError("The epochs, the batch size and the learning rate must all be above 0.")
    if not (folder / "model.json").exists() and any((folder / name).exists() for name in (files.OWN_BASE, GRID)):
        raise RumorscopeError(f"Training would replace {files.OWN_BASE} and {GRID} in {folder}. Choose another folder.")
    work, seed = folder.resolve() / UNFINISHED, grid[0].seed
    card, first = files.load(files.locate(start)) if start else (None, {})
    if start and not first:
        raise RumorscopeError(f"{start} is two models, and cannot be trained on. Start from fast or accurate.")
    train, dev = _split(labelled, seed)
    log.info("Training on %d pairs, with %d for development.", len(train), len(dev))
    teaching, data = stance_model(teacher) if teacher else None, _digest(train.rows(), dev.rows(), start, teacher)
    trials = []
    for name in [str(start)] if card else bases or [MINILM]:
        base = card.base if card else prepared(name, work / _digest(name, posts, seed), posts, seed)
        for settings in grid:
            trial = work / _digest(data, base, settings)
            if not (trial / "model.json").exists():
                network = StanceNetwork(base_model(base), first, seed)
                rows = examples(network.base, train, teaching), examples(network.base, dev)
                fit(network, *rows, settings, trial / "checkpoint.pt")
                files.save(trial, _calibrated(files.Card(base), weights := network.weights(), dev), weights)
                (trial / "checkpoint.pt").unlink(missing_ok=True)
            trials.append({"trial": trial, "path": base, "base": name, **asdict(settings)})
    _keep(trials, folder)
    shutil.rmtree(work)
    return folder


def _calibrated(card: files.Card, weights: files.Weights, rows: pl.DataFrame) -> files.Card:
    """Calibrated and measured as users will run it: quantized, on ONNX Runtime."""
    model, dev = StanceModel(card, weights), examples(base_model(card.base), rows)
    pairs, natural = rows.select("claim", "text", "context").rows(), rows["natural"].to_numpy()
    fits = calibration(reading := model.read(pairs), dev, natural)
    reading = replace(reading, stances=calibrated(np.log(reading.stances.clip(1e-30)), dev.contexts, fits))
    score = round(macro_f1(reading.stances.argmax(axis=1), dev), 4)
    log.info("Development macro-F1 of the finished model: %.3f", score)
    return replace(card, calibration=fits, confusion=confusion(reading, dev, natural), macro_f1=score)


def _keep(trials: list[dict], folder: Path) -> None:
    """Write the best trial into the folder, and beside it how all compare."""
    for trial in trials:
        trial["macro_f1"] = files.load(trial["trial"])[0].macro_f1
    trials.sort(key=lambda trial: -trial["macro_f1"])
    base, own = trials[0]["path"], folder.resolve() / files.OWN_BASE
    if base != str(own):
        shutil.rmtree(own, ignore_errors=True)
        if base not in PINNED:
            shutil.copytree(base, own)
    files.save(folder, *files.load(trials[0]["trial"]))
    (folder / GRID).unlink(missing_ok=True)
    if len(trials) > 1:
        write_table(pl.DataFrame(trials).drop("trial", "path"), folder / GRID)


def _digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:12]


def _split(rows: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    is_dev = rows["split"].eq_missing("dev")
    if not is_dev.any():
        is_dev = pl.Series(held_out(rows["claim"].to_list(), DEV_SHARE, seed))
    train, dev = rows.filter(~is_dev), rows.filter(is_dev).drop_nulls("stance")
    if train.is_empty() or dev.is_empty():
        raise RumorscopeError(
            "Training needs at least two different claims: one to learn from, and one with labels to check on."
        )
    return train, dev
