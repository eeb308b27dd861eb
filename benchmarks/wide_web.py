"""The web API and the pages, while a reviewer labels and browses, so that the findings are recounted all the while."""

import random
import re
import sys
import time
from collections import defaultdict
from pathlib import Path

import httpx
import numpy as np
import polars as pl
from wide_process import watched

ROUNDS = 40
PAUSE_SECONDS = 0.1
REVIEWER = {"reviewer": "benchmark"}


class Session:
    def __init__(self, client: httpx.Client) -> None:
        self.client, self.times, self.choice = client, defaultdict(list), random.Random(0).choice

    def ask(self, name: str, path: str, body: dict | None = None, /, **query) -> httpx.Response:
        start = time.perf_counter()
        answer = self.client.request("POST" if body else "GET", path, params=query, json=body).raise_for_status()
        self.times[name].append(time.perf_counter() - start)
        return answer

    def check(self, posts: pl.DataFrame) -> None:
        """Before any labelling, since a text in a blind queue cannot be checked. The first call loads the models."""
        for turn in range(ROUNDS + 1):
            self.ask("check a message" if turn else "first check", "/api/check", {"text": self.choice(posts["text"])})

    def review(self, posts: pl.DataFrame) -> None:
        claims = self.client.get("/api/claims").json()
        discussed = [claim["id"] for claim in claims if claim["total"]]
        for _ in range(ROUNDS):
            for queue, mode in (("sample", "sample"), ("stances", "priority")):
                if item := self.ask("next item", "/api/queue", REVIEWER | {"queue": queue}).json()["item"]:
                    label = {"post_id": item["post_id"], "claim_id": item["claim_id"], "review_mode": mode}
                    self.ask(
                        "save a label",
                        "/api/labels",
                        REVIEWER | label | {"stance": self.choice(["comment", "support"])},
                    )
            self._browse(posts.row(self.choice(range(len(posts))), named=True), self.choice(discussed))
            time.sleep(PAUSE_SECONDS)

    def recount(self) -> None:
        """From a change in an idle app until the findings have it."""
        self._catch_up()
        start = time.perf_counter()
        self.ask("undo", "/api/labels/undo", REVIEWER)
        self._catch_up()
        self.times["recount"].append(time.perf_counter() - start)

    def _browse(self, post: dict, claim: str) -> None:
        self.ask("findings", "/api/findings")
        self.ask("table", "/api/table", name="effectiveness")
        self.ask("claims", "/api/claims")
        self.ask("search", "/api/posts", q=post["text"][:2])
        self.ask("filter", "/api/posts", claim_id=claim, stance="deny")
        self.ask("thread", "/api/post", id=post["id"])
        self.ask("progress", "/api/progress")
        self.ask("reviewers", "/api/reviewers")
        self.ask("export labels", "/api/labels.csv")
        for path, query in (("/", {}), ("/claim", {"id": claim}), ("/post", {"id": post["id"]}), ("/review", {})):
            self.ask("pages", path, **query)

    def _catch_up(self) -> None:
        while (status := self.client.get("/api/status").json())["behind"]:
            if status["error"]:
                raise RuntimeError(status["error"])
            time.sleep(PAUSE_SECONDS)


def served(folder: Path, posts: pl.DataFrame) -> dict:
    """Seconds until the first answer, the peak memory, and each request's median, 95th percentile and longest time."""
    start = time.perf_counter()
    with watched([sys.executable, "-m", "rumorscope", "serve", folder, "--port", "0", "--no-browser"]) as (
        app,
        figures,
    ):
        address = next(found[0] for line in app.stderr if (found := re.search(r"http://\S+/", line)))
        with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
            client.get("/api/status").raise_for_status()
            seconds, session = time.perf_counter() - start, Session(client)
            session.check(posts)
            session.review(posts)
            session.recount()
    requests = {name: np.quantile(times, [0.5, 0.95, 1]).round(4).tolist() for name, times in session.times.items()}
    return figures | {"seconds": round(seconds, 3), "requests": requests}
