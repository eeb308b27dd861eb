import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from rumorscope.errors import RumorscopeError
from rumorscope.schema import KINDS, POSTS
from rumorscope.sources.posts import read_posts


def links(posts):
    return posts.table.select("id", "kind", "parent_id", "thread_id").rows()


def noted(posts, words):
    return any(words in note for note in posts.notes)


def test_text_alone_is_enough(save):
    posts = read_posts(save("text\nWater, they say, is bad\nIt is fine\nIt is fine\n"))
    assert posts.table.schema == posts.embedded.schema == POSTS
    assert posts.table["text"].to_list() == ["Water, they say, is bad", "It is fine"]
    assert posts.table["id"][1] == read_posts(pl.DataFrame({"text": ["It is fine"]})).table["id"][0]
    assert noted(posts, "1 row repeats a post") and noted(posts, "cannot be measured")


def test_columns_can_be_named(save):
    path = save("nr,said,lang\n1,the water is bad,en\n")
    with pytest.raises(RumorscopeError, match=r'It has: nr, said, lang.*--column "text=said"'):
        read_posts(path)
    with pytest.raises(RumorscopeError, match=r'no "number" column.*--column id=NAME'):
        read_posts(path, columns={"text": "said", "id": "number"})
    with pytest.raises(RumorscopeError, match='cannot set "txt"'):
        read_posts(path, columns={"txt": "said"})
    assert read_posts(path, columns={"text": "SAID", "id": "nr"}).table.row(0)[:2] == ("1", "the water is bad")


def test_rows_without_a_post(save):
    posts = read_posts(save("id,text,likes\n1,,2\n,,3\nTotal,,5\n"))
    assert posts.table.select("id", "text").rows() == [("1", "")]
    assert noted(posts, "2 rows hold no post")
    with pytest.raises(RumorscopeError, match="holds no posts"):
        read_posts(save("id,text\n"))


def test_counts_as_people_write_them():
    counts = {"0": 0, "1,200": 1200, "407.137": 407137, "1\xa0200": 1200, "12.0": 12, "1.2万": 12000, "3.4K": 3400}
    counts |= {"１２": 12, "1.2e3": 1200, "-3": -3, "None": None, "": None, "many": None, "1.5": None}
    posts = read_posts(pl.DataFrame({"text": list(counts), "likes": list(counts), "id": range(len(counts))}))
    assert posts.table["likes"].to_list() == list(counts.values())
    assert noted(posts, "2 counts were not understood")


def test_trees(save):
    posts = read_posts(
        save(
            "id,text,parent_id,thread_id,kind\n"
            "1,a,0,,\n2,b,1.0,,\n3,c,2,,\n4,d,,1,reply\n5,e,3,1,quote\n6,f,5,,\n"
            "7,g,gone,,\n8,h,gone,1,\n9,i,9,,\n10,j,,T,post\n11,k,,T,comment\n"
        )
    )
    assert links(posts) == [
        ("1", "post", None, "1"),
        ("2", "reply", "1", "1"),
        ("3", "reply", "2", "1"),
        ("4", "reply", "1", "1"),
        ("5", "quote", "3", "5"),
        ("6", "reply", "5", "5"),
        ("7", "reply", "gone", "gone"),
        ("8", "reply", "gone", "1"),
        ("9", "post", None, "9"),
        ("10", "post", None, "T"),
        ("11", "reply", "10", "T"),
    ]
    assert noted(posts, "2 replies answer posts that are not in the export. For example: 7; 8.")


def test_a_cycle_is_broken_at_its_earliest_post(save):
    posts = read_posts(
        save("id,text,parent_id,time\na,a,c,2031-01-03\nb,b,a,2031-01-02\nc,c,b,2031-01-04\nd,d,c,2031-01-01\n")
    )
    assert links(posts) == [
        ("a", "reply", "c", "b"),
        ("b", "post", None, "b"),
        ("c", "reply", "b", "b"),
        ("d", "reply", "c", "b"),
    ]
    assert noted(posts, "1 reply cycle was broken")


def test_a_very_deep_chain():
    chain = pl.DataFrame({"id": range(1, 100_001), "parent_id": range(100_000), "text": "a"})
    assert read_posts(chain.reverse()).table["thread_id"].unique().to_list() == ["1"]


def test_duplicates_merge_into_the_fullest_copy(save):
    posts = read_posts(save("id,text,likes,author\n1,a,9,\n1,a,5,ana\n1,,2,\n"))
    assert posts.table.select("id", "text", "likes", "author").rows() == [("1", "a", 9, "ana")]


def test_equal_ids_on_two_platforms_stay_apart(save):
    posts = read_posts(save("id,text,parent_id,platform\n1,a,,Twitter\n1,b,,weibo\n2,c,1,weibo\n3,d,2,x\n"))
    assert [row[::2] for row in links(posts)] == [("x:1", None), ("weibo:1", None), ("2", "weibo:1"), ("3", "x:2")]


