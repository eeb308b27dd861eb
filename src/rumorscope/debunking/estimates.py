"""DI, RI and DEI of each cell, with intervals."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import polars as pl

from rumorscope.debunking import misreading
from rumorscope.debunking.indices import INDICES, why_undefined
from rumorscope.debunking.misreading import MIN_CHECKS, AdjustedCount, ErrorRates
from rumorscope.debunking.resampling import MIN_POSTS, interval, over_posts, over_replies, unseen
from rumorscope.debunking.tally import ANY_DEBUNK, Cell
from rumorscope.schema import NO_METHOD, REPLY_STANCES

TABLE = {
    **dict.fromkeys(("claim", "method"), pl.String),
    **dict.fromkeys(("posts", *REPLY_STANCES), pl.Int64),
    **dict.fromkeys(("di", "ri", "dei", "dei_low", "dei_high"), pl.Float64),
    "note": pl.String,
    **dict.fromkeys(("di_low", "di_high", "ri_low", "ri_high", "query_share"), pl.Float64),
    **dict.fromkeys(("dei_counted", "dei_counted_low", "dei_counted_high", "collected_share"), pl.Float64),
    **dict.fromkeys(("replies", "posts_with_replies", "checked_replies"), pl.Int64),
    **dict.fromkeys(("interval_over", "labels"), pl.String),
}
LABEL_NOTES = {
    "model": "The interval includes the model's measured error.",
    "corrected": "The indices are corrected by a checked random sample, so they differ from the counts.",
}


@dataclass(frozen=True)
class Estimate:
    """A cell's counts, corrected where checked replies allow it, and draws of what they could be."""

    cell: Cell
    labels: str
    """Whose labels the estimate rests on: people, model, or the model's corrected by checks."""
    counted: np.ndarray
    counted_draws: np.ndarray
    """The counts and their sampling error, with every label taken as right."""
    counts: np.ndarray
    draws: np.ndarray
    """The same, allowing for wrong stance labels."""
    random: np.random.Generator


def estimator(cells: Sequence[Cell], errors: ErrorRates | None) -> Callable[[Cell], Estimate]:
    """What estimates any one of these cells. The checked replies of them all bear on each."""
    adjusted = {}
    if errors:
        for debunks in (False, True):
            checks = [cell.checks for cell in cells if cell.claim and (cell.method != NO_METHOD) == debunks]
            measured = errors.under_rumors, errors.under_debunks
            own, elsewhere = measured[debunks], measured[not debunks]
            adjusted[debunks] = AdjustedCount.of(own, elsewhere, np.vstack([np.empty((0, 3)), *checks]))
    return lambda cell: _estimate(cell, adjusted.get(cell.method != NO_METHOD))


def _estimate(cell: Cell, adjusted: AdjustedCount | None) -> Estimate:
    # Seeded by the method and the counts, so that a cell's interval depends on no other cell's data.
    random = np.random.default_rng([zlib.crc32(cell.method.encode()), zlib.crc32(cell.counts.tobytes())])
    resample = over_posts if cell.answered >= MIN_POSTS else over_replies
    counted, guessed = cell.counts.sum(axis=0), cell.guessed.sum(axis=0)
    if adjusted is None or not guessed.any():
        draws = resample(cell.counts, random) + unseen(random)
        return Estimate(cell, "people", counted, draws, counted, draws, random)
    known_draws, guessed_draws = np.hsplit(resample(np.hstack([cell.counts - cell.guessed, cell.guessed]), random), 2)
    known_draws = known_draws + unseen(random)
    if len(cell.checks) >= MIN_CHECKS:
        table = misreading.truth_given_guess(cell.checks)
        labels, counts = "corrected", counted - guessed + misreading.prediction_powered(guessed, table, cell.mended)
        true_draws = misreading.draw_prediction_powered(guessed_draws, table, cell.mended, random)
    else:
        labels, counts = "model", counted
        true_draws = adjusted.draw(guessed_draws, random)
    return Estimate(cell, labels, counted, known_draws + guessed_draws, counts, known_draws + true_draws, random)


def table(estimates: Iterable[Estimate], errors: ErrorRates | None) -> pl.DataFrame:
    """Each claim's `estimates` come together. Only one claim's are held at a time, since their draws are large."""
    rows = []
    for _, group in groupby(estimates, lambda each: each.cell.claim):
        own = list(group)
        debunks = [each for each in own if each.cell.method not in (NO_METHOD, ANY_DEBUNK) and each.cell.answered]
        rows += [_row(each, _unmixed(each, debunks, errors)) for each in own]
    return pl.DataFrame(rows, TABLE).fill_nan(None)


def _unmixed(own: Estimate, debunks: list[Estimate], errors: ErrorRates | None) -> list[np.ndarray]:
    """Draws that allow for wrong method labels, where there can be any."""
    others = [each.counted_draws for each in debunks if each is not own]
    if not (errors and own.cell.guessed_methods and 0 < len(others) < len(debunks)):
        return []
    guessed = own.cell.guessed_methods / len(own.cell.counts)
    gap = misreading.shares(own.counted_draws) - misreading.shares(np.sum(others, axis=0))
    return [misreading.unmix(own.draws, gap, errors.precision(own.cell.method), guessed, own.random)]


def _row(each: Estimate, unmixed: list[np.ndarray]) -> dict:
    cell, counted = each.cell, each.counted
    row = {
        "claim": cell.claim,
        "method": cell.method,
        "posts": len(cell.counts),
        **dict(zip(REPLY_STANCES, counted.tolist(), strict=True)),
        "replies": int(counted.sum()),
        "posts_with_replies": cell.answered,
        "checked_replies": len(cell.checks),
        "collected_share": cell.collected_share,
        "labels": each.labels if cell.answered else None,
    }
    if cell.claim_is_true:
        return row | {"note": "The claim is true, so no index applies."}
    if not cell.answered:
        return row | {"note": why_undefined(counted)}

    # Posts that happen to be alike must not give a narrower interval than independent replies would.
    sampling = [each.counted_draws]
    if cell.answered >= MIN_POSTS:
        sampling.append(over_replies(cell.counts, each.random) + unseen(each.random))
    whole = {"people": sampling, "model": [*sampling, each.draws], "corrected": [each.draws]}[each.labels] + unmixed
    for name in INDICES:
        row |= _figure(name, name, each.counts, whole)
    notes = [why_undefined(each.counts), LABEL_NOTES.get(each.labels)]
    if cell.answered < MIN_POSTS:
        notes.insert(1, f"Under {MIN_POSTS} posts have replies: the interval is over replies and supports no ranking.")
    return row | {
        **_figure("dei_counted", "dei", counted, sampling),
        "query_share": float(each.counts[2] / each.counts.sum()),
        "interval_over": "posts" if cell.answered >= MIN_POSTS else "replies",
        "note": " ".join(filter(None, notes)) or None,
    }


def _figure(column: str, index: str, counts: np.ndarray, draws: list[np.ndarray]) -> dict[str, float]:
    """An index, and the narrowest range that holds it and the 95% interval of each set of draws."""
    value = float(INDICES[index](counts))
    if np.isnan(value):
        return {}
    ends = [value, *(end for some in draws for end in interval(INDICES[index](some)))]
    return {column: value, f"{column}_low": min(ends), f"{column}_high": max(ends)}
