"""Fit the two-stage baseline: its head on inference pairs, and its gate on the development stories' posts.

python recipe/two_stage.py DATA
"""

import json
import sys
from pathlib import Path

import corpora
import numpy as np
import polars as pl
from labelled import labelled
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, GroupKFold

from rumorscope.models.baselines import two_stage
from rumorscope.models.encoder import Encoder
from rumorscope.progress import in_chunks

HEAD_PAIRS = 4000
GATE_PAIRS = 1500


def signs(pairs: pl.DataFrame) -> np.ndarray:
    encoder, rows = Encoder(), pairs.select("claim", "text", "context").rows()
    return np.vstack([two_stage.signs(encoder, chunk) for chunk in in_chunks(rows, "Encoding")])


def labels(pairs: pl.DataFrame) -> np.ndarray:
    return pairs["stance"].replace_strict({"support": 0, "deny": 1}, default=2).to_numpy()


def head(data: Path) -> dict:
    pairs = corpora.nli(data).sample(HEAD_PAIRS, seed=0).sort("text")
    search = GridSearchCV(LogisticRegression(max_iter=500), {"C": [0.3, 1, 3, 10]}, cv=GroupKFold(3))
    fit = search.fit(signs(pairs)[:, 1:], labels(pairs), groups=pairs["text"].rle_id()).best_estimator_
    print(f"head: {search.best_params_}, cross-validated accuracy {search.best_score_:.3f}")
    weights, bias = fit.coef_[0] - fit.coef_[1], fit.intercept_[0] - fit.intercept_[1]
    return {"weights": weights.astype(float).round(4).tolist(), "bias": round(float(bias), 4)}


def gate(data: Path, fitted: dict) -> float:
    posts = labelled(data).filter(split="dev", context="post")
    posts = posts.sample(min(GATE_PAIRS, len(posts)), seed=0).sort("claim")
    found, truth = signs(posts), labels(posts)
    scores = {
        step / 100: f1_score(truth, two_stage.decide(found, step / 100, **fitted).argmax(axis=1), average="macro")
        for step in range(100)
    }
    best = max(scores, key=scores.get)
    print(f"gate: {best}, three-way macro-F1 {scores[best]:.3f} on the {len(posts)} posts that set it")
    return best


if __name__ == "__main__":
    fitted = head(Path(sys.argv[1]))
    two_stage.FITTED.write_text(json.dumps({"gate": gate(Path(sys.argv[1]), fitted), **fitted}) + "\n")
