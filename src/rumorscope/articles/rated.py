"""Articles that people rated, as what was counted in them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from rumorscope.articles.profile import Profile, counts_of, profile_of, with_grammar
from rumorscope.articles.screening import refusal
from rumorscope.errors import RumorscopeError
from rumorscope.sources.notes import Notes

LOWEST, HIGHEST = 1, 5
FEWEST_RATED = 30


@dataclass(frozen=True)
class Rated:
    """Holds no text, so that it can be shipped. Ratings are on the scale of the score."""

    names: list[str]
    fingerprints: list[str]
    ratings: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, names: Sequence[str], profiles: Sequence[Profile], ratings: np.ndarray) -> "Rated":
        fingerprints = [profile.fingerprint for profile in profiles]
        return cls(list(names), fingerprints, np.maximum(ratings, LOWEST).astype(float), counts_of(profiles))


def rated_from(articles: pl.DataFrame) -> tuple[Rated, list[Profile]]:
    """The usable rows of a table of rated articles. Copies of a text become one, with their mean rating."""
    _check_ratings(articles)
    notes, copies = Notes(), defaultdict(list)
    for name, text, rating in articles.select(pl.coalesce("url", "id"), "text", "rating").rows():
        profile = profile_of(text)
        if rating is None:
            notes.add("{n} [article was|articles were] left out of the rated ones, having no rating.", [name])
        elif reason := refusal(profile):
            notes.add("{n} rated [article was|articles were] left out.", [f"{name} ({reason})"])
        else:
            copies[profile.fingerprint].append((name, profile, rating))
    kept = [copies[fingerprint] for fingerprint in sorted(copies)]
    repeated = [name for same in kept for name, _, _ in same[1:]]
    notes.add("{n} rated [article repeats|articles repeat] another. Their ratings were averaged.", repeated)
    notes.log()
    if len(kept) < FEWEST_RATED:
        raise RumorscopeError(
            f"Only {len(kept)} of the rated articles can be used, and fitting needs {FEWEST_RATED}. "
            "Rate more, or leave out --rated to use the shipped model."
        )
    names, profiles, _ = zip(*(same[0] for same in kept), strict=True)
    checked = with_grammar(profiles)
    rated = Rated.of(names, checked, np.array([np.mean([rating for _, _, rating in same]) for same in kept]))
    if np.ptp(rated.ratings) == 0:
        raise RumorscopeError("The rated articles all have the same score. Add some that are better and some worse.")
    return rated, checked


def _check_ratings(articles: pl.DataFrame) -> None:
    if "rating" not in articles:
        raise RumorscopeError('The rated articles have no ratings. Give a table with "text" and "rating" columns.')
    for name, rating in articles.filter(~pl.col("rating").is_between(0, HIGHEST)).select("id", "rating").rows():
        raise RumorscopeError(f"The rating of {name} is {rating:g}. Put the ratings on a scale of 0 or 1 to 5.")
