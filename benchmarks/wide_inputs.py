"""The wide benchmark's inputs, built once into WORK. A smaller one is the head of a larger, and has the same mix.

topic    A search for known rumours: tweets of the 50 test events, and unseen rumour threads of CED.
stream   5% of those, among other posts of CED, PHEME and ma-twitter. Its catalogue has 10,000 claims.
study    As many posts and comments of unseen CED threads as Wang, Chao and Yu (2021) had, each thread with a claim.
test     The labelled test posts.

Reposts without words are left out, since they cost next to nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs
import wide_corpora
from wide_corpora import EXPORT

from rumorscope.files import replacing
from rumorscope.schema import METHODS, NO_METHOD, REPLY_STANCES

MILLION, RELEVANT_SHARE, CATALOGUE = 1_000_000, 0.05, 10_000
STUDY_POSTS, STUDY_COMMENTS = 2053, 100_348
STUDY_SIZE = STUDY_POSTS + STUDY_COMMENTS
STACK_POSTS = 2000
SAME_STORY = 0.5
HEADLINE = 40
AUTHORITIES = 20
TUNING = {"topic": (600, 0), "test": (600, 0), "stream": (100, 1900)}


@dataclass(frozen=True)
class Inputs:
    data: Path
    work: Path

    def posts(self, name: str, size: int) -> Path:
        return self._file(
            f"{name}-{size}.csv", lambda: self.table(name, size).select(cs.by_name(EXPORT, require_all=False))
        )

    def later_posts(self, size: int) -> Path:
        """The next 1% of the topic."""
        return self._file(f"later-{size}.csv", lambda: self.table("topic").slice(size, size // 100 or 1).select(EXPORT))

    def table(self, name: str, size: int | None = None) -> pl.DataFrame:
        """An export with the `claim` of each post's story."""
        return pl.read_parquet(self._file(f"{name}.parquet", getattr(self, f"_{name}")), n_rows=size)

    def claims(self, name: str) -> Path:
        def catalogue() -> pl.DataFrame:
            own = self.table(name).select(pl.col("claim").drop_nulls().unique().sort())
            return (self._filled(own) if name == "stream" else own).with_row_index("id", 1)

        return self._file(f"{name}-claims.csv", catalogue)

    def pairs(self, size: int) -> Path:
        context = pl.col("kind").replace("reply", "reply_to_rumor")
        return self._file(
            f"pairs-{size}.csv", lambda: self.table("topic", size).select("claim", "text", context=context)
        )

    def authorities(self, size: int) -> Path:
        """The first few authors stand in for them."""
        authors = pl.col("author").drop_nulls().unique(maintain_order=True).head(AUTHORITIES)
        return self._file(f"authorities-{size}.csv", lambda: self.table("topic", size).select(authors))

    def replies(self, size: int) -> Path:
        """CED's replies, with labels drawn at random: 20 claims, and a method for each thread."""

        def labelled() -> pl.DataFrame:
            real, random = _shuffled(self.table("real").filter(corpus="ced")), np.random.default_rng(0)
            replies = real.filter(pl.col("kind") != "post").head(size)
            thread = replies["thread_id"].rle_id().to_numpy()
            return replies.select("time", post_id="thread_id").with_columns(
                claim=random.integers(20, size=thread.max() + 1)[thread],
                method=random.choice([*METHODS, NO_METHOD], thread.max() + 1)[thread],
                stance=random.choice(REPLY_STANCES, len(thread), p=[0.03, 0.4, 0.07, 0.5]),
            )

        return self._file(f"replies-{size}.csv", labelled)

    def articles(self, size: int) -> Path:
        return self._file(f"articles-{size}.csv", lambda: self.table("articles", size))

    def tuning(self, name: str) -> Path:
        """For the stack's threshold: labelled training tweets, and as many other posts as that export has to each."""

        def mixed() -> pl.DataFrame:
            tweets, others = TUNING[name]
            labelled = wide_corpora.model_labelled(self.data, "tweets.train").sample(tweets, seed=0)
            rest = self.table("stream").filter(pl.col("claim").is_null(), ~pl.col("is_seen")).sample(others, seed=0)
            about = labelled.select("text", "claim", is_about=pl.col("stance") != "unrelated")
            return pl.concat([about, rest.select("text", "claim", is_about=False)])

        return self._file(f"tuning-{name}.csv", mixed)

    def _file(self, name: str, build: Callable[[], pl.DataFrame]) -> Path:
        if not (path := self.work / "inputs" / name).exists():
            with replacing(path) as draft:
                getattr(build(), f"write_{path.suffix[1:]}")(draft)
        return path

    def _real(self) -> pl.DataFrame:
        return wide_corpora.real_posts(self.data)

    def _test(self) -> pl.DataFrame:
        return wide_corpora.test_posts(self.data)

    def _articles(self) -> pl.DataFrame:
        return wide_corpora.articles(self.data)

    def _worded(self) -> pl.DataFrame:
        return self.table("real").filter(pl.col("text").str.strip_chars() != "")

    def _topic(self) -> pl.DataFrame:
        unseen = self._worded().filter(~pl.col("is_seen"))
        events = wide_corpora.model_labelled(self.data, "tweets.test").select("claim", story="thread").unique()
        threads = _with_headlines(unseen.filter(corpus="ced", rumor=True))
        return _mixed([_shuffled(unseen.join(events, "story")), _shuffled(threads)])

    def _stream(self) -> pl.DataFrame:
        """Unseen stories are taken first. CED's other rumours are left out, since many retell the catalogue's."""
        topic = self.table("topic")
        relevant = topic.head(int(RELEVANT_SHARE * MILLION))
        rest = self._worded().join(topic, "story", how="anti")
        rest = rest.filter(~((pl.col("corpus") == "ced") & pl.col("rumor")).fill_null(False))
        rest = _shuffled(rest).sort("is_seen", maintain_order=True).head(MILLION - len(relevant))
        return _mixed([relevant, *rest.partition_by("corpus", "is_seen")])

    def _study(self) -> pl.DataFrame:
        """Each thread gives the same share of its comments, the earliest."""
        posts = _with_headlines(_shuffled(self._worded().filter(corpus="ced", is_seen=False)))
        first = posts.filter(kind="post").head(STUDY_POSTS)
        comments = posts.filter(pl.col("kind") != "post").join(first, "story", how="semi", maintain_order="left")
        return _mixed([first, comments.sort(_place().over("story"), maintain_order=True).head(STUDY_COMMENTS)])

    def _filled(self, own: pl.DataFrame) -> pl.DataFrame:
        """With Chinese health rumours and CheckThat!'s claims, but for those that retell a story of the corpora."""
        from matching import checkthat
        from sklearn.feature_extraction.text import TfidfVectorizer

        chinese = pl.read_csv(self.data / "zh-health-rumors/data/health_rumors.csv").select(claim="article_title")
        english = (
            checkthat(self.data, "en", dev=True)[1].select("claim", "title").sample(fraction=1, shuffle=True, seed=0)
        )
        told = pl.concat([own["claim"], wide_corpora.training_labels(self.data)["claim"]]).drop_nulls().unique()
        words = TfidfVectorizer(stop_words="english").fit(english["claim"])
        likeness = (words.transform(english["claim"]) @ words.transform(told).T).max(axis=1).toarray().ravel()
        claims = pl.concat([own, chinese.drop_nulls(), english.filter(likeness < SAME_STORY)], how="diagonal")
        return claims.unique("claim", keep="first", maintain_order=True).head(CATALOGUE)


def _with_headlines(threads: pl.DataFrame) -> pl.DataFrame:
    """Nobody has worded these threads' claims, so the opening of each first post stands in."""
    words = (
        pl.col("text").str.replace_all(r"https?://\S+|@[\w-]+|\[\w+\]|[#【]", "").str.strip_chars().str.head(HEADLINE)
    )
    claims = threads.filter(kind="post").select("story", claim=words.str.extract(r"^(.{1,12}[^。！？!?】]*)"))
    return threads.join(claims.drop_nulls(), "story", maintain_order="left")


def _shuffled(posts: pl.DataFrame) -> pl.DataFrame:
    """Whole threads in a random order, each with its first post first."""
    threads = posts.select(pl.col("thread_id").unique().sort().shuffle(seed=0)).with_row_index("turn")
    return posts.join(threads, "thread_id").sort("turn", pl.col("kind") != "post", "time", "id").drop("turn")


def _mixed(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Every head of the result has the parts in the same proportions."""
    placed = pl.concat((part.with_columns(place=_place()) for part in parts), how="diagonal")
    return placed.sort("place", maintain_order=True).drop("place")


def _place() -> pl.Expr:
    return (pl.int_range(pl.len()) + 0.5) / pl.len()
