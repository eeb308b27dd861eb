import numpy as np
import polars as pl
import pytest
from scipy.special import logit
from sklearn.metrics import average_precision_score

import rumorscope
from rumorscope import RumorscopeError
from rumorscope.matching.catalogue import METHODS
from rumorscope.matching.odds import prior_shift
from rumorscope.models.encoder import Encoder

WHO = ["The mayor", "A farmer", "The museum", "An airline", "The army"]
WHAT = ["paintings", "horses", "houses", "lorries", "pianos", "islands", "diamonds", "boats"]
CLAIMS = pl.DataFrame(
    {
        "id": ["bridge", "garlic", "tax"],
        "claim": [
            "The Oster bridge collapsed last night.",
            "Drinking garlic water cures the flu.",
            "The government is introducing a tax on bicycles.",
        ],
        "url": ["https://check.example.org/bridge", None, None],
    }
)


def match(*texts, **options):
    return rumorscope.match(
        pl.DataFrame({"id": [str(n) for n in range(len(texts))], "text": texts}), claims=CLAIMS, **options
    )


@pytest.fixture
def encoded(monkeypatch):
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, some: texts.extend(some) or encode(self, some))
    return texts


def test_claims_are_found_across_languages_and_shared_topics_are_not():
    found = match(
        "Breaking: the Oster bridge collapsed last night #OsterBridge",
        "喝大蒜水可以治好流感",
        "الحكومة ستفرض ضريبة على الدراجات",
        "The new bicycle lane on the high street is lovely.",
        "Roast the garlic for twenty minutes, then add water.",
    )
    assert found.select("post_id", "claim_id", "stance").rows() == [
        ("0", "bridge", "support"),
        ("1", "garlic", "support"),
        ("2", "tax", "support"),
    ]
    assert "oster" in found["why"][0]


def test_a_large_catalogue_is_matched_across_languages_and_chatter_stops_at_the_first_pass(encoded):
    others = [f"{who} sold {count} {what}." for who in WHO for count in range(2, 12) for what in WHAT]
    claims = pl.concat([CLAIMS, pl.DataFrame({"id": others, "claim": others})], how="diagonal")
    texts = ["喝大蒜水可以治好流感", "الحكومة ستفرض ضريبة على الدراجات", "Happy birthday to you, my dear friend!"]
    found = rumorscope.match(pl.DataFrame({"text": texts}), claims=claims)
    assert found["claim_id"].to_list() == ["garlic", "tax"]
    assert set(encoded) & set(texts) == set(texts[:2])


def test_a_clear_match_needs_no_sentence_vector_and_is_the_same_with_one(encoded):
    texts = ["Wow, the Oster bridge collapsed last night!", "No, drinking garlic water does not cure the flu."]
    quick = match(*texts)
    assert not set(encoded) & set(texts)
    assert not quick["why"].str.contains("likeness").any()
    whole = match(*texts, top=1)
    assert quick.drop("score", "why").equals(whole.drop("score", "why"))
    assert quick["score"].to_list() == pytest.approx(whole["score"].to_list(), abs=0.02)


def test_a_post_between_twin_claims_gets_its_sentence_vector(encoded):
    twins = pl.DataFrame({"claim": ["The Oster bridge collapsed last night.", "The Oster bridge collapsed last week."]})
    text = "Wow, the Oster bridge collapsed!"
    rumorscope.match(pl.DataFrame({"text": [text]}), claims=twins)
    assert text in encoded


def test_a_clear_match_does_not_hide_a_link_to_another_claim():
    found = match("Drinking garlic water cures the flu! https://check.example.org/bridge")
    assert set(found["claim_id"]) == {"bridge", "garlic"}


def test_a_post_may_match_several_claims():
    found = match(
        "What a morning it has been in our town. The Oster bridge collapsed last night. Stay safe, everyone. "
        "And as if that were not enough, here is more news. The government is introducing a tax on bicycles. "
        "Share this with your neighbours."
    )
    assert set(found["claim_id"]) == {"bridge", "tax"}


def test_a_link_to_the_fact_check_is_a_match():
    found = match("Read this before you share anything: http://www.check.example.org/bridge/?utm_source=x")
    assert found.select("claim_id", "review").rows() == [("bridge", False)]
    assert "fact-check" in found["why"][0]


@pytest.mark.parametrize("method", METHODS)
def test_top_ranks_claims_for_every_post(method):
    found = match("garlic water cures flu, says my aunt", "🙂", top=2, method=method)
    assert found.select("post_id", "rank").rows() == [("0", 1), ("0", 2), ("1", 1), ("1", 2)]
    assert found["claim_id"][0] == "garlic"
    assert 0 <= found["score"].min() < found["score"].max() <= 1


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(RumorscopeError, match="hybrid, tfidf"):
        match("text", method="magic")


@pytest.mark.parametrize("share", [0.3, 0.45, 0.6])
def test_the_share_of_matches_is_recovered_from_the_scores(share):
    random = np.random.default_rng(0)
    odds = random.normal(np.where(random.random(5000) < share, 2, -2), 2)
    assert prior_shift(odds, 0.5) == pytest.approx(logit(share), abs=0.15)


def test_evaluate_agrees_with_scikit_learn_and_counts_missing_posts_as_missed():
    matches = pl.DataFrame({"post_id": "a", "claim_id": list("uvwxyz"), "rank": range(1, 7)})
    gold = pl.DataFrame({"post_id": ["a", "a", "b"], "claim_id": ["v", "z", "u"]})
    values = dict(rumorscope.evaluate(matches, gold=gold).measures.select("measure", "value").rows())
    average = average_precision_score([0, 1, 0, 0, 0, 1], range(6, 0, -1))
    assert values == pytest.approx(
        {"H@1": 0, "H@5": 0.5, "H@10": 0.5, "MRR": 0.25, "MAP": average / 2, "MAP@5": 0.125, "R@5": 0.25}
    )
