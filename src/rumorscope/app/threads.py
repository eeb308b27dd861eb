"""The posts in their trees. Unlike their readings, these change only when an export is added."""

from collections.abc import Collection

import polars as pl

from rumorscope.debunking.forest import forest
from rumorscope.report.evidence import WEB_ADDRESS


class Threads:
    def __init__(self, posts: pl.DataFrame, embedded: pl.DataFrame) -> None:
        self._made_from = posts, embedded
        everything = pl.concat([posts, embedded])
        trees = forest(everything)
        self.texts, self.children, self._kinds = trees.texts, trees.children, trees.kinds
        self.parents = {child: parent for parent, children in trees.children.items() for child in children}
        downward = list(trees.roots)
        for post in downward:
            downward += trees.children.get(post, ())
        below = dict.fromkeys(downward, 0)
        for post in reversed(downward[len(trees.roots) :]):
            below[self.parents[post]] += 1 + below[post]
        rows = {"post_id": downward, "text": self.texts.of(downward), "below": list(below.values())}
        searched = pl.concat_str("text", "author", "post_id", separator="\n", ignore_nulls=True)
        self.table = (
            pl.DataFrame(rows)
            .join(everything.select("author", "time", post_id="id", url=WEB_ADDRESS), "post_id", how="left")
            .with_columns(search=searched.str.to_lowercase())
            .sort("below", "time", "post_id", descending=[True, False, False], nulls_last=True)
        )
        """A row per post, with how many are `below` it; the most answered first."""

    def are_of(self, posts: pl.DataFrame, embedded: pl.DataFrame) -> bool:
        return posts.equals(self._made_from[0]) and embedded.equals(self._made_from[1])

    def above(self, post: str) -> list[str]:
        """From its parent up to the thread's first post."""
        chain = []
        while parent := self.parents.get(post):
            chain.append(post := parent)
        return chain

    def with_reposts(self, posts: Collection[str]) -> list[str]:
        everything = list(posts)
        for post in everything:
            everything += [child for child in self.children.get(post, ()) if self._kinds[child] == "repost"]
        return everything
