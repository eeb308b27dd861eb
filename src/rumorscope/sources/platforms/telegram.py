"""Telegram Desktop's result.json, for one chat or a whole account."""

import re
from collections.abc import Iterator

from rumorscope.sources.documents import Record, dig
from rumorscope.sources.platforms import Post, Reader

_PEER_TYPE = re.compile(r"^(?:user|channel|chat)")


def _chats(record: Record) -> list[Record]:
    lists = [dig(record, name, "list") for name in ("chats", "left_chats")]
    return [chat for chats in lists if isinstance(chats, list) for chat in chats] or [record]


def _recognises(record: Record) -> bool:
    lists = (dig(chat, "messages") for chat in _chats(record))
    messages = (message for messages in lists if isinstance(messages, list) for message in messages)
    return any(dig(message, "type") in ("message", "service") for message in messages)


def _read(record: Record) -> Iterator[Post | None]:
    for chat in _chats(record):
        messages = chat.get("messages") or []
        # In a forum, every message of a topic is filed as a reply to the notice that opened it.
        topics = {message.get("id") for message in messages if message.get("action") == "topic_created"}
        for message in messages:
            yield (
                _message(message, chat.get("id") or chat.get("name"), topics)
                if message.get("type") == "message"
                else None
            )


def _message(message: Record, chat: object, topics: set[object]) -> Post:
    parent, peer = message.get("reply_to_message_id"), message.get("reply_to_peer_id")
    reactions = message.get("reactions")
    return {
        "id": _qualified(chat, message.get("id")),
        "text": _text(message.get("text") or dig(message, "poll", "question") or ""),
        "time": message.get("date_unixtime") or message.get("date"),
        "author": message.get("from"),
        "parent_id": _qualified(_PEER_TYPE.sub("", str(peer)) if peer else chat, None if parent in topics else parent),
        "is_repost": "forwarded_from" in message,
        "likes": sum(reaction.get("count", 0) for reaction in reactions) if reactions else None,
        "author_id": message.get("from_id"),
    }


def _qualified(chat: object, number: object) -> object:
    """Every chat numbers its messages from 1."""
    return number if chat is None or number is None else f"{chat}/{number}"


def _text(text: str | list[str | Record]) -> str:
    if isinstance(text, str):
        return text
    return "".join(part if isinstance(part, str) else _entity(part) for part in text)


def _entity(part: Record) -> str:
    if part.get("type") == "blockquote":
        return "".join(f"\n> {line}" for line in part["text"].split("\n")) + "\n"
    return f"{part['text']} ({part['href']})" if part.get("href") else part["text"]


DESKTOP = Reader("Telegram Desktop", "telegram", _recognises, _read)
