import html
import io
import re

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import cohen_kappa_score

import rumorscope
from rumorscope.api.analysis import DEMO
from rumorscope.schema import REPLY_STANCES


def exported(app):
    return pl.read_csv(io.BytesIO(app.get("/api/labels.csv").content), infer_schema=False)


def test_every_page_opens_and_names_nothing_outside(app):
    claims = [f"/claim?id={claim['id']}" for claim in app.read("claims")]
    pages = ["/", "/claims", "/posts?page=2", "/post?id=p0100", "/review", "/reviewers", "/check", "/docs", *claims]
    for path in pages:
        page = app.get(path).raise_for_status()
        assert all(address.startswith("/") for address in re.findall(r'(?:src|stylesheet" href)="([^"]*)', page.text))
    assert all(path in app.get("/docs").text for path in app.get("/openapi.json").json()["paths"])
    assert all(isinstance(app.read("table", name=name), list) for name in app.read("findings")["tables"])
    assert [app.get(path).status_code for path in ("/post?id=x", "/claim?id=x", "/posts?page=0")] == [404, 404, 422]


@pytest.mark.parametrize("path", ["/", "/claim?id=water"])
def test_every_count_leads_to_as_many_posts(app, path):
    counts, scope = 0, ""
    for found in re.finditer(r'data-filter="([^"]*)"|<button((?: data-\w+="[^"]*")+)>([\d,]+)<', app.get(path).text):
        scope = html.unescape(found[1] or scope)
        if found[2]:
            asked = "".join(
                f"&{name}={value.replace('+', '%2B')}" for name, value in re.findall(r'-(\w+)="(.*?)"', found[2])
            )
            assert app.get(f"/api/posts{scope}{asked}").json()["total"] == int(found[3].replace(",", "")), asked
            counts += 1
    assert counts > 20


def test_search_leads_to_a_post_in_its_thread(app, demo):
    found = app.read("posts", q="WATER tap", role="reply")
    assert 0 < found["total"] == len(found["posts"])
    assert all("tap" in post["text"].lower() + post["author"] for post in found["posts"])
    post = demo.posts.filter(id=found["posts"][0]["post_id"]).row(0, named=True)
    above = [each["post_id"] for each in app.read("post", id=post["id"])["above"]]
    assert (above[0], above[-1]) == (post["thread_id"], post["parent_id"])


def test_a_blind_item_shows_its_guess_nowhere_until_it_is_labelled(app):
    item = app.next("sample")
    post, parent = item["post_id"], app.read("post", id=item["post_id"])["above"][-1]["post_id"]

    def readings():
        lists = (
            app.read("posts", q=post)["posts"],
            app.read("post", id=post)["readings"],
            app.read("post", id=parent)["answers"],
        )
        return {each["stance"] for posts in lists for each in posts if each["post_id"] == post}

    assert not {"guess", "stance", "method", "context", "sampling_probability"} & item.keys()
    assert readings() == {None}
    assert [app.read("posts", q=post, stance=stance)["total"] for stance in REPLY_STANCES] == [0] * 4
    assert app.post("/api/check", json={"text": item["text"]}).status_code == 400
    assert "guess" not in app.next("stances", "bo", again=[post, item["claim_id"]])
    assert app.get("/api/table?name=stances").status_code == 404
    app.label(item, "query", mode="sample")
    assert readings() < set(REPLY_STANCES)


def test_the_sample_narrows_the_interval_and_its_export_gives_the_same_figures(app, intended):
    before = app.read("progress")["intervals"][0]
    for _ in range(150):
        item = app.next("sample")
        app.label(item, intended[item["post_id"]], mode="sample")
    assert app.read("status")["behind"]
    assert exported(app)["sampling_probability"].count() > 130
    app.live.catch_up()
    progress = app.read("progress")
    after = progress["intervals"][0]
    assert (before["labels"], after["labels"], app.read("status")["behind"]) == ("model", "corrected", False)
    assert after["di_high"] - after["di_low"] < (before["di_high"] - before["di_low"]) / 1.5
    assert [point["checked"] for point in progress["narrowing"]] == [0, after["checked_replies"]]
    content, table, ours = app.get("/api/labels.csv").content, exported(app), app.live.view.result
    assert app.post("/api/labels.csv", content=content).json() == {
        "new": 0,
        "known": 150,
        "blank": 0,
        "unknown_posts": 0,
    }
    folder = app.live.workspace.folder
    with app.live.workspace.changing() as db:
        db.execute("DELETE FROM labels")
    # Without the app's own column, the recorded probabilities are all that there is to go by.
    theirs = rumorscope.analyze(labels=table.drop("review_mode"), output=folder)
    assert_frame_equal(theirs.effectiveness, ours.effectiveness)


def test_the_other_queues_mend_the_counts_but_correct_no_interval(app):
    match, stance, method = app.next("matches"), app.next("stances", "bo"), app.next("methods", "cy")
    assert stance["guess"]["probability"] < 0.95
    app.label(match, "unrelated")
    app.label(stance, "query", "bo")
    app.label(method, None, "cy", method="further_checking")
    app.live.catch_up()
    read = app.live.view.reading
    assert read(match["post_id"], match["claim_id"]) is None
    assert read(stance["post_id"], stance["claim_id"])["stance"] == "query"
    assert read(method["post_id"], method["claim_id"])["method"] == "further_checking"
    assert exported(app)["sampling_probability"].to_list() == [None] * 3
    assert app.read("progress")["intervals"][0]["checked_replies"] == 0


