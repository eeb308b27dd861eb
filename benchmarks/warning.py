"""Early warning. WORK keeps what is slow to compute, and is the folder that recipe/warning_model.py uses.

python benchmarks/warning.py DATA WORK [hours] [unread] [transfer] [grouping] [speed]

With no part named, it runs `hours`, which also draws the charts of docs/, and `transfer`.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

sys.path.append(str(Path(__file__).parents[1] / "recipe"))

import warning_charts
from warning_cache import kept
from warning_corpora import CORPORA
from warning_grouping import grouping
from warning_model import BASE_RATE, Workbench, shipped
from warning_paper import paper
from warning_splits import posts_of

from rumorscope.schema import POSTS
from rumorscope.text import terms
from rumorscope.warning.regression import SCALES, balancing, calibration
from rumorscope.warning.stories import DEADLINES
from rumorscope.warning.training import AGES, calibrated

HOUR = DEADLINES.index(1)
DOCS = Path(__file__).parents[1] / "docs"


def score(corpus: str, labels: np.ndarray, said: np.ndarray) -> float:
    """Macro-F1 for PHEME, and accuracy for the others."""
    if corpus != "pheme":
        return (labels == said).mean()
    return np.mean(
        [2 * (true & guess).sum() / (true.sum() + guess.sum()) for true, guess in ((labels, said), (~labels, ~said))]
    )


def ours(bench: Workbench, corpus: str, scales: dict) -> np.ndarray:
    """Log odds from an even start, by story and deadline, each from the other folds."""
    stories, signs = bench.stories(corpus), {hours: bench.signs(corpus, hours) for hours in DEADLINES}
    labels, groups, odds = (
        stories["rumor"].to_numpy(),
        stories["group"].to_numpy(),
        np.zeros((len(stories), len(signs))),
    )
    for taught, held in _folds(stories):
        fitted, _ = calibrated([signs[age][taught] for age in AGES], labels[taught], groups[taught], scales)
        odds[held] = np.column_stack([fitted.log_odds(known[held]) for known in signs.values()])
    return odds


def source_alone(bench: Workbench, corpus: str) -> np.ndarray:
    """TF-IDF and logistic regression on the first post."""
    stories, texts = bench.stories(corpus), bench.signs(corpus, 0).facts["words"].to_numpy()
    labels, odds = stories["rumor"].to_numpy(), np.zeros((len(stories), len(DEADLINES)))
    model = make_pipeline(
        TfidfVectorizer(analyzer=terms, sublinear_tf=True), LogisticRegression(C=10, solver="liblinear")
    )
    for taught, held in _folds(stories):
        scores = cross_val_predict(
            model, texts[taught], labels[taught], cv=_folds(stories[taught]), method="decision_function"
        )
        slope, shift = calibration(scores, labels[taught], balancing(labels[taught], len(taught)))
        odds[held] = model.fit(texts[taught], labels[taught]).decision_function(texts[held])[:, None] * slope + shift
    return odds


def _folds(stories: pl.DataFrame) -> list[tuple[np.ndarray, np.ndarray]]:
    folds = stories["fold"].to_numpy()
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]


def _priors(stories: pl.DataFrame, among: pl.Expr) -> np.ndarray:
    """For each story, the log odds of a rumour `among` the other folds' stories."""
    shares = {fold: stories.filter(among, pl.col("fold") != fold)["rumor"].mean() for fold in stories["fold"].unique()}
    return logit(stories["fold"].replace_strict(shares).to_numpy())[:, None]


def _table(corpus: str, stories: pl.DataFrame, tested: pl.Expr, odds: dict[str, np.ndarray]) -> dict[str, list[float]]:
    """Every method starts from the rumour share of training stories like the tested ones, or for F1 halfway."""
    rows, priors = stories.select(tested).to_series().to_numpy(), _priors(stories, tested)
    labels, scores = stories["rumor"].to_numpy()[rows], {}
    print(f"\n{corpus}: {len(labels):,} stories, {labels.mean():.1%} rumours\n")
    print("| Method |", " | ".join(f"{hours} h" for hours in DEADLINES), "| 95% interval at 1 h | AUC at 1 h |")
    draws = np.random.default_rng(0).integers(len(labels), size=(500, len(labels)))
    for name, found in ({"majority class": np.zeros((len(stories), len(DEADLINES)))} | odds).items():
        said = (found + priors / (2 if corpus == "pheme" else 1))[rows] > 0
        scores[name] = [score(corpus, labels, column) for column in said.T]
        low, high = np.quantile([score(corpus, labels[draw], said[draw, HOUR]) for draw in draws], [0.025, 0.975])
        cells = " | ".join(f"{value:.3f}" for value in scores[name])
        print(f"| {name} | {cells} | {low:.3f} to {high:.3f} | {roc_auc_score(labels, found[rows, HOUR]):.3f} |")
    return scores


