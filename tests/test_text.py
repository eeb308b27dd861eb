import pytest

from rumorscope.text import for_model, terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@ann @bob_2 not true https://example.org/a?b=1", "not true URL"),
        ("回复@小王:假的//@老李:桥塌了", "假的"),
        ("转发微博", ""),
        ("> the bridge fell\nno it didn't", "no it didn't"),
        ("write to ann@example.org", "write to ann@example.org"),
        ("据@平安道里 通报", "据@user 通报"),
    ],
)
def test_the_model_reads_a_writers_own_words(text, expected):
    assert for_model(text) == expected


def test_terms_split_hashtags_and_chinese_and_fold_arabic():
    assert terms("#OsterBridge 大桥塌了") == ["oster", "bridge", "大桥", "桥塌", "塌了"]
    assert terms("والحكومةُ أعلنت ٣") == terms("حكومه اعلنت 3")
