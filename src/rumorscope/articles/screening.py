"""Which texts get no score, and why."""

import re
from itertools import pairwise

from rumorscope.articles.cues import LISTS
from rumorscope.articles.profile import Profile

FEWEST_WORDS, MOST_WORDS = 100, 20_000
# Each bound lies beyond all of FakeHealth's stories and press releases.
LEAST_ENGLISH, NOTICE_CUES, NOTICE_PRONOUNS, LEAST_VARIETY = 0.15, 0.04, 0.03, 0.5
MOST_OTHER_SCRIPT, MOST_JUMBLED = 0.1, 0.15
_FUNCTION_WORDS = frozenset(map(str.strip, LISTS["screening"]["english"].split(",")))
_LETTER = re.compile(r"[^\W\d_]")
_NOT_LATIN = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f\u1e00-\u1eff]")
_LANGUAGE = "No score: the text is not English prose, the only kind that the model was measured on."


def refusal(profile: Profile) -> str | None:
    words, forms = profile.counts["words"], profile.forms
    # This comes first because a script without spaces has few "words" however long the text is.
    if len(_NOT_LATIN.findall(profile.text)) > MOST_OTHER_SCRIPT * len(_LETTER.findall(profile.text)):
        return _LANGUAGE
    if profile.rate("notice") >= NOTICE_CUES and profile.rate("reader") >= NOTICE_PRONOUNS:
        return "No score: this reads like a cookie, paywall or browser notice. Save the page with the article showing."
    if words < FEWEST_WORDS:
        return f"No score: the text is too short, with {words} of the {FEWEST_WORDS} words that a score needs."
    if words > MOST_WORDS:
        return f"No score: {words:,} words are too many for one article. Give each article by itself."
    if profile.rate("english") < LEAST_ENGLISH:
        return _LANGUAGE
    if len(set(zip(forms, forms[1:], forms[2:], strict=False))) < LEAST_VARIETY * len(forms):
        return "No score: most of the text repeats itself."
    if _is_jumbled(forms):
        return "No score: the words are not in the order of sentences."
    return None


def _is_jumbled(forms: list[str]) -> bool:
    """In prose, "the" is hardly ever followed by another function word."""
    after_the = [second in _FUNCTION_WORDS for first, second in pairwise(forms) if first == "the"]
    return sum(after_the) > max(MOST_JUMBLED * len(after_the), 3)
