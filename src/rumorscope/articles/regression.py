"""The default score: ridge regression on an article's wording, length, indicators and checklist cues."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rumorscope.articles.calibration import Calibration, folds
from rumorscope.articles.profile import COUNTED, Profile, counts_of
from rumorscope.articles.rated import HIGHEST, LOWEST

PENALTY = 0.5
# The counts together have this share of the wording's squared length.
COUNTS_SHARE = 0.1
RAREST_TERM = 0.006
# Rare in edited news, so chance can make them look good. They may lower a score, but never raise it.
FAULTS = ("grammar", "fallacies", "subjectivity", "hype")
PARTS = ("wording", *COUNTED)


@dataclass(frozen=True)
class RegressionModel:
    idf: dict[str, float]
    term_weights: dict[str, float]
    usual_wording: float
    centre: np.ndarray
    spread: np.ndarray
    count_weights: np.ndarray
    usual_score: float
    calibration: Calibration

    @classmethod
    def fit(cls, profiles: Sequence[Profile], ratings: np.ndarray) -> "RegressionModel":
        from scipy import sparse
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LinearRegression, Ridge
        from sklearn.model_selection import cross_val_predict

        terms, logs = [profile.terms for profile in profiles], np.log1p(counts_of(profiles))
        idf, vectorizer = _idf(terms), DictVectorizer()
        wording = vectorizer.fit_transform([tf_idf(each, idf) for each in terms])
        # The least spread keeps a cue that hardly any rated article has from outweighing the rest.
        centre, spread = logs.mean(axis=0), logs.std(axis=0).clip(0.25)
        ridge, scale = Ridge(PENALTY), np.full(len(COUNTED), math.sqrt(COUNTS_SHARE / len(COUNTED)))
        while True:
            features = sparse.hstack([wording, (logs - centre) / spread * scale], format="csr")
            term_weights, count_weights = np.split(ridge.fit(features, ratings).coef_, [wording.shape[1]])
            rewarded = np.isin(COUNTED, FAULTS) & (count_weights * scale > 0)
            if not rewarded.any():
                break
            scale[rewarded] = 0

        held_out = cross_val_predict(ridge, features, ratings, cv=folds(len(ratings)))[:, None]
        line = LinearRegression(positive=True).fit(held_out, ratings)
        term_weights, count_weights = term_weights * line.coef_, count_weights * scale * line.coef_
        return cls(
            idf=idf,
            term_weights=dict(zip(vectorizer.feature_names_, term_weights.tolist(), strict=True)),
            usual_wording=float((wording @ term_weights).mean()),
            centre=centre,
            spread=spread,
            count_weights=count_weights,
            usual_score=float(ratings.mean()),
            calibration=Calibration.of(line.predict(held_out).clip(LOWEST, HIGHEST), ratings),
        )

    def place(self, counts: np.ndarray) -> np.ndarray:
        """Each count's effect on the score."""
        return (np.log1p(counts) - self.centre) / self.spread * self.count_weights

    def effects(self, profiles: Sequence[Profile]) -> np.ndarray:
        """How far each of PARTS moves each article from the mean rating."""
        vectors = (tf_idf(profile.terms, self.idf) for profile in profiles)
        wording = [sum(self.term_weights[term] * value for term, value in vector.items()) for vector in vectors]
        return np.column_stack([np.array(wording) - self.usual_wording, self.place(counts_of(profiles))])


def tf_idf(terms: Mapping[str, int], idf: Mapping[str, float]) -> dict[str, float]:
    """Written out, since importing scikit-learn takes longer than scoring an article."""
    vector = {term: (1 + math.log(count)) * idf[term] for term, count in terms.items() if term in idf}
    length = math.hypot(*vector.values())
    return {term: value / length for term, value in vector.items()}


def _idf(terms: Sequence[Mapping[str, int]]) -> dict[str, float]:
    articles_with = Counter(term for article in terms for term in article)
    least = max(RAREST_TERM * len(terms), 2)
    return {term: 1 + math.log((1 + len(terms)) / (1 + n)) for term, n in sorted(articles_with.items()) if n >= least}
