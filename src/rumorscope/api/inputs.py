"""The arguments that several public functions share, read into tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rumorscope.errors import RumorscopeError, log

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.authorities.speakers import Speakers
    from rumorscope.sources import Source
    from rumorscope.sources.notes import Notes
    from rumorscope.sources.posts import Posts

DateOrder = Literal["dmy", "mdy"]


def posts(
    sources: Sequence[Source], columns: Mapping[str, str] | None, timezone: str | None, date_order: DateOrder | None
) -> Posts:
    from rumorscope.sources.posts import read_posts

    posts = read_posts(*sources, columns=columns, timezone=timezone, date_order=date_order)
    for note in posts.notes:
        log.warning("%s", note)
    return posts


def claims(claims: Source | None, claim: str | Sequence[str] | None, notes: Notes | None = None) -> pl.DataFrame:
    from rumorscope.sources.claims import claims_from_texts, read_claims

    if (claims is None) == (not claim):
        raise RumorscopeError("Give the claims to look for: either --claims FILE or --claim TEXT.")
    if claims is not None:
        return read_claims(claims, notes=notes)
    return claims_from_texts([claim] if isinstance(claim, str) else claim or [])


def articles(sources: Sequence[Source], *, fetch: bool, notes: Notes | None = None) -> pl.DataFrame:
    from rumorscope.sources.articles import read_articles

    return read_articles(*sources, fetch=fetch, notes=notes)


def speakers(authorities: Source | None, posts: pl.DataFrame, claims: pl.DataFrame) -> Speakers | None:
    from rumorscope.authorities.speakers import speakers as find
    from rumorscope.authorities.speakers import warn_of_absent
    from rumorscope.sources.labels import read_authorities

    if authorities is None:
        return None
    found = find(posts, read_authorities(authorities), claims)
    warn_of_absent(found)
    return found


def title(sources: Sequence[Source]) -> str:
    names = [Path(source).name for source in sources if isinstance(source, str | Path) and source != "-"]
    return "Debunking report" + (f": {', '.join(names[:3])}{', …' * (len(names) > 3)}" if names else "")