def test_reviewers_get_different_items_and_may_skip_and_undo(app):
    first, second = app.next("sample"), app.next("sample", "bo")
    third = app.next("sample", skip=[first["post_id"], first["claim_id"]])
    assert len({item["post_id"] for item in (first, second, third)}) == 3
    assert app.next("sample", "cy") == first
    app.label(third, "deny", mode="sample")
    assert app.next("sample") != third
    assert app.write("labels/undo", reviewer="ana")["post_id"] == third["post_id"]
    assert (app.next("sample"), len(exported(app))) == (third, 0)
    assert app.post("/api/labels/undo", json={"reviewer": "ana"}).status_code == 404


def test_second_opinions_give_kappa_and_disagreements_are_settled(app):
    first, second = {}, {}
    for turn in range(12):
        item = app.next("sample")
        app.label(item, first.setdefault(item["post_id"], REPLY_STANCES[turn % 3]), mode="sample")
    while item := app.next("second", "bo"):
        assert app.read("post", id=item["post_id"])["labels"] == []
        second[item["post_id"]] = first[item["post_id"]] if len(second) > 1 else "comment"
        app.label(item, second[item["post_id"]], "bo", "second")
    team = app.read("reviewers")
    assert team["kappas"][0]["kappa"] == pytest.approx(
        cohen_kappa_score(list(first.values()), [*map(second.get, first)])
    )
    disputed = team["disagreements"][0]
    assert (team["total"], disputed["tied"]) == (2, True)
    app.label(disputed, "comment", "ana", "settled")
    assert (app.read("reviewers")["total"], app.read("reviewers")["kappas"]) == (1, team["kappas"])
    assert "Settle it" in app.get("/reviewers").text
    app.live.catch_up()
    read = app.live.view.reading(disputed["post_id"], disputed["claim_id"])
    assert (read["stance"], read["labelled_by"]) == ("comment", "person")


def test_no_exported_cell_is_a_formula_and_a_bad_import_adds_nothing(app):
    app.label(app.next("stances"), "deny", "=1+1")
    content = app.get("/api/labels.csv").content
    assert exported(app)["reviewer"].to_list() == ["'=1+1"]
    assert app.post("/api/labels.csv", content=content).json()["known"] == 1
    for bad in (b"post_id,stance\np0100,deny\np0101,maybe\n", b"post_id,claim_id\np0100,moon\n", b"", b"\x00\xff\xfe"):
        assert app.post("/api/labels.csv", content=bad).status_code == 400
    assert len(exported(app)) == 1


@pytest.mark.parametrize(
    ("change", "status"),
    [({"post_id": "x"}, 404), ({"claim_id": "x"}, 404), ({"method": "person"}, 400), ({"reviewer": " "}, 422)],
)
def test_a_bad_label_is_refused_with_a_reason(app, change, status):
    label = {"post_id": "p0100", "claim_id": "water", "stance": "support", "reviewer": "ana"}
    answer = app.post("/api/labels", json=label | change)
    assert (answer.status_code, bool(answer.json()["error"]), len(exported(app))) == (status, True, 0)


def test_a_claim_edited_in_the_app_outlives_the_same_catalogue(app, folder):
    app.write("claims", "PATCH", id="water", verdict="true")
    app.write("claims", "PATCH", id="ferry", removed=True)
    result = rumorscope.analyze(claims=DEMO / "claims.csv", output=folder)
    assert dict(result.claims.select("id", "verdict").rows()) == {
        "water": "true",
        "mayor": "false",
        "dam": "unverified",
    }
    app.live.catch_up()
    assert "This claim is true." in app.get("/claim?id=water").text
    assert "Bring it back" in app.get("/claim?id=ferry").text


def test_a_narrative_becomes_a_claim(opened, tmp_path):
    texts = [
        f"{story}{'!' * n}"
        for story in ("A wolf escaped from the Velden zoo", "Velden is banning bicycles")
        for n in range(1, 6)
    ]
    rumorscope.analyze(pl.DataFrame({"text": texts}), output=tmp_path)
    with opened(tmp_path) as app:
        wolf, bicycles = sorted(app.read("table", name="narratives"), key=lambda story: story["text"])
        app.write("claims", "PATCH", id=wolf["id"], verdict="false")
        app.live.catch_up()
        assert [(claim["id"], claim["total"]) for claim in app.read("claims")] == [(wolf["id"], 5)]
        assert app.read("posts", narrative_id=bicycles["id"])["total"] == 5
        made = app.write("claims", narrative_id=bicycles["id"])
        app.live.catch_up()
        assert app.read("posts", claim_id=made["id"])["total"] == 5
        assert app.post("/api/claims", json={"claim": bicycles["claim"]}).status_code == 400


def test_a_pasted_message_gets_its_claim_its_stance_and_the_authorities_word(app):
    match = app.write("check", text="Marenport Water's tap water was poisoned by a chemical leak, don't drink it!")[
        "matches"
    ][0]
    assert (match["claim_id"], match["stance"], match["authorities"]["verdict"]) == ("water", "support", "denied")
    assert app.write("check", text="Any tips for baking sourdough?") == {"matches": []}
