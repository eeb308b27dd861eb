"""What our method looks at in a story: its source, and what the crowd has said so far."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack
from sklearn.feature_extraction.text import HashingVectorizer

from rumorscope.models.encoder import Encoder
from rumorscope.text import URL, for_model, page_of, terms
from rumorscope.warning.cues import has, is_question
from rumorscope.warning.stories import responses, sources

TERM_BUCKETS = 2**17
RESPONSES_FOR_TERMS = 100
_MARKS = re.compile(r"[^\w\s]|[\u3400-\u9fff]")

_words = pl.col("words")
MEASURES = {
    # Shares are taken as if a few more responses had said nothing telling, since a share of two or three is noise.
    "crowd": {name: (pl.col(name) / (pl.col("responses") + 3)).sqrt() for name in ("debunking", "asking", "questions")},
    "stance": {name: pl.col(name) / (pl.col("read") + 1) for name in ("deny", "query")},
    "volume": {"responses": pl.col("responses").log1p()},
    "style": {
        **{name: has(name) for name in ("hearsay", "urging", "first_person", "second_person", "positive", "negative")},
        "exclamation": _words.str.contains("[!！]"),
        "question": is_question(),
        "link": _words.str.contains("URL"),
        "number": _words.str.contains(r"\d"),
        "hashtag": _words.str.contains("#"),
    },
    "author": {
        **{name: pl.col(name).clip(0).log1p() for name in ("author_followers", "author_following", "author_posts")},
        "author_verified": pl.col("author_verified"),
        "author_days": (pl.col("time") - pl.col("author_created")).dt.total_days().clip(0).log1p(),
    },
}


@dataclass(frozen=True)
class Signs:
    """Everything has a row per story."""

    facts: pl.DataFrame
    """The source's columns, and the counts of its responses."""
    blocks: dict[str, np.ndarray | csr_array]
    """Each group of `MEASURES`, NaN where missing; the source's `meaning`; and term counts, `wording` and `talk`."""

    def __getitem__(self, rows: np.ndarray) -> "Signs":
        return Signs(self.facts[rows], {name: block[rows] for name, block in self.blocks.items()})


def joined(parts: list[Signs]) -> Signs:
    blocks = {
        name: (vstack if isinstance(first, csr_array) else np.vstack)([part.blocks[name] for part in parts])
        for name, first in parts[0].blocks.items()
    }
    return Signs(pl.concat([part.facts for part in parts], how="diagonal"), blocks)


def signs(posts: pl.DataFrame, stances: pl.DataFrame, encoder: Encoder) -> Signs:
    """`stances` are those of the responses that were read."""
    return with_measures(with_stances(facts_of(posts), stances), text_blocks(posts, encoder))


def with_measures(facts: pl.DataFrame, texts: dict[str, np.ndarray | csr_array]) -> Signs:
    return Signs(facts, {name: facts.select(**of).cast(pl.Float64).to_numpy() for name, of in MEASURES.items()} | texts)


def facts_of(posts: pl.DataFrame) -> pl.DataFrame:
    tally = (
        responses(posts)
        .group_by("story")
        .agg(
            responses=pl.len(),
            standalone=(pl.col("kind") != "reply").sum(),
            debunking=has("debunking").sum(),
            asking=has("asking").sum(),
            questions=is_question().sum(),
        )
    )
    return _with_tally(sources(posts), tally)


def with_stances(facts: pl.DataFrame, stances: pl.DataFrame) -> pl.DataFrame:
    doubts = pl.col("deny") + pl.col("query") > 0.5
    tally = stances.group_by("story").agg(pl.sum("deny", "query"), read=pl.len(), doubting=doubts.sum())
    return _with_tally(facts, tally)


def _with_tally(facts: pl.DataFrame, tally: pl.DataFrame) -> pl.DataFrame:
    return facts.join(tally, "story", how="left", maintain_order="left").with_columns(
        pl.col(tally.columns[1:]).fill_null(0)
    )


def text_blocks(posts: pl.DataFrame, encoder: Encoder) -> dict[str, np.ndarray | csr_array]:
    said = responses(posts).group_by("story").agg(said=pl.col("text").head(RESPONSES_FOR_TERMS))
    table = sources(posts).join(said, "story", how="left", maintain_order="left")
    texts = table.select(wording=pl.concat_list("text"), talk=pl.col("said").fill_null([]))
    hashing = HashingVectorizer(analyzer=_terms, n_features=TERM_BUCKETS, alternate_sign=False, norm=None)
    counts = {column.name: csr_array(hashing.transform(column.to_list()), dtype=np.float32) for column in texts}
    return counts | {"meaning": encoder.encode(table["words"].to_list(), "Encoding stories")}


def _terms(texts: list[str]) -> list[str]:
    """Words, punctuation and emoji, and the sites that are linked to."""
    words = " ".join(map(for_model, texts))
    sites = [page_of(url).split("/")[0] for url in URL.findall(" ".join(texts))]
    return [*terms(words), *_MARKS.findall(words), *sites]
