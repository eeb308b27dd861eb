"""From signs to the probability that a post is about the same claim."""

import json
from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl
from scipy.special import expit, logit

PLAUSIBLE = -1.5
PRIOR_POSTS = 30
# A wrong match accuses someone, so an input full of matches may lend little to a doubtful one.
SHIFTS = (-1.0, 0.5)
NOT_SIGNS = ("intercept", "share")


@cache
def fitted() -> dict[str, dict[str, float]]:
    """Logistic weights by sign: a set per method, one `across` languages, and `confirmed` for pairs that were read."""
    return json.loads((files(__package__) / "weights.json").read_bytes())


def log_odds(signs: dict[str, np.ndarray], weights: dict[str, float]) -> np.ndarray:
    return sum((weights[name] * values for name, values in signs.items()), np.array(weights["intercept"]))


def retrieval_odds(signs: dict[str, np.ndarray], method: str) -> np.ndarray:
    odds = log_odds(signs, fitted()[method])
    if method != "hybrid":
        return odds
    # Across languages, sharing no words says nothing against a match.
    return np.where(signs["other_language"], np.maximum(odds, log_odds(signs, fitted()["across"])), odds)


def odds_of(pairs: pl.DataFrame, weights: dict[str, float]) -> np.ndarray:
    """The log odds of pairs that have their signs as columns."""
    return log_odds({name: pairs[name].to_numpy() for name in weights if name not in NOT_SIGNS}, weights)


def stance_signs(stances: np.ndarray) -> dict[str, np.ndarray]:
    """A mere comment is weaker evidence of the same claim than a position on it."""
    related, position = 1 - stances[:, 4], stances[:, :3].sum(axis=1)
    return {"related": logit(related.clip(1e-3, 1 - 1e-3)), "position": logit(position.clip(1e-3, 1 - 1e-3))}


def prior_shift(odds: np.ndarray, fitted_share: float) -> float:
    """How much commoner true matches are here than where the weights were fitted (Saerens et al. 2002).

    `odds` are the log odds of each post's best claim, where that is `PLAUSIBLE`. Other posts are left out:
    more chatter in an export must not make a close match less likely.
    """
    shift = 0.0
    for _ in range(50):
        share = (expit(odds + shift).sum() + PRIOR_POSTS * fitted_share) / (len(odds) + PRIOR_POSTS)
        shift = float(np.clip(logit(share) - logit(fitted_share), *SHIFTS))
    return shift
