import numpy as np

from rumorscope.models.static import StaticEncoder

STORIES = [
    ("Garlic water cures the flu.", "大蒜水可以治疗流感", "ماء الثوم يعالج الإنفلونزا"),
    ("The president of the football club has resigned.", "足球俱乐部主席辞职了", "استقالة رئيس نادي كرة القدم"),
    ("A plane crashed into the sea.", "一架飞机坠入大海", "تحطم طائرة في البحر"),
]


def test_a_story_is_nearest_to_itself_in_another_language():
    english, chinese, arabic = (StaticEncoder().encode(texts) for texts in zip(*STORIES, strict=True))
    for vectors in (chinese, arabic):
        assert (vectors @ english.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_a_text_without_words_is_near_to_nothing():
    assert np.linalg.norm(StaticEncoder().encode(["", "flu"]), axis=1).round(4).tolist() == [0, 1]
    assert StaticEncoder().encode([]).shape == (0, StaticEncoder().width)
