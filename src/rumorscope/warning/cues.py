"""The word lists of data/words.toml, as patterns."""

import tomllib
from functools import cache
from importlib.resources import files

import polars as pl


@cache
def pattern(name: str) -> str:
    words = tomllib.loads((files(__package__) / "data" / "words.toml").read_text("utf-8"))[name]
    english, chinese, arabic = ("|".join(words[language]) for language in ("en", "zh", "ar"))
    start, end = r"(?-u:\b{start-half})", r"(?-u:\b{end-half})"
    return rf"(?i){start}(?:{english}){end}|{chinese}|(?:^|\P{{Arabic}})[وفبل]?(?:ال)?(?:{arabic})(?:$|\P{{Arabic}})"


def has(name: str) -> pl.Expr:
    """Whether a post's own words hold an entry of the list."""
    return pl.col("words").str.contains(pattern(name))


def is_question() -> pl.Expr:
    return pl.col("words").str.contains("[?？؟]")


def has_words(at_least: int = 1) -> pl.Expr:
    """Besides links and names. In scripts without spaces, each character counts."""
    own = pl.col("words").str.replace_all("URL|@user", "")
    return own.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w--\p{Han}]+") >= at_least


def may_assert() -> pl.Expr:
    """Whether a post has words, and none that deny or ask."""
    return has_words() & ~has("debunking") & ~has("asking") & ~is_question()


def words_a_claim() -> pl.Expr:
    """Stricter, since a claim worded from a denial turns every stance over, and "So sad!" claims nothing."""
    return may_assert() & has_words(3) & ~has("refuting")
