"""YouTube comments, from the Data API and from yt-dlp."""

from collections.abc import Iterator

from rumorscope.sources.documents import Record, dig
from rumorscope.sources.platforms import Post, Reader
from rumorscope.sources.platforms.mastodon import plain_text


def _is_api(record: Record) -> bool:
    return str(record.get("kind")).startswith("youtube#")


def _read_api(record: Record) -> Iterator[Post]:
    """The API does not give the video, so each top-level comment starts a thread."""
    for item in record.get("items", [record]):
        if top := dig(item, "snippet", "topLevelComment"):
            yield _comment(top) | {"replies": item["snippet"].get("totalReplyCount")}
            yield from (_comment(reply) | {"parent_id": top["id"]} for reply in dig(item, "replies", "comments") or [])
        elif dig(item, "snippet", "authorDisplayName") is not None:
            yield _comment(item)


def _comment(comment: Record) -> Post:
    snippet = comment["snippet"]
    video = snippet.get("videoId")
    return {
        "id": comment["id"],
        "text": snippet.get("textOriginal") or plain_text(snippet.get("textDisplay") or ""),
        "time": snippet.get("publishedAt"),
        "author": snippet.get("authorDisplayName"),
        "parent_id": snippet.get("parentId"),
        "url": video and f"https://www.youtube.com/watch?v={video}&lc={comment['id']}",
        "likes": snippet.get("likeCount"),
        "author_id": dig(snippet, "authorChannelId", "value"),
    }


def _is_info(record: Record) -> bool:
    return "id" in record and str(record.get("extractor")).startswith("youtube")


def _read_info(video: Record) -> Iterator[Post]:
    yield {
        "id": video["id"],
        "title": video.get("title"),
        "text": video.get("description"),
        "time": video.get("timestamp") or video.get("upload_date"),
        "author": video.get("uploader_id") or video.get("uploader"),
        "url": video.get("webpage_url"),
        "likes": video.get("like_count"),
        "replies": video.get("comment_count"),
        "author_id": video.get("channel_id"),
        "author_followers": video.get("channel_follower_count"),
    }
    for comment in video.get("comments") or []:
        parent = comment.get("parent", "root")
        yield {
            "id": comment["id"],
            "text": comment.get("text"),
            "author": comment.get("author"),
            "parent_id": video["id"] if parent == "root" else parent,
            "thread_id": video["id"],
            "url": f"https://www.youtube.com/watch?v={video['id']}&lc={comment['id']}",
            "likes": comment.get("like_count"),
            "author_id": comment.get("author_id"),
        }


API = Reader("the YouTube Data API", "youtube", _is_api, _read_api)
YT_DLP = Reader(
    "yt-dlp",
    "youtube",
    _is_info,
    _read_info,
    timezone="UTC",
    caveat='yt-dlp guesses the times of comments from phrases such as "2 years ago", so they were left empty.',
)
