"""A text's words, and where they match the lists in data/cues.toml."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data"
LISTS: dict[str, dict[str, str]] = tomllib.loads((DATA / "cues.toml").read_text("utf-8"))
_TOKEN = re.compile(
    r"(?P<link>https?://\S+)|(?P<number>\d+(?:[.,]\d+)*)|(?P<dots>\.{3,})|[!?…$£€%]"
    r"|(?P<country>US\b)|(?P<that_is>i\.e\b)"  # Neither is a pronoun.
    r"|[^\W\d_]+(?:['’][^\W\d_]+)*"
)
_STANDS_FOR = {"link": "http", "number": "0", "dots": "…", "country": "usa", "that_is": "ie"}


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    reason: str = ""


class Token(NamedTuple):
    start: int
    end: int
    form: str


def tokens_of(text: str) -> list[Token]:
    return [Token(*found.span(), _form(found)) for found in _TOKEN.finditer(text)]


def cues_in(tokens: list[Token]) -> list[Span]:
    """Spans of one kind never overlap; spans of different kinds may."""
    forms, phrases = tuple(token.form for token in tokens), _phrases()
    spans: list[Span] = []
    free_from: dict[str, int] = defaultdict(int)
    for first, form in enumerate(forms):
        for phrase, kind in phrases.get(form, ()):
            after = first + len(phrase)
            if first >= free_from[kind] and forms[first:after] == phrase:
                spans.append(Span(tokens[first].start, tokens[after - 1].end, kind))
                free_from[kind] = after
    return spans


def _form(found: re.Match[str]) -> str:
    if found.lastgroup:
        return _STANDS_FOR[found.lastgroup]
    return found[0].lower().replace("’", "'")


@cache
def _phrases() -> dict[str, list[tuple[tuple[str, ...], str]]]:
    """Each list's phrases under their first word, longest first."""
    listed = [
        (tuple(phrase.split()), kind)
        for group in LISTS.values()
        for kind, phrases in group.items()
        for phrase in phrases.split(",")
    ]
    by_first_word = defaultdict(list)
    for phrase, kind in sorted(listed, key=lambda entry: -len(entry[0])):
        by_first_word[phrase[0]].append((phrase, kind))
    return dict(by_first_word)
