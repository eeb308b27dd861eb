"""Every figure in docs/credibility.md.

python benchmarks/credibility.py DATA [accuracy] [sensitivity] [screening] [speed]
"""

import json
import logging
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse.csgraph import connected_components
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from rumorscope.api.analysis import DEMO
from rumorscope.articles.calibration import whole
from rumorscope.articles.links import page_of
from rumorscope.articles.profile import INDICATORS, Profile, counts_of, indicators, profile_of, with_grammar
from rumorscope.articles.rated import Rated
from rumorscope.articles.scorer import DEFAULT, METHODS, Scorer
from rumorscope.articles.scoring import LEAST_HEALTH, score_articles
from rumorscope.articles.screening import refusal
from rumorscope.articles.sensitivity import sensitivity

sys.path.insert(0, str(Path(__file__).parents[1]))
from recipe.credibility import stories

SAME_STORY = 0.5
UNSEEN = 300
Method = Callable[[list[Profile], np.ndarray, list[Profile]], np.ndarray]


def product(method: str, train: list[Profile], ratings: np.ndarray, test: list[Profile]) -> np.ndarray:
    return Scorer.fit(Rated.of([""] * len(train), train, ratings), train, method).scores(test)


def from_few(size: int, train: list[Profile], ratings: np.ndarray, test: list[Profile]) -> np.ndarray:
    rows = np.random.default_rng(0).permutation(len(train))[:size]
    return product(DEFAULT, [train[row] for row in rows], ratings[rows], test)


def median(train: list[Profile], ratings: np.ndarray, test: list[Profile]) -> np.ndarray:
    return np.full((len(test), 1), np.median(ratings))


def forest(features: Callable, train: list[Profile], ratings: np.ndarray, test: list[Profile]) -> np.ndarray:
    model = RandomForestRegressor(100, min_samples_leaf=10, max_features=1 / 3, random_state=0)
    return model.fit(features(counts_of(train)), ratings).predict(features(counts_of(test)))[:, None]


def tf_idf_ridge(train: list[Profile], ratings: np.ndarray, test: list[Profile]) -> np.ndarray:
    vectorizer = TfidfVectorizer(min_df=2, sublinear_tf=True)
    model = Ridge().fit(vectorizer.fit_transform([each.text for each in train]), ratings)
    return model.predict(vectorizer.transform([each.text for each in test]))[:, None]


COMPARED: dict[str, Method] = {name: partial(product, name) for name in METHODS} | {
    **{f"{DEFAULT}, {size} rated": partial(from_few, size) for size in (30, 100, 300)},
    "median": median,
    "forest, four indicators": partial(forest, indicators),
    "forest, all counts": partial(forest, np.asarray),
    "TF-IDF and ridge": tf_idf_ridge,
}


def measures(scores: np.ndarray, ratings: np.ndarray) -> dict[str, float | None]:
    score, varies, has_interval = scores[:, 0], np.ptp(scores[:, 0]) > 0, scores.shape[1] > 1
    errors = np.abs(score - ratings)
    return {
        "error": errors.mean(),
        "±95%": 1.96 * errors.std() / np.sqrt(len(errors)),
        "rounded": np.abs(whole(score) - ratings).mean(),
        "spearman": spearmanr(score, ratings)[0] if varies else None,
        "auc": roc_auc_score(ratings >= 3, score),
        "coverage": np.mean((scores[:, 1] <= ratings) & (ratings <= scores[:, 2])) if has_interval else None,
        "width": np.mean(scores[:, 2] - scores[:, 1]) if has_interval else None,
    }


def groupings(table: pl.DataFrame) -> Iterator[tuple[str, GroupKFold, np.ndarray]]:
    vectors = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(table["text"])
    alike = vectors @ vectors.T > SAME_STORY
    yield "story", GroupKFold(5, shuffle=True, random_state=0), connected_components(alike)[1]
    publishers = np.array([page_of(url).split("/")[0].split(".")[-2] for url in table["url"]])
    yield "publisher", GroupKFold(5), publishers


