"""A warning model, and its folder: warning.json and warning.safetensors."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from rumorscope.errors import RumorscopeError
from rumorscope.extras import require
from rumorscope.files import replacing

FORMAT = 1
SHIPPED = Path(__file__).parent / "data"
CARD, ARRAYS = "warning.json", "warning.safetensors"
METHODS = ("crowd", "paper", "paper-svm")
FALSE_ALARMS = 0.05


@dataclass(frozen=True)
class Card:
    method: str
    base_rate: float
    """The share of stories that are rumours, unless the user knows better."""
    alert: float
    """The evidence, as log odds from an even start, that `FALSE_ALARMS` of held-out ordinary stories reach."""
    settings: dict = field(default_factory=dict)
    format: int = FORMAT


@dataclass(frozen=True)
class WarningModel:
    card: Card
    arrays: dict[str, np.ndarray]

    def save(self, folder: Path) -> None:
        with replacing(folder / CARD) as card, replacing(folder / ARRAYS) as arrays:
            arrays.write_bytes(save({name: np.ascontiguousarray(array) for name, array in self.arrays.items()}))
            card.write_text(json.dumps(asdict(self.card)) + "\n")


def warning_model(folder: str | Path | None = None) -> WarningModel:
    """The shipped model, or the one in `folder`."""
    folder = SHIPPED if folder is None else Path(folder)
    if not (folder / CARD).is_file():
        raise RumorscopeError(f"There is no warning model at {folder}. Give a folder that `train-warning` wrote.")
    try:
        card = json.loads((folder / CARD).read_bytes())
        if card["format"] > FORMAT:
            raise RumorscopeError(f"The warning model in {folder} comes from a newer rumorscope. Upgrade to use it.")
        model = WarningModel(Card(**card), load_file(folder / ARRAYS))
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise RumorscopeError(f"The warning model in {folder} is damaged ({error}). Copy or train it again.") from error
    check_method(model.card.method)
    return model


def check_method(method: str) -> None:
    if method not in METHODS:
        raise RumorscopeError(f"There is no warning method `{method}`. Choose one of {', '.join(METHODS)}.")
    if method != "crowd":
        require("train", f"`{method}`")


def alert_level(held_out: np.ndarray, labels: np.ndarray) -> float:
    """It is never so low that a story counts as an alert on no evidence."""
    return max(float(np.quantile(held_out[~labels], 1 - FALSE_ALARMS)), 0.1)
