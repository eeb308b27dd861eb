"""Labelled pairs as arrays."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rumorscope.models.base import BaseModel
from rumorscope.models.pairs import Tokens, split, windows
from rumorscope.models.stance import DENY, StanceModel
from rumorscope.schema import COMBINATIONS, DETAILED_METHODS, STANCES


@dataclass(frozen=True)
class Examples:
    """`stances` and `methods` mark the labels that each row allows. A row with no known label allows all."""

    inputs: list[Tokens]
    contexts: np.ndarray
    stances: np.ndarray
    methods: np.ndarray
    taught: tuple[np.ndarray, np.ndarray]
    """A teacher's probabilities of the stances, and of debunking by each method. Zero where it has no say."""

    @property
    def lengths(self) -> list[int]:
        return [len(tokens.ids) for tokens in self.inputs]


def examples(base: BaseModel, table: pl.DataFrame, teacher: StanceModel | None = None) -> Examples:
    """The teacher reads the rows that have no stance."""
    claims, texts = split(base, table["claim"].to_list()), split(base, table["text"].to_list())
    inputs = [
        max(windows(base, *pair), key=lambda window: (window.marks % 2).sum())
        for pair in zip(claims, texts, table["context"], strict=True)
    ]
    stances = [[label is None or stance in label.split("|") for stance in STANCES] for label in table["stance"]]
    methods = [
        [label in (method, None) or (label == "combination" and method in COMBINATIONS) for method in DETAILED_METHODS]
        for label in table["method"]
    ]
    taught = np.zeros(np.shape(stances), np.float32), np.zeros(np.shape(methods), np.float32)
    if teacher:
        rows = table["stance"].is_null().to_numpy()
        reading = teacher.read(table.filter(rows).select("claim", "text", "context").rows(), "Asking the teacher")
        taught[0][rows], taught[1][rows] = reading.stances, reading.methods * reading.stances[:, [DENY]]
    return Examples(inputs, table["context"].to_numpy(), np.array(stances), np.array(methods), taught)
