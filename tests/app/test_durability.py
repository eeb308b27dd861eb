"""What must not be lost."""

import errno
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import httpx
import polars as pl
import pytest

import rumorscope
from rumorscope import RumorscopeError
from rumorscope.report import folder as report_folder
from rumorscope.workspace import labels
from rumorscope.workspace.database import Workspace


def saved(folder):
    with Workspace(folder) as workspace, workspace.reading() as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return set(labels.log(db).select("reviewer", "post_id").rows())


def test_two_reviewers_beside_a_run_lose_nothing_even_when_the_app_is_killed(serve, folder):
    server, address = serve(folder)
    confirmed = []

    def review(reviewer):
        with (
            httpx.Client(base_url=address, timeout=120, trust_env=False) as client,
            pytest.raises(httpx.TransportError),
        ):
            while True:
                item = client.post("/api/queue", json={"queue": "sample", "reviewer": reviewer}).json()["item"]
                # Once the queue has run out, the saves go on.
                label = {name: (item or {"post_id": "p0100", "claim_id": "water"})[name] for name in labels.ITEM}
                client.post(
                    "/api/labels", json=label | {"stance": "comment", "reviewer": reviewer, "review_mode": "sample"}
                ).raise_for_status()
                confirmed.append((reviewer, label["post_id"]))

    with ThreadPoolExecutor() as reviewers:
        work = [reviewers.submit(review, name) for name in ("ana", "bo")]
        try:
            result = rumorscope.analyze(pl.DataFrame({"id": ["new"], "text": ["The ducks are back."]}), output=folder)
            while len({reviewer for reviewer, _ in confirmed}) < 2 and not any(each.done() for each in work):
                httpx.get(f"{address}/api/status", timeout=120, trust_env=False)
        finally:
            server.kill()
        for each in work:
            each.result()
    assert len(result.posts) == 801
    assert set() < set(confirmed) <= saved(folder)


def test_a_full_disk_gives_a_clear_error_and_the_app_goes_on_once_there_is_space(app, folder, monkeypatch):
    item, connect = app.next("stances"), sqlite3.connect
    app.label(item, "deny")

    def with_no_room(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")  # SQLite then fails as on a full disk, if the file would grow.
        return db

    many = "post_id,stance\n" + "".join(f"{n},deny\n" for n in range(30_000))
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", with_no_room)
        answer = app.post("/api/labels.csv", content=many)
        assert app.get("/").status_code == 200
    assert answer.status_code == 507
    assert "the disk is full" in answer.json()["error"]
    app.label(item, "query", "bo")
    assert saved(folder) == {("ana", item["post_id"]), ("bo", item["post_id"])}


def test_a_report_that_finds_no_space_says_so(folder, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(report_folder, "_fill", fail)
    with pytest.raises(RumorscopeError, match=r"No space left on device.*Free some space"):
        rumorscope.analyze(output=folder)
