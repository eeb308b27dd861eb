import polars as pl
import pytest

from rumorscope.errors import RumorscopeError
from rumorscope.schema import CLAIMS
from rumorscope.sources.claims import claims_from_texts, read_claims, verdict_of

RATINGS = {
    "false": [
        "FALSE",
        "Not true",
        "Pants on Fire!",
        "FALSO: o vídeo é antigo",
        "really_false",
        "谣言",
        "زائف",
        "غير صحيح",
    ],
    "true": ["True", "Verdadero", "属实", "صحيح\r"],
    "mixed": ["Half true", "Mostly True", "não_é_bem_assim", "Verdadeiro, mas", "部分属实"],
    None: ["1", "yes", "True?", "Not false", "True: but not here", "It is true that nobody said so", "Satire"],
}


@pytest.mark.parametrize("verdict", RATINGS)
def test_ratings(verdict):
    assert {rating: verdict_of(rating) for rating in RATINGS[verdict]} == dict.fromkeys(RATINGS[verdict], verdict)


def test_spreadsheet(save, caplog):
    claims = read_claims(
        save("Our list\nID;Claim;Rating\n7;Water is bad;Falso\n8;;True\n;Mayor fled;odd\n;Mayor fled;odd\n")
    )
    assert claims.schema == CLAIMS
    assert claims.select("claim", "verdict", "publisher_verdict").rows() == [
        ("Water is bad", "false", "Falso"),
        ("Mayor fled", "unverified", "odd"),
    ]
    assert claims["id"].to_list() == ["7", claims_from_texts(["Mayor fled"])["id"].item()]
    assert all(words in caplog.text for words in ("row 4", "not understood", "1 repeated claim"))


def test_booleans_from_excel(tmp_path):
    pl.DataFrame({"claim": ["a", "b"], "verdict": [False, True]}).write_excel(tmp_path / "claims.xlsx")
    assert read_claims(tmp_path / "claims.xlsx")["verdict"].to_list() == ["false", "true"]


def test_lists(save):
    texts = ['"Water" is bad, they say', "Mayor fled"]
    for path in (save("\r\n\r\n".join(texts), "a.txt", "utf-16"), save(texts, "a.json")):
        assert read_claims(path).equals(claims_from_texts(texts))


def test_different_claims_with_one_id_stay_apart(save):
    assert read_claims(save("id,claim\n1,a\n", "a.csv"), save("id,claim\n1,b\n", "b.csv"))["id"].n_unique() == 2


def test_published_fact_checks(save):
    def review(claim, **rating):
        return {
            "@type": ["ClaimReview"],
            "claimReviewed": claim,
            "reviewRating": rating,
            "url": "https://a.example/?a&copy=1",
        }

    feed = {"dataFeedElement": [{"item": [review(["Salt &amp; water"], ratingValue=5, alternateName="False")]}, {}]}
    graph = {"@graph": [{"@type": "WebPage"}, review("Mayor fled", ratingValue=1, bestRating=5)]}
    google = {
        "claims": [{"text": "Dam broke", "claimReview": [{"title": "It did not", "textualRating": "Misleading"}]}]
    }
    claims = read_claims(*(save(document, f"{n}.json") for n, document in enumerate([feed, graph, google])))
    assert claims.select("claim", "verdict", "title").rows() == [
        ("Salt & water", "false", None),
        ("Mayor fled", "unverified", None),
        ("Dam broke", "mixed", "It did not"),
    ]
    assert claims["url"][0] == "https://a.example/?a&copy=1"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("claim\n", "holds no claims"),
        ("id,text,parent_id\n1,a post,\n", 'no "claim" column'),
        ("{}", 'no "claim" column'),
    ],
)
def test_files_without_claims(save, content, message):
    with pytest.raises(RumorscopeError, match=message):
        read_claims(save(content))


def test_a_blank_claim_is_refused():
    with pytest.raises(RumorscopeError, match="--claim is empty"):
        claims_from_texts([" "])
