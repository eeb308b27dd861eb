"""How well a model's reading of pairs agrees with their labels."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from rumorscope.errors import log
from rumorscope.evaluation.classes import classes_of, members
from rumorscope.evaluation.intervals import MIN_CLAIMS, Estimate, estimate, mean, rate, ratio, resampled
from rumorscope.evaluation.results import Evaluation
from rumorscope.models.stance import Reading
from rumorscope.schema import DETAILED_METHODS, REPLY_STANCES, STANCES, method_of

BINS = 10
MEASURES = {"measure": str, "of": str, "value": float, "low": float, "high": float, "n": int}
Measure = tuple[str, str | None, Estimate, int]


def evaluate_stance(pairs: pl.DataFrame, reading: Reading, *, strict: bool = False) -> Evaluation:
    """`pairs` are labelled, and numbered by `row`. With `strict`, no stances are merged."""
    if (claims := pairs["claim"].n_unique()) < MIN_CLAIMS:
        log.warning("With only %d claim(s), the intervals resample pairs and say nothing about other claims.", claims)
    possible = STANCES if (pairs["context"] == "post").any() else REPLY_STANCES
    classes = list(STANCES) if strict else classes_of(pairs["stance"], possible)
    if merged := [name for name in classes if "|" in name]:
        log.warning("Scored as one class, since no label tells them apart: %s. See --strict.", ", ".join(merged))
    cases = _cases(pairs, reading, classes)
    # Where a label allows several classes, any of them is right, which would flatter the probabilities.
    exact = cases.filter(~pl.col("coarse"))
    if not reading.methods.any() and pairs["method"].count():
        log.warning("This model gives no method, so the labelled methods are not scored.")
    measures = [*_agreement(cases, classes), *_calibration(exact, classes), *_methods(cases)]
    errors = cases.filter((pl.col("truth") != pl.col("predicted")) | ~pl.col("method_right").fill_null(True))
    return Evaluation(
        pl.DataFrame([(name, of, *found, n) for name, of, found, n in measures], MEASURES, orient="row"),
        pl.DataFrame(_cells(cases, classes).sum(axis=0), classes, orient="row").insert_column(
            0, pl.Series("label", classes)
        ),
        _reliability(exact),
        errors.sort("confidence", descending=True, maintain_order=True),
        cases,
    )


def confusions(cases: pl.DataFrame, classes: Sequence[str]) -> np.ndarray:
    """The confusion matrix of an evaluation's cases, followed by that of each bootstrap draw."""
    return resampled(_cells(cases, classes), cases["claim"])


def _cases(pairs: pl.DataFrame, reading: Reading, classes: list[str]) -> pl.DataFrame:
    """The prediction is the class of the stance that users are given. A coarse label's truth is the nearest class."""
    within = members(classes).T
    probabilities, allowed = reading.stances @ within, members(pairs["stance"]) @ within
    predicted, rows = within.argmax(axis=1)[reading.stances.argmax(axis=1)], np.arange(len(pairs))
    truth = np.where(allowed[rows, predicted], predicted, np.where(allowed, probabilities, -1).argmax(axis=1))
    cases = pairs.select("row", "claim", "text", "context", "method", label="stance").with_columns(
        truth=pl.Series(classes).gather(truth),
        coarse=allowed.sum(axis=1) > 1,
        predicted=pl.Series(classes).gather(predicted),
        confidence=probabilities[rows, predicted],
        **{f"p_{name}": column for name, column in zip(classes, probabilities.T, strict=True)},
        predicted_method=pl.Series(DETAILED_METHODS).gather(reading.methods.argmax(axis=1)),
    )
    has_methods = pl.lit(reading.methods.any(axis=1))
    denies = pl.lit(reading.stances.argmax(axis=1) == STANCES.index("deny"))
    method = pl.when(has_methods & denies).then(method_of(pl.col("predicted_method")))
    is_scored = has_methods & (pl.col("label") == "deny") & pl.col("method").is_not_null()
    return cases.with_columns(
        predicted_method=method, method_right=pl.when(is_scored).then(method.eq_missing(method_of(pl.col("method"))))
    )


