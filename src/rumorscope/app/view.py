"""One analysis, arranged so that a page needs no more than a look-up.

`hidden` posts are before a reviewer who must not know the model's guess, so nothing here gives away their readings.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Literal

import polars as pl
from pydantic import BaseModel, Field

from rumorscope.analysis.results import Analysis
from rumorscope.app.threads import Threads
from rumorscope.debunking.sample import ordered
from rumorscope.debunking.tally import ANY_DEBUNK
from rumorscope.errors import RumorscopeError
from rumorscope.report.findings import findings
from rumorscope.report.scopes import Scope, scopes
from rumorscope.schema import NO_METHOD, REPLY_STANCES
from rumorscope.warning.narratives import is_unconfirmed
from rumorscope.workspace.labels import ITEM, without

PAGE = 50
ANCESTORS = 20
ROLES = ("post", "reply", "repost", "borderline", "context", "unmatched")
READING = ["stance", "method", "confidence", "labelled_by"]
SHOWN = [*ITEM, "claim", "role", *READING, "score", "why", "text", "author", "time", "url", "below"]
BY_POST = ("posts", "stances", "replies", "matches", "per_post", "cascades", "narrative_posts", "article_links")

Second = Annotated[float, Field(ge=-(10**10), le=10**11)]


class NotFound(RumorscopeError):
    """No post or claim has this id."""


class Search(BaseModel):
    q: str = Field("", max_length=500, description="Words that must all be in the text, the author or the id.")
    claim_id: str = ""
    narrative_id: str = ""
    role: Literal["", *ROLES] = ""  # type: ignore[valid-type]
    stance: Literal["", *REPLY_STANCES] = ""  # type: ignore[valid-type]
    labelled_by: Literal["", "model", "person"] = ""
    method: str = Field("", description="Posts that debunk in this way; also any, or none.")
    under: str = Field("", description="Replies counted under posts of this method.")
    parent: str = Field("", description="Replies counted under the post with this id.")
    studied: bool = Field(False, description="Leave out true claims and unconfirmed narratives.")
    since: Second | None = Field(None, description="In seconds from 1970.")
    until: Second | None = None
    page: int = Field(1, ge=1, le=10**7)


class View:
    def __init__(
        self, result: Analysis, threads: Threads, title: str, narrowing: pl.DataFrame, rejected: pl.DataFrame
    ) -> None:
        """`rejected` are the matches that people have said are none."""
        self.result, self.threads, self.title, self.narrowing = result, threads, title, narrowing
        self.findings, (self.overall, *self.scopes) = findings(result), scopes(result)
        self.wordings: dict[str, str] = dict(result.claims.select("id", "claim").iter_rows())
        self.rows = _rows(result, threads.table, rejected)
        """A row per post and claim, and one for each post that has no claim."""
        claim_ids = result.claims.select("claim", claim_id="id").unique("claim", keep="first")
        sample = ordered(result.replies).join(claim_ids, "claim", maintain_order="left")
        self.sample = sample.select(post_id="id", claim_id="claim_id")

    def figures(self, hidden: Collection[str]) -> dict[str, pl.DataFrame]:
        """The result's tables, but for those with a row per post."""
        tables = {name: table for name, table in self.result.tables.items() if name not in BY_POST}
        for name, column in (("evidence", "post_id"), ("first_debunk", "first_debunk_id")):
            if name in tables:
                tables[name] = tables[name].remove(pl.col(column).is_in(list(hidden)))
        return tables

    def scope(self, claim: str, hidden: Collection[str]) -> Scope | None:
        scope = next((scope for scope in self.scopes if scope.about["id"] == claim), None)
        if scope and any(row["first_debunk_id"] in hidden for row in scope.rows["first_debunk"]):
            return replace(scope, rows=scope.rows | {"first_debunk": []})
        return scope

    def search(self, asked: Search, hidden: Collection[str]) -> dict:
        held_back = self.threads.with_reposts(hidden) if asked.stance or asked.method else []
        found = self.rows.lazy().filter(*self._conditions(asked), ~pl.col("post_id").is_in(held_back))
        if asked.narrative_id:
            found = found.filter("is_best")
        rows = found.select("row").collect()["row"]
        page = self.rows[rows.slice(PAGE * (asked.page - 1), PAGE)]
        return {"total": len(rows), "held_back": bool(held_back), "posts": self._shown(page, hidden)}

    def thread(self, post: str, hidden: Collection[str], page: int = 1) -> dict:
        """A post, once for each of its claims, with those above it and a page of those that answer it."""
        if post not in self.threads.texts:
            raise NotFound(f"There is no post with the id {post}.")
        above, answers = self.threads.above(post), self.threads.children.get(post, [])
        near = self.rows.filter(pl.col("post_id").is_in([*above[:ANCESTORS], post, *answers]))
        distinct = near.filter("is_best")
        below = distinct.filter(pl.col("post_id").is_in(answers)).slice(PAGE * (page - 1), PAGE)
        return {
            "above": self._shown(distinct.filter(pl.col("post_id").is_in(above)), hidden),
            "further_above": len(above[ANCESTORS:]),
            "readings": self._shown(near.filter(post_id=post), hidden),
            "answers": self._shown(below, hidden),
            "answer_count": len(answers),
        }

    def reading(self, post: str, claim: str) -> dict | None:
        return next(self.rows.filter(post_id=post, claim_id=claim).iter_rows(named=True), None)

    def opener(self, post: str, claim: str) -> str | None:
        """The post from which this one inherits the claim."""
        chain = [post, *self.threads.above(post)]
        counted = self.rows.lazy().filter(
            pl.col("post_id").is_in(chain), pl.col("role") != "borderline", claim_id=claim
        )
        known = set(counted.select("post_id").collect()["post_id"])
        top = next((place for place, each in enumerate(chain) if each not in known), len(chain))
        return chain[top - 1] if top > 1 else None

    def _shown(self, rows: pl.DataFrame, hidden: Collection[str]) -> list[dict]:
        is_hidden = pl.col("post_id").is_in(self.threads.with_reposts(hidden))
        return rows.select(SHOWN).with_columns(pl.when(~is_hidden).then(pl.col(READING)), blind=is_hidden).to_dicts()

    def _conditions(self, asked: Search) -> list[pl.Expr]:
        exact = asked.model_dump(include={"claim_id", "role", "stance", "labelled_by"}) | {
            "counted_under": asked.parent
        }
        conditions = [pl.col(name) == value for name, value in exact.items() if value]
        conditions += [pl.col("search").str.contains(word, literal=True) for word in asked.q.lower().split()]
        if asked.method:
            conditions += [pl.col("is_unit"), _is_method(pl.col("method").fill_null(NO_METHOD), asked.method)]
        if asked.under:
            conditions.append(_is_method(pl.col("counted_method"), asked.under))
        if asked.studied:
            studied = self.result.claims.filter(pl.col("verdict") != "true", ~is_unconfirmed())
            conditions.append(pl.col("claim_id").is_in(studied["id"].implode()))
        if asked.narrative_id and (members := self.result.narrative_posts) is not None:
            members = members.filter(narrative_id=asked.narrative_id)
            conditions.append(pl.col("post_id").is_in(members["post_id"].implode()))
        if asked.since is not None:
            conditions += [pl.col("time") >= datetime.fromtimestamp(asked.since, UTC), pl.col("role").is_in(ROLES[:3])]
        if asked.until is not None:
            conditions.append(pl.col("time") < datetime.fromtimestamp(asked.until, UTC))
        return conditions


