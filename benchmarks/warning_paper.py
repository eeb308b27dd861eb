"""The paper's method on each fold of a corpus, scaled down to run in minutes. benchmarks/warning.py reports it."""

from pathlib import Path

import numpy as np
import polars as pl
from warning_cache import kept
from warning_splits import posts_of, stories_of

from rumorscope.warning.paper.classifiers import inputs, random_forest, svm
from rumorscope.warning.paper.credit import Effort, credit_score, out_of_fold
from rumorscope.warning.paper.features import FEATURES, series
from rumorscope.warning.stories import DEADLINES

EFFORT = {"ced": Effort(2, 5, 12), "pheme": Effort(2, 4, 10), "ma-twitter": Effort(3, 20, 40)}
TREES, DRAWN = 100, 1000


def paper(corpus: str, data: Path, work: Path) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each classifier's log odds by story and deadline, and the forest's importances by deadline and feature."""
    stories = stories_of(corpus, data, work)
    odds = {name: np.zeros((len(stories), len(DEADLINES))) for name in ("paper", "paper-svm")}
    importances = []
    for fold in stories["fold"].unique().sort():
        held = (stories["fold"] == fold).to_numpy()
        found = kept(work / f"{corpus}.paper-{fold}", lambda: _fold(corpus, data, work, held))  # noqa: B023
        odds["paper"][held], odds["paper-svm"][held] = found[0].T, found[1].T
        importances.append(found[2])
    return odds, np.mean(importances, axis=0)


def _fold(corpus: str, data: Path, work: Path, held: np.ndarray) -> list[np.ndarray]:
    posts, stories = posts_of(corpus, data, work), stories_of(corpus, data, work)
    by_hour = kept(work / f"{corpus}.series", lambda: series(posts, refits=DEADLINES))
    is_held, taught = pl.col("story").is_in(stories["story"].filter(held).implode()), stories.filter(~held)
    labels, effort = taught["rumor"].to_numpy(), EFFORT[corpus]
    models, credit = out_of_fold(posts.filter(~is_held), labels, taught["group"].to_numpy(), effort, votes=False)
    known = np.dstack([by_hour[~held], credit]).astype(np.float32)
    new = np.dstack([by_hour[held], credit_score(posts.filter(is_held), models, effort, votes=False)]).astype(
        np.float32
    )
    rows = []
    for deadline in DEADLINES:
        seen, unseen = inputs(known, new, deadline)
        odds, importances = random_forest(seen, labels, unseen, TREES, min(DRAWN, len(seen)))
        rows.append((odds, svm(seen, labels, unseen), importances.reshape(-1, len(FEATURES)).sum(axis=0)))
    return [np.array(column) for column in zip(*rows, strict=True)]
