"""The credibility of articles."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rumorscope.api import inputs

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.sources import Source


def credibility(*articles: Source, method: str = "regression", rated: Source | None = None) -> pl.DataFrame:
    """How well each article is reported, from 1 to 5, which is not whether it is true. An address is fetched."""
    from rumorscope.articles.scoring import score_articles

    known = None if rated is None else inputs.articles([rated], fetch=False)
    return score_articles(inputs.articles(articles, fetch=True), method=method, rated=known)


def sensitivity(*, method: str = "static", rated: Source | None = None) -> pl.DataFrame:
    """How the error of the paper's credibility model moves with its parameters."""
    from rumorscope.articles.sensitivity import sensitivity

    return sensitivity(method=method, rated=None if rated is None else inputs.articles([rated], fetch=False))