def _is_method(method: pl.Expr, asked: str) -> pl.Expr:
    if asked == ANY_DEBUNK:
        return method != NO_METHOD
    return (method == asked) | (method.str.contains("+", literal=True) & (asked == "combination"))


def _rows(result: Analysis, posts: pl.DataFrame, rejected: pl.DataFrame) -> pl.DataFrame:
    answers = result.stances.group_by("claim_id", post_id="counted_under").len("replies")
    counted = (
        result.stances.drop("text", "author", "time")
        .join(answers, ITEM, how="left")
        .with_columns(
            is_unit=((pl.col("role") == "post") & pl.col("in_export")) | pl.col("replies").is_not_null(),
            role=pl.when("in_export").then("role").otherwise(pl.lit("context")),
        )
    )
    others = without(result.matches.join(counted, ITEM, how="anti"), rejected).filter(
        pl.col("review") | pl.col("counted")
    )
    others = others.join(result.claims.select("claim", claim_id="id"), "claim_id").select(
        *ITEM, "claim", "stance", role=pl.when("counted").then(pl.lit("context")).otherwise(pl.lit("borderline"))
    )
    scores = result.matches.select(*ITEM, "score", "why")
    read = pl.concat([counted, others], how="diagonal").join(scores, ITEM, how="left").sort("score", descending=True)
    return (
        posts.join(read, "post_id", how="left", maintain_order="left_right")
        .with_columns(pl.col("role").fill_null("unmatched"), is_best=pl.col("post_id").is_first_distinct())
        .with_row_index("row")
        .rechunk()
    )
