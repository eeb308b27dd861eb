import json

import pytest

from rumorscope.errors import RumorscopeError
from rumorscope.sources.posts import read_posts

NOON = 1936353600  # 2031-05-12T12:00:00Z
ISO = "2031-05-12T12:00:00.000Z"
WHOLE = "Salt & poison are in the water, tell everyone"


def outline(table):
    return table.select("id", "kind", "parent_id", "text").rows()


def v1(number, text, **fields):
    user = {"id_str": "8", "screen_name": "ana", "followers_count": 3}
    return {"id_str": str(number), "text": text, "created_at": "Mon May 12 12:00:00 +0000 2031", "user": user, **fields}


def test_x_v1_stream(save):
    original = v1(1, "Salt…", extended_tweet={"full_text": WHOLE.replace("&", "&amp;")})
    lines = [
        {"friends": [1]},
        v1(2, "RT @ana: Salt…", retweeted_status=original, retweet_count=40),
        v1(3, "No", in_reply_to_status_id_str="1", favorite_count=None),
        {"delete": {"status": {"id": 5}}},
    ]
    posts = read_posts(save("".join(json.dumps(line) + "\n" for line in lines) + '{"id_str": "4', "stream.json"))
    assert outline(posts.table) == [("2", "repost", "1", WHOLE), ("3", "reply", "1", "No")]
    assert outline(posts.embedded) == [("1", "post", None, WHOLE)]
    assert posts.table.select("likes", "reposts", "author_followers").rows() == [(None, None, 3)] * 2
    assert posts.table["time"].dt.epoch("s").to_list() == [NOON] * 2
    assert [note[:23] for note in posts.notes[:2]] == ["1 line is not valid JSO", "2 entries are not posts"]


def test_x_v1_search_archive_and_a_file_for_each_post(save):
    archive = json.dumps([{"tweet": {"id_str": "2", "full_text": "b"}}], indent=2)
    save(f"window.YTD.tweets.part0 = {archive}", "export/b.js")
    save(v1(3, "c", in_reply_to_status_id=1), "export/reactions/3.json")
    posts = read_posts(save({"statuses": [v1(1, "a")]}, "export/a.json").parent)
    assert outline(posts.table) == [("1", "post", None, "a"), ("2", "post", None, "b"), ("3", "reply", "1", "c")]


def test_x_v2_paged_and_flat_agree(save):
    user = {"id": "8", "username": "ana"}
    original = {"id": "1", "text": "Salt…", "note_tweet": {"text": WHOLE}, "author_id": "8", "created_at": ISO}
    tweets = [
        {"id": name, "text": text, "author_id": "8", "referenced_tweets": [{"type": link, "id": "1"}]}
        for name, text, link in [("2", "RT @ana: Sa…", "retweeted"), ("3", "No", "replied_to"), ("4", "Hm", "quoted")]
    ]
    paged = read_posts(save([{"data": tweets, "includes": {"users": [user], "tweets": [original]}}], "paged.jsonl"))
    for tweet in tweets:
        tweet["author"] = user
        tweet["referenced_tweets"][0] |= original | {"author": user}
    flat = read_posts(save(tweets, "flat.jsonl"))
    assert outline(paged.table) == [("2", "repost", "1", WHOLE), ("3", "reply", "1", "No"), ("4", "quote", "1", "Hm")]
    assert paged.table["quoted_text"].to_list() == [None, None, WHOLE]
    assert paged.table.equals(flat.table) and paged.embedded.equals(flat.embedded)


def test_an_embedded_post_that_was_also_collected_counts(save):
    original = v1(1, "Bad")
    posts = read_posts(save([v1(2, "RT @ana: Bad", retweeted_status=original), original], "a.json"))
    assert posts.table["id"].to_list() == ["2", "1"]
    assert posts.embedded.is_empty() and not any("repeat" in note for note in posts.notes)


@pytest.mark.parametrize("item", [{"tweet_count": 3}, {"id": "8", "username": "ana", "description": "Hello"}])
def test_x_v2_counts_and_users_are_not_posts(save, item):
    page = {"data": [item], "includes": {"tweets": [{"id": "1", "text": "Pinned"}]}, "__twarc": {}}
    with pytest.raises(RumorscopeError, match="holds no posts"):
        read_posts(save([page], "a.jsonl"))


def test_zeeschuimer(save):
    original = {
        "rest_id": "1",
        "legacy": {"full_text": "Salt…"},
        "note_tweet": {"note_tweet_results": {"result": {"text": WHOLE}}},
        "core": {"user_results": {"result": {"legacy": {"screen_name": "ana"}}}},
        "quoted_status_result": {"result": {"tombstone": {}}},
    }
    repost = {
        "rest_id": "2",
        "legacy": {"full_text": "RT @ana: Sa…", "retweeted_status_result": {"result": {"tweet": original}}},
        "core": {"user_results": {"result": {"core": {"screen_name": "bo"}}}},
    }
    posts = read_posts(save([{"id": 351, "source_platform": "x.com", "data": repost}], "a.jsonl"))
    assert outline(posts.table) == [("2", "repost", "1", WHOLE)]
    assert (posts.table["author"].item(), posts.embedded["author"].item()) == ("bo", "ana")


def uri(name):
    return f"at://did:plc:a/app.bsky.feed.post/{name}"


def view(name, **record):
    return {"uri": uri(name), "author": {"handle": "ana.example"}, "record": {"text": name, "createdAt": ISO, **record}}


