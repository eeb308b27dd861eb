import pytest

from rumorscope.sources import layouts
from rumorscope.sources.posts import read_posts
from rumorscope.sources.repairs import REPAIRS

NOON = 1936353600  # 2031-05-12T12:00:00Z


@pytest.fixture
def read(save):
    def read(content, *columns, name="export.csv", encoding="utf-8"):
        table = read_posts(save(content, name, encoding)).table
        return table.with_columns(table["time"].dt.to_string("%d %R")).select(columns).rows()

    return read


def test_the_data_file_names_only_fields_and_repairs_that_exist():
    for layout in (layouts.PLAIN, *layouts.TOOLS):
        assert {*layout.columns, *layout.embedded, *layout.constants} <= set(layouts.FIELDS)
        assert layout.repair in (None, *REPAIRS)


def test_twarc_csv(read):
    export = (
        "id,conversation_id,referenced_tweets.replied_to.id,referenced_tweets.retweeted.id,text,public_metrics.like_count\n"
        "1,1,,,Salt &amp; water\\nis bad,9\n2,2,,1.0,Salt &amp; water\\nis bad,9\n3,1,1.0,,No,0\n"
    )
    assert read(export, "kind", "thread_id", "text", "likes") == [
        ("post", "1", "Salt & water\nis bad", 9),
        ("repost", "1", "Salt & water\nis bad", None),
        ("reply", "1", "No", 0),
    ]


def test_minet_writes_the_quoted_post_into_the_text(read):
    export = "id,timestamp_utc,user_screen_name,to_tweetid,quoted_id,text\n"
    export += f"2,{NOON}.0,bo,,1,Wrong « ana: It is bad — https://x.com/1 »\n"
    assert read(export, "kind", "text", "quoted_text", "time") == [("quote", "Wrong", "It is bad", "12 12:00")]


def test_4cat(read):
    export = (
        "id;thread_id;body;timestamp;unix_timestamp;is_reply;is_retweet;reply_count\n"
        f"1;1;Bad;2031-05-12 14:00:00;{NOON};yes;no;-1\n2;1;No;2031-05-12 14:00:00;{NOON};yes;no;0\n"
    )
    assert read(export, "kind", "parent_id", "time", "replies") == [
        ("post", None, "12 12:00", None),
        ("reply", "1", "12 12:00", 0),
    ]


def test_weibo_crawler_mixes_layouts_in_one_file(read):
    export = (
        "\ufeffid,正文,日期,工具,点赞数\n"
        "1\t,水有毒<br />快转,2031-05-12 20:00,,5\n"
        "88,小明,2,是真的吗,2031-05-12 20:00,,6\n"
        "\ufeffuid,用户昵称,id,正文,日期,工具,点赞数\n"
        "\ufeff88,小明,1,水有毒<br />快转,2031-05-12 20:00,,7\n"
    )
    assert read(export, "id", "text", "author", "time", "likes") == [
        ("1", "水有毒\n快转", "小明", "12 12:00", 7),
        ("2", "是真的吗", "小明", "12 12:00", 6),
    ]


@pytest.mark.parametrize("named", [",是否原创,源用户id,源用户昵称,源微博id,源微博bid,源微博正文", ""])
def test_weibo_crawler_embeds_originals_with_or_without_a_header_for_them(save, named):
    posts = read_posts(
        save(f"id,正文,工具{named}\n2,转发微博,,False,88,小明,1,,水有毒\n3,假的,,False,88,小明,1,,水有毒\n")
    )
    assert posts.table.select("kind", "text", "quoted_text").rows() == [
        ("repost", "水有毒", None),
        ("quote", "假的", "水有毒"),
    ]
    assert posts.embedded.select("id", "author").rows() == [("1", "小明")]


def test_weibo_search_rebuilds_a_rounded_id_from_the_short_one(read):
    # In base 62, "10" is 62 and "000z" is 35.
    assert read("id,bid,微博正文\n6.2E+15,10000z0001,水有毒\n", "id") == [("6200000350000001",)]


def test_weibospider_puts_two_speakers_in_one_cell(read):
    export = '微博id,微博正文,发布工具,转发数\nAb1,"转发理由:这是谣言\n原始用户: 小明\n转发内容: 水有毒",无,3\n'
    assert read(export, "kind", "text", "quoted_text", "reposts") == [("quote", "这是谣言", "水有毒", 3)]


def test_nghuyong_comments_do_not_name_their_post(save):
    comment = {
        "_id": 7,
        "content": "假的",
        "created_at": "2031-05-12 20:00:00",
        "comment_user": {"_id": "8", "nick_name": "小明"},
    }
    posts = read_posts(save([comment], "comments.jsonl"))
    assert posts.table.select("id", "kind", "author").rows() == [("7", "reply", "小明")]
    assert any("does not say which post" in note for note in posts.notes)


