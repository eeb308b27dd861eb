"""The paper's two classifiers of stories. Each is calibrated on its own held-out scores."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rumorscope.warning.paper.features import time_structure

TREES = 350


def inputs(known: np.ndarray, new: np.ndarray, deadline: int) -> tuple[np.ndarray, np.ndarray]:
    """A missing value becomes the usual one, so that no classifier can learn from its being missing."""
    usual = SimpleImputer(strategy="median", keep_empty_features=True).fit(known[:, deadline]).statistics_
    first, second = (time_structure(np.where(np.isnan(side), usual, side), deadline) for side in (known, new))
    return first, second


def random_forest(
    known: np.ndarray, labels: np.ndarray, new: np.ndarray, trees: int = TREES, drawn: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The log odds of the `new` stories, and each input's importance. Each tree sees `drawn` stories, or all."""
    forest = RandomForestClassifier(trees, oob_score=True, max_samples=drawn, random_state=0).fit(known, labels)
    odds = _calibrated(forest.oob_decision_function_[:, 1], labels, forest.predict_proba(new)[:, 1])
    return odds, forest.feature_importances_


def svm(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The log odds of the `new` stories. Gamma is one over the number of inputs: the paper's 1/50 at hour 0."""
    scaler, machine = StandardScaler().fit(known), SVC(C=3, kernel="precomputed")
    known, new = scaler.transform(known), scaler.transform(new)
    kernel = rbf_kernel(known)
    held_out = cross_val_predict(machine, kernel, labels, cv=3, method="decision_function")
    return _calibrated(held_out, labels, machine.fit(kernel, labels).decision_function(rbf_kernel(new, known)))


def _calibrated(held_out: np.ndarray, labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return LogisticRegression(C=10).fit(held_out[:, None], labels).decision_function(scores[:, None])
