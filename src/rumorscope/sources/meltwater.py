"""Meltwater gives a post's opening and an excerpt around the keyword, and runs a quote into what it quotes."""

import re

import polars as pl

from rumorscope.sources.notes import Notes

_MARKER = re.compile(r"(RT|QT) @\w+: ")
# French puts a space before its own semicolons, so one that follows a link is the surer divide.
_DIVIDES = (re.compile(r"(.*?https://t\.co/\w+) ; (.*)", re.DOTALL), re.compile(r"(.*?) ?(?:^| ); (.*)", re.DOTALL))
_KINDS = {"RT": "repost", "QT": "quote"}
_SHORTEST_OVERLAP = 6
_PLACEHOLDER = r"^This post is unavailable because the account owner .*"
_GAP = " … "


def repair(fields: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    texts = fields.select(pl.col("text", "excerpt").fill_null("").str.replace(_PLACEHOLDER, ""))
    read = pl.DataFrame(
        [_read(*row) for row in texts.iter_rows()],
        dict.fromkeys(("kind", "text", "quoted_text"), pl.String),
        orient="row",
    )
    notes.add(
        "Meltwater cut {n} [text|texts] short. [It was|They were] pieced together and may still lack words.",
        fields["id"].filter(texts["text"].str.ends_with("...")).drop_nulls().str.strip_chars('"'),
    )
    return fields.with_columns(read).with_columns(
        time=pl.col("bid").str.extract(r'^"?(\d{13})_').fill_null(pl.col("time")),
        parent_id=pl.col("parent_id").str.replace(r"^.*/status(?:es)?/(\d+).*$", "$1"),
        bid=pl.lit(None, pl.String),
    )


def _read(opening: str, excerpt: str) -> tuple[str | None, str, str | None]:
    pieces = _pieces(opening, excerpt)
    marker = _MARKER.match(pieces[0])
    if marker is None:
        return None, _GAP.join(pieces), None
    kind, text = _KINDS[marker[1]], _GAP.join(pieces)[marker.end() :]
    if kind == "repost":
        return kind, text, None
    for divide in _DIVIDES:
        if halves := divide.fullmatch(text):
            return kind, halves[1], halves[2].lstrip("…; ")
    # With no divide in sight, words after a gap may be the other speaker's.
    return kind, pieces[0][marker.end() :], "".join(pieces[1:]) or None


def _pieces(opening: str, excerpt: str) -> list[str]:
    """One text where the two overlap, else both."""
    if opening and not opening.endswith("..."):
        return [excerpt if excerpt.startswith(opening) else opening]
    opening, excerpt = opening.removesuffix("...").rstrip(), excerpt.removeprefix("...").lstrip()
    if excerpt in opening or not opening:
        return [opening or excerpt]
    for start in range(len(opening) - _SHORTEST_OVERLAP + 1):
        if excerpt.startswith(opening[start:]):
            return [opening[:start] + excerpt]
    return [opening, excerpt]
