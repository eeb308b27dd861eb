import polars as pl
from lxml import html

from rumorscope.articles.profile import profile_of
from rumorscope.articles.scoring import MEANING, score_articles
from rumorscope.report.articles import pieces, render

MARKUP = '</div><script>alert("you")</script><img src=x onerror=alert(1)> {{ 7 * 7 }} &amp;'


def test_every_counted_span_is_highlighted_and_no_text_is_lost(demo_articles):
    scored = score_articles(demo_articles)
    page = html.fromstring(render(scored))
    assert MEANING in page.text_content()
    for row, prose in zip(scored.to_dicts(), page.find_class("prose"), strict=True):
        assert prose.text_content() == row["text"]
        assert len(prose.find_class("subjectivity")) == round(row["subjectivity"] * row["words"])
        assert len(prose.find_class("grammar")) == round(row["grammar"] * row["words"])


def test_overlapping_spans_share_a_piece():
    assert [piece[:2] for piece in pieces(profile_of("So we all know."))] == [
        ("So ", ""),
        ("we", "fallacies subjectivity"),
        (" all know", "fallacies"),
        (".", ""),
    ]


def test_the_users_text_stays_text(demo_articles):
    texts = [demo_articles["text"][0] + MARKUP, MARKUP]
    articles = pl.DataFrame({"id": MARKUP, "text": texts, "title": MARKUP, "url": "javascript:alert(1)"})
    page = html.fromstring(render(score_articles(articles), title=MARKUP))
    assert not page.xpath("//script | //img | //a[starts-with(@href, 'javascript')]")
    assert [prose.text_content() for prose in page.find_class("prose")] == texts
    assert "too short" in page.text_content()
