"""A rough guess at a text's language, among those that the models were measured on."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from rumorscope.text import URL

OTHER = "other"
LONG_ENOUGH = 10
ENGLISH_SHARE = 0.15
# Persian and Urdu are told from Arabic by their own letters, and Japanese from Chinese by its kana.
OTHER_SCRIPT = r"[\p{L}--[\p{Latin}\p{Han}\p{Arabic}\p{Common}]]|[کیٹڈڑںے]"
# English stop words that are as common in other languages.
SHARED = {"a", "de", "no", "me", "do", "as", "an", "in", "on", "so", "un", "con", "am", "i", "also", "he", "re", "via"}


def languages(texts: Sequence[str] | pl.Series) -> pl.Series:
    """en, zh, ar or other; null where the text is too short to tell."""
    text = pl.Series(texts, dtype=pl.String).str.replace_all(URL.pattern + r"|@\w+", " ").str.to_lowercase()
    words = text.str.extract_all(r"\p{Latin}+")
    latin, english = words.list.len(), words.list.eval(pl.element().is_in(list(ENGLISH_STOP_WORDS - SHARED))).list.sum()
    foreign = text.str.count_matches(OTHER_SCRIPT)
    guesses = [
        ((foreign >= 3) & (10 * foreign > text.str.count_matches(r"\p{L}")), OTHER),
        (text.str.count_matches(r"\p{Han}{1,2}") > latin, "zh"),
        (text.str.count_matches(r"\p{Arabic}+") > latin, "ar"),
        (english > ENGLISH_SHARE * latin, "en"),
        ((english == 0) & (latin >= LONG_ENOUGH), OTHER),
    ]
    return pl.select(language=pl.coalesce(pl.when(fits).then(pl.lit(name)) for fits, name in guesses)).to_series()


def differ(ones: pl.Series, others: pl.Series) -> np.ndarray:
    """Whether two languages surely differ. A text too short to tell is still neither Chinese nor Arabic."""
    by_script = ones.fill_null(others).is_in(["zh", "ar"]).fill_null(False)
    return (ones != others).fill_null(by_script).to_numpy()
