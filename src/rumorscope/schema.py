"""The tables and the labels that every part shares."""

from typing import Any

import polars as pl

STANCES = ("support", "deny", "query", "comment", "unrelated")
REPLY_STANCES = STANCES[:4]
CONTEXTS = ("post", "reply_to_rumor", "reply_to_debunk")
KINDS = ("post", "reply", "repost", "quote")
VERDICTS = ("false", "true", "mixed", "unverified")

METHODS = ("denial", "further_checking", "refutation", "person", "organization", "combination")
NO_METHOD = "none"
METHOD_PARTS = METHODS[:5]
COMBINATIONS = ("refutation+person", "refutation+organization", "person+organization", "refutation+person+organization")
DETAILED_METHODS = METHOD_PARTS + COMBINATIONS

TIME = pl.Datetime("us", "UTC")

POSTS = pl.Schema(
    {
        "id": pl.String(),
        "text": pl.String(),
        "time": TIME,
        "author": pl.String(),
        "parent_id": pl.String(),
        "thread_id": pl.String(),
        "kind": pl.String(),
        "url": pl.String(),
        "platform": pl.String(),
        "quoted_text": pl.String(),
        "likes": pl.Int64(),
        "reposts": pl.Int64(),
        "replies": pl.Int64(),
        "author_id": pl.String(),
        "author_followers": pl.Int64(),
        "author_following": pl.Int64(),
        "author_posts": pl.Int64(),
        "author_verified": pl.Boolean(),
        "author_created": TIME,
        "author_description": pl.String(),
    }
)

CLAIMS = pl.Schema(
    dict.fromkeys(("id", "claim", "title", "verdict", "publisher_verdict", "url", "subject", "category"), pl.String())
)

LABELS = pl.Schema(
    dict.fromkeys(("post_id", "claim_id", "stance", "method", "reviewer"), pl.String())
    | {"sampling_probability": pl.Float64()}
)


def method_of(detailed: pl.Expr) -> pl.Expr:
    """The paper's method for a label that may name the parts of a combination."""
    return detailed.replace(dict.fromkeys(COMBINATIONS, "combination"))


def only_accepts(context: str | pl.Series, method: str | pl.Series) -> Any:
    """Whether a denying reply only accepts the debunk above it, and so is not a debunk itself."""
    return (context == "reply_to_debunk") & (method == "denial")
