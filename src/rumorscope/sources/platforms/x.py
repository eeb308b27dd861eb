"""X: API v1.1 and the personal archive, API v2 and twarc, and the web client as Zeeschuimer captures it."""

import html
from collections.abc import Iterator

from rumorscope.sources.documents import Record, dig
from rumorscope.sources.platforms import Post, Reader, embedded

_V2_FIELDS = {"referenced_tweets", "public_metrics", "edit_history_tweet_ids", "__twarc"}


def _address(handle: str | None, tweet_id: object) -> str:
    return f"https://x.com/{handle or 'i'}/status/{tweet_id}"


def _is_v1(record: Record) -> bool:
    tweet = record.get("tweet", record)
    if not isinstance(tweet, dict):
        return False
    is_archived = tweet is not record and "full_text" in tweet
    is_status = (
        "created_at" in tweet and isinstance(tweet.get("user"), dict) and bool({"text", "full_text"} & tweet.keys())
    )
    is_status = (
        is_status and bool({"id_str", "in_reply_to_status_id"} & tweet.keys()) and "attitudes_count" not in tweet
    )
    statuses = record.get("statuses")
    return (
        is_archived
        or is_status
        or (isinstance(statuses, list) and any(isinstance(s, dict) and _is_v1(s) for s in statuses))
    )


def _read_v1(record: Record) -> Iterator[Post]:
    for tweet in record.get("statuses") or [record.get("tweet", record)]:
        yield from _v1(tweet)


def _v1(tweet: Record) -> Iterator[Post]:
    yield _legacy(tweet, tweet.get("user") or {})
    for original in filter(None, (tweet.get("retweeted_status"), tweet.get("quoted_status"))):
        yield from embedded(_v1(original))


def _id(record: Record | None, field: str = "id") -> object:
    return dig(record, f"{field}_str") or dig(record, field)


def _legacy(tweet: Record, user: Record) -> Post:
    """The fields of API v1.1, which the web client still uses."""
    text = dig(tweet, "extended_tweet", "full_text") or tweet.get("full_text") or tweet.get("text") or ""
    return {
        "id": _id(tweet),
        "text": html.unescape(text),
        "time": tweet.get("created_at"),
        "author": user.get("screen_name"),
        "parent_id": _id(tweet, "in_reply_to_status_id"),
        "repost_of": _id(tweet.get("retweeted_status")),
        "quote_of": _id(tweet, "quoted_status_id") or _id(tweet.get("quoted_status")),
        "thread_id": tweet.get("conversation_id_str"),
        "url": _address(user.get("screen_name"), _id(tweet)),
        "likes": tweet.get("favorite_count"),
        "reposts": tweet.get("retweet_count"),
        "replies": tweet.get("reply_count"),
        "author_id": _id(user) or tweet.get("user_id_str"),
        "author_followers": user.get("followers_count"),
        "author_following": user.get("friends_count"),
        "author_posts": user.get("statuses_count"),
        "author_verified": user.get("verified"),
        "author_created": user.get("created_at"),
        "author_description": user.get("description"),
    }


def _is_web(record: Record) -> bool:
    return dig(_result(record.get("data", record)), "legacy", "full_text") is not None


def _result(tweet: Record | None) -> Record | None:
    """A post with limited visibility sits one level deeper."""
    return dig(tweet, "tweet") or tweet


def _read_web(record: Record) -> Iterator[Post]:
    tweet = _result(record.get("data", record)) or {}
    if not (legacy := tweet.get("legacy")):
        return
    account = dig(tweet, "core", "user_results", "result") or {}
    user = {**(account.get("legacy") or {}), **(account.get("core") or {}), "id_str": account.get("rest_id")}
    reposted = _result(dig(legacy, "retweeted_status_result", "result"))
    post = _legacy({"id_str": tweet.get("rest_id"), **legacy}, user)
    long_text = dig(tweet, "note_tweet", "note_tweet_results", "result", "text")
    yield post | {"text": long_text or post["text"], "repost_of": dig(reposted, "rest_id")}
    for original in filter(None, (reposted, dig(tweet, "quoted_status_result", "result"))):
        yield from embedded(_read_web(original))


def _is_v2_tweet(record: object) -> bool:
    return isinstance(record, dict) and {"id", "text"} <= record.keys() and not _V2_FIELDS.isdisjoint(record)


def _is_v2(record: Record) -> bool:
    if "data" not in record:
        return _is_v2_tweet(record)
    is_envelope = "__twarc" in record or "includes" in record or dig(record, "meta", "result_count") is not None
    return is_envelope or any(map(_is_v2_tweet, _page(record)))


def _page(record: Record) -> list[Record]:
    data = record.get("data", record)
    return data if isinstance(data, list) else [data]


def _read_v2(record: Record) -> Iterator[Post | None]:
    users = {user.get("id"): user for user in dig(record, "includes", "users") or []}
    for tweet in _page(record):
        yield from _v2(tweet, users) if "text" in tweet else [None]
    for tweet in dig(record, "includes", "tweets") or []:
        yield from embedded(_v2(tweet, users))


def _v2(tweet: Record, users: dict[str, Record]) -> Iterator[Post]:
    user = tweet.get("author") or users.get(tweet.get("author_id", ""), {})
    references = tweet.get("referenced_tweets") or []
    links = {reference["type"]: reference["id"] for reference in references}
    yield {
        "id": tweet["id"],
        "text": html.unescape(dig(tweet, "note_tweet", "text") or tweet.get("text") or ""),
        "time": tweet.get("created_at"),
        "author": user.get("username"),
        "parent_id": links.get("replied_to"),
        "repost_of": links.get("retweeted"),
        "quote_of": links.get("quoted"),
        "thread_id": tweet.get("conversation_id"),
        "is_reply": not links and tweet.get("conversation_id", tweet["id"]) != tweet["id"],
        "url": _address(user.get("username"), tweet["id"]),
        "likes": dig(tweet, "public_metrics", "like_count"),
        "reposts": dig(tweet, "public_metrics", "retweet_count"),
        "replies": dig(tweet, "public_metrics", "reply_count"),
        "author_id": tweet.get("author_id"),
        "author_followers": dig(user, "public_metrics", "followers_count"),
        "author_following": dig(user, "public_metrics", "following_count"),
        "author_posts": dig(user, "public_metrics", "tweet_count"),
        "author_verified": user.get("verified"),
        "author_created": user.get("created_at"),
        "author_description": user.get("description"),
    }
    # twarc's flattened files put each referenced post in place of its reference.
    for reference in references:
        if "text" in reference:
            yield from embedded(_v2(reference, users))


V1 = Reader("X API v1.1", "x", _is_v1, _read_v1)
V2 = Reader("X API v2", "x", _is_v2, _read_v2)
WEB = Reader("Zeeschuimer", "x", _is_web, _read_web)
