"""Bluesky: post views, alone or in feeds and threads, and Jetstream's events."""

from collections.abc import Iterator

from rumorscope.sources.documents import Record, dig
from rumorscope.sources.platforms import Post, Reader, embedded

_COLLECTION = "app.bsky.feed.post"


def _post(uri: str, record: Record) -> Post:
    did, _, key = uri.removeprefix("at://").partition(f"/{_COLLECTION}/")
    # A post can also embed a list or a feed, which is not a quote.
    target = dig(record, "embed", "record", "uri") or dig(record, "embed", "record", "record", "uri") or ""
    return {
        "id": uri,
        "text": record.get("text"),
        "time": record.get("createdAt"),
        "parent_id": dig(record, "reply", "parent", "uri"),
        "thread_id": dig(record, "reply", "root", "uri"),
        "quote_of": target if _COLLECTION in target else None,
        "url": f"https://bsky.app/profile/{did}/post/{key}",
        "author_id": did,
    }


def _view(view: Record | None) -> Iterator[Post]:
    record = dig(view, "record") or dig(view, "value")
    if view is None or dig(record, "text") is None:
        return
    yield _post(view["uri"], record) | {
        "author": dig(view, "author", "handle"),
        "likes": view.get("likeCount"),
        "reposts": view.get("repostCount"),
        "replies": view.get("replyCount"),
        "author_created": dig(view, "author", "createdAt"),
    }
    yield from embedded(_view(dig(view, "embed", "record", "record") or dig(view, "embed", "record")))


def _nodes(record: Record) -> list[Record]:
    nodes = record.get("feed") or record.get("posts") or record.get("thread") or record
    return nodes if isinstance(nodes, list) else [nodes]


def _is_view(record: Record) -> bool:
    views = (dig(node, "post") or node for node in _nodes(record)[:20])
    return any(str(dig(view, "uri")).startswith("at://") and dig(view, "record", "text") is not None for view in views)


def _read_views(record: Record) -> Iterator[Post | None]:
    pending = _nodes(record)[::-1]
    while pending:
        node = pending.pop()
        # A blocked or deleted post is a node with no view.
        posts: list[Post | None] = list(_view(node.get("post", node)))
        yield from posts or [None]
        for context in ("parent", "root"):
            yield from embedded(_view(dig(node, "reply", context)))
        pending += filter(None, [*reversed(node.get("replies") or []), node.get("parent")])


def _is_event(record: Record) -> bool:
    return {"did", "time_us", "kind"} <= record.keys() or None not in (
        dig(record, "payload", "did"),
        record.get("$type"),
    )


def _read_event(record: Record) -> Iterator[Post]:
    event = record.get("payload", record)
    commit = event.get("commit", event)
    if commit.get("operation") == "create" and commit.get("collection") == _COLLECTION:
        yield _post(f"at://{event['did']}/{_COLLECTION}/{commit['rkey']}", commit["record"])


VIEWS = Reader("Bluesky", "bluesky", _is_view, _read_views, timezone="UTC")
JETSTREAM = Reader("Bluesky Jetstream", "bluesky", _is_event, _read_event, timezone="UTC")
