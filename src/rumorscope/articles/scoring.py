"""A table of articles, each with its score or the reason why it has none."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import polars as pl

from rumorscope.articles.neighbours import NeighbourModel
from rumorscope.articles.profile import INDICATORS, Profile, counts_of, indicators, profile_of, with_grammar
from rumorscope.articles.rated import rated_from
from rumorscope.articles.regression import PARTS, RegressionModel
from rumorscope.articles.scorer import DEFAULT, METHODS, Scorer, load
from rumorscope.articles.screening import refusal
from rumorscope.errors import RumorscopeError, log

MEANING = "The score rates the reporting, not whether the story is true."
LEAST_HEALTH = 0.01
REASONS = 4
SCORES = pl.Schema(
    dict.fromkeys(("score", "score_low", "score_high", *INDICATORS), pl.Float64())
    | {
        "words": pl.Int64(),
        "reasons": pl.String(),
        "nearest": pl.List(pl.Struct({"article": pl.String(), "rating": pl.Float64()})),
        "note": pl.String(),
    }
)


def score_articles(articles: pl.DataFrame, *, method: str = DEFAULT, rated: pl.DataFrame | None = None) -> pl.DataFrame:
    """The rows of `articles` in order, with SCORES. Given `rated`, the method is fitted on those articles alone."""
    if method not in METHODS:
        raise RumorscopeError(f'There is no method "{method}". Choose one of {", ".join(METHODS)}.')
    scorer = load(method) if rated is None else Scorer.fit(*rated_from(rated), method)
    profiles = [profile_of(text) for text in articles["text"].fill_null("")]
    refusals = [refusal(profile) for profile in profiles]
    readable = with_grammar([profile for profile, reason in zip(profiles, refusals, strict=True) if not reason])
    if refused := len(profiles) - len(readable):
        log.warning("Articles with no score: %d of %d. The note beside each says why.", refused, len(profiles))
    scored = _scored(readable, scorer, shipped=rated is None)
    rows = [{"note": reason} if reason else next(scored) for reason in refusals]
    return articles.with_columns(pl.DataFrame(rows, SCORES).get_columns())


def _scored(profiles: Sequence[Profile], scorer: Scorer, *, shipped: bool) -> Iterator[dict[str, Any]]:
    columns = profiles, scorer.scores(profiles).tolist(), _reasons(profiles, scorer), scorer.nearest(profiles)
    for profile, (score, low, high), reasons, nearest in zip(*columns, strict=True):
        yield {
            "score": score,
            "score_low": low,
            "score_high": high,
            **{kind: round(profile.rate(kind), 6) for kind in INDICATORS},
            "words": profile.counts["words"],
            "reasons": reasons,
            "nearest": nearest,
            "note": " ".join([MEANING, *_cautions(profile, scorer, shipped=shipped)]),
        }


def _reasons(profiles: Sequence[Profile], scorer: Scorer) -> Sequence[str | None]:
    """The parts that move each score furthest from the mean rating. The paper's reasons are its indicators."""
    if not isinstance(scorer.model, RegressionModel):
        return [None] * len(profiles)
    return [
        "; ".join(
            f"{_named(PARTS[part], profile)} {effects[part]:+.2f}" for part in (-abs(effects)).argsort()[:REASONS]
        )
        for profile, effects in zip(profiles, scorer.model.effects(profiles), strict=True)
    ]


def _named(part: str, profile: Profile) -> str:
    if part == "words":
        return f"length ({profile.counts[part]:,} words)"
    return part if part == "wording" else f"{part} ({profile.counts[part] or 'none'})"


def _cautions(profile: Profile, scorer: Scorer, *, shipped: bool) -> Iterator[str]:
    if shipped and profile.rate("health") < LEAST_HEALTH:
        yield "This does not read like health news, the only kind on which the score and its interval were measured."
    if profile.counts["words"] > scorer.rated.counts[:, 0].max():
        yield "It is longer than any rated article, so the score may be too high."
    beyond = indicators(counts_of([profile]))[0] > indicators(scorer.rated.counts).max(axis=0)
    if kinds := list(compress(INDICATORS, beyond)):
        yield f"No rated article has so high a rate for {' or '.join(kinds)}, so the interval may not hold."
    if profile.fingerprint in scorer.rated.fingerprints:
        rating = scorer.rated.ratings[scorer.rated.fingerprints.index(profile.fingerprint)]
        yield f"The model was fitted on this very article, which is rated {rating:g}."
    if not scorer.model.calibration.beats_median:
        yield "On the rated articles, this method is not clearly better than always guessing their median."
    if isinstance(scorer.model, NeighbourModel) and scorer.model.variant.dynamic:
        yield "It depends on the articles that were scored before this one."
