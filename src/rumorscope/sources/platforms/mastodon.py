"""Mastodon: statuses, alone or as a status's context or a search's result."""

import html
import re
from collections.abc import Iterator

from rumorscope.sources.documents import Record, dig
from rumorscope.sources.platforms import Post, Reader, embedded

_BREAK = re.compile(r"<br ?/?>|</(?:p|li|blockquote|h\d)>")
_TAG = re.compile(r"<[^<>]*>")
_QUOTATION = re.compile(r"<blockquote>(.*?)</blockquote>", re.DOTALL)


def plain_text(markup: str) -> str:
    """Only blocks part words: a link is cut into several spans."""
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", markup))).strip()


def _statuses(record: Record) -> list[Record]:
    lists = [record[name] for name in ("ancestors", "descendants", "statuses") if isinstance(record.get(name), list)]
    return [status for statuses in lists for status in statuses] or [record]


def _recognises(record: Record) -> bool:
    status = _statuses(record)[0]
    return isinstance(dig(status, "account"), dict) and {"content", "reblogs_count"} <= status.keys()


def _read(record: Record) -> Iterator[Post]:
    for status in _statuses(record):
        account, boosted, quoted = status["account"], status.get("reblog"), dig(status, "quote", "quoted_status")
        content = status.get("content") or ""
        yield {
            "id": status["id"],
            "title": status.get("spoiler_text"),
            "text": plain_text(_QUOTATION.sub("", content)),
            "quoted_text": plain_text("<br>".join(_QUOTATION.findall(content))),
            "time": status.get("created_at"),
            "author": account.get("acct"),
            "parent_id": status.get("in_reply_to_id"),
            "repost_of": dig(boosted, "id"),
            "quote_of": dig(quoted, "id") or dig(status, "quote", "quoted_status_id"),
            "url": status.get("url") or status.get("uri"),
            "likes": status.get("favourites_count"),
            "reposts": status.get("reblogs_count"),
            "replies": status.get("replies_count"),
            "author_id": account.get("id"),
            "author_followers": account.get("followers_count"),
            "author_following": account.get("following_count"),
            "author_posts": account.get("statuses_count"),
            "author_created": account.get("created_at"),
            "author_description": plain_text(account.get("note") or ""),
        }
        for original in filter(None, (boosted, quoted)):
            yield from embedded(_read(original))


API = Reader("Mastodon", "mastodon", _recognises, _read)
