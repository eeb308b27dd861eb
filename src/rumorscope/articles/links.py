"""Which posts link to which articles."""

import polars as pl

from rumorscope.sources.cells import translated
from rumorscope.text import URL, page_of


def linking_posts(articles: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """An article_id and a post_id for each post whose text holds an article's address. No link is followed."""
    links = posts.select(post_id="id", url=pl.col("text").str.extract_all(URL.pattern)).explode("url")
    pages = articles.select(article_id="id", url="url")
    tied = _with_page(pages).join(_with_page(links), on="page", maintain_order="left_right")
    return tied.select("article_id", "post_id").unique(maintain_order=True)


def _with_page(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(page=translated(table["url"], page_of)).drop_nulls("page")
