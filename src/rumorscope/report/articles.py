"""A page of scored articles, with every counted span highlighted: one file that needs no network and no script."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from rumorscope.articles.cues import Span
from rumorscope.articles.profile import CHECKLIST, INDICATORS, Profile, profile_of, with_grammar
from rumorscope.articles.scoring import MEANING
from rumorscope.report.templating import TEMPLATES

NAMES = {
    "grammar": "Grammar mistakes",
    "fallacies": "Fallacy cues",
    "subjectivity": "Subjective pronouns and punctuation",
    "citations": "Citation cues",
}


class Piece(NamedTuple):
    text: str
    kinds: str
    tip: str


def render(scored: pl.DataFrame, *, title: str = "Article credibility") -> str:
    """The page for a table that `score_articles` returned."""
    checked = iter(with_grammar([profile_of(text) for text in scored.drop_nulls("score")["text"]]))
    articles = scored.to_dicts()
    for article in articles:
        profile = Profile(article["text"] or "", [], []) if article["score"] is None else next(checked)
        article |= {"counts": profile.counts, "pieces": list(pieces(profile))}
    return TEMPLATES.get_template("articles.html").render(
        title=title, articles=articles, NAMES=NAMES, CHECKLIST=CHECKLIST, MEANING=MEANING
    )


def pieces(profile: Profile) -> Iterator[Piece]:
    """The whole text, cut wherever a counted span begins or ends, since spans may overlap."""
    starting = defaultdict(list)
    for span in profile.spans:
        if span.kind in INDICATORS + CHECKLIST:
            starting[span.start].append(span)
    cuts = {0, len(profile.text), *starting, *(span.end for spans in starting.values() for span in spans)}
    covering: list[Span] = []
    for start, end in pairwise(sorted(cuts)):
        covering = [span for span in covering + starting[start] if span.end > start]
        kinds = sorted({span.kind if span.kind in INDICATORS else "checklist" for span in covering})
        tips = (span.reason or NAMES.get(span.kind, f"Checklist: {span.kind}") for span in covering)
        yield Piece(profile.text[start:end], " ".join(kinds), "\n".join(tips))
