import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from rumorscope.api.analysis import DEMO
from rumorscope.articles.links import linking_posts
from rumorscope.articles.profile import COUNTED
from rumorscope.articles.rated import rated_from
from rumorscope.articles.regression import FAULTS
from rumorscope.articles.scorer import DEFAULT, METHODS, SHIPPED, Scorer, load, save
from rumorscope.articles.scoring import MEANING, SCORES, score_articles
from rumorscope.articles.sensitivity import sensitivity
from rumorscope.errors import RumorscopeError
from rumorscope.sources.output import write_table


def test_the_demo_articles_come_out_in_order_of_care(demo_articles):
    scores = dict(score_articles(demo_articles).select("id", "score").rows())
    assert (
        scores["harbour-check.html"] > scores["tap-results.html"] > max(scores["courier.html"], scores["wake-up.html"])
    )


@pytest.mark.parametrize("method", METHODS)
def test_every_shipped_method_fills_the_table(demo_articles, method):
    scored = score_articles(demo_articles, method=method)
    assert scored.columns == [*demo_articles.columns, *SCORES]
    for row in scored.to_dicts():
        assert 1 <= row["score_low"] <= row["score"] <= row["score_high"] <= 5
        assert len(row["nearest"]) == 3
        assert row["note"].startswith(MEANING)
        assert ("guessing" in row["note"]) == (method != DEFAULT)
        assert ("scored before" in row["note"]) == method.startswith("dynamic")


@pytest.mark.parametrize("method", [DEFAULT, "static"])
def test_a_score_does_not_depend_on_the_batch(demo_articles, method):
    alone = pl.concat(score_articles(row, method=method) for row in demo_articles.iter_slices(1))
    assert alone.equals(score_articles(demo_articles, method=method))


@pytest.mark.parametrize("method", [DEFAULT, "dynamic"])
def test_a_refused_text_keeps_its_row(demo_articles, method, caplog):
    texts = pl.DataFrame({"text": ["Too short.", demo_articles["text"][0], None]})
    assert score_articles(texts, method=method)["score"].is_null().to_list() == [True, False, True]
    assert "no score: 2 of 3" in caplog.text
    assert score_articles(texts.head(1), method=method)["note"][0].startswith("No score")
    assert score_articles(texts.clear(), method=method).is_empty()


def test_the_shipped_model_warns_outside_health_news(demo_articles):
    text = demo_articles["text"][0].replace("health", "trust").replace("symptoms", "doubts").replace("doctor", "clerk")
    assert "not read like health news" in score_articles(pl.DataFrame({"text": [text]}))["note"][0]


def test_an_article_unlike_any_rated_one_is_called_out(demo_articles):
    notes = dict(score_articles(demo_articles).select("id", "note").rows())
    assert "so high a rate for grammar or fallacies" in notes["wake-up.html"]
    assert notes["tap-results.html"] == MEANING


def test_the_shipped_model_is_small_and_rewards_no_fault():
    assert SHIPPED.stat().st_size < 3_000_000
    assert all(load(DEFAULT).model.count_weights[COUNTED.index(fault)] <= 0 for fault in FAULTS)


def test_scoring_does_not_wait_for_scikit_learn():
    script = "import sys, rumorscope.articles.scoring, rumorscope.report.articles; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("method", [DEFAULT, "static", "static-square", "dynamic", "kmeans"])
def test_a_method_learns_from_the_users_ratings(invented, method):
    scored = score_articles(invented(15, 1), method=method, rated=invented(40, 0))
    assert (scored["score"] - scored["rating"]).abs().mean() < 0.5
    assert scored["nearest"][4][0]["rating"] == 5
    assert not scored["note"].str.contains("guessing|health news").any()


def test_ratings_that_mean_nothing_are_called_out(invented):
    shuffled = invented(40, 0).with_columns(rating=np.random.default_rng(0).integers(1, 6, 40))
    scored = score_articles(shuffled.head(1), rated=shuffled)
    assert "guessing" in scored["note"][0]
    assert "fitted on this very article" in scored["note"][0]
    assert scored["score_high"][0] - scored["score_low"][0] > 2


def test_unusable_and_repeated_rated_articles_are_counted(invented, caplog):
    table = invented(30, 0)
    first = table.head(1)
    odd = [first.with_columns(rating=0.0), first.with_columns(rating=None), first.with_columns(text=pl.lit("Short."))]
    rated, _ = rated_from(pl.concat([table, *odd], how="vertical_relaxed"))
    assert (len(rated.names), rated.ratings.min()) == (30, 1)
    assert all(words in caplog.text for words in ("having no rating", "too short", "averaged"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop("rating"), "no ratings"),
        (lambda table: table.with_columns(pl.col("rating") * 2), "rating of a2 is 6"),
        (lambda table: table.with_columns(rating=3), "same score"),
        (lambda table: table.head(29), "Only 29"),
    ],
)
def test_bad_rated_articles(invented, change, message):
    with pytest.raises(RumorscopeError, match=message):
        score_articles(invented(1, 1), rated=change(invented(30, 0)))


def test_unknown_methods(demo_articles):
    with pytest.raises(RumorscopeError, match="Choose one of regression"):
        score_articles(demo_articles, method="best")
    with pytest.raises(RumorscopeError, match="paper's methods"):
        sensitivity(method=DEFAULT)


def test_a_saved_model_scores_as_the_fitted_one(invented, tmp_path):
    rated, profiles = rated_from(invented(30, 0))
    save(rated, profiles, tmp_path / "model.json")
    for method in (DEFAULT, "static"):
        fitted = Scorer.fit(rated, profiles, method).scores(profiles)
        assert load(method, tmp_path / "model.json").scores(profiles) == pytest.approx(fitted, abs=0.011)


def test_sensitivity_is_a_ratio_of_relative_changes(invented):
    table = sensitivity(rated=invented(40, 0).with_columns(pl.col("rating") * 0.9))
    usual, wide = table.filter(value=0.2).row(0, named=True), table.filter(value=0.5, parameter="neighbour_share")
    assert usual["sensitivity"] is None
    assert wide["sensitivity"][0] == pytest.approx((wide["error"][0] / usual["error"] - 1) / 1.5, abs=0.01)
    assert wide["sensitivity"][0] > 0


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_the_table_can_be_written(demo_articles, tmp_path, suffix):
    articles = pl.concat([demo_articles, pl.DataFrame({"text": ["Short."]})], how="diagonal")
    write_table(score_articles(articles), tmp_path / f"scores.{suffix}")


def test_posts_are_tied_to_the_articles_that_they_link_to():
    articles = pl.DataFrame({"id": ["a", "b"], "url": ["https://news.example.org/story?id=1", None]})
    texts = {
        "same": "See (http://www.News.example.org/story/?utm_source=x&id=1#top).",
        "archived": "https://web.archive.org/web/2031/https://news.example.org:443/story?id=1，看",
        "twice": "https://news.example.org/story?id=1 https://news.example.org/story?id=1",
        "other": "https://news.example.org/story?id=12",
        "none": None,
    }
    posts = pl.DataFrame({"id": list(texts), "text": list(texts.values())})
    assert linking_posts(articles, posts).rows() == [("a", "same"), ("a", "archived"), ("a", "twice")]
    assert linking_posts(articles.tail(1), posts.tail(1)).is_empty()


def test_the_demo_posts_link_to_the_demo_articles(demo_articles):
    assert linking_posts(demo_articles, pl.read_csv(DEMO / "posts.csv"))["article_id"].n_unique() == 3
