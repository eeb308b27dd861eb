"""The model's error: from the labels that it gave to the labels that people would have given."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import gammaln

from rumorscope.debunking.resampling import DRAWS, JEFFREYS
from rumorscope.schema import METHODS

MIN_CHECKS = 20
# Error rates move from one corpus to the next. However many replies they were measured on, they are
# trusted for a new corpus only as far as this many replies of each stance from it would be.
TRUSTED_REPLIES = 30
TRUSTED_POSTS = 6
ANY_ERROR = 0.1
# The usual mix of stances counts for as much as this many replies.
USUAL_REPLIES = 3
POSSIBLE_SHARES = 10_000
LOG_STEP = 0.1
LEAST_PRECISION = 0.3
PRIOR_CHECKS = 1.0
# Checked replies share posts, so they tell less than independent ones would.
CHECK_WORTH = 0.75


@dataclass(frozen=True)
class ErrorRates:
    """Counts by true label (rows) and the model's label (columns), from data that the model did not train on."""

    under_rumors: np.ndarray
    under_debunks: np.ndarray
    methods: np.ndarray

    @classmethod
    def from_confusion(cls, confusion: dict[str, list[list[int]]]) -> "ErrorRates":
        under_rumors, under_debunks = (
            np.array(confusion[context])[:4, :4] for context in ("reply_to_rumor", "reply_to_debunk")
        )
        return cls(under_rumors, under_debunks, np.array(confusion["method"]))

    def precision(self, method: str) -> float:
        """How often a post that the model gives this method has it."""
        column = METHODS.index("combination" if "+" in method else method)
        return (self.methods[column, column] + 1) / (self.methods[:, column].sum() + 2)


@dataclass(frozen=True)
class AdjustedCount:
    """From guessed counts to true ones by the model's error rates, where too few replies were checked.

    Solving guessed = true × rates outright gives negative counts of rare stances. So possible true shares are
    weighted instead by how likely they make the guesses, under the doubt about the rates and about the sample.
    """

    possible: np.ndarray
    expected: np.ndarray
    """The guessed shares that each row of possible shares would give."""
    doubt: np.ndarray
    """Their variance, as a multiple of share × (1 - share)."""
    _by_step: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    @classmethod
    def of(cls, measured: np.ndarray, elsewhere: np.ndarray, checks: np.ndarray) -> "AdjustedCount":
        """The measured rates, loosened, moved either way by up to their gap to `elsewhere`, and updated by checks."""
        random = np.random.default_rng(0)
        usual = USUAL_REPLIES * shares(measured.sum(axis=1) + 1) * measured.any()
        possible = random.dirichlet(JEFFREYS + usual, POSSIBLE_SHARES)
        lean = random.uniform(-1, 1, (POSSIBLE_SHARES, 1, 1))
        rates = ((1 - lean) * _loosened(measured) + lean * _loosened(elsewhere)).clip(ANY_ERROR)
        rates += _weighted_table(checks[:, 1], checks[:, 0], 1 / checks[:, 2])
        doubt = (possible**2 / (rates.sum(axis=2) + 1)).sum(axis=1)
        return cls(possible, np.einsum("pt,ptg->pg", possible, shares(rates)), doubt)

    def draw(self, guessed: np.ndarray, random: np.random.Generator) -> np.ndarray:
        totals, seen = guessed.sum(axis=1, keepdims=True), shares(guessed + JEFFREYS)
        mean = seen.mean(axis=0)
        sampling = max(seen.var(axis=0).sum() / (1 - mean @ mean), 1 / (totals.mean() + 2))
        spread, constant = self._dirichlet(round(np.log(sampling) / LOG_STEP))
        likelihood = self.expected @ np.log(mean) / spread + constant
        weights = np.exp(likelihood - likelihood.max()).cumsum()
        return self.possible.take(weights.searchsorted(weights[-1] * random.random(DRAWS)), axis=0) * totals

    def _dirichlet(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        """The density's constant is most of a study's work, so cells with nearly one sampling error share it."""
        if step not in self._by_step:
            spread = self.doubt + np.exp(step * LOG_STEP)
            self._by_step[step] = spread, gammaln(1 / spread) - gammaln(self.expected / spread[:, None]).sum(axis=1)
        return self._by_step[step]


def truth_given_guess(checks: np.ndarray) -> np.ndarray:
    """The checks' table of true stance (columns) by the model's stance (rows), as they stand for unchecked replies."""
    return _weighted_table(checks[:, 0], checks[:, 1], 1 / checks[:, 2] - 1 + 1e-9)


def prediction_powered(guessed: np.ndarray, table: np.ndarray, mended: np.ndarray) -> np.ndarray:
    """Share out the replies of each guessed stance as the checked replies with that guess turned out.

    This is prediction-powered inference with the model's guess recalibrated on the checks, which is
    valid however wrong the model is. A guess that no checked reply has stays as it is.
    """
    table = table + np.diag(table.sum(axis=1) == 0)
    return guessed @ _unmended(shares(table), guessed, mended)


def draw_prediction_powered(
    guessed: np.ndarray, table: np.ndarray, mended: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    # A rare guess has few checks or none, and must then be free to have been anything.
    prior = PRIOR_CHECKS * (np.eye(4) + 1) / 5
    rates = _unmended(_dirichlet(CHECK_WORTH * table + prior, random), guessed.mean(axis=0), mended)
    return np.einsum("dg,dgt->dt", guessed, rates)


def _unmended(rates: np.ndarray, guessed: np.ndarray, mended: np.ndarray) -> np.ndarray:
    """The checks also stand for the replies that people picked out, whose errors must not be mended twice."""
    return shares((rates * (guessed + mended.sum(axis=1))[:, None] - mended).clip(0) + 1e-12 * rates)


def shares(counts: np.ndarray) -> np.ndarray:
    return counts / (counts @ np.ones(counts.shape[-1]))[..., None]


def unmix(
    draws: np.ndarray, gap: np.ndarray, precision: float, guessed: float, random: np.random.Generator
) -> np.ndarray:
    """Posts that the model filed under the wrong method pull its shares toward the other methods'. Undo that.

    `gap` is the method's shares less the others', and `guessed` the share of its posts that only the model filed.
    """
    right = random.beta(TRUSTED_POSTS * precision, TRUSTED_POSTS * (1 - precision), (DRAWS, 1)).clip(LEAST_PRECISION)
    strays = guessed * (1 - right)
    return (shares(draws) + gap * strays / (1 - strays)).clip(shares(draws) / 2)


def _loosened(counts: np.ndarray) -> np.ndarray:
    return counts * np.minimum(TRUSTED_REPLIES / counts.sum(axis=1, keepdims=True).clip(1), 1) + ANY_ERROR


def _weighted_table(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A weighted 4 × 4 table, each row scaled to Kish's effective number of replies."""
    table, squares = np.zeros((2, 4, 4))
    np.add.at(table, (rows.astype(int), columns.astype(int)), weights)
    np.add.at(squares, (rows.astype(int), columns.astype(int)), weights**2)
    return table * table.sum(axis=1, keepdims=True) / squares.sum(axis=1, keepdims=True).clip(1e-30)


def _dirichlet(concentration: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return shares(random.standard_gamma(concentration, (DRAWS, *concentration.shape)) + 1e-12)
