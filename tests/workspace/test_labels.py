import polars as pl
import pytest

from rumorscope.debunking.sample import IN_ORDER
from rumorscope.sources.labels import read_reviews
from rumorscope.workspace import labels
from rumorscope.workspace.database import Workspace

POSTS = pl.DataFrame({"id": list("0123456789"), "text": "words"})


@pytest.fixture
def db():
    with Workspace(None) as workspace, workspace.changing() as db:
        yield db


def say(db, stance, method=None, reviewer="ana", post="1", mode="priority", **more):
    label = {"post_id": post, "claim_id": "c", "stance": stance, "method": method, "reviewer": reviewer}
    return labels.record(db, label | {"review_mode": mode} | more)


def load(db, stance, reviewer="ana", **more):
    table = pl.DataFrame({"post_id": ["1"], "claim_id": "c", "stance": stance, "reviewer": reviewer, **more})
    return labels.add(db, read_reviews(table), POSTS).new


def used(db, *columns, posts=POSTS):
    standing = labels.standing(labels.log(db), posts, pl.Series(["c"]))
    return labels.usable(standing).select(columns or "stance").rows()


def test_undo_brings_back_what_the_reviewer_said_before(db):
    say(db, "deny", "person")
    say(db, "deny")
    assert used(db, "stance", "method") == [("deny", "person")]
    last = say(db, "query")
    assert (used(db, "stance", "method"), labels.undo(db, "bo", last)) == ([("query", None)], None)
    labels.undo(db, "ana")
    assert used(db, "stance", "method") == [("deny", "person")]


def test_an_old_file_given_again_undoes_nothing_but_an_edited_one_holds(db):
    assert [load(db, "deny"), load(db, "deny"), load(db, "query"), load(db, "deny")] == [1, 0, 1, 1]
    say(db, "support")
    assert (load(db, "deny"), used(db)) == (0, [("support",)])
    assert (load(db, "comment"), used(db)) == (1, [("comment",)])


def test_a_settlement_overrules_a_majority_and_stays_in_the_sample(db):
    say(db, "deny", mode="sample")
    say(db, "deny", reviewer="bo", mode="second")
    say(db, "query", mode="settled")
    assert used(db, "stance", "sampling_probability") == [("query", IN_ORDER)]
    assert len(labels.current(labels.log(db))) == 3


def test_a_given_probability_lapses_when_the_posts_outgrow_it(db):
    load(db, "deny", sampling_probability=0.25)
    more = pl.concat([POSTS, POSTS.with_columns(pl.col("id") + "b")])
    assert used(db, "sampling_probability") + used(db, "sampling_probability", posts=more) == [(0.25,), (IN_ORDER,)]


def test_a_replys_label_does_not_keep_a_rejected_thread_in_the_claim(db):
    say(db, "comment", post="2", opener="1")
    say(db, "unrelated")
    assert used(db, "post_id") == [("1",)]
    labels.undo(db, "ana")
    assert used(db, "post_id") == [("2",)]
