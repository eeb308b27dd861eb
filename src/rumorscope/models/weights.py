"""A trained model's folder: model.json and weights.safetensors, with the layers' matrices as integers."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from rumorscope.errors import RumorscopeError
from rumorscope.files import replacing
from rumorscope.models.base import PINNED

FORMAT = 1
SHIPPED = {name: Path(__file__).parent / "shipped" / name for name in ("fast", "accurate", "cascade")}
OWN_BASE = "base"
"""The subfolder that holds a base model other than the pinned ones."""
EXPORTED = "graph"
MARK_VECTORS = "embeddings.token_type_embeddings.weight"
POSITION_VECTORS = "embeddings.position_embeddings.weight"
# Processors without VNNI add pairs of byte products in 16 bits, which weights beyond ±63 can overflow.
LARGEST_WEIGHT = 63

Weights = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Card:
    """What model.json says: the base model, the calibration, and the errors measured on development data."""

    base: str
    calibration: dict[str, dict] = field(default_factory=dict)
    confusion: dict[str, list[list[int]]] = field(default_factory=dict)
    macro_f1: float | None = None
    verdicts_by: str | None = None
    """The shipped model that reads the authorities' posts in this one's place."""
    format: int = FORMAT


def quantize(weights: Weights) -> dict[str, np.ndarray]:
    """Turn each matrix of the layers into bytes, with one scale per output."""
    packed = dict(weights)
    for name, matrix in weights.items():
        if name.startswith(("encoder.", "pooler.")) and matrix.ndim == 2 and matrix.dtype != np.int8:
            scale = np.abs(matrix).max(axis=1).clip(1e-12) / LARGEST_WEIGHT
            packed[name] = np.rint(matrix / scale[:, None]).astype(np.int8)
            packed[f"{name}_scale"] = scale
    return packed


def dequantize(weights: Weights) -> dict[str, np.ndarray]:
    return {
        name: value * weights[f"{name}_scale"][:, None] if value.dtype == np.int8 else value
        for name, value in weights.items()
        if not name.endswith("_scale")
    }


def locate(model: str | Path) -> Path:
    """The folder of a shipped model's name, or of a path."""
    folder = SHIPPED[model] if isinstance(model, str) and model in SHIPPED else Path(model)
    if not (folder / "model.json").is_file():
        raise RumorscopeError(f"There is no model at {model}. Give fast, accurate, cascade, or a folder from `train`.")
    return folder


def load(folder: Path) -> tuple[Card, Weights]:
    """`cascade` has no weights of its own."""
    try:
        card = json.loads((folder / "model.json").read_bytes())
        if card["format"] > FORMAT:
            raise RumorscopeError(f"The model in {folder} comes from a newer rumorscope. Upgrade to use it.")
        if card["base"] == OWN_BASE:
            card["base"] = str(folder.resolve() / OWN_BASE)
        return Card(**card), {} if folder == SHIPPED["cascade"] else load_file(folder / "weights.safetensors")
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise RumorscopeError(f"The model in {folder} is damaged ({error}). Copy or train it again.") from error


def save(folder: Path, card: Card, weights: Weights) -> None:
    with replacing(folder / "model.json") as card_draft, replacing(folder / "weights.safetensors") as weights_draft:
        save_file(dict(weights), weights_draft)
        base = card.base if card.base in PINNED else OWN_BASE
        card_draft.write_text(json.dumps(asdict(card) | {"base": base}) + "\n")
