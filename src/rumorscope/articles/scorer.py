"""A fitted method with the rated articles that it stands on, and the file in which the shipped ones are kept."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rumorscope.articles.calibration import Calibration, whole
from rumorscope.articles.cues import DATA
from rumorscope.articles.curves import Curve
from rumorscope.articles.neighbours import VARIANTS, NeighbourModel
from rumorscope.articles.profile import Profile, counts_of, indicators
from rumorscope.articles.rated import HIGHEST, LOWEST, Rated
from rumorscope.articles.regression import RegressionModel
from rumorscope.files import replacing

DEFAULT = "regression"
METHODS = (DEFAULT, *VARIANTS)
NEAREST = 3
SHIPPED = DATA / "model.json"


@dataclass(frozen=True)
class Scorer:
    rated: Rated
    model: RegressionModel | NeighbourModel

    @classmethod
    def fit(cls, rated: Rated, profiles: Sequence[Profile], method: str) -> "Scorer":
        if method == DEFAULT:
            return cls(rated, RegressionModel.fit(profiles, rated.ratings))
        return cls(rated, NeighbourModel.fit(indicators(rated.counts), rated.ratings, VARIANTS[method]))

    def scores(self, profiles: Sequence[Profile]) -> np.ndarray:
        """A row per article: its score, and the ends of its interval. The paper's scores are whole."""
        if isinstance(self.model, RegressionModel):
            centre = score = (self.model.usual_score + self.model.effects(profiles).sum(axis=1)).clip(LOWEST, HIGHEST)
        else:
            rates, known = indicators(counts_of(profiles)), indicators(self.rated.counts)
            centre = self.model.estimate(rates, known, self.rated.ratings)
            score = whole(centre)
        margin = self.model.calibration.margin
        low, high = np.minimum(centre - margin, score), np.maximum(centre + margin, score)
        return np.column_stack([score, low, high]).clip(LOWEST, HIGHEST).round(2)

    def nearest(self, profiles: Sequence[Profile]) -> list[list[dict[str, Any]]]:
        """The rated articles that are most alike in what the method counts, whatever their subject."""
        known = self._place(self.rated.counts)
        orders = (
            ((known - place) ** 2).sum(axis=1).argsort(kind="stable") for place in self._place(counts_of(profiles))
        )
        return [
            [{"article": self.rated.names[row], "rating": float(self.rated.ratings[row])} for row in order[:NEAREST]]
            for order in orders
        ]

    def _place(self, counts: np.ndarray) -> np.ndarray:
        return self.model.place(counts if isinstance(self.model, RegressionModel) else indicators(counts))


def save(rated: Rated, profiles: Sequence[Profile], path: Path) -> None:
    """Fit every method, and write them to one file."""
    models = {method: asdict(Scorer.fit(rated, profiles, method).model) for method in METHODS}
    exact = json.dumps({"rated": asdict(rated), **models}, default=np.ndarray.tolist)
    brief = json.loads(exact, parse_float=lambda number: float(f"{float(number):.6g}"))
    with replacing(path) as draft:
        draft.write_text(json.dumps(brief, separators=(",", ":")) + "\n", "utf-8")


@cache
def load(method: str, path: Path = SHIPPED) -> Scorer:
    stored = json.loads(path.read_bytes())
    rated, fields = _with_arrays(stored["rated"], "ratings", "counts"), stored[method]
    fields["calibration"] = Calibration(**fields["calibration"])
    if method == DEFAULT:
        return Scorer(Rated(**rated), RegressionModel(**_with_arrays(fields, "centre", "spread", "count_weights")))
    fields |= {"variant": VARIANTS[method], "curves": [Curve(*curve) for curve in fields["curves"]]}
    return Scorer(Rated(**rated), NeighbourModel(**_with_arrays(fields, "weights")))


def _with_arrays(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return fields | {name: np.array(fields[name]) for name in names}
