"""An analysis with no catalogue, and the narratives beside one."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import rumorscope
from rumorscope.analysis.pipeline import MATCHES, analysis_of
from rumorscope.analysis.warning import with_members
from rumorscope.debunking.forest import forest
from rumorscope.matching.matcher import Matcher
from rumorscope.models.stance import stance_model
from rumorscope.report.folder import ResultFolder
from rumorscope.schema import LABELS
from rumorscope.sources.claims import claims_from_texts
from rumorscope.sources.posts import read_posts

TEXTS = [
    ("asks", None, "Is it true that the Oster bridge collapsed last night?"),
    ("denies", None, "Police: reports that the Oster bridge collapsed last night are false."),
    ("bridge", None, "The Oster bridge collapsed last night, with cars on it."),
    ("again", None, "BREAKING: the Oster bridge collapsed last night!"),
    ("thanks", "denies", "Thanks for clearing that up."),
    ("tax", None, "Velden council is introducing a tax on bicycles in March."),
    ("tax2", None, "From March, Velden is introducing a tax on bicycles."),
    ("outrage", "tax", "What a disgrace."),
]
START = datetime(2031, 5, 1, tzinfo=UTC)
POSTS = pl.DataFrame(TEXTS, ["id", "parent_id", "text"], orient="row").with_columns(
    time=pl.Series([START + timedelta(minutes=10 * n) for n in range(len(TEXTS))])
)
NO_LABELS = pl.DataFrame(schema=LABELS)


def without_catalogue(posts=POSTS, labels=NO_LABELS):
    return analysis_of(read_posts(posts), None, labels, None, stance_model(), paper=False, sample_size=None)


@pytest.fixture(scope="module")
def found():
    return without_catalogue()


def test_the_leading_narratives_become_unverified_claims_worded_from_an_assertion(found):
    members = found.narrative_posts.group_by("narrative_id").agg(pl.col("post_id").sort())["post_id"]
    assert sorted(members.to_list()) == [["again", "asks", "bridge", "denies", "thanks"], ["outrage", "tax", "tax2"]]
    assert found.claims["verdict"].to_list() == ["unverified"] * 2
    assert found.claims["claim"][0] in (TEXTS[2][2], TEXTS[3][2])
    assert dict(found.stances.select("post_id", "stance").rows())["denies"] == "deny"


def test_a_narrative_gets_no_dei_until_it_has_a_verdict(found, tmp_path):
    assert found.effectiveness.is_empty() and found.first_debunk.is_empty()
    assert found.advice["leader"].is_null().all()
    ResultFolder(tmp_path, []).write(found, "")
    assert "Nobody has confirmed this story" in (tmp_path / "report.html").read_text("utf-8")
    saved = rumorscope.read(claims=tmp_path / "narratives.csv")
    assert sorted(saved["claim"]) == sorted(found.claims["claim"])
    assert rumorscope.analyze(POSTS, claims=saved).effectiveness.is_empty()
    assert len(rumorscope.analyze(POSTS, claims=saved.with_columns(verdict=pl.lit("false"))).effectiveness)


def test_ids_outlast_new_posts_and_another_row_order(found):
    assert without_catalogue(POSTS.reverse()).narratives.equals(found.narratives)
    assert set(without_catalogue(POSTS.head(6)).narrative_posts.rows()) < set(found.narrative_posts.rows())


def test_posts_of_a_known_claim_are_in_no_narrative():
    result = rumorscope.analyze(POSTS, claim="The Oster bridge collapsed last night.")
    known, others = set(result.stances["post_id"]), set(result.narrative_posts["post_id"])
    assert {"again", "denies", "thanks"} <= known - others
    assert {"outrage", "tax", "tax2"} <= others - known


@pytest.mark.parametrize("texts", [[TEXTS[0][2], TEXTS[1][2]], ["https://example.org/a", ""]])
def test_posts_that_assert_nothing_give_no_claim_and_still_a_report(texts, tmp_path):
    result = without_catalogue(pl.DataFrame({"id": ["1", "2"], "text": texts}))
    assert result.claims.is_empty()
    ResultFolder(tmp_path, []).write(result, "")
    assert "plainly asserts a story" in (tmp_path / "report.html").read_text("utf-8")


def test_a_label_for_a_narrative_that_no_longer_leads_is_noted():
    label = pl.DataFrame({"post_id": "tax", "claim_id": "narrative-gone", "stance": "deny"})
    result = without_catalogue(labels=pl.concat([NO_LABELS, label], how="diagonal"))
    assert any("narrative is not among the claims" in note for note in result.notes)


def test_a_denial_in_other_words_is_no_claim_of_its_own():
    texts = [
        "Mayor Brandt has fled Velden on a private jet.",
        "The story about the mayor leaving town by plane is wrong. She is at her desk.",
        "布兰特市长坐私人飞机逃走的说法是错的。",
    ]
    result = without_catalogue(pl.DataFrame({"id": ["1", "2", "3"], "text": texts}))
    assert result.claims["claim"].to_list() == texts[:1]


@pytest.fixture(scope="module")
def matches():
    matcher = Matcher(claims_from_texts([TEXTS[2][2]]).with_columns(id=pl.lit("n")), stance_model())
    members = pl.DataFrame({"narrative_id": "n", "post_id": ["again", "denies", "thanks", "tax"]})
    return with_members(pl.DataFrame(schema=MATCHES), members, forest(read_posts(POSTS).table), matcher)


def test_a_narratives_posts_count_for_its_claim_only_if_they_are_about_it(matches):
    assert set(matches["post_id"]) == {"again", "denies"}
    assert matches.filter(stance="deny")["post_id"].to_list() == ["denies"]


@pytest.mark.xfail(strict=True, reason="`fast` calls a post a comment when it omits a detail of the claim.")
def test_a_retelling_without_one_detail_supports_the_claim(matches):
    assert matches.filter(post_id="again")["stance"].item() == "support"
