import pytest

from rumorscope.errors import RumorscopeError
from rumorscope.sources.labels import deciding, read_authorities, read_replies, read_reviews
from rumorscope.sources.notes import Notes
from rumorscope.sources.pairs import read_labelled_pairs, read_pairs

REPLIES = "claim,post_id,method,stance\n"


def test_replies_in_the_papers_codes(save):
    replies = read_replies(
        save(REPLIES + "w,1,Org+Ref,d\nw,1,refutation + Organisation,S\nw,2,None,Q\nw,3,COM,\nv,3,Fur,c\n")
    )
    assert replies.columns == ["claim", "post_id", "method", "stance", "category", "time"]
    assert replies.select("method", "stance").rows() == [
        ("refutation+organization", "deny"),
        ("refutation+organization", "support"),
        ("none", "query"),
        ("combination", None),
        ("further_checking", "comment"),
    ]


def test_only_replies_with_an_id_can_be_duplicates(save):
    rows = "claim,post_id,method,stance,id\n" + "w,1,none,deny,7\n" * 2 + "w,1,none,deny,\n" * 2
    assert read_replies(save(rows))["id"].to_list() == ["7", None, None]


def test_an_unrelated_reply_counts_as_a_comment_and_every_note_is_kept(save, caplog):
    notes = Notes()
    replies = read_replies(save(f"Coded in March\n{REPLIES}w,1,denial,unrelated\nw,1,denial,\n"), notes=notes)
    assert replies["stance"].to_list() == ["comment", None]
    assert [note.split(".")[0] for note in notes.sentences()] == [
        "1 line above the header was skipped",
        "1 reply is labelled unrelated, and counts as a comment",
    ]
    assert caplog.messages == list(notes.sentences())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("w,1,denial,deny\nw,1,person,deny\n", "row 3: post 1 has the method person, and denial"),
        ("w,1,denial,angry\n", 'row 2, stance "angry" is not a stance'),
        ("w,1,denial+person,deny\n", "is not a method"),
        ("w,1,,deny\n", "Write none"),
        ("w,1.23457E+18,none,deny\n", "rounded by a spreadsheet"),
        ("", "holds no replies"),
    ],
)
def test_bad_replies(save, rows, message):
    with pytest.raises(RumorscopeError, match=message):
        read_replies(save(REPLIES + rows))


def test_labels(save):
    labels = deciding(read_reviews(save("Post ID;Stance;Sampling probability\n1;D;12%\n2.0;;0,5\n3;unrelated;\n")))
    assert labels.columns == ["post_id", "claim_id", "stance", "method", "reviewer", "sampling_probability"]
    assert labels.select("post_id", "stance", "sampling_probability").rows() == [
        ("1", "deny", 0.12),
        ("2", None, 0.5),
        ("3", "unrelated", None),
    ]


@pytest.mark.parametrize("probability", ["0", "12", "often"])
def test_bad_probabilities(save, probability):
    with pytest.raises(RumorscopeError, match=r"row 2.*not a probability"):
        read_reviews(save(f"post_id,sampling_probability\n1,{probability}\n"))


def test_authorities(save):
    listed = read_authorities(save("@water\n\nhttps://x.com/mayor\n市政府\nwater\n", "a.txt"))
    assert listed.rows() == [("water", None), ("mayor", None), ("市政府", None)]
    assert read_authorities(save("Name,Author\nWater Board,water\n")).rows() == [("water", "Water Board")]


def test_pairs_keep_every_row_and_column(save):
    pairs = read_pairs(save("nr,Claim,Text,Context\n007,w,,\n008,w,no,Reply to rumour\n008,w,no,Reply to rumour\n"))
    assert pairs.columns == ["nr", "claim", "text", "context"]
    assert pairs.rows() == [("007", "w", "", "post"), *[("008", "w", "no", "reply_to_rumor")] * 2]


@pytest.mark.parametrize(("row", "message"), [(",no,post", "row 2 has no claim"), ("w,no,reply", "is not a context")])
def test_bad_pairs(save, row, message):
    with pytest.raises(RumorscopeError, match=message):
        read_pairs(save(f"claim,text,context\n{row}\n"))


def test_labelled_pairs(save):
    rows = [
        {"claim": "w", "text": "a", "stance": "deny", "method": ["person", "refutation"], "natural": True},
        {"claim": "w", "text": "b", "stance": "comment|query", "method": [], "split": "dev"},
    ]
    assert read_labelled_pairs(save(rows, "a.jsonl")).rows() == [
        ("w", "a", "post", "deny", "refutation+person", None, True),
        ("w", "b", "post", "query|comment", None, "dev", False),
    ]
