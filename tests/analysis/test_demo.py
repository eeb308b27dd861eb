"""The demo against what its writer meant. No model is trained on it."""

from pathlib import Path

import polars as pl

import rumorscope
from rumorscope.api.analysis import DEMO
from rumorscope.text import for_search

INTENDED = pl.read_csv(Path(__file__).parents[1] / "data/demo_intended.csv").rename({"id": "post_id"})


def test_the_model_mostly_reads_the_demo_as_it_was_meant(demo):
    read = INTENDED.join(demo.stances, "post_id", how="left", suffix="_read")
    on_topic, off_topic = read.drop_nulls("claim_id"), read.filter(stance="unrelated")
    assert on_topic["claim_id"].eq_missing(on_topic["claim_id_read"]).mean() > 0.8
    assert (on_topic["stance"] == on_topic["stance_read"]).mean() > 0.6
    assert off_topic["claim_id_read"].is_not_null().mean() < 0.1


def test_every_reply_is_counted_once(demo):
    per_claim = demo.effectiveness.drop_nulls("claim")
    assert per_claim["replies"].sum() == len(demo.stances.filter(role="reply")) > 400


def test_the_demo_shares_no_text_with_the_written_training_examples(demo):
    written = (Path(__file__).parents[2] / "recipe").glob("*/*.jsonl")
    training = {for_search(text) for path in written for text in pl.read_ndjson(path, infer_schema_length=None)["text"]}
    assert len(training) > 5000
    assert not {for_search(text) for text in demo.posts["text"]} & training - {""}


def test_a_filled_in_sample_corrects_the_intervals():
    given = {"claims": DEMO / "claims.csv"}
    drawn = rumorscope.analyze(DEMO / "posts.csv", **given, sample=250).sample
    assert drawn["stance"].is_null().all()
    labels = drawn.drop("stance").join(INTENDED.select("post_id", "stance"), "post_id")
    result = rumorscope.analyze(DEMO / "posts.csv", **given, labels=labels)
    assert result.all_debunks["labels"][0] == "corrected"
    assert any("Cohen's kappa" in note for note in result.notes)


def test_the_demo_shows_authorities_and_articles(demo, demo_folder):
    assert dict(demo.verdicts.select("claim_id", "verdict").rows())["water"] == "denied"
    assert demo.articles["score"].is_between(1, 5).all()
    assert demo.articles["linking_posts"].sum() == demo.article_links["post_id"].n_unique() > 0
    assert "articles.html#article-1" in (demo_folder / "report.html").read_text("utf-8")
