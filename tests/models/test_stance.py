import json
import shutil

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rumorscope
from rumorscope import RumorscopeError
from rumorscope.api.analysis import DEMO
from rumorscope.models import weights
from rumorscope.models.languages import languages
from rumorscope.models.stance import stance_model
from rumorscope.schema import STANCES

CLAIM = "The Oster bridge collapsed last night."


def stances(*texts, context="post", claim=CLAIM):
    return rumorscope.stance(pl.DataFrame({"claim": claim, "text": texts, "context": context}))


def test_plain_cases_in_three_languages():
    expected = {
        "OMG the Oster bridge collapsed last night": "support",
        "Reports that the Oster bridge collapsed are false.": "deny",
        "Is it true that the Oster bridge collapsed?": "query",
        "I had pancakes for breakfast.": "unrelated",
        "网传奥斯特大桥昨晚倒塌，经核实系谣言。": "deny",
        "لا صحة لما يتم تداوله عن انهيار جسر أوستر الليلة الماضية": "deny",
    }
    assert stances(*expected)["stance"].to_list() == list(expected.values())


def test_accepting_a_debunk_denies_the_claim_without_being_a_debunk():
    assert stances("thanks for clearing that up", context="reply_to_debunk").select("stance", "method").row(0) == (
        "deny",
        None,
    )


def test_a_result_does_not_depend_on_the_rest_of_the_batch():
    pairs = [(CLAIM, text, "reply_to_rumor") for text in pl.read_csv(DEMO / "posts.csv")["text"].drop_nulls()[:150]]
    together = stance_model().read(pairs).stances
    alone = np.vstack([stance_model().read([pair]).stances for pair in pairs[::10]])
    assert np.array_equal(together[::10], alone)


def test_a_long_text_is_read_to_its_end():
    filler = "The market opened early and the stalls sold apples, pears and cheese to a cheerful crowd. " * 40
    assert (
        stances(filler + "Police say reports that the Oster bridge collapsed last night are false.")["stance"][0]
        == "deny"
    )


def test_rows_and_columns_come_back_in_order():
    pairs = pd.DataFrame({"n": [3, 1, 2], "claim": CLAIM, "text": [CLAIM, None, CLAIM], "stance": ["a", "b", "c"]})
    result = rumorscope.stance(pairs)
    assert result.select("n", "input_stance", "stance").rows() == [
        (3, "a", "support"),
        (1, "b", "unrelated"),
        (2, "c", "support"),
    ]
    assert result.select(pl.sum_horizontal(f"p_{stance}" for stance in STANCES)).to_series().to_list() == pytest.approx(
        [1] * 3, abs=1e-5
    )


def test_a_reply_is_never_unrelated():
    result = stances("I had pancakes for breakfast.", "", context="reply_to_rumor")
    assert result.select("stance", "p_unrelated").rows() == [("comment", 0)] * 2


def test_unusable_models_are_refused_clearly(tmp_path):
    with pytest.raises(RumorscopeError, match="no model at"):
        stance_model(tmp_path)
    shutil.copytree(weights.locate("fast"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "weights.safetensors").write_bytes(b"half")
    with pytest.raises(RumorscopeError, match="damaged"):
        stance_model(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format": weights.FORMAT + 1}))
    with pytest.raises(RumorscopeError, match="newer rumorscope"):
        stance_model(tmp_path)


def test_languages_are_told_apart():
    texts = {
        "They say that the bridge is closed": "en",
        "听说大桥封了": "zh",
        "يقولون إن الجسر مغلق": "ar",
        "Dicen que el puente está cerrado desde ayer por la noche": "other",
        "橋が閉鎖されたそうです": "other",
        "lol": None,
    }
    assert languages(list(texts)).to_list() == list(texts.values())


def test_accurate_tells_a_claim_from_its_twin_and_reads_a_pair_alike_in_any_batch():
    claim, texts = (
        "The Oster bridge collapsed last night.",
        ["昨晚奥斯特大桥塌了", "The Oster bridge did not collapse."],
    )
    pairs = pl.DataFrame({"claim": claim, "text": [*texts, "The Linden tunnel collapsed last night."]})
    result = rumorscope.stance(pairs, model="accurate")
    assert result["stance"].to_list() == ["support", "deny", "unrelated"]
    twice = pl.concat([pairs, pairs.with_columns(pl.col("text").str.replace("Linden", "Marble"))])
    assert rumorscope.stance(twice, model="accurate").head(3).equals(result)


def test_the_cascade_asks_both_of_a_post_and_leaves_a_plain_acceptance_to_fast():
    pairs = [(CLAIM, "Is this really true?", "post"), (CLAIM, "Thanks for clearing that up.", "reply_to_debunk")]
    fast, accurate, both = (stance_model(name).read(pairs).stances for name in ("fast", "accurate", "cascade"))
    mean = (fast[0] * accurate[0]) ** 0.5
    assert both[0] == pytest.approx(mean / mean.sum())
    assert both[1].tolist() == fast[1].tolist()
