"""On an invented dialect, in which "moonshine" denies a claim and the model cannot know it."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix, f1_score

import rumorscope
from rumorscope.api.review import adapt
from rumorscope.models.stance import Reading, stance_model
from rumorscope.schema import DETAILED_METHODS, REPLY_STANCES
from rumorscope.workspace.adaptation import adaptation, macro_f1
from rumorscope.workspace.layer import AdaptedModel, Layer

CLAIM = "The Oster bridge collapsed last night."


class Indifferent:
    name = "indifferent"

    def read(self, pairs, description=""):
        return Reading(np.tile([0.2, 0.1, 0.1, 0.6, 0], (len(pairs), 1)), np.ones((len(pairs), len(DETAILED_METHODS))))


def examples(stances, texts=None, random=False):
    texts = texts or [f"{'moonshine' if stance == 'deny' else 'weather'} {n}" for n, stance in enumerate(stances)]
    return pl.DataFrame(
        {"text": texts, "stance": stances, "claim": CLAIM, "context": "reply_to_rumor", "random": random}
    )


def verdict(table):
    return adaptation(table, Indifferent()).table.row(1, named=True)


def test_macro_f1_is_scikit_learns():
    truth, guess = np.random.default_rng(0).integers(4, size=(2, 200))
    assert macro_f1(confusion_matrix(truth, guess)) == pytest.approx(f1_score(truth, guess, average="macro"))


def test_no_text_is_read_by_weights_that_saw_its_label():
    random = np.random.default_rng(0)
    texts, stances = [f"word{n} common" for n in range(60)], random.integers(4, size=60)
    before = random.dirichlet(np.ones(4), 60)
    read = Layer.fit(texts, before, stances).read(texts, before)
    stances[7] = (stances[7] + 1) % 4
    again = Layer.from_table(Layer.fit(texts, before, stances).table).read(texts, before)
    assert np.array_equal(read[7], again[7])
    assert not np.allclose(read, again)


def test_what_can_be_learnt_is_kept_and_labels_that_could_only_be_memorised_are_not():
    learnt = verdict(examples(["deny", "comment", "comment"] * 20))
    assert learnt["kept"]
    assert learnt["macro_f1_before"] < 0.5 < 0.9 < learnt["macro_f1_after"]
    noise = np.random.default_rng(0).choice(REPLY_STANCES, 200, p=[0.1, 0.05, 0.05, 0.8]).tolist()
    assert not verdict(examples(noise, [f"word{n}" for n in range(200)]))["kept"]


def test_too_few_labels_or_nothing_but_corrections_teach_nothing():
    assert "Too few" in verdict(examples(["deny", "comment"] * 9))["note"]
    assert "corrections" in verdict(examples(["deny"] * 40))["note"]
    assert verdict(examples(["deny"] * 40, random=True))["kept"]


def test_an_adapted_model_does_not_borrow_the_error_rates_of_its_base():
    base, layer = stance_model(), Layer.fit(["a"], np.full((1, 4), 0.25), np.array([1]))
    assert AdaptedModel(base, {"post": layer}).card == base.card
    confusion = AdaptedModel(base, {"reply_to_rumor": layer}).card.confusion
    assert not np.any([confusion["reply_to_rumor"], confusion["reply_to_debunk"]])


def test_adapt_changes_the_next_analysis_until_it_is_forgotten(tmp_path, posts):
    given = examples(["deny", "comment"] * 30).with_columns(post_id=pl.int_range(60).cast(pl.String))
    table = posts(("top", None, CLAIM), *((post, "top", text) for post, text in given.select("post_id", "text").rows()))

    def accuracy(result):
        read = given[48:].join(result.stances, "post_id")
        return (read["stance"] == read["stance_right"]).mean()

    before = rumorscope.analyze(table, claim=CLAIM, labels=given[:48].select("post_id", "stance"), output=tmp_path)
    assert adapt(tmp_path)["kept"].to_list() == [False, True, False]
    after = rumorscope.analyze(output=tmp_path)
    assert accuracy(after) > accuracy(before)
    assert any("adapted to people's labels" in note for note in after.notes)
    adapt(tmp_path, forget=True)
    assert rumorscope.analyze(output=tmp_path).stances.equals(before.stances)
