"""A chunk as it travels: a Parquet part with its texts, and the networks' outputs that are known for them."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

Rows = dict[str, dict[str, np.ndarray]]
"""By network and by input."""


@dataclass
class Carried:
    """A `models.memory.Memory` that stands in for the workspace, which workers cannot reach."""

    known: Rows
    new: Rows = field(default_factory=dict)

    def recall(self, network: str, inputs: Sequence[str]) -> Mapping[str, np.ndarray]:
        known = self.known.get(network, {})
        return {item: known[item] for item in inputs if item in known}

    def keep(self, network: str, rows: Mapping[str, np.ndarray]) -> None:
        self.new.setdefault(network, {}).update(rows)


def packed(texts: Sequence[str], known: Mapping[str, Mapping[str, np.ndarray]]) -> bytes:
    outputs = [
        pl.Series(network, [rows[text].astype("<f4").tobytes() if text in rows else None for text in texts], pl.Binary)
        for network, rows in known.items()
    ]
    pl.DataFrame([pl.Series("text", texts), *outputs]).write_parquet(part := io.BytesIO())
    return part.getvalue()


def unpacked(part: bytes) -> tuple[list[str], Rows]:
    outputs = pl.read_parquet(part).to_dict(as_series=False)
    texts = outputs.pop("text")
    return texts, {
        network: {text: np.frombuffer(row, "<f4") for text, row in zip(texts, rows, strict=True) if row}
        for network, rows in outputs.items()
    }
