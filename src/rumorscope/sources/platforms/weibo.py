"""The JSON of weibo-crawler and weiboSpider: one user, and that user's posts."""

from collections.abc import Iterator

from rumorscope.sources.documents import Record, dig
from rumorscope.sources.platforms import Post, Reader, embedded


def _recognises(record: Record) -> bool:
    return isinstance(record.get("user"), dict) and isinstance(record.get("weibo"), list)


def _read(record: Record) -> Iterator[Post]:
    user = record["user"]
    profile = {
        "author": _either(user, "screen_name", "nickname"),
        "author_id": user.get("id"),
        "author_followers": _either(user, "followers_count", "followers"),
        "author_following": _either(user, "follow_count", "following"),
        "author_posts": _either(user, "statuses_count", "weibo_num"),
        "author_verified": user.get("verified"),
        "author_description": user.get("description"),
    }
    for weibo in record["weibo"]:
        post = _post(weibo)
        # A user's page also shows posts that they only liked.
        is_theirs = str(post["author_id"] or user.get("id")) == str(user.get("id"))
        yield post | {name: value for name, value in profile.items() if is_theirs and value is not None}
        if original := weibo.get("retweet"):
            yield from embedded([_post(original)])


def _post(weibo: Record) -> Post:
    return {
        "id": weibo["id"],
        "bid": weibo.get("bid"),
        "text": _either(weibo, "text", "content"),
        "time": _either(weibo, "full_created_at", "created_at", "publish_time"),
        "author": weibo.get("screen_name"),
        "quote_of": dig(weibo, "retweet", "id"),
        "likes": _either(weibo, "attitudes_count", "up_num"),
        "reposts": _either(weibo, "reposts_count", "retweet_num"),
        "replies": _either(weibo, "comments_count", "comment_num"),
        "author_id": weibo.get("user_id"),
    }


def _either(record: Record, *fields: str) -> object:
    return next((record[field] for field in fields if record.get(field) is not None), None)


CRAWLERS = Reader("a Weibo crawler", "weibo", _recognises, _read, timezone="Asia/Shanghai", repair="weibo")