def accuracy(data: Path) -> None:
    table = stories(data)
    profiles, ratings = with_grammar([profile_of(text) for text in table["text"]]), table["rating"].to_numpy()
    for kind, rates in zip(INDICATORS, indicators(counts_of(profiles)).T, strict=True):
        print(f"{kind}: in {np.mean(rates > 0):.0%} of stories, Spearman {spearmanr(rates, ratings)[0]:+.2f}")
    for grouping, splitter, groups in groupings(table):
        splits, rows = list(splitter.split(ratings, groups=groups)), []
        order = np.argsort(np.concatenate([test for _, test in splits]))
        for name, method in COMPARED.items():
            folds = [method([profiles[i] for i in a], ratings[a], [profiles[i] for i in b]) for a, b in splits]
            scores = np.vstack(folds)[order]
            rows.append({"method": name} | measures(scores, ratings))
            if name == DEFAULT:
                # Features and settings were chosen without these stories.
                unseen = np.random.default_rng(0).permutation(len(ratings))[:UNSEEN]
                parts = {f"{UNSEEN} unseen": unseen, "score < 2.5": scores[:, 0] < 2.5, "score > 4": scores[:, 0] > 4}
                rows += [{"method": f"  {part}"} | measures(scores[at], ratings[at]) for part, at in parts.items()]
        print(f"{len(ratings)} stories, five folds over {len(set(groups))} groups by {grouping}", pl.DataFrame(rows))


def screening(data: Path) -> None:
    def texts(kind: str) -> list[str]:
        return [
            json.loads(path.read_bytes())["text"] for path in (data / "fakehealth/dataset/content" / kind).iterdir()
        ]

    checks = json.loads((data / "vo-lee-politifact/formatted_data/Politifact/articles_content.json").read_bytes())
    politics = ["\n\n".join(check["body-text"]) for check in checks.values()]
    sets = {"stories": texts("HealthStory"), "releases": texts("HealthRelease"), "PolitiFact": politics}
    for name, each in sets.items():
        profiles = [profile_of(text) for text in each if len(text.split()) >= 100]
        refused = sum(refusal(profile) is not None for profile in profiles)
        other = sum(profile.rate("health") < LEAST_HEALTH for profile in profiles)
        print(f"{name}: {len(profiles)} of 100 words or more, {refused} refused, {other} marked as not on health")


def speed(data: Path) -> None:
    long = [words for text in stories(data)["text"] if len(words := text.split(" ")) >= 800]
    articles = pl.DataFrame({"text": [" ".join(words[:800]) for words in long[:201]]})
    score_articles(articles.head(1))
    wall, cpu = time.perf_counter(), time.process_time()
    count = score_articles(articles.slice(1)).height
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{count / wall:.1f} articles of 800 words a second; {count / cpu:.1f} a second of CPU time")

    script = (
        "import sys, time, rumorscope.cli; from rumorscope.articles.scoring import score_articles;"
        "from rumorscope.sources.articles import read_articles;"
        "score_articles(read_articles(sys.argv[1], fetch=False)); print(time.process_time())"
    )
    runs = []
    for _ in range(3):
        wall = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-c", script, DEMO / "articles/harbour-check.html"])
        runs.append((time.perf_counter() - wall, float(output)))
    print("One saved page in a new process, median of 3: {:.2f} s; {:.2f} s of CPU time".format(*np.median(runs, 0)))


if __name__ == "__main__":
    logging.basicConfig()
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=120, float_precision=3, tbl_hide_column_data_types=True)
    modes = {
        "accuracy": accuracy,
        "sensitivity": lambda _: print(sensitivity()),
        "screening": screening,
        "speed": speed,
    }
    for mode in sys.argv[2:] or modes:
        modes[mode](Path(sys.argv[1]))
