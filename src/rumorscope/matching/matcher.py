"""Matching: a cheap first pass, then retrieval of a few claims for each post, which the stance model confirms."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl
from scipy.special import logit

from rumorscope.errors import RumorscopeError
from rumorscope.matching.catalogue import METHODS, Catalogue
from rumorscope.matching.odds import PLAUSIBLE, SHIFTS, fitted, odds_of, prior_shift, retrieval_odds, stance_signs
from rumorscope.matching.reasons import why
from rumorscope.models.stages import Work, stage
from rumorscope.models.stance import StanceModel
from rumorscope.progress import CHUNK
from rumorscope.schema import STANCES

# How likely by retrieval a post's best claim must be to be read, and how likely the next ones.
NEAR, ALSO_NEAR = 0.03, 0.1
READ_PER_POST = 3
LISTED = 0.5
SURE = 0.8
LINKED = 0.98
SCORES_AT_ONCE = 10_000_000
# A rough search settles a post whose best claim has this lead in log odds, and is sure under any shift once read.
LEAD, SETTLED = 3.0, logit(SURE) - SHIFTS[0]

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
        texts, settled = distinct_texts(posts), pl.DataFrame()
        if self._method == "hybrid" and not (top or exhaustive):
            texts, settled = self._first_pass(texts)
        pairs = self.retrieve(texts, keep, at_least=top or 1).with_columns(near=IS_NEAR)
        if self._method == "hybrid":
            pairs = _shifted(pl.concat([self._confirmed(pairs), settled], how="diagonal"))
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
            why=pl.Series([why(pair) for pair in pairs.iter_rows(named=True)], dtype=pl.String),
        )
        matches = posts.select("text", post_id="id").join(pairs, on="text", maintain_order="left_right")
        return matches.select("post_id", "claim_id", "rank", "score", "stance", "review", "why")

    def retrieve(self, texts: Sequence[str], keep: pl.Expr, *, at_least: int = 1) -> pl.DataFrame:
        """Pairs of a text and a claim, with their signs, the log odds that these give, and their place by the odds."""
        return self._staged(partial(self._pairs, keep=keep, at_least=at_least), texts, "Matching")

    def stances(self, pairs: pl.DataFrame) -> np.ndarray:
        return self._model.read(pairs.select("claim", "text", pl.lit("post")).rows(), "Confirming matches").stances

    def _staged(self, work: Work[pl.DataFrame], texts: Sequence[str], description: str) -> pl.DataFrame:
        size = max(min(SCORES_AT_ONCE // len(self.catalogue.claims), CHUNK), 1)
        return pl.concat(pairs for _, pairs in stage(work, texts or [""], description, size)).filter(
            pl.col("text") != ""
        )

    def _first_pass(self, texts: Sequence[str]) -> tuple[list[str], pl.DataFrame]:
        """The texts that need a sentence vector, and the confirmed pairs of those that match without one."""
        best = self._staged(self._screened, texts, "Screening")
        settled = self._confirmed(best.filter("clear")).filter(pl.col("odds") >= SETTLED)
        doubtful = best.join(settled, "text", how="anti", maintain_order="left")
        return doubtful["text"].to_list(), settled.drop("clear", "meaning").with_columns(near=True)

    def _screened(self, texts: Sequence[str]) -> pl.DataFrame:
        """The best pair of each text that comes near a claim in a rough search, and whether it is `clear` of rivals."""
        odds, floors, is_best = pl.col("odds"), fitted()["screening"], pl.col("place") == 0
        floor = pl.when(other_language=1).then(floors["foreign_floor"]).otherwise(floors["floor"])
        is_rival = ~is_best & (pl.col("linked") | (odds > odds.max() - LEAD))
        best = (
            self._pairs(texts, pl.lit(True), rough=True)
            .with_columns(
                may_match=((odds >= floor) | pl.col("linked")).any().over("text"),
                clear=(odds >= 0) & ~is_rival.any().over("text"),
            )
            .filter(is_best)
        )
        can_screen = pl.Series(self.catalogue.can_screen(texts))
        best = best.with_columns(pl.col("clear") & can_screen)
        return best.filter(pl.col("may_match") | ~can_screen).drop("may_match")

    def _pairs(self, texts: Sequence[str], keep: pl.Expr, at_least: int = 1, *, rough: bool = False) -> pl.DataFrame:
        found = self.catalogue.candidates(texts, self._method, at_least, rough=rough)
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


def _shifted(pairs: pl.DataFrame) -> pl.DataFrame:
    best = pairs.filter("near", pl.col("odds") >= PLAUSIBLE).group_by("text").agg(pl.max("odds"))["odds"]
    return pairs.with_columns(pl.col("odds") + prior_shift(best.sort().to_numpy(), fitted()["confirmed"]["share"]))
