"""The counting rules, with people's labels standing in for the model wherever a test is not about it."""

import polars as pl
import pytest

import rumorscope
from rumorscope import RumorscopeError
from rumorscope.analysis.overrides import settle
from rumorscope.matching import matcher
from rumorscope.schema import LABELS

CLAIMS = pl.DataFrame(
    {
        "id": ["bridge", "tax"],
        "claim": ["The Oster bridge collapsed last night.", "Velden is introducing a tax on bicycles."],
    }
)
RUMOUR = "BREAKING: the Oster bridge collapsed last night!"
DEBUNK = "Reports that the Oster bridge collapsed last night are false, police say."
# id, parent, kind, stance, method
THREAD = [
    ("rumour", None, "post", "support", None),
    ("wow", "rumour", "reply", "support", None),
    ("debunk", "rumour", "reply", "deny", "refutation"),
    ("thanks", "debunk", "reply", "deny", "denial"),
    ("joke", "thanks", "reply", "comment", None),
    ("liar", "debunk", "reply", "support", None),
    ("retort", "liar", "reply", "deny", "denial"),
    ("shared", "debunk", "repost", None, None),
    ("asks", "shared", "reply", "query", None),
    ("quote", "rumour", "quote", "deny", "person"),
    ("agrees", "quote", "reply", "deny", "denial"),
]


def analyze(thread=THREAD, **options):
    table = pl.DataFrame(thread, ["id", "parent_id", "kind", "stance", "method"], orient="row")
    posts = table.select("id", "parent_id", "kind", text=pl.when(pl.col("kind") != "repost").then("id"))
    labels = table.drop_nulls("stance").select("stance", "method", post_id="id", claim_id=pl.lit("bridge"))
    return rumorscope.analyze(posts, claims=CLAIMS, labels=labels, **options)


def column(result, name):
    return dict(result.stances.select("post_id", name).rows())


def counts(result):
    table = result.effectiveness.filter(claim_id="bridge")
    return {
        method: tuple(rest)
        for method, *rest in table.select("method", "posts", "support", "deny", "query", "comment").rows()
    }


def posts(*rows):
    return pl.DataFrame(rows, {"id": pl.String, "parent_id": pl.String, "text": pl.String}, orient="row")


def test_each_reply_counts_once_under_its_nearest_debunking_ancestor():
    assert counts(analyze()) == {"refutation": (1, 1, 2, 1, 1), "person": (1, 0, 1, 0, 0), "none": (1, 1, 1, 0, 0)}


def test_the_papers_way_counts_original_posts_with_all_their_descendants():
    assert counts(analyze(paper=True)) == {"none": (1, 2, 3, 1, 1)}


def test_a_reply_is_read_in_the_light_of_its_parent():
    context = column(analyze(), "context")
    assert [post for post in sorted(context) if context[post] == "reply_to_rumor"] == [
        "debunk",
        "quote",
        "retort",
        "shared",
        "wow",
    ]
    assert context["joke"] == context["asks"] == "reply_to_debunk"


def test_accepting_a_debunk_is_no_debunk_and_a_repost_takes_its_originals_stance():
    result = analyze()
    assert {post for post, method in column(result, "method").items() if method} == {"debunk", "retort", "quote"}
    assert column(result, "stance")["shared"] == "deny"


def test_row_order_changes_no_figure():
    assert analyze().effectiveness.equals(analyze(THREAD[::-1]).effectiveness)


def test_replies_inherit_a_claim_and_others_are_matched_by_themselves():
    table = posts(
        ("1", None, RUMOUR),
        ("2", "1", "oh no"),
        ("3", None, "Any tips for baking sourdough?"),
        ("4", "3", "Forget bread, Velden is introducing a tax on bicycles!"),
        ("5", "4", "typical"),
        ("6", "gone", DEBUNK),
    )
    result = rumorscope.analyze(table, claims=CLAIMS)
    assert column(result, "claim_id") == {"1": "bridge", "2": "bridge", "4": "tax", "5": "tax", "6": "bridge"}
    assert [column(result, "stance")[post] for post in "16"] == ["support", "deny"]


