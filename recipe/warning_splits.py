"""Which stories are for development and which for testing."""

from pathlib import Path

import polars as pl
from warning_cache import kept
from warning_corpora import CORPORA

from rumorscope.retrieval.stories import stories as alike
from rumorscope.sources.ids import digest
from rumorscope.text import for_search
from rumorscope.warning.stories import WINDOW_HOURS, around_peak, in_order, with_words

SEEN = pl.read_csv(Path(__file__).with_name("seen_stories.csv"), infer_schema=False)
FOLDS = 5


def posts_of(corpus: str, data: Path, work: Path) -> pl.DataFrame:
    """A thread begins with its source. An event of ma-twitter, which can run for months, is cut around its peak."""

    def prepared() -> pl.DataFrame:
        posts = CORPORA[corpus](data)
        posts = in_order(around_peak(posts) if corpus == "ma-twitter" else posts)
        return with_words(posts.filter(pl.col("hours") <= WINDOW_HOURS))

    return kept(work / f"{corpus}.posts", prepared)


def stories_of(corpus: str, data: Path, work: Path) -> pl.DataFrame:
    """story, rumor, group, fold, is_seen and is_test, in the order of `posts_of`.

    Development has the stories that the stance model has seen, with their near-duplicates. Those were picked for
    their debunks, so it also has a fifth of the others, except in ma-twitter, which has too few.
    """
    table = kept(work / f"{corpus}.stories", lambda: _with_likeness(corpus, posts_of(corpus, data, work)))
    lot = digest(table.select(pl.min("story").over("alike"))).str.head(8).str.to_integer(base=16)
    is_seen = pl.col("story").is_in(SEEN.filter(corpus=corpus)["story"].implode()).any().over("alike")
    group = (pl.col("event" if corpus == "pheme" else "alike").rank("dense") - 1).cast(pl.Int64)
    return table.select(
        "story",
        "rumor",
        group=group,
        fold=group if corpus == "pheme" else lot // 5 % FOLDS,
        is_seen=is_seen,
        is_test=~is_seen & ((lot % 5 > 0) | (corpus == "ma-twitter")),
    )


def _with_likeness(corpus: str, posts: pl.DataFrame) -> pl.DataFrame:
    opening = pl.col("words").filter(pl.col("kind") == "post").head(10).str.join(" ")
    table = posts.group_by("story", maintain_order=True).agg(pl.first("rumor", "event"), opening)
    words = table["words"].to_list()
    # In PHEME, likeness chains half of all threads together, so only copies count. Its folds are whole events anyway.
    return table.with_columns(alike=pl.Series(map(for_search, words) if corpus == "pheme" else alike(words)))
