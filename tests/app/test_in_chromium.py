"""The main flows in a real browser, against the command itself. Skipped where there is no Chromium on the path."""

import shutil

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import rumorscope

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
MARKUP = "</textarea></script><img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>{{7*7}}"
PATIENCE = 60_000


@pytest.fixture
def page():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        page, problems = playwright.chromium.launch(executable_path=CHROMIUM).new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or problems.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
        assert not problems


def sign(page, name):
    page.fill("#reviewer", name)
    page.press("#reviewer", "Enter")


def shown(page):
    page.wait_for_selector("#queue[aria-busy=false] #item:not([hidden])")
    return page.get_attribute("#item", "data-post")


def test_a_days_work(serve, folder, page, intended, tmp_path):
    address = serve(folder)[1]
    page.goto(f"{address}/review")
    sign(page, "ana")
    first = shown(page)
    expect(page.locator("#guess")).to_be_hidden()
    page.keyboard.press("q")
    assert shown(page) != first
    page.keyboard.press("z")
    assert shown(page) == first
    for _ in range(32):
        page.keyboard.press(intended[shown(page)][0])
    expect(page.locator("tr.sum")).to_have_attribute("data-labels", "corrected")

    page.click("text=Second opinion")
    expect(page.locator("#empty")).to_contain_text("Nothing is left")
    sign(page, "bo")
    page.keyboard.press("q" if intended[shown(page)] != "query" else "c")
    expect(page.locator("#saved")).to_contain_text("Saved")
    page.click("nav >> text=Reviewers")
    page.select_option("[name=stance]", "deny")
    page.click("text=Settle it")
    expect(page.locator("h2").last).to_have_text("0 disagreements to settle")
    with page.expect_download() as download:
        page.click("text=Export the labels")
    labels = pl.read_csv(download.value.path())
    assert len(labels) == 34
    labels.head(5).with_columns(reviewer=pl.lit("cy")).write_csv(tmp_path / "more.csv")
    page.set_input_files("[type=file]", tmp_path / "more.csv")
    page.click("button:text('Import')")
    expect(page.locator("#people")).to_contain_text("cy")

    page.click("nav >> text=Findings")
    page.click("tbody button >> nth=0")
    page.click("article a:has-text('thread') >> nth=0")
    page.select_option("[name=stance]", "query")
    page.click("text=Correct it")
    expect(page.locator("#live")).to_contain_text("query, by a person's label")
    page.click("#live a >> nth=0")
    page.click("text=Edit the wording")
    page.select_option("[name=verdict]", "true")
    page.click("button:text('Save')")
    expect(page.locator("#live")).to_contain_text("This claim is true.")

    page.click("nav >> text=Check a message")
    page.fill("textarea", "Mayor Odile Tavrin fled Marenport on a private jet!")
    page.click("button:text('Check')")
    expect(page.locator("#checked")).to_contain_text("The authorities")


def test_markup_stays_text_on_every_page(serve, tmp_path, page):
    ids, url = ['"><b>', "2&id=3#", "3"], "javascript:alert(1)"
    texts = [MARKUP, MARKUP + "!", "A wolf escaped from the zoo this morning " + MARKUP[:50]]
    posts = pl.DataFrame({"id": ids, "text": texts, "parent_id": [None, ids[0], None], "author": MARKUP, "url": url})
    claims = pl.DataFrame({"id": "<i>", "claim": MARKUP, "url": url, "category": MARKUP})
    labels = pl.DataFrame(
        {
            "post_id": ids[:1] * 3,
            "claim_id": "<i>",
            "stance": ["deny", "deny", "query"],
            "reviewer": ["<b>", "<img>", MARKUP],
        }
    )
    rumorscope.analyze(posts, claims=claims, labels=labels, title=MARKUP, output=tmp_path)

    def is_text():
        expect(page.locator("main")).to_contain_text(MARKUP)
        return page.title() != "run" and page.locator("img, main script, a[href^=javascript]").count() == 0

    page.goto(serve(tmp_path)[1])
    assert is_text()
    for link in ("nav >> text=Claims", "main a", "nav >> text=Reviewers", "nav >> text=Posts", "text=thread, 1 below"):
        page.click(link)
        assert is_text()
    page.click("article a")
    expect(page.locator(".words")).to_have_text(MARKUP + "!")
    page.click("nav >> text='Review'")
    sign(page, MARKUP[:60])
    assert shown(page) == ids[1]
    assert is_text()
    page.click("nav >> text=Check a message")
    page.fill("textarea", MARKUP + " Really.")
    page.click("button:text('Check')")
    assert is_text()
