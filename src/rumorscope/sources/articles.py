"""Text, Markdown, web pages and tables, as the table of articles."""

import hashlib
import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.progress import track
from rumorscope.sources import Source
from rumorscope.sources.inputs import WORKBOOK_SUFFIXES, File, Unrecognised, files_in, files_under
from rumorscope.sources.notes import Notes
from rumorscope.sources.table import Table, read_tables

ARTICLES = pl.Schema(dict.fromkeys(("id", "text", "title", "url"), pl.String()))
_ALIASES = {
    "id": ["article_id", "news_id"],
    "text": ["article", "content", "body"],
    "title": ["headline"],
    "url": ["link"],
    "rating": ["expert_score"],
}
_PAGES, _MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
_TEXTS = (".txt", *_PAGES, *_MARKDOWN)
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".gz", ".zst", ".zip", *WORKBOOK_SUFFIXES)
_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_HTML = re.compile(r"\s*<(?:!doctype|html)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)


def read_articles(*sources: Source, fetch: bool, notes: Notes | None = None) -> pl.DataFrame:
    """ARTICLES, and `rating` where a table has one. Only an address given as a source is fetched, and only if `fetch`.

    A file or an address that yields no article is passed over with a warning, unless all are.
    """
    notes, frames, refusals = notes or Notes(), [], []
    readers = [reader for source in sources for reader in _readers(source, notes, fetch=fetch)]
    for read in track(readers, "Reading articles", len(readers)):
        try:
            frames.append(read())
        except Unrecognised as refusal:
            refusals.append(refusal)
    if not any(frame.height for frame in frames):
        remedy = "Name text, Markdown or HTML files, or a table with a text column."
        raise refusals[0] if refusals else RumorscopeError(f"No article was found. {remedy}")
    notes.add("{n} [source was|sources were] skipped.", [str(refusal) for refusal in refusals])
    articles = _with_distinct_ids(pl.concat(frames, how="diagonal"), notes)
    notes.log()
    return articles


def _readers(source: Source, notes: Notes, *, fetch: bool) -> Iterator[Callable[[], pl.DataFrame]]:
    if not isinstance(source, str | Path) or str(source) == "-":
        yield partial(_from_tables, source, notes)
    elif _ADDRESS.match(str(source)):
        if not fetch:
            raise RumorscopeError(f"{source} is not fetched here. Save the page, and name the file.")
        yield partial(_from_web, str(source), notes)
    else:
        path = Path(source).expanduser()
        if not path.exists():
            raise RumorscopeError(f"{path} does not exist. Check the path, or begin a web address with https://.")
        for member in files_under(path, notes) if path.is_dir() else [path]:
            inner = member.relative_to(path)
            # Browsers save a page's pictures, scripts and frames in a folder beside it.
            if not any(folder.endswith("_files") for folder in inner.parts[:-1]):
                yield partial(_from_file, member, inner.as_posix() if inner.parts else member.name, notes)


def _from_file(path: Path, name: str, notes: Notes) -> pl.DataFrame:
    suffix = path.suffix.lower()
    if suffix in _TABLES:
        return _from_tables(path, notes)
    if suffix not in _TEXTS:
        raise Unrecognised(f"{path} is of a type that cannot be read. Save the article as .txt, .md or .html.")
    return pl.DataFrame([{"id": name} | _article(file, suffix, notes) for file in files_in(path, notes)], ARTICLES)


def _from_web(url: str, notes: Notes) -> pl.DataFrame:
    from rumorscope.sources.web import fetched

    return pl.DataFrame([_article(*fetched(url), notes) | {"id": url, "url": url}], ARTICLES)


def _article(file: File, suffix: str, notes: Notes) -> dict[str, str | None]:
    text = "\n".join(file.as_utf8(notes).data.decode().splitlines())
    if suffix in _PAGES or _HTML.match(text):
        return _from_page(text)
    return _from_markdown(text) if suffix in _MARKDOWN else {"text": text.strip()}


def _from_page(html: str) -> dict[str, str | None]:
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # trafilatura asks for it, and we use none.
    import trafilatura

    # The search for a date is slow, and its result is not used.
    about = trafilatura.extract_metadata(html, extensive=False)
    text = trafilatura.extract(html, include_comments=False) or ""
    return {"text": text.replace("\n", "\n\n"), "title": about.title, "url": about.url}


def _from_markdown(markdown: str) -> dict[str, str | None]:
    from markdown_it import MarkdownIt

    blocks = MarkdownIt().parse(_FRONT_MATTER.sub("", markdown))
    paragraphs = [
        "".join(
            " " if part.type.endswith("break") else part.content
            for part in block.children or []
            if part.type not in ("html_inline", "image")
        )
        if block.type == "inline"
        else block.content.strip()
        for block in blocks
        if block.content
    ]
    return {"text": "\n\n".join(paragraphs), "title": paragraphs[0] if paragraphs and blocks[0].tag == "h1" else None}


def _from_tables(source: Source, notes: Notes) -> pl.DataFrame:
    def read(table: Table) -> pl.DataFrame:
        articles = table.select(_ALIASES, required=["text"]).with_columns(pl.col("text").fill_null(""))
        digests = pl.Series(
            [hashlib.sha256(text.encode()).hexdigest()[:12] for text in articles["text"]], dtype=pl.String
        )
        articles = articles.with_columns(id=pl.coalesce("id", "url", digests))
        if not table.find("rating", *_ALIASES["rating"]):
            return articles.drop("rating")
        written = articles["rating"]
        ratings = written.str.replace(",", ".").cast(pl.Float64, strict=False).fill_nan(None)
        unread = ratings.is_null() & written.is_not_null()
        table.note(notes, "{n} [rating is not a number|ratings are not numbers], and left blank.", unread, written)
        return articles.with_columns(ratings)

    return pl.concat(read_tables(source, _ALIASES, read), how="diagonal")


def _with_distinct_ids(articles: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    copy = pl.int_range(1, pl.len() + 1).over("id")
    notes.add(
        "{n} [article has|articles have] another's id, and got a number after it.", articles.filter(copy > 1)["id"]
    )
    return articles.with_columns(id=pl.when(copy > 1).then(pl.format("{} ({})", "id", copy)).otherwise("id"))
