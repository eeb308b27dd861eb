import random

import harper
import pytest

from rumorscope.articles.cues import LISTS
from rumorscope.articles.grammar import RULES, mistakes_in
from rumorscope.articles.profile import counts_of, indicators, profile_of, with_grammar
from rumorscope.articles.screening import refusal

COOKIES = """We value your privacy. We and our partners use cookies and similar technologies to store and access
information on your device, to measure how the pages are used and to show you personalised advertising. By clicking
Accept all, you agree to this use of your personal data for the purposes that are described below. Some of these are
needed for the site to work, and they cannot be switched off. Others help us to understand what readers like, so that
we can improve what we offer. You can change your preferences or withdraw your consent at any time from the link at the
foot of each page. To learn more about what is collected and how long it is kept, please read our policy."""
FOREIGN = {
    "Spanish": "El agua del grifo no fue envenenada, según el laboratorio que analizó las muestras de la ciudad. " * 9,
    "Dutch": "Het water is niet vergiftigd, en dat was volgens het laboratorium in de stad ook nooit het geval. " * 9,
    "Chinese": "大学实验室检测了二十四份自来水样，各项指标全部合格。" * 20,
    "Arabic": "فحص المختبر عينات من مياه المدينة ووجدها مطابقة للمعايير. " * 20,
}


def found(text, kind):
    return [text[span.start : span.end] for span in profile_of(text).spans if span.kind == kind]


def test_indicators_are_counts_per_word():
    text = "Everyone knows they could of, according to me and you!"
    assert indicators(counts_of(with_grammar([profile_of(text)]))).tolist() == [[0.1, 0.1, 0.3, 0.1]]


def test_the_longest_phrase_counts_once():
    assert found("EVERYONE\nknows. Everyone!", "fallacies") == ["EVERYONE\nknows", "Everyone"]


def test_lookalikes_are_not_pronouns_or_questions():
    assert found("The US, i.e. Iowa (https://example.org/?you), told us we’re fine...", "subjectivity") == [
        "us",
        "we’re",
        "...",
    ]


def test_every_listed_phrase_can_be_found():
    for lists in LISTS.values():
        for kind, phrases in lists.items():
            for phrase in map(str.strip, phrases.split(",")):
                assert found(phrase, kind) == [phrase]


def test_grammar_spans_are_in_characters():
    text = f"🙂 水 {'-' * 50_000} They could of left."
    assert [text[span.start : span.end] for span in mistakes_in(text)] == ["could of"]


def test_drug_names_and_british_spelling_are_not_mistakes():
    assert not mistakes_in("The tumour centre randomised patients to pembrolizumab.")


def test_the_grammar_rules_exist_and_print_nothing(capfd):
    assert set(harper.get_default_lint_config()) >= RULES
    mistakes_in("We are looking forward to begin the trial.")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "too short"),
        ("The water is fine.", "4 of the 100 words"),
        (COOKIES, "cookie"),
        ("Please enable JavaScript in your browser.", "browser notice"),
        ("The doctor said that it was not the water. " * 30, "repeats itself"),
        ("the word " * 10_001, "too many"),
        *((text, "not English") for text in FOREIGN.values()),
    ],
    ids=["empty", "short", "cookies", "browser", "repeated", "book", *FOREIGN],
)
def test_refusals(text, reason):
    assert reason in refusal(profile_of(text))


def test_shuffled_words_are_refused(demo_articles):
    words = demo_articles["text"][1].split()
    random.Random(0).shuffle(words)
    assert "order of sentences" in refusal(profile_of(" ".join(words)))


def test_an_article_may_mention_cookies(demo_articles):
    assert refusal(profile_of(demo_articles["text"][1] + " We use cookies. Subscribe to our newsletter.")) is None