def test_mediacrawler_posts_and_comments(save):
    shared = {
        "note_id": "1",
        "last_modify_ts": 1,
        "create_time": NOON + 8 * 3600,
        "create_date_time": "2031-05-12 20:00:00+08:00",
    }
    contents = save([shared | {"content": "水有毒", "liked_count": "1.2万"}], "contents.jsonl")
    comments = [shared | {"comment_id": name, "parent_comment_id": "2", "content": "假的"} for name in "23"]
    table = read_posts(contents, save(comments, "comments.jsonl")).table
    assert table.select("id", "parent_id", "likes").rows() == [("1", None, 12000), ("2", "1", None), ("3", "2", None)]
    assert table["time"].dt.epoch("s").unique().to_list() == [NOON]


def test_reddit(read):
    shared = {"id": "abc", "subreddit": "water", "author": "ana"}
    records = [
        shared | {"title": "Bad water", "selftext": "[removed]", "created_utc": NOON, "media_metadata": {"x1": {}}},
        shared
        | {"body": "&gt;Bad water\n\nIt is fine", "parent_id": "t3_abc", "link_id": "t3_abc", "created_utc": f"{NOON}"},
    ]
    assert read(records, "id", "parent_id", "text", "quoted_text", "time", name="dump.jsonl") == [
        ("t3_abc", None, "Bad water", None, "12 12:00"),
        ("t1_abc", "t3_abc", "It is fine", "Bad water", "12 12:00"),
    ]


def test_crowdtangle(read):
    export = (
        "Page Name,Page Created,Post Created,URL,Message,Image Text,Likes\n"
        "Águas,2011-01-01,2031-05-12 09:00:00 BRT,https://www.facebook.com/1/posts/2,Veja,Água ruim,407.137\n"
    )
    assert read(export, "text", "time", "likes", "platform") == [("Veja\nÁgua ruim", "12 12:00", 407137, "facebook")]


def test_meltwater(read):
    rows = [
        ("RT @ana: The tap water is poiso ...", "water is poisoned, they say"),
        ("QT @ana: Faux ; vraiment https://t.co/a1 ; The tap wa ...", "The tap water is poisoned"),
        ("QT @ana: I doubt that very mu ...", "is poisoned, they say"),
        ("The mayor has spo ...", "about the water"),
    ]
    export = "Date\tOpening Text\tHit Sentence\tParent URL\tTweet Id\tDocument ID\n" + "".join(
        f'12-May-2031 03:00PM\t{opening}\t{hit}\thttps://twitter.com/ana/statuses/9\t"""{number}"""\t"""{NOON}000_a"""\n'
        for number, (opening, hit) in enumerate(rows, 1)
    )
    assert read(export, "kind", "text", "quoted_text", encoding="utf-16") == [
        ("repost", "The tap water is poisoned, they say", None),
        ("quote", "Faux ; vraiment https://t.co/a1", "The tap water is poisoned"),
        ("quote", "I doubt that very mu", "is poisoned, they say"),
        ("reply", "The mayor has spo … about the water", None),
    ]
    assert read(export, "id", "parent_id", "time")[0] == ("1", "9", "12 12:00")


def test_brandwatch(read):
    export = (
        "Report:,Water\nFrom:,May\n\nDate,Url,Resource Id,Full Text,X Reply to\n"
        "2031-05-12 12:00:00.0,http://twitter.com/bo/statuses/2,r2,No,http://twitter.com/ana/statuses/1\n"
    )
    assert read(export, "id", "parent_id", "text", "time") == [("2", "1", "No", "12 12:00")]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"id": 1, "text": "Bad", "createTimeISO": "2031-05-12T12:00:00Z", "authorMeta": {"name": "ana"}}, None),
        ({"id": 1, "text": "Bad", "creation_time": "2031-05-12T12:00:00", "owner": {"name": "ana"}, "post_id": 9}, "9"),
        ({"id": 1, "text": "Bad", "publishedAt": "2031-05-12 12:00:00", "authorName": "ana", "isReplyTo": "9"}, "9"),
        ({"id": 1, "text": "Bad", "created_at": NOON, "actor_username": "", "context_name": "ana"}, None),
        ({"id": 1, "text": "Bad", "created_at": "2031-05-12 20:00", "user_screen_name": "ana", "weibo_id": 9}, "9"),
        ({"uri": 1, "text": "Bad", "timestamp_utc": NOON, "user_handle": "ana", "to_post_uri": "9"}, "9"),
        ({"data": {"id": 1, "desc": "Bad", "createTime": NOON, "author": {"uniqueId": "ana"}}}, None),
        ({"data": {"code": 1, "caption": {"text": "Bad"}, "taken_at": NOON, "user": {"username": "ana"}}}, None),
        (
            {
                "data": {
                    "cid": 1,
                    "text": "Bad",
                    "create_time": NOON,
                    "aweme_id": 9,
                    "reply_id": "0",
                    "user": {"unique_id": "ana"},
                }
            },
            "9",
        ),
    ],
    ids=[
        "apify",
        "meta",
        "youtube data tools",
        "open measures",
        "weibo comments",
        "minet",
        "tiktok",
        "instagram",
        "tiktok comments",
    ],
)
def test_other_tools(read, record, expected):
    record = record | {"id": 351, "source_platform": "site"} if "data" in record else record
    columns = ("id", "text", "author", "time", "parent_id")
    assert read([record], *columns, name="export.jsonl") == [("1", "Bad", "ana", "12 12:00", expected)]