def test_bluesky_thread_and_feed(save):
    reply = view("b", reply={"parent": {"uri": uri("a")}, "root": {"uri": uri("a")}})
    thread = {"post": reply, "parent": {"post": view("a")}, "replies": [{"uri": uri("x"), "blocked": True}]}
    quote = view("c", embed={"record": {"uri": uri("q")}}) | {
        "embed": {"record": {"uri": uri("q"), "value": {"text": "q"}}}
    }
    feed = [{"post": quote}, {"post": quote, "reason": {"by": {}}}]
    posts = read_posts(save({"thread": thread}, "thread.json"), save({"feed": feed}, "feed.json"))
    assert sorted(outline(posts.table)) == [
        (uri("a"), "post", None, "a"),
        (uri("b"), "reply", uri("a"), "b"),
        (uri("c"), "quote", uri("q"), "c"),
    ]
    assert posts.embedded["text"].to_list() == ["q"]


def test_jetstream(save):
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "a", "record": {"text": "a"}}
    commits = [commit, commit | {"operation": "delete"}, commit | {"collection": "app.bsky.feed.like"}]
    events = [{"did": "did:plc:a", "time_us": 1, "kind": "commit", "commit": commit} for commit in commits]
    events.append({"$type": "message", "payload": commit | {"did": "did:plc:a", "rkey": "b"}})
    assert read_posts(save(events, "a.jsonl")).table["id"].to_list() == [uri("a"), uri("b")]


def test_mastodon(save):
    def status(name, content, **fields):
        return {"id": name, "content": content, "account": {"acct": "ana"}, "reblogs_count": 0, **fields}

    original = status("1", '<p>Salt &amp; water</p><p><a href="x"><span>https://</span><span>a.example</span></a></p>')
    context = {"ancestors": [], "descendants": [status("3", "<p>No</p>", in_reply_to_id="1", spoiler_text="Water")]}
    posts = read_posts(save([status("2", "", reblog=original)], "a.json"), save(context, "b.json"))
    assert outline(posts.table) == [
        ("2", "repost", "1", "Salt & water\nhttps://a.example"),
        ("3", "reply", "1", "Water\nNo"),
    ]
    assert posts.table["replies"].to_list() == [None, None]


def test_youtube(save):
    top = {"id": "a", "snippet": {"textOriginal": "Bad", "textDisplay": "<b>Bad</b>", "publishedAt": ISO}}
    reply = {"id": "a.b", "snippet": {"textDisplay": "It&#39;s<br>fine"}}
    item = {"snippet": {"topLevelComment": top, "totalReplyCount": 7}, "replies": {"comments": [reply]}}
    table = read_posts(save({"kind": "youtube#commentThreadListResponse", "items": [item]}, "a.json")).table
    assert outline(table) == [("a", "post", None, "Bad"), ("a.b", "reply", "a", "It's\nfine")]
    assert table["replies"][0] == 7


def test_yt_dlp_times_of_comments_are_guesses(save):
    comment = {"id": "a", "text": "No", "parent": "root", "timestamp": NOON}
    video = {"id": "v", "extractor": "youtube", "title": "Bad", "upload_date": "20310512", "comments": [comment]}
    table = read_posts(save(video, "v.info.json")).table
    assert outline(table) == [("v", "post", None, "Bad"), ("a", "reply", "v", "No")]
    assert table["time"].is_null().to_list() == [False, True]


def test_telegram(save):
    def message(number, text, **fields):
        return {
            "id": number,
            "type": "message",
            "date": "2031-05-12T15:00:00",
            "date_unixtime": str(NOON),
            "text": text,
            **fields,
        }

    link = {"type": "text_link", "text": "this", "href": "https://a.example"}
    town = [{"id": 1, "type": "service", "action": "topic_created"}, message(2, ["See ", link], reply_to_message_id=1)]
    news = [
        message(2, "Bad\x01", forwarded_from="Ana"),
        message(3, "No", reply_to_message_id=2),
        message(4, "Hm", reply_to_message_id=2, reply_to_peer_id="channel70"),
    ]
    export = json.dumps({"chats": {"list": [{"id": 70, "messages": town}, {"id": 80, "messages": news}]}}, indent=1)
    table = read_posts(save(export.replace("\\u0001", "\\x01"), "result.json")).table
    assert outline(table) == [
        ("70/2", "post", None, "See this (https://a.example)"),
        ("80/2", "repost", None, "Bad\x01"),
        ("80/3", "reply", "80/2", "No"),
        ("80/4", "reply", "70/2", "Hm"),
    ]
    assert table["time"].dt.epoch("s").unique().to_list() == [NOON]


def test_weibo_crawlers(save):
    repost = {"id": 2, "text": "假的", "full_created_at": "2031-05-12 20:00:00", "retweet": {"id": 1, "text": "水有毒"}}
    spider = {
        "id": "Ab",
        "content": "转发理由:转发微博\n原始用户: 小明\n转发内容: 水有毒",
        "publish_time": "2031-05-12 20:00",
    }
    table = read_posts(save({"user": {"id": "8", "nickname": "小红"}, "weibo": [repost, spider]}, "8.json")).table
    assert outline(table) == [("2", "quote", "1", "假的"), ("Ab", "repost", None, "水有毒")]
    assert table.select("author", table["time"].dt.epoch("s")).unique().rows() == [("小红", NOON)]
