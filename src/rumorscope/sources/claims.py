"""The catalogue of claims, from a spreadsheet, a list, or fact-checks as publishers mark them up."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.excerpts import excerpt
from rumorscope.schema import CLAIMS
from rumorscope.sources import Source, cells, documents, ids, vocabulary
from rumorscope.sources.documents import Record, dig
from rumorscope.sources.grids import ROW
from rumorscope.sources.inputs import File, Unrecognised
from rumorscope.sources.lists import as_table_or_list
from rumorscope.sources.notes import Notes
from rumorscope.sources.table import Table, known_names, read_parts

_ALIASES = vocabulary.load("columns")["claims"]
_KNOWN = known_names(_ALIASES)
_EXPLANATION = re.compile(r"[:：。]|\.\s")
_MARKUP = re.compile(rb"[Cc]laimReview")
_SIGNS_OF_POSTS = ("parent_id", "thread_id", "likes", "kind")


def read_claims(*sources: Source, notes: Notes | None = None) -> pl.DataFrame:
    notes = notes or Notes()
    frames = [f for source in sources for f in read_parts(source, _KNOWN, notes, lambda part: _read(part, notes))]
    if not frames:
        raise RumorscopeError("No claims were given. Give --claims FILE or --claim TEXT.")
    claims = _distinct(pl.concat(frames), notes)
    notes.log()
    return claims


def claims_from_texts(texts: Iterable[str]) -> pl.DataFrame:
    texts = [texts] if isinstance(texts, str) else list(texts)
    if not texts or not all(text.strip() for text in texts):
        raise RumorscopeError('--claim is empty. Give the claim as a sentence: --claim "The tap water is poisoned."')
    return read_claims(pl.DataFrame({"claim": texts}))


def verdict_of(rating: str) -> str | None:
    """Our verdict for a publisher's rating, or None where it is not understood."""
    verdicts = vocabulary.meanings("verdicts", "verdicts")
    if "?" in rating or "？" in rating:
        return None
    if whole := verdicts.get(vocabulary.key(rating)):
        return whole
    # "True: but only in part" may take back its first word, and a claim called true escapes all scrutiny.
    opening = verdicts.get(vocabulary.key(_EXPLANATION.split(rating)[0]))
    return None if opening == "true" else opening


def _read(part: File | Table, notes: Notes) -> pl.DataFrame:
    table = _reviews(part, notes) or as_table_or_list(part, "claim", _ALIASES, notes)
    if table.find(*_SIGNS_OF_POSTS):
        table.require("claim", *(name for name in _ALIASES["claim"] if name != "text"))
    claims = table.select(_ALIASES, required=["claim"])
    blank = claims["claim"].is_null()
    if blank.all():
        raise Unrecognised(f"{table.name} holds no claims. Write one in each row, under the header.")
    table.note(notes, "{n} [row has|rows have] no claim and [was|were] skipped.", blank)
    rating = claims["verdict"].fill_null(claims["publisher_verdict"]).alias("verdict")
    verdict = cells.translated(rating, verdict_of)
    unclear = rating.is_not_null() & verdict.is_null() & ~blank
    table.note(
        notes, "{n} [verdict was|verdicts were] not understood and [counts|count] as unverified.", unclear, rating
    )
    return claims.with_columns(
        id=ids.tidied(claims["id"]),
        claim=cells.composed(pl.col("claim")),
        verdict=verdict.fill_null("unverified"),
        publisher_verdict=pl.col("publisher_verdict") if table.find("publisher_verdict") else rating,
    ).filter(~blank)


def _distinct(claims: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    distinct = claims.unique(maintain_order=True)
    repeated = claims.filter(claims.is_duplicated())["claim"].unique(maintain_order=True)
    sentence = "{n} repeated [claim was|claims were] dropped."
    notes.add(sentence, [f'"{excerpt(claim)}"' for claim in repeated], claims.height - distinct.height)
    named = distinct.with_columns(pl.col("id").fill_null(ids.digest(distinct.select("claim"))))
    shared = named["id"].is_duplicated()
    notes.add(
        "{n} different claims share their ids, so each id was given a suffix.",
        named["id"].filter(shared & distinct["id"].is_not_null()),
    )
    suffixed = pl.format("{}~{}", "id", pl.lit(ids.digest(distinct).str.head(8)))
    return named.with_columns(id=pl.when(shared).then(suffixed).otherwise("id")).select(CLAIMS.names())


def _reviews(part: File | Table, notes: Notes) -> Table | None:
    if isinstance(part, Table) or not (documents.is_json(part) and _MARKUP.search(part.data)):
        return None
    rows = [row for _, record in documents.records(part, notes) for row in _reviews_in(record)]
    if not rows:
        return None
    frame = pl.DataFrame([cells.column_of(field, [_plain(row[field]) for row in rows]) for field in rows[0]])
    return Table(part.name, frame.with_row_index(ROW, 1), "review")


def _reviews_in(document: Any) -> Iterator[Record]:
    """schema.org's ClaimReview at any depth, and the claims in a reply of Google's Fact Check API."""
    pending = [document]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += reversed(node)
        elif not isinstance(node, dict):
            continue
        elif {"claimReviewed", "reviewRating"} <= node.keys() or "ClaimReview" in str(node.get("@type")):
            rating = _first(node.get("reviewRating"))
            yield {
                "claim": node.get("claimReviewed"),
                "title": node.get("name") or node.get("headline") or node.get("title"),
                "verdict": dig(rating, "alternateName") or dig(rating, "name"),
                "url": node.get("url"),
            }
        elif isinstance(node.get("claimReview"), list) and "text" in node:
            for review in node["claimReview"] or [{}]:
                title, verdict, url = (dig(review, field) for field in ("title", "textualRating", "url"))
                yield {"claim": node["text"], "title": title, "verdict": verdict, "url": url}
        else:
            pending += reversed(node.values())


def _first(value: Any) -> Any:
    return next(iter(value), None) if isinstance(value, list) else value


def _plain(value: Any) -> str | None:
    values = [
        dig(item, "@value") or item for item in (value if isinstance(value, list) else [value]) if item is not None
    ]
    text = " ".join(map(str, values))
    # Only whole entities: html.unescape alone would also change "&copy=1" in an address.
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text) or None
