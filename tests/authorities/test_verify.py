import polars as pl

import rumorscope
from rumorscope.matching.matcher import Matcher

CLAIMS = pl.DataFrame({"id": ["bridge"], "claim": ["The Oster bridge collapsed last night."], "verdict": ["true"]})
AUTHORITIES = pl.DataFrame({"author": ["@Police", "roads", "coastguard"]})
DENIAL = "Reports that the Oster bridge collapsed last night are false."
CONFIRMATION = "We can confirm that the Oster bridge collapsed last night."


def table(*rows):
    return pl.DataFrame(rows, ["id", "author", "text", "time"], orient="row")


def verify(*rows, authorities=AUTHORITIES):
    rumour = ("rumour", "ann", "OMG the Oster bridge collapsed last night", "2031-05-12T08:00Z")
    return rumorscope.verify(table(rumour, *rows), claims=CLAIMS, authorities=authorities).row(0, named=True)


def test_a_denial_decides_and_a_conflict_with_the_catalogue_is_flagged():
    row = verify(("1", "police", DENIAL, "2031-05-12T09:00Z"), ("2", "police", "Happy holidays!", "2031-05-12T10:00Z"))
    assert (row["verdict"], row["evidence"], row["conflict"]) == ("denied", ["1"], True)
    assert row["evidence_times"] == ["2031-05-12T09:00:00Z"]


def test_authorities_can_confirm_or_disagree():
    confirms, denies = ("1", "roads", CONFIRMATION, "2031-05-12T09:00Z"), ("2", "police", DENIAL, "2031-05-12T09:30Z")
    assert verify(confirms)["verdict"] == "confirmed"
    assert verify(confirms, denies)["verdict"] == "conflicting"


def test_others_words_decide_nothing_and_silence_says_what_was_searched():
    row = verify(("1", "bob", DENIAL, "2031-05-12T09:00Z"), ("2", "police", "Happy holidays!", "2031-05-12T10:00Z"))
    assert (row["verdict"], row["evidence"]) == ("no_evidence", [])
    assert "Police 1 (2031-05-12 to 2031-05-12), roads 0" in row["note"]


def test_a_post_from_well_before_the_rumour_is_background():
    row = verify(("1", "police", DENIAL, "2029-01-01T09:00Z"))
    assert (row["verdict"], row["evidence"], row["background"]) == ("no_evidence", [], ["1"])


def test_other_posts_are_matched_only_where_evidence_may_be_background(monkeypatch):
    sizes, match = [], Matcher.match
    monkeypatch.setattr(Matcher, "match", lambda self, posts: sizes.append(len(posts)) or match(self, posts))
    times = ("2031-05-05T08:00Z", "2031-05-05T07:59Z", None)
    assert [verify(("1", "police", DENIAL, time))["verdict"] for time in times] == ["denied", "no_evidence", "denied"]
    assert sizes == [0, 1, 0]


def test_without_a_list_there_are_only_candidates():
    row = verify(("1", "police", DENIAL, "2031-05-12T09:00Z"), authorities=None)
    assert row["verdict"] is None
    assert "1" in row["evidence"]


def test_the_subjects_own_denial_is_evidence_and_a_response():
    claims = pl.DataFrame({"claim": ["The singer Nora Quill has died."], "subject": ["Nora Quill"]})
    posts = table(("1", "nq", "I am alive and well, the rumours of my death are false.", "2031-05-12T09:00Z"))
    result = rumorscope.analyze(
        posts, claims=claims, authorities=pl.DataFrame({"author": ["nq"], "name": ["Nora Quill"]})
    )
    assert result.verdicts["verdict"].to_list() == ["denied"]
    assert result.stances.select("method", "text").row(0) == ("person", posts["text"][0])


def test_a_persons_label_overrules_the_evidence_and_the_claim_is_then_unanswered():
    posts = table(("0", "ann", CONFIRMATION, "2031-05-12T08:00Z"), ("1", "police", DENIAL, "2031-05-12T09:00Z"))
    labels = pl.DataFrame({"post_id": ["1"], "stance": ["unrelated"]})
    result = rumorscope.analyze(posts, claims=CLAIMS.drop("verdict"), authorities=AUTHORITIES, labels=labels)
    assert result.unanswered.select("claim_id", "supporting").rows() == [("bridge", 1)]
