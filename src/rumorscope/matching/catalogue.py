"""A catalogue of claims, and the signs that a post may repeat one of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from rumorscope.models.languages import OTHER, differ, languages
from rumorscope.retrieval.coverage import Coverage
from rumorscope.retrieval.dense import DenseIndex
from rumorscope.retrieval.lexical import Bm25, CharacterTfidf
from rumorscope.text import URL, page_of

METHODS = ("hybrid", "tfidf", "bm25", "embedding", "bertscore")
CANDIDATES = 20
SCREENED = 6
STRAY_HEADLINES = 0.02


@dataclass(frozen=True)
class Candidates:
    """For each text a row of claims, and for each of these pairs the signs that the method looks at."""

    claims: np.ndarray
    signs: dict[str, np.ndarray]
    linked: np.ndarray


class Catalogue:
    """Each index is built when a method first needs it."""

    def __init__(self, claims: pl.DataFrame) -> None:
        self.table, self.claims = claims.select("claim", claim_id="id"), claims["claim"].to_list()
        self._titled = (
            claims.select(pl.concat_str("claim", "title", separator=" ", ignore_nulls=True)).to_series().to_list()
        )
        self._languages = languages(claims["claim"])
        addresses = claims["url"].map_elements(page_of, pl.String)
        # An address that several claims share, such as a publisher's front page, points to none of them.
        self._by_address = {
            address: row
            for row, (address, is_own) in enumerate(zip(addresses, addresses.is_unique(), strict=True))
            if address and is_own
        }

    @cached_property
    def _bm25(self) -> Bm25:
        return Bm25(self._titled)

    @cached_property
    def _characters(self) -> CharacterTfidf:
        return CharacterTfidf(self._titled)

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.claims)

    @cached_property
    def _dense(self) -> DenseIndex:
        return DenseIndex(self.claims)

    def can_screen(self, texts: Sequence[str]) -> np.ndarray:
        """Which texts are not plainly in another language than those that the first pass was fitted on."""
        # A few headlines without function words are always taken for another language.
        if (self._languages == OTHER).sum() > STRAY_HEADLINES * len(self.claims):
            return np.zeros(len(texts), bool)
        return languages(texts).ne_missing(OTHER).to_numpy()

    def candidates(self, texts: Sequence[str], method: str, at_least: int = 1, *, rough: bool = False) -> Candidates:
        """A `rough` search runs no network, and looks at fewer claims."""
        scores = {}
        if method == "tfidf":
            scores["characters"] = self._characters.scores(texts)
        if method in ("hybrid", "bm25"):
            scores["bm25"] = self._bm25.scores(texts)
        if method in ("hybrid", "embedding", "bertscore"):
            scores["meaning"] = self._dense.scores(texts, rough=rough)
        linked, count = self._links(texts), SCREENED if rough else max(CANDIDATES, at_least)
        rows = _best(list(scores.values()), linked, min(count, len(self.claims)))
        signs = {name: np.take_along_axis(matrix, rows, axis=1).astype(float) for name, matrix in scores.items()}
        if "bm25" in signs:  # Its weights grow with the logarithm of the catalogue's size.
            signs["bm25"] = np.log1p(signs["bm25"] / np.log(1 + len(self.claims)))
        if method == "bertscore":
            signs = {"bertscore": self._dense.bertscores_among(texts, rows)}
        if method == "hybrid":
            signs["claim_covered"], signs["post_covered"] = self._coverage.among(texts, rows)
            signs["characters"] = self._characters.scores_among(texts, rows)
            of_texts = languages(texts).gather(np.arange(len(texts)).repeat(rows.shape[1]))
            signs["other_language"] = differ(of_texts, self._languages[rows.ravel()]).reshape(rows.shape).astype(float)
        # The more claims there are, the likelier that one is alike by chance.
        signs["catalogue_size"] = np.full(rows.shape, np.log(len(self.claims)))
        return Candidates(rows, signs, np.take_along_axis(linked, rows, axis=1))

    def _links(self, texts: Sequence[str]) -> np.ndarray:
        linked = np.zeros((len(texts), len(self.claims)), bool)
        for row, text in enumerate(texts):
            addresses = map(page_of, URL.findall(text))
            linked[row, [self._by_address[address] for address in addresses if address in self._by_address]] = True
        return linked


def _best(scores: list[np.ndarray], linked: np.ndarray, count: int) -> np.ndarray:
    """The `count` claims that are linked or stand highest in any of the rankings."""
    rankings = []
    for matrix in scores:
        worst_last = -matrix
        worst_last[linked] = -np.inf
        top = np.argpartition(worst_last, count - 1, axis=1)[:, :count]
        rankings.append(
            np.take_along_axis(top, np.argsort(np.take_along_axis(worst_last, top, axis=1), axis=1), axis=1)
        )
    in_turn = np.stack(rankings, axis=2).reshape(len(linked), -1)
    return np.sort([list(dict.fromkeys(row))[:count] for row in in_turn.tolist()], axis=1)
