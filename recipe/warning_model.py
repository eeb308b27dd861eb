"""Fit the shipped warning model on CED, PHEME and ma-twitter. WORK keeps what is slow to compute.

python recipe/warning_model.py DATA WORK
"""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from warning_cache import Kept, kept
from warning_corpora import CORPORA
from warning_splits import posts_of, stories_of

from rumorscope.models.encoder import Encoder
from rumorscope.models.memory import remembering
from rumorscope.models.stance import stance_model
from rumorscope.warning.model import SHIPPED, WarningModel, alert_level
from rumorscope.warning.reading import read_responses
from rumorscope.warning.regression import balancing, calibration
from rumorscope.warning.signs import Signs, facts_of, joined, text_blocks, with_measures, with_stances
from rumorscope.warning.stories import DEADLINES, until
from rumorscope.warning.training import AGES, as_model, fit

BASE_RATE = 0.05
# On development stories, profiles and volume point opposite ways in different corpora, and are left out. Terms neither
# help nor harm across corpora, and help much within one.
TRANSFERRING = {"meaning": 0.3, "wording": 1.0, "talk": 1.0, "crowd": 0.2, "stance": 0.2, "style": 0.1}
# No corpus counts for more than so many stories.
SAY = 1500


@dataclass(frozen=True)
class Workbench:
    data: Path
    work: Path

    @cached_property
    def stance(self):
        return stance_model()

    def stories(self, corpus: str) -> pl.DataFrame:
        return stories_of(corpus, self.data, self.work)

    def signs(self, corpus: str, hours: int) -> Signs:
        def known() -> pl.DataFrame:
            return until(posts_of(corpus, self.data, self.work), hours)

        path = self.work / f"{corpus}.{hours}"
        with remembering(Kept(self.work)):
            facts, texts = kept(Path(f"{path}.signs"), lambda: (facts_of(p := known()), text_blocks(p, Encoder())))
            stances = kept(Path(f"{path}.{self.stance.name}"), lambda: read_responses(known(), self.stance))
        return with_measures(with_stances(facts, stances), texts)


def shipped(bench: Workbench) -> tuple[WarningModel, pl.DataFrame]:
    """The model, and each story's log odds at each deadline from the other two corpora's.

    The model is only as sure as those odds allow on the development stories, since users' posts are a fourth corpus.
    """
    stories = pl.concat(bench.stories(corpus).with_columns(corpus=pl.lit(corpus)) for corpus in CORPORA)
    signs = {hours: joined([bench.signs(corpus, hours) for corpus in CORPORA]) for hours in DEADLINES}
    by_age, labels, weights = [signs[age] for age in AGES], stories["rumor"].to_numpy(), _weights(stories)
    odds = np.zeros((len(DEADLINES), len(stories)))
    for corpus in CORPORA:
        held, taught = (np.flatnonzero((stories["corpus"] == corpus) == side) for side in (True, False))
        fitted = fit(by_age, labels, weights, taught, TRANSFERRING)
        odds[:, held] = [fitted.log_odds(signs[hours][held]) for hours in DEADLINES]
    dev, hour = ~stories["is_test"].to_numpy(), DEADLINES.index(1)
    slope, shift = calibration(odds[hour, dev], labels[dev], _weights(stories.filter(dev)))
    odds = odds * slope + shift
    fitted = fit(by_age, labels, weights, np.arange(len(labels)), TRANSFERRING).rescaled(slope, shift)
    model = as_model(fitted, BASE_RATE, alert_level(odds[hour, dev], labels[dev]))
    return model, stories.with_columns(odds=odds.T)


def _weights(stories: pl.DataFrame) -> np.ndarray:
    """Each corpus is balanced by itself, so that no language or platform comes to mean rumour."""
    parts = stories.partition_by("corpus")
    return np.concatenate([balancing(part["rumor"].to_numpy(), min(len(part), SAY)) for part in parts])


if __name__ == "__main__":
    shipped(Workbench(Path(sys.argv[1]), Path(sys.argv[2])))[0].save(SHIPPED)
