"""The paper's method as a model. It keeps its stories' features, and fits a deadline's classifier when that is due."""

import numpy as np
import polars as pl
from scipy.special import logit
from sklearn.model_selection import StratifiedGroupKFold

from rumorscope.warning.model import Card, WarningModel, alert_level
from rumorscope.warning.paper import classifiers
from rumorscope.warning.paper.credibility import PostModel
from rumorscope.warning.paper.credit import Effort, credit_score, out_of_fold
from rumorscope.warning.paper.features import DOMAINS, series
from rumorscope.warning.stories import DEADLINES


def train(
    posts: pl.DataFrame, labels: np.ndarray, groups: np.ndarray, method: str, domains: pl.DataFrame, *, votes: bool
) -> tuple[WarningModel, np.ndarray]:
    """Also each story's held-out log odds, one hour in."""
    readers, credit = out_of_fold(posts, labels, groups, Effort(), votes=votes)
    known, held_out = np.dstack([series(posts, domains), credit]).astype(np.float32), np.zeros(len(labels))
    for taught, held in StratifiedGroupKFold(3, shuffle=True, random_state=0).split(labels, labels, groups):
        held_out[held] = _log_odds(method, known[taught], labels[taught], known[held], 1)
    weights = {f"{n}/{name}": array for n, reader in enumerate(readers) for name, array in reader.weights.items()}
    settings = {"words": [reader.words for reader in readers], "domains": domains.rows(), "votes": votes}
    card = Card(method, float(labels.mean()), alert_level(held_out, labels), settings)
    return WarningModel(card, weights | {"stories": known, "labels": labels}), held_out


def assess(model: WarningModel, posts: pl.DataFrame, ages: np.ndarray) -> pl.DataFrame:
    """Each story's log odds and CreditScore, at the last deadline that it has reached. `ages` are in hours."""
    settings, deadlines = model.card.settings, np.array(DEADLINES)[np.digitize(ages, DEADLINES[1:])]
    readers = [PostModel.of(words, _part(model, f"{n}/")) for n, words in enumerate(settings["words"])]
    credit = credit_score(posts, readers, Effort(), votes=settings["votes"])
    domains = pl.DataFrame(settings["domains"], DOMAINS, orient="row")
    new = np.dstack([series(posts, domains, range(deadlines.max() + 1)), credit]).astype(np.float32)
    odds = np.zeros(len(new))
    for deadline in np.unique(deadlines):
        due = deadlines == deadline
        odds[due] = _log_odds(model.card.method, model.arrays["stories"], model.arrays["labels"], new[due], deadline)
    return pl.DataFrame({"log_odds": odds, "credit_score": credit[np.arange(len(new)), deadlines, 0]}, nan_to_null=True)


def _part(model: WarningModel, prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): array for name, array in model.arrays.items() if name.startswith(prefix)}


def _log_odds(method: str, known: np.ndarray, labels: np.ndarray, new: np.ndarray, deadline: int) -> np.ndarray:
    """Where rumours are as common as other stories."""
    seen, unseen = classifiers.inputs(known, new, deadline)
    if method == "paper-svm":
        return classifiers.svm(seen, labels, unseen) - logit(labels.mean())
    return classifiers.random_forest(seen, labels, unseen)[0] - logit(labels.mean())
