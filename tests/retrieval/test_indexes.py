import bm25s
import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from rumorscope.api.analysis import DEMO
from rumorscope.retrieval import lexical, store
from rumorscope.retrieval.dense import DenseIndex
from rumorscope.text import for_search, terms

TEXTS = [text for text in pl.read_csv(DEMO / "posts.csv")["text"].drop_nulls() if terms(text)]
DOCUMENTS, QUERIES = TEXTS[:60], TEXTS[60:80]


def test_bm25_agrees_with_bm25s():
    theirs = bm25s.BM25(k1=lexical.K1, b=lexical.B)
    theirs.index([terms(text) for text in DOCUMENTS], show_progress=False)
    expected = np.array([theirs.get_scores(list(set(terms(query)))) for query in QUERIES])
    ours, candidates = lexical.Bm25(DOCUMENTS), np.tile([7, 3], (len(QUERIES), 1))
    assert ours.scores(QUERIES) == pytest.approx(expected, abs=1e-4)
    assert ours.scores_among(QUERIES, candidates) == pytest.approx(expected[:, [7, 3]], abs=1e-4)


def test_tfidf_agrees_with_scikit_learn():
    theirs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), preprocessor=for_search, sublinear_tf=True)
    vectors, ours = theirs.fit_transform(DOCUMENTS), lexical.CharacterTfidf(DOCUMENTS)
    assert ours.scores(DOCUMENTS) == pytest.approx((vectors @ vectors.T).toarray(), abs=0.01)
    candidates = np.tile([7, 3], (len(QUERIES), 1))
    assert ours.scores_among(QUERIES, candidates) == pytest.approx(ours.scores(QUERIES)[:, [7, 3]], abs=1e-6)


def test_an_index_is_built_once_for_the_same_texts():
    built = []

    def build():
        built.append(1)
        return {"count": np.array(len(built))}

    assert [store.cached("test", texts, build)["count"] for texts in (TEXTS, TEXTS, TEXTS[1:])] == [1, 1, 2]


def test_a_new_text_in_a_large_index_spoils_only_its_own_part():
    texts, built = [f"claim {n}" for n in range(20_000)], []

    def build(part):
        built.extend(part)
        return np.array([[int(text.split()[1])] for text in part])

    store.cached_rows("test", texts, build)
    built.clear()
    rows = store.cached_rows("test", [*texts[:50], "claim -1", *texts[50:]], build)
    assert rows[:, 0].tolist() == [*range(50), -1, *range(50, 20_000)]
    assert "claim -1" in built and len(built) < 5000


@pytest.mark.parametrize("rough", [False, True])
def test_a_likeness_of_meaning_is_the_same_to_the_last_bit_in_any_batch(rough):
    texts = [f"{count} {what} were sold." for count in range(9) for what in ("horses", "boats", "pianos")]
    index = DenseIndex(texts)
    together = index.scores(texts, rough=rough)
    assert (together == np.vstack([index.scores([text], rough=rough) for text in texts])).all()
    assert rough or together.diagonal() == pytest.approx(1, abs=0.002)
