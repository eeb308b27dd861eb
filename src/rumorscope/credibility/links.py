"""Which posts link to which articles."""

import re
from urllib.parse import unquote

import polars as pl

from rumorscope.text import URL

_ADDRESS = re.compile(
    r"(?:https?://web\.archive\.org/web/\w+/)?(?:https?://)?(?:(?:www|m|amp)\.)?"
    r"([^/?#:]*)(?::(?:80|443)\b)?([^?#]*)\??([^#]*)",
    re.IGNORECASE,
)
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|igshid|mc_cid|mc_eid|smid|ref_src)=")
_SENTENCE_MARKS = ".,;:!?)]>\"'*"


def linking_posts(articles: pl.DataFrame, posts: pl.DataFrame) -> pl.DataFrame:
    """An article_id and a post_id for each post whose text holds an article's address. No link is followed."""
    links = posts.select(post_id="id", url=pl.col("text").str.extract_all(URL.pattern)).explode("url")
    pages = articles.select(article_id="id", url="url")
    tied = _with_page(pages).join(_with_page(links), on="page", maintain_order="left_right")
    return tied.select("article_id", "post_id").unique(maintain_order=True)


def page_of(url: str) -> str:
    """One spelling for a page: no scheme, www, archive prefix, tracking, fragment or closing punctuation."""
    host, path, query = _ADDRESS.findall(url.rstrip(_SENTENCE_MARKS))[0]
    kept = sorted(field for field in query.replace("&amp;", "&").split("&") if field and not _TRACKING.match(field))
    return f"{host.lower()}{unquote(path).rstrip('/')}?{'&'.join(kept)}"


def _with_page(table: pl.DataFrame) -> pl.DataFrame:
    table = table.drop_nulls("url")
    return table.with_columns(page=pl.Series([page_of(url) for url in table["url"]], dtype=pl.String))