def _baselines(bench: Workbench, corpus: str) -> tuple[dict[str, np.ndarray], np.ndarray]:
    papers, importances = paper(corpus, bench.data, bench.work)
    taught = _priors(bench.stories(corpus), pl.col("rumor").is_not_null())
    source = kept(bench.work / f"{corpus}.source", lambda: source_alone(bench, corpus))
    return {"source text alone": source} | {name: odds - taught for name, odds in papers.items()}, importances


def hours(bench: Workbench) -> None:
    scores, importances = {}, {}
    for corpus in CORPORA:
        odds, importances[corpus] = _baselines(bench, corpus)
        odds["crowd"] = ours(bench, corpus, SCALES)
        scores[corpus] = _table(corpus, bench.stories(corpus), pl.col("is_test"), odds)
    (DOCS / "warning-hours.svg").write_text(warning_charts.by_hour(scores), "utf-8")
    (DOCS / "warning-features.svg").write_text(warning_charts.importance(importances), "utf-8")


def unread(bench: Workbench) -> None:
    """Without the stance model, nothing keeps the stories that it has seen from being tested."""
    scales = {name: scale for name, scale in SCALES.items() if name != "stance"}
    for corpus in CORPORA:
        odds = _baselines(bench, corpus)[0] | {"crowd, no stance": ours(bench, corpus, scales)}
        _table(corpus, bench.stories(corpus), pl.col("rumor").is_not_null(), odds)


def transfer(bench: Workbench) -> None:
    model, stories = shipped(bench)
    print(f"\nAn alert begins at a probability of {expit(model.card.alert + logit(BASE_RATE)):.3f}.\n")
    print("| Tested on |", " | ".join(f"{hours} h" for hours in DEADLINES), end=" ")
    print("| False alarms | Rumours caught | Alerts that are rumours | Mean probability |")
    for (corpus,), tested in stories.filter("is_test").group_by("corpus", maintain_order=True):
        labels, odds = tested["rumor"].to_numpy(), tested["odds"].to_numpy()
        caught, false = ((odds[side, HOUR] >= model.card.alert).mean() for side in (labels, ~labels))
        right = BASE_RATE * caught / max(BASE_RATE * caught + (1 - BASE_RATE) * false, 1e-9)
        chances = expit(odds[:, HOUR] + logit(BASE_RATE))
        mean = BASE_RATE * chances[labels].mean() + (1 - BASE_RATE) * chances[~labels].mean()
        areas = " | ".join(f"{roc_auc_score(labels, column):.3f}" for column in odds.T)
        print(f"| {corpus} | {areas} | {false:.1%} | {caught:.0%} | {right:.0%} | {mean:.1%} |")


def speed(bench: Workbench) -> None:
    """100,000 tweets of ma-twitter that all stand alone, and PHEME's 100,000 in threads."""
    for corpus, by in (("ma-twitter", "narrative"), ("pheme", "thread")):
        posts = posts_of(corpus, bench.data, bench.work).unique("id", maintain_order=True).select(POSTS.names())
        with tempfile.TemporaryDirectory() as folder:
            posts.sample(min(len(posts), 100_000), seed=0).write_parquet(f"{folder}/posts.parquet")
            command, start = (
                ["warn", f"{folder}/posts.parquet", "--by", by, "-o", f"{folder}/out.csv"],
                time.perf_counter(),
            )
            subprocess.run([sys.executable, "-m", "rumorscope", *command], check=True)
            print(f"{corpus}, by {by}: {min(len(posts), 100_000):,} posts in {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (hours, unread, transfer, grouping, speed)}
    for name in sys.argv[3:] or ["hours", "transfer"]:
        parts[name](Workbench(Path(sys.argv[1]), Path(sys.argv[2])))