def test_reposts_of_an_absent_debunk_are_not_so_many_debunks():
    table = pl.DataFrame({"id": ["1", "2", "3"], "parent_id": "gone", "kind": "repost", "text": DEBUNK})
    result = rumorscope.analyze(table, claims=CLAIMS)
    assert result.claims.select("posts_deny", "reposts").row(0) == (0, 3)
    assert result.stances["stance"].to_list() == ["deny"] * 3


def test_a_cycle_is_counted_and_noted():
    result = rumorscope.analyze(posts(("1", "2", RUMOUR), ("2", "1", RUMOUR + " Awful.")), claims=CLAIMS)
    assert len(result.stances) == 2
    assert any("cycle" in note for note in result.notes)


def test_labels_override_matching():
    table = posts(("1", None, RUMOUR), ("2", None, RUMOUR + " Wow."), ("3", None, "nice day"), ("4", "3", "yes"))
    labels = pl.DataFrame(
        {"post_id": ["1", "2", "3"], "claim_id": [None, "tax", "bridge"], "stance": ["unrelated", "query", None]}
    )
    assert column(rumorscope.analyze(table, claims=CLAIMS, labels=labels), "claim_id") == {
        "2": "tax",
        "3": "bridge",
        "4": "bridge",
    }


def test_reviewers_vote_and_a_tie_is_noted():
    table = posts(("1", None, RUMOUR), ("2", None, RUMOUR + " Wow."))
    labels = pl.DataFrame({"post_id": list("11122"), "stance": ["Q", "Q", "C", "Q", "C"]})
    result = rumorscope.analyze(table, claims=CLAIMS, labels=labels)
    assert column(result, "stance") == {"1": "query", "2": "support"}
    assert any("evenly split" in note for note in result.notes)


def test_a_label_for_an_unknown_claim_is_refused():
    with pytest.raises(RumorscopeError, match="not among the claims"):
        rumorscope.analyze(
            posts(("1", None, RUMOUR)), claims=CLAIMS, labels=pl.DataFrame({"post_id": "1", "claim_id": "x"})
        )


def test_an_export_that_matches_nothing_still_gets_a_report(tmp_path):
    result = rumorscope.analyze(
        posts(("1", None, "Lovely weather for ducks.")), claim="The moon is hollow.", output=tmp_path, sample=5
    )
    assert result.effectiveness.is_empty()
    assert "None of the 1 post" in (tmp_path / "report.html").read_text("utf-8")


def test_the_report_says_what_the_export_cannot_show():
    table = posts(("1", None, DEBUNK), ("2", "1", "Спасибо за разъяснение")).with_columns(
        replies=pl.Series([50, 0]), time=pl.lit("2031-05-12T10:00Z")
    )
    notes = " ".join(rumorscope.analyze(table, claims=CLAIMS).notes)
    assert all(words in notes for words in ("1 of the 50 replies", "too short", "not measured on: 1 of 2"))


def test_confirming_a_posts_other_claim_leaves_its_best_claim_first():
    matches = pl.DataFrame({"post_id": "1", "claim_id": list("abc"), "rank": [1, 2, 3], "review": [False, False, True]})

    def claims_after(claim):
        labels = pl.DataFrame([{"post_id": "1", "claim_id": claim}], LABELS)
        return settle(labels, pl.Series(list("abcd"))).applied_to(matches)["1"]

    assert [claims_after(claim) for claim in "bcd"] == [["a", "b"], ["a", "b", "c"], ["d"]]


def test_a_rejected_borderline_match_no_longer_waits_for_review(monkeypatch):
    monkeypatch.setattr(matcher, "SURE", 1.0)
    table, labels = posts(("1", None, RUMOUR), ("2", None, RUMOUR + " Wow.")), {"post_id": "1", "stance": "unrelated"}
    found = rumorscope.analyze(table, claims=CLAIMS, labels=pl.DataFrame(labels)).matches
    assert dict(found.select("post_id", "review").rows()) == {"1": False, "2": True}
