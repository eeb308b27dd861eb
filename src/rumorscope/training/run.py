"""From a labelled table to a model folder."""

import hashlib
from dataclasses import replace
from pathlib import Path

import polars as pl

from rumorscope.errors import RumorscopeError, log
from rumorscope.models import weights as files
from rumorscope.models.base import MINILM, MINILM_REVISION, base_model
from rumorscope.models.stance import StanceModel
from rumorscope.training.calibration import calibration, confusion
from rumorscope.training.examples import examples
from rumorscope.training.loop import Settings, fit
from rumorscope.training.network import StanceNetwork
from rumorscope.training.splits import held_out

DEV_SHARE = 0.15


def train_model(
    labelled: pl.DataFrame, folder: Path, start: str | Path | None, base: str | None, settings: Settings
) -> Path:
    if start and base:
        raise RumorscopeError("Give either a model to start from or a base, not both.")
    if settings.epochs < 1 or settings.learning_rate <= 0:
        raise RumorscopeError("Training needs at least one epoch and a learning rate above 0.")
    train_rows, dev_rows = _split(labelled, settings.seed)
    log.info("Training on %d pairs, with %d for development.", len(train_rows), len(dev_rows))
    card, first = files.load(files.locate(start)) if start else (_new_card(base or MINILM), {})
    encoder = base_model(card.base, card.revision)
    if encoder.config.get("model_type") != "bert":
        raise RumorscopeError(f"{base} is not a BERT model. Give a base whose config.json has model_type `bert`.")

    run = hashlib.sha256(repr((train_rows.rows(), settings, str(start), base)).encode()).hexdigest()[:12]
    checkpoint = folder / f"checkpoint-{run}.pt"
    dev = examples(encoder, dev_rows)
    network = StanceNetwork(encoder, files.dequantize(first), settings.seed)
    weights = files.quantize(fit(network, examples(encoder, train_rows), dev, settings, checkpoint))

    # Calibrated and measured as users will run it: quantized, on ONNX Runtime.
    pairs, natural = dev_rows.select("claim", "text", "context").rows(), dev_rows["natural"].to_numpy()
    card = files.Card(card.base, card.revision)
    card = replace(card, calibration=calibration(StanceModel(card, weights).read(pairs), dev, natural))
    card = replace(card, confusion=confusion(StanceModel(card, weights).read(pairs), dev, natural))
    files.save(folder, card, weights)
    checkpoint.unlink()
    return folder


def _new_card(base: str) -> files.Card:
    if Path(base).is_dir():
        return files.Card(str(Path(base).resolve()), None)
    return files.Card(base, MINILM_REVISION if base == MINILM else None)


def _split(rows: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    is_dev = rows["split"].eq_missing("dev")
    if not is_dev.any():
        is_dev = pl.Series(held_out(rows["claim"].to_list(), DEV_SHARE, seed))
    if is_dev.all():
        raise RumorscopeError("Training needs at least two different claims: one to learn from and one to check on.")
    return rows.filter(~is_dev), rows.filter(is_dev)
