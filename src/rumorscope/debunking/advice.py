"""Which method did best, and how sure that is. Methods are compared within claims only."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
import polars as pl
from scipy.special import ndtri

from rumorscope.debunking.estimates import Estimate
from rumorscope.debunking.indices import dei, di
from rumorscope.debunking.misreading import MIN_CHECKS
from rumorscope.debunking.resampling import MIN_POSTS, interval
from rumorscope.debunking.tally import Cell
from rumorscope.schema import NO_METHOD

FALSE_WINNER_RATE = 0.04
LEAST_COLLECTED = 0.5
MOST_UNEVEN = 1.5
SIDES = ("leader", "rival")

TABLE = {
    **dict.fromkeys(("category", "claim", "winner", "leader", "rival"), pl.String),
    **dict.fromkeys(("difference", "difference_low", "difference_high"), pl.Float64),
    "provisional": pl.Boolean,
    "more_labels": pl.Int64,
    "methods_compared": pl.String,
    "claims_compared": pl.Int64,
    **{f"{side}_{name}": pl.Float64 for side in SIDES for name in ("di", "query_share")},
    **{f"{side}_replies": pl.Int64 for side in SIDES},
    "note": pl.String,
}

Claim = dict[str, Estimate]


@dataclass(frozen=True)
class Lead:
    """One method's DEI less another's: a weighted mean over the claims that have enough posts of both."""

    pairs: list[tuple[Estimate, Estimate]]

    @cached_property
    def is_checked(self) -> bool:
        return all(each.labels != "model" for each in self.estimates)

    @cached_property
    def size(self) -> float:
        return float(self.of(lambda each: each.counts if self.is_checked else each.counted))

    def interval(self, level: float) -> tuple[float, float]:
        """Unchecked, the model's error is left out: it bends every method's DEI alike, and would drown any lead."""
        return interval(self.of(lambda each: each.draws if self.is_checked else each.counted_draws), level)

    def of(self, counts: Callable[[Estimate], np.ndarray]) -> np.ndarray:
        return self.weights @ np.array([dei(counts(one)) - dei(counts(other)) for one, other in self.pairs])

    @property
    def weights(self) -> np.ndarray:
        weights = np.array([1 / (1 / one.cell.answered + 1 / other.cell.answered) for one, other in self.pairs])
        return weights / weights.sum()

    @property
    def estimates(self) -> list[Estimate]:
        return [each for pair in self.pairs for each in pair]


def is_comparable(cell: Cell) -> bool:
    return cell.method != NO_METHOD and cell.answered >= MIN_POSTS


def advice(estimates: Iterable[Estimate], categories: dict[str, str | None]) -> pl.DataFrame:
    """A row for all claims together, one per category, and one for each of the claims in `categories`."""
    claims: dict[str, Claim] = {claim: {} for claim in categories}
    for each in estimates:
        cell, has_dei = each.cell, np.isfinite(dei(each.counts) + dei(each.counted))
        if cell.claim in claims and is_comparable(cell) and has_dei:
            claims[cell.claim][cell.method] = each
    by_category = defaultdict(list)
    for claim, methods in claims.items():
        if category := categories[claim]:
            by_category[category].append(methods)
    rows = [
        _compare(list(claims.values())),
        *({"category": category} | _compare(group) for category, group in sorted(by_category.items())),
        *({"category": categories[claim], "claim": claim} | _compare([methods]) for claim, methods in claims.items()),
    ]
    return pl.DataFrame(rows, TABLE)


def _compare(claims: list[Claim]) -> dict:
    pairs = defaultdict(list)
    for methods in claims:
        for one, other in permutations(methods, 2):
            pairs[one, other].append((methods[one], methods[other]))
    if not pairs:
        return {
            "note": (
                f"Too little data: a comparison needs two methods with {MIN_POSTS} answered posts each on one claim."
            )
        }
    leads = {pair: Lead(cells) for pair, cells in pairs.items()}
    names = list(dict.fromkeys(one for one, _ in leads))
    leader = max(names, key=lambda name: min(lead.size for (one, _), lead in leads.items() if one == name))
    contests = {other: lead for (one, other), lead in leads.items() if one == leader}
    # Any of the methods might have led by chance, so they share the allowed rate of false winners.
    level = 1 - 2 * FALSE_WINNER_RATE / len(names)
    ranges = {other: lead.interval(level) for other, lead in contests.items()}
    rival = min(ranges, key=lambda other: ranges[other][0])
    compared = [each for lead in contests.values() for each in lead.estimates]
    row = {
        "leader": leader,
        "rival": rival,
        "difference": contests[rival].size,
        "difference_low": ranges[rival][0],
        "difference_high": ranges[rival][1],
        "provisional": any(each.cell.guessed_methods or each.labels == "model" for each in compared),
        "methods_compared": ", ".join(names),
        "claims_compared": len(contests[rival].pairs),
    }
    for side, cells in zip(SIDES, zip(*contests[rival].pairs, strict=True), strict=True):
        counts = np.sum([each.counts for each in cells], axis=0)
        replies = sum(int(each.counted.sum()) for each in cells)
        row |= {f"{side}_di": float(di(counts)), f"{side}_query_share": counts[2] / replies, f"{side}_replies": replies}
    if gap := _collection_gap(compared):
        return row | {"note": gap}
    if len(contests) < len(names) - 1:
        return row | {"note": "Some methods were never used on the same claim, so they cannot all be compared."}
    if ranges[rival][0] <= 0 or contests[rival].size <= 0:
        more = _labels_to_decide(contests[rival], level)
        return row | {"more_labels": more, "note": "The data cannot tell the leading methods apart."}
    return row | {
        "winner": leader,
        "more_labels": None if contests[rival].is_checked else _labels_to_decide(contests[rival], level),
    }


def _collection_gap(compared: list[Estimate]) -> str | None:
    shares = [each.cell.collected_share for each in compared if each.cell.collected_share is not None]
    if shares and min(shares) < LEAST_COLLECTED:
        return f"Replies were collected too thinly to rank methods: as few as {min(shares):.0%} of those reported."
    if shares and max(shares) > MOST_UNEVEN * min(shares):
        return f"Replies were collected too unevenly to rank methods: from {min(shares):.0%} to {max(shares):.0%}."
    return None


def _labels_to_decide(lead: Lead, level: float) -> int | None:
    """About how many more randomly checked replies would take the interval clear of 0, if the lead holds.

    None where people gave every label, or where checking every reply would still leave too few posts.
    """
    cells = [each.cell for each in lead.estimates]
    unchecked, checked = sum(int(cell.guessed.sum()) for cell in cells), sum(len(cell.checks) for cell in cells)
    room = (max(lead.size, 0) / ndtri((1 + level) / 2)) ** 2 - lead.of(lambda each: each.counted_draws).var()
    if room <= 0 or not unchecked:
        return None
    spreads = np.array([_spread_per_label(each.counts / each.counts.sum()) for each in lead.estimates])
    sizes = np.array([cell.counts.sum() for cell in cells])
    # With n of N replies checked at random, the labels add at most variance × (1/n - 1/N) to the lead's.
    variance = (np.repeat(lead.weights, 2) ** 2 * spreads * sizes.sum() / sizes).sum()
    needed = max(1 / (room / variance + 1 / sizes.sum()), MIN_CHECKS * len(cells))
    return min(math.ceil(max(needed - checked, checked / 4) / 10) * 10, unchecked)


def _spread_per_label(shares: np.ndarray) -> float:
    """The variance of DEI from one label, by the delta method."""
    step = 1e-6
    gradient = (dei(shares + step * np.eye(4)) - dei(shares)) / step
    return float(shares @ gradient**2)
