"""The report in a real browser. Skipped where there is no Chromium on the path."""

import shutil

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import rumorscope

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=CHROMIUM).new_page(), []
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
        yield page
        assert not problems


def test_every_count_leads_to_as_many_posts(demo, demo_folder, page):
    page.goto((demo_folder / "report.html").as_uri())
    counts = page.evaluate("""async () => {
        const posts = await load();
        return [...document.querySelectorAll("td button, .tiles button")].map(button => {
            const asked = {...button.dataset, scope: button.closest("[data-scope]").dataset.scope};
            return [button.textContent, String(posts.filter(post => fits(post, asked)).length)];
        });
    }""")
    assert len(counts) > 80
    assert [shown for shown, _ in counts] == [listed for _, listed in counts]


def test_markup_in_a_post_stays_text(tmp_path, page):
    markup = "</script><img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"
    posts = pl.DataFrame(
        {"id": ['"><b>', "2"], "text": [markup, markup + "!"], "parent_id": [None, '"><b>'], "author": markup}
    )
    claims = pl.DataFrame({"id": "c", "claim": markup, "url": "javascript:alert(1)", "category": markup})
    labels = pl.DataFrame({"post_id": posts["id"], "claim_id": "c", "stance": "deny"})
    rumorscope.analyze(
        posts.with_columns(url=pl.lit("javascript:alert(1)")),
        claims=claims,
        labels=labels,
        output=tmp_path,
        title="safe",
    )
    page.goto((tmp_path / "report.html").as_uri())
    page.click("article button")
    expect(page.locator("dialog article p")).to_have_text(markup + "!")
    assert page.title() == "safe"
    assert page.locator("img, a[href^=javascript]").count() == 0
