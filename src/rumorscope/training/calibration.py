"""Fitting a model's probabilities to development data, and counting the errors that remain."""

import numpy as np
from scipy.optimize import minimize

from rumorscope.models.stance import Reading, softmax
from rumorscope.schema import COMBINATIONS, CONTEXTS, DETAILED_METHODS, METHODS, STANCES
from rumorscope.training.examples import Examples

MIN_ROWS = 50
MIN_NATURAL_ROWS = 200


def calibration(reading: Reading, dev: Examples, natural: np.ndarray) -> dict[str, dict]:
    """A scale per context. Class offsets too where a random sample shows how common each stance really is."""
    fits = {}
    for context in CONTEXTS:
        rows, is_natural = _rows(dev, natural, context)
        if rows.sum() >= MIN_ROWS:
            fits[context] = _fit(reading.stances[rows], dev.stances[rows], offsets=is_natural)
    if (rows := dev.methods.sum(axis=1) == 1).sum() >= MIN_ROWS:
        fits["method"] = _fit(reading.methods[rows], dev.methods[rows], offsets=False)
    return fits


def confusion(reading: Reading, dev: Examples, natural: np.ndarray) -> dict[str, list[list[int]]]:
    """Counts by true label (rows) and model's label (columns): of stance per context, and of posts' methods."""
    counts = {}
    for context in CONTEXTS:
        rows = _rows(dev, natural, context)[0] & (dev.stances.sum(axis=1) == 1)
        counts[context] = dev.stances[rows].T @ np.eye(len(STANCES), dtype=int)[reading.stances[rows].argmax(axis=1)]
    rows = (dev.methods.sum(axis=1) == 1) & (dev.contexts == "post")
    of_detail = [METHODS.index("combination" if detail in COMBINATIONS else detail) for detail in DETAILED_METHODS]
    coarse = np.eye(len(METHODS), dtype=int)[of_detail]
    counts["method"] = (dev.methods[rows] @ coarse).T @ coarse[reading.methods[rows].argmax(axis=1)]
    return {name: matrix.tolist() for name, matrix in counts.items()}


def _rows(dev: Examples, natural: np.ndarray, context: str) -> tuple[np.ndarray, bool]:
    rows = dev.contexts == context
    is_natural = bool((rows & natural).sum() >= MIN_NATURAL_ROWS)
    return rows & natural if is_natural else rows, is_natural


def _fit(probabilities: np.ndarray, allowed: np.ndarray, *, offsets: bool) -> dict:
    logits = np.log(probabilities.clip(1e-30))

    def loss(parameters: np.ndarray) -> float:
        fitted = softmax(logits * parameters[0] + parameters[1:] * offsets)
        return -np.log((fitted * allowed).sum(axis=1)).sum() + (parameters[1:] ** 2).sum()

    start = np.eye(logits.shape[1] + 1)[0]
    scale, *bias = minimize(loss, start, bounds=[(0.1, 10)] + [(None, None)] * logits.shape[1]).x.round(4).tolist()
    return {"scale": scale, "bias": bias}