def _one_hot(column: pl.Series, classes: Sequence[str]) -> np.ndarray:
    return column.to_numpy()[:, None] == np.array(classes, object)


def _cells(cases: pl.DataFrame, classes: Sequence[str]) -> np.ndarray:
    return _one_hot(cases["truth"], classes)[:, :, None] & _one_hot(cases["predicted"], classes)[:, None, :]


def _scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    hits, labelled, predicted = counts.diagonal(axis1=1, axis2=2), counts.sum(axis=2), counts.sum(axis=1)
    return {
        "F1": ratio(2 * hits, labelled + predicted),
        "precision": ratio(hits, predicted),
        "recall": ratio(hits, labelled),
    }


def _macro_f1(counts: np.ndarray) -> Estimate:
    """Over the classes that occur among the labels."""
    f1 = _scores(counts)["F1"][:, counts[0].any(axis=1)]
    return estimate(ratio(np.nansum(f1, axis=1), np.isfinite(f1).sum(axis=1)))


def _agreement(cases: pl.DataFrame, classes: list[str]) -> Iterator[Measure]:
    counts = confusions(cases, classes)
    yield "macro-F1", None, _macro_f1(counts), len(cases)
    if cases["context"].n_unique() > 1:
        for (context,), part in sorted(cases.partition_by("context", as_dict=True).items()):
            yield "macro-F1", context, _macro_f1(confusions(part, classes)), len(part)
    yield "accuracy", None, rate(cases["truth"] == cases["predicted"], cases["claim"]), len(cases)
    for name, scores in _scores(counts).items():
        sizes = counts[0].sum(axis=0 if name == "precision" else 1)
        for column in np.flatnonzero(counts[0].any(axis=1)):
            yield name, classes[column], estimate(scores[:, column]), int(sizes[column])


def _bins(cases: pl.DataFrame) -> np.ndarray:
    return (cases["confidence"].to_numpy() * BINS).astype(int).clip(max=BINS - 1)


def _calibration(cases: pl.DataFrame, classes: list[str]) -> Iterator[Measure]:
    if cases.is_empty():
        return
    gap = (cases["truth"] == cases["predicted"]).to_numpy() - cases["confidence"].to_numpy()
    totals = resampled(np.column_stack([np.eye(BINS)[_bins(cases)] * gap[:, None], np.ones(len(gap))]), cases["claim"])
    yield "ECE", None, estimate(np.abs(totals[:, :-1]).sum(axis=1) / totals[:, -1]), len(cases)
    misses = cases.select(f"p_{name}" for name in classes).to_numpy() - _one_hot(cases["truth"], classes)
    yield "Brier", None, mean((misses**2).sum(axis=1), cases["claim"]), len(cases)


def _reliability(cases: pl.DataFrame) -> pl.DataFrame:
    rows = []
    for number in np.unique(_bins(cases)):
        part = cases.filter(_bins(cases) == number)
        accuracy = rate(part["truth"] == part["predicted"], part["claim"])
        rows.append((number / BINS, (number + 1) / BINS, part["confidence"].mean(), *accuracy, len(part)))
    columns = dict.fromkeys(("from", "to", "confidence", "accuracy", "low", "high"), float) | {"n": int}
    return pl.DataFrame(rows, columns, orient="row")


def _methods(cases: pl.DataFrame) -> Iterator[Measure]:
    """A debunk that is not called deny gets no method, and so counts as wrong among all debunks."""
    if len(debunks := cases.drop_nulls("method_right")):
        for name, part in (("all debunks", debunks), ("those called deny", debunks.drop_nulls("predicted_method"))):
            yield "method accuracy", name, rate(part["method_right"], part["claim"]), len(part)
