"""The model's error: from the labels that it gave to the labels that people would have given."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import gammaln, softmax

from rumorscope.debunking.resampling import DRAWS, JEFFREYS
from rumorscope.schema import METHODS

MIN_CHECKS = 20
# Error rates move from one corpus to the next. However many replies they were measured on, they are
# trusted for a new corpus only as far as this many replies of each stance from it would be.
TRUSTED_REPLIES = 30
TRUSTED_POSTS = 6
ANY_ERROR = 0.1
LEAST_PRECISION = 0.3
PRIOR_CHECKS = 1.0


@dataclass(frozen=True)
class ErrorRates:
    """Counts by true label (rows) and the model's label (columns), from data that the model did not train on."""

    under_rumors: np.ndarray
    under_debunks: np.ndarray
    methods: np.ndarray

    @classmethod
    def from_confusion(cls, confusion: dict[str, list[list[int]]]) -> "ErrorRates":
        stances = (np.array(confusion[context])[:4, :4] for context in ("reply_to_rumor", "reply_to_debunk"))
        return cls(*stances, np.array(confusion["method"]))

    def precision(self, method: str) -> float:
        """How often a post that the model gives this method has it."""
        column = METHODS.index("combination" if "+" in method else method)
        return (self.methods[column, column] + 1) / (self.methods[:, column].sum() + 2)


def believed_rates(measured: np.ndarray, checks: np.ndarray) -> np.ndarray:
    """Dirichlet weights for P(model's stance | true stance): as measured, loosened, and updated by the checks."""
    trust = np.minimum(TRUSTED_REPLIES / measured.sum(axis=1, keepdims=True).clip(1), 1)
    return measured * trust + ANY_ERROR + _weighted_table(checks[:, 1], checks[:, 0], 1 / checks[:, 2])


def draw_adjusted_count(guessed: np.ndarray, rates: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draws of the true counts that could have given these draws of guessed ones.

    Solving guessed = true × rates outright gives negative counts of rare stances. So possible shares are
    weighted instead by how likely they make the guesses, under the doubt about the rates and about the sample.
    """
    totals = guessed.sum(axis=1, keepdims=True)
    seen = shares(guessed + JEFFREYS)
    mean, possible = seen.mean(axis=0), _possible_shares()
    sampling = max(seen.var(axis=0).sum() / (1 - mean @ mean), 1 / (totals.mean() + 2))
    weights = possible @ shares(rates)
    weights /= (possible**2 @ (1 / (rates.sum(axis=1) + 1)) + sampling)[:, None]
    likelihood = weights @ np.log(mean) + gammaln(weights.sum(axis=1)) - gammaln(weights).sum(axis=1)
    return random.choice(possible, DRAWS, p=softmax(likelihood)) * totals


@cache
def _possible_shares() -> np.ndarray:
    """A prior that favours neither support nor denial, and expects some mere comments in any conversation."""
    return np.random.default_rng(0).dirichlet([0.6, 0.6, 0.6, 2], 20_000)


def truth_given_guess(checks: np.ndarray) -> np.ndarray:
    """The checks' table of true stance (columns) by the model's stance (rows), as they stand for unchecked replies."""
    return _weighted_table(checks[:, 0], checks[:, 1], 1 / checks[:, 2] - 1 + 1e-9)


def prediction_powered(guessed: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Share out the replies of each guessed stance as the checked replies with that guess turned out.

    This is prediction-powered inference with the model's guess recalibrated on the checks, which is
    valid however wrong the model is. A guess that no checked reply has stays as it is.
    """
    table = table + np.diag(table.sum(axis=1) == 0)
    return guessed @ shares(table)


def draw_prediction_powered(guessed: np.ndarray, table: np.ndarray, random: np.random.Generator) -> np.ndarray:
    # A rare guess has few checks or none, and must then be free to have been anything.
    prior = PRIOR_CHECKS * (np.eye(4) + 1) / 5
    return np.einsum("dg,dgt->dt", guessed, _dirichlet(table + prior, random))


def shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


def unmix(
    draws: np.ndarray, gap: np.ndarray, precision: float, guessed: float, random: np.random.Generator
) -> np.ndarray:
    """Posts that the model filed under the wrong method pull its shares toward the other methods'. Undo that.

    `gap` is the method's shares less the others', and `guessed` the share of its posts that only the model filed.
    """
    right = random.beta(TRUSTED_POSTS * precision, TRUSTED_POSTS * (1 - precision), (DRAWS, 1)).clip(LEAST_PRECISION)
    strays = guessed * (1 - right)
    return (shares(draws) + gap * strays / (1 - strays)).clip(shares(draws) / 2)


def _weighted_table(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A weighted 4 × 4 table, each row scaled to Kish's effective number of replies."""
    table, squares = np.zeros((2, 4, 4))
    np.add.at(table, (rows.astype(int), columns.astype(int)), weights)
    np.add.at(squares, (rows.astype(int), columns.astype(int)), weights**2)
    return table * table.sum(axis=1, keepdims=True) / squares.sum(axis=1, keepdims=True).clip(1e-30)


def _dirichlet(concentration: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return shares(random.standard_gamma(concentration, (DRAWS, *concentration.shape)) + 1e-12)
