"""Saved articles, scored and tied to the posts that link to them."""

from dataclasses import replace

import polars as pl

from rumorscope.analysis.results import Analysis
from rumorscope.articles.links import linking_posts
from rumorscope.articles.scoring import score_articles


def with_articles(result: Analysis, articles: pl.DataFrame) -> Analysis:
    stances = result.stances.select("post_id", "claim_id", "stance")
    links = linking_posts(articles, result.posts).join(stances, "post_id", how="left", maintain_order="left")
    counts = links.group_by(id="article_id").agg(linking_posts=pl.n_unique("post_id"))
    scored = score_articles(articles).join(counts, "id", how="left", maintain_order="left")
    return replace(result, articles=scored.with_columns(pl.col("linking_posts").fill_null(0)), article_links=links)