def test_files_that_each_count_from_one(save):
    def answers(*paths):
        table = read_posts(*paths).table
        return sorted(table.join(table, left_on="parent_id", right_on="id").select("text", "text_right").rows())

    first, second = save("id,text,parent_id\n1,A,\n2,a,1\n", "a.csv"), save("id,text,parent_id\n1,B,\n2,b,1\n", "b.csv")
    assert answers(first, second) == [("a", "A"), ("b", "B")]
    posts, comments = save("id,text\n1,A\n2,B\n"), save("id,post_id,text\n1,2,b\n2,2,bb\n3,1,a\n", "comments.csv")
    assert answers(posts, comments) == [("a", "A"), ("b", "B"), ("bb", "B")]


def test_a_folder_passes_over_other_tables(save):
    save("comment_id,post_id,content\nc1,p1,no\n", "export/comments.csv")
    save("claim\nWater is bad\n", "export/claims.csv")
    posts = read_posts(save("post_id,content\np1,bad\n", "export/posts.csv").parent)
    assert links(posts) == [("c1", "reply", "p1", "p1"), ("p1", "post", None, "p1")]
    assert noted(posts, "claims.csv")


@pytest.mark.parametrize("rounded", ["1.23457E+18", "1234567890123450000", "1.2345678901234568e+18"])
def test_rounded_ids_never_merge_different_posts(save, rounded):
    posts = read_posts(save(f"id,text,author,parent_id\n{rounded},a,ana,\n{rounded},a,bo,\n7,c,cy,{rounded}\n"))
    assert posts.table["id"].n_unique() == 3
    assert posts.table["parent_id"][2] not in posts.table["id"]
    assert noted(posts, "2 ids were rounded by a spreadsheet")


def test_rounded_ids_and_links_are_mended_where_they_can_be(save):
    whole = "1234567890123456789"
    posts = read_posts(
        save(f"id,text,url,parent_id\n1.23457E+18,a,https://x.com/a/status/{whole},\n7,b,,1.2345678901234568e+18\n")
    )
    assert links(posts) == [(whole, "post", None, whole), ("7", "reply", whole, whole)]


def test_own_words_and_reposts():
    original = "The tap water is poisoned, tell everyone"
    rows = [
        ("1", original, None, None),
        ("2", "RT @ana: The tap water is…", "1", None),
        ("3", None, "2", "repost"),
        ("4", "That is not true at all", "1", "repost"),
        ("5", "假的//@小明:水有毒", None, None),
        ("6", "转发微博", "1", None),
        ("7", "//@小红:天哪//@小明:水有毒", None, None),
        ("8", "> it is poisoned\nNo, it is not", "1", None),
        ("9", ">90% of wells are clean", None, None),
    ]
    posts = read_posts(pl.DataFrame(rows, ["id", "text", "parent_id", "kind"], orient="row"))
    assert posts.table.select("kind", "text", "quoted_text").rows()[1:] == [
        ("repost", original, None),
        ("repost", original, None),
        ("quote", "That is not true at all", original),
        ("quote", "假的", "//@小明:水有毒"),
        ("repost", original, None),
        ("repost", "水有毒", "//@小红:天哪//@小明:水有毒"),
        ("reply", "No, it is not", "it is poisoned"),
        ("post", ">90% of wells are clean", None),
    ]


def tangle(seed):
    """Repeated and missing ids, cycles, orphans and every kind, at random."""
    pick = random.Random(seed).choice
    names = [None, *"abcdefghijklmnopqrst"]
    choices = {
        "id": names,
        "text": ["", "yes", "no", "RT @a: yes", "no//@a:yes", "转发微博"],
        "parent_id": names + [None] * 8,
        "thread_id": names + [None] * 30,
        "kind": [None, None, *KINDS],
        "platform": [None, "x", "x", "weibo"][: 1 + seed % 4],
        "time": [None, "2031-01-01T00:00:00Z", "2031-01-02T00:00:00Z"],
    }
    return pl.DataFrame({name: [pick(values) for _ in range(24)] for name, values in choices.items()})


@pytest.mark.parametrize("seed", range(16))
def test_guarantees_hold_for_any_tangle_in_any_order(seed):
    table = read_posts(tangle(seed)).table
    assert_frame_equal(table, read_posts(tangle(seed).reverse()).table, check_row_order=False)
    assert table["id"].is_unique().all()
    assert table.select("id", "text", "kind", "thread_id").null_count().row(0) == (0, 0, 0, 0)
    parents, threads = (dict(table.select("id", link).rows()) for link in ("parent_id", "thread_id"))
    for post, kind, parent, thread in table.select("id", "kind", "parent_id", "thread_id").rows():
        assert thread == (post if kind == "quote" else threads.get(parent, thread))
        for _ in parents:
            post = parents.get(post)
        assert post is None
