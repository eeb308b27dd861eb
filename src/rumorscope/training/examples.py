"""Labelled pairs as arrays."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rumorscope.models.base import BaseModel
from rumorscope.models.pairs import Tokens, split, windows
from rumorscope.schema import COMBINATIONS, DETAILED_METHODS, STANCES


@dataclass(frozen=True)
class Examples:
    """`stances` and `methods` mark the labels that each row allows. A row with no known method allows all."""

    inputs: list[Tokens]
    contexts: np.ndarray
    stances: np.ndarray
    methods: np.ndarray


def examples(base: BaseModel, table: pl.DataFrame) -> Examples:
    claims, texts = split(base, table["claim"].to_list()), split(base, table["text"].to_list())
    inputs = [
        max(windows(base, *pair), key=lambda window: (window.marks % 2).sum())
        for pair in zip(claims, texts, table["context"], strict=True)
    ]
    stances = [[stance in label.split("|") for stance in STANCES] for label in table["stance"]]
    methods = [
        [label in (method, None) or (label == "combination" and method in COMBINATIONS) for method in DETAILED_METHODS]
        for label in table["method"]
    ]
    return Examples(inputs, table["context"].to_numpy(), np.array(stances), np.array(methods))
