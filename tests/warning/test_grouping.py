"""The grouping, on texts and vectors whose stories are known."""

import numpy as np
import polars as pl
import pytest

from rumorscope.models.encoder import unit
from rumorscope.warning import grouping
from rumorscope.warning.cues import has


def mix(seed, stories=12, count=600):
    dice = np.random.default_rng(seed)
    truth, centres = dice.integers(stories, size=count), dice.normal(size=(stories, 64))
    words = [["".join(dice.choice(list("bdfgklmnprstaeiou"), 7)) for _ in range(8)] for _ in range(stories)]
    texts = [" ".join(dice.choice(words[story], 6, replace=False)) for story in truth]
    return texts, unit(centres[truth] + 0.7 * dice.normal(size=(count, 64))).astype(np.float32), truth


@pytest.mark.parametrize("seed", range(3))
def test_stories_are_recovered_and_later_texts_never_part_earlier_ones(seed):
    texts, vectors, truth = mix(seed)
    names, early = grouping.grouped(texts, vectors), grouping.grouped(texts[:300], vectors[:300])
    assert len(set(names)) == len(set(zip(names, truth, strict=True))) == 12
    assert (names[:300] == names[early]).all()


def test_a_full_table_closes_single_texts_and_keeps_running_stories(monkeypatch):
    monkeypatch.setattr(grouping, "OPEN_STORIES", 16)
    running, single = mix(0, 3, 100), mix(1, 1000, 100)
    texts = [text for pair in zip(running[0], single[0], strict=True) for text in pair]
    names = grouping.grouped(texts, np.stack([running[1], single[1]], axis=1).reshape(200, -1))
    assert len(set(names[::2])) == 3
    assert not set(names[::2]) & set(names[1::2])


def test_debunking_words_are_found_in_three_languages_and_not_inside_others():
    said = {
        "A HOAX!": True,
        "it isn’t true": True,
        "这是谣言": True,
        "هذه والشائعة": True,
        "Fakenham": False,
        "نفيسة": False,
    }
    assert pl.DataFrame({"words": list(said)}).select(has("debunking"))["words"].to_list() == list(said.values())
