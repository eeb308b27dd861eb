"""Matching: a cheap first pass, then retrieval of a few claims for each post, which the stance model confirms."""

from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np
import polars as pl
from scipy.special import logit
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from rumorscope.errors import RumorscopeError
from rumorscope.matching.catalogue import METHODS, Catalogue
from rumorscope.matching.odds import PLAUSIBLE, fitted, odds_of, prior_shift, retrieval_odds, stance_signs
from rumorscope.models.stages import stage
from rumorscope.models.stance import StanceModel
from rumorscope.progress import CHUNK
from rumorscope.schema import STANCES
from rumorscope.text import terms

# How likely by retrieval a post's best claim must be to be read, and how likely the next ones.
NEAR, ALSO_NEAR = 0.03, 0.1
READ_PER_POST = 3
LISTED = 0.5
SURE = 0.8
LINKED = 0.98
SCORES_AT_ONCE = 10_000_000
SHOWN_WORDS = 6

_LEAST = pl.when(place=0).then(logit(NEAR)).otherwise(logit(ALSO_NEAR))
IS_NEAR = ((pl.col("odds") >= _LEAST) & (pl.col("place") < READ_PER_POST)) | pl.col("linked")
SCORE = pl.max_horizontal(1 / (1 + (-pl.col("odds")).exp()), pl.when("linked").then(LINKED))


class Matcher:
    def __init__(self, claims: pl.DataFrame, model: StanceModel, method: str = "hybrid") -> None:
        if method not in METHODS:
            raise RumorscopeError(f"There is no matching method `{method}`. Choose one of {', '.join(METHODS)}.")
        self.catalogue, self._model, self._method = Catalogue(claims), model, method

    def __getstate__(self) -> dict:
        """A cluster's workers screen and retrieve, for which they need no stance model."""
        return {"catalogue": self.catalogue, "_method": self._method}

    def match(self, posts: pl.DataFrame, top: int | None = None, *, exhaustive: bool = False) -> pl.DataFrame:
        """The likely claims of each post, best first; or, with `top`, that many for every post however unlikely."""
        keep = IS_NEAR | (pl.col("place") < max(top, READ_PER_POST)) if top else IS_NEAR
        screen = self._method == "hybrid" and not (top or exhaustive)
        pairs = self.retrieve(distinct_texts(posts), keep, screen=screen, at_least=top or 1).with_columns(near=IS_NEAR)
        if self._method == "hybrid":
            pairs = self._confirmed(pairs)
            best = (
                pairs.filter("near", pl.col("odds") >= PLAUSIBLE)
                .group_by("text")
                .agg(pl.max("odds"))["odds"]
                .sort()
                .to_numpy()
            )
            pairs = pairs.with_columns(pl.col("odds") + prior_shift(best, fitted()["confirmed"]["share"]))
        pairs = pairs.with_columns(score=SCORE).sort("score", "odds", "claim_id", descending=[True, True, False])
        pairs = pairs.with_columns(rank=pl.int_range(1, pl.len() + 1).over("text"))
        pairs = pairs.filter(pl.col("rank") <= top if top else pl.col("score") >= LISTED)
        stances = self.stances(pairs)
        # A post that does match is related, whatever the stance model alone would say.
        stances[pairs["score"].to_numpy() >= LISTED, STANCES.index("unrelated")] = -1
        pairs = pairs.with_columns(
            pl.col("score").round(6),
            stance=pl.Series(STANCES).gather(stances.argmax(axis=1)),
            review=pl.col("score").is_between(LISTED, SURE, closed="left"),
            why=pl.Series([_why(pair) for pair in pairs.iter_rows(named=True)], dtype=pl.String),
        )
        matches = posts.select("text", post_id="id").join(pairs, on="text", maintain_order="left_right")
        return matches.select("post_id", "claim_id", "rank", "score", "stance", "review", "why")

    def retrieve(self, texts: Sequence[str], keep: pl.Expr, *, screen: bool = False, at_least: int = 1) -> pl.DataFrame:
        """Pairs of a text and a claim, with their signs, the log odds that these give, and their place by the odds."""
        size = max(min(SCORES_AT_ONCE // len(self.catalogue.claims), CHUNK), 1)
        if screen:
            texts = [text for _, kept in stage(self._screened, texts, "Screening", size) for text in kept]
        found = stage(partial(self._pairs, keep=keep, at_least=at_least), texts or [""], "Matching", size)
        return pl.concat(pairs for _, pairs in found).filter(pl.col("text") != "")

    def stances(self, pairs: pl.DataFrame) -> np.ndarray:
        return self._model.read(pairs.select("claim", "text", pl.lit("post")).rows(), "Confirming matches").stances

    def _screened(self, texts: Sequence[str]) -> list[str]:
        """Drop texts that come near no claim in a rough search."""
        found, floors = self.catalogue.candidates(texts, "hybrid", rough=True), fitted()["screening"]
        floor = np.where(found.signs["other_language"], floors["foreign_floor"], floors["floor"])
        may_match = ((retrieval_odds(found.signs, "hybrid") >= floor) | found.linked).any(axis=1)
        return list(compress(texts, may_match | ~self.catalogue.can_screen(texts)))

    def _pairs(self, texts: Sequence[str], keep: pl.Expr, at_least: int) -> pl.DataFrame:
        found = self.catalogue.candidates(texts, self._method, at_least)
        odds, rows = retrieval_odds(found.signs, self._method), found.claims.ravel()
        place = np.argsort(np.argsort(-odds, axis=1, kind="stable"), axis=1)
        # Most posts are about one claim, so a better claim explains away what a post shares with this one.
        behind = np.log1p(odds.max(axis=1, keepdims=True) - odds)
        numbers = found.signs | {"behind": behind, "odds": odds, "place": place, "linked": found.linked}
        pairs = self.catalogue.table[rows].with_columns(
            text=pl.Series(texts, dtype=pl.String).gather(np.arange(len(texts)).repeat(found.claims.shape[1])),
            **{name: values.ravel() for name, values in numbers.items()},
        )
        return pairs.filter(keep)

    def _confirmed(self, pairs: pl.DataFrame) -> pl.DataFrame:
        read = pairs.with_columns(**stance_signs(self.stances(pairs)))
        return pairs.with_columns(odds=odds_of(read, fitted()["confirmed"]))


def distinct_texts(posts: pl.DataFrame) -> list[str]:
    return posts["text"].filter(posts["text"] != "").unique(maintain_order=True).to_list()


def _why(pair: dict) -> str:
    in_post = set(terms(pair["text"]))
    shared = [
        term for term in dict.fromkeys(terms(pair["claim"])) if term in in_post and term not in ENGLISH_STOP_WORDS
    ]
    telling = set(sorted(shared, key=len, reverse=True)[:SHOWN_WORDS])
    reasons = [
        "links to the claim's fact-check" if pair["linked"] else None,
        "shares " + ", ".join(term for term in shared if term in telling) if shared else "shares no words",
        f"likeness of meaning {pair['meaning']:.2f}" if "meaning" in pair else None,
    ]
    return "; ".join(filter(None, reasons))
