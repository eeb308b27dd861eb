"""A workspace of 100,000 CED posts, on an otherwise idle machine: a rerun with 1% more, and the review app's latency.

python benchmarks/workspace.py DATA FOLDER rerun      fills FOLDER
python benchmarks/workspace.py DATA FOLDER latency    serves it, and adds labels to it
"""

import json
import random
import re
import resource
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import httpx
import numpy as np
import polars as pl

POSTS = 100_000
ROUNDS = 100
PAUSE_SECONDS = 0.3
COMMAND = [sys.executable, "-m", "rumorscope"]


def ced(data: Path) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rumours that have a worded claim, with their commented reposts as replies."""
    labels = pl.read_csv(Path(__file__).parents[1] / "recipe/labels/ced.csv").filter(pl.col("context") != "post")
    rows, claims = [], set()
    for thread, claim in labels.unique("thread", keep="first", maintain_order=True).select("thread", "claim").rows():
        source, reposts = (
            json.loads(next(data.glob(f"ced/CED_Dataset/{folder}/{thread}.json")).read_bytes())
            for folder in ("original-microblog", "*-repost")
        )
        rows += [(thread, None, source["text"])]
        rows += [(repost["mid"], repost["parent"] or thread, repost["text"]) for repost in reposts if repost["text"]]
        claims.add(claim)
        if len(rows) >= 1.01 * POSTS:
            break
    return pl.DataFrame(rows, ["id", "parent_id", "text"], orient="row"), pl.DataFrame({"claim": sorted(claims)})


def rerun(data: Path, folder: Path) -> None:
    """The later 1% are replies all over the threads, as a day's new ones would be."""
    posts, claims = ced(data)
    unanswered = posts.filter(pl.col("parent_id").is_not_null(), ~pl.col("id").is_in(pl.col("parent_id").implode()))
    later = unanswered.sample(POSTS // 100, seed=0)
    tables = {"first": posts.join(later, "id", how="anti").head(POSTS), "later": later, "claims": claims}
    folder.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(folder / "results", ignore_errors=True)
    for name, table in tables.items():
        table.write_csv(folder / f"{name}.csv")
    seconds = []
    for name in ("first", "later"):
        start, used = time.perf_counter(), _processor_seconds()
        arguments = ["analyze", folder / f"{name}.csv", "--claims", folder / "claims.csv", "-o", folder / "results"]
        subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
        print(f"{name}: {len(tables[name]):,} posts, {seconds[-1]:.1f} s ({_processor_seconds() - used:.1f} s of CPU)")
    size = (folder / "results/workspace.sqlite").stat().st_size / 1e6
    print(f"the rerun took {seconds[1] / seconds[0]:.1%} of the first run's time; the workspace is {size:.0f} MB")


def latency(_: Path, folder: Path) -> None:
    """A reviewer labels and browses without a break, so the findings are being recounted all the while."""
    command = [*COMMAND, "serve", folder / "results", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+/", line)))
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                times = _session(client, pl.read_csv(folder / "first.csv", infer_schema=False))
        finally:
            server.terminate()
    for name, seconds in (times | {"all": np.concatenate(list(times.values()))}).items():
        median, high, most = 1000 * np.quantile(seconds, [0.5, 0.95, 1])
        print(f"{name:16} {len(seconds):5} requests: median {median:.0f} ms, 95% under {high:.0f}, longest {most:.0f}")


def _session(client: httpx.Client, posts: pl.DataFrame) -> dict[str, list[float]]:
    times, choice = defaultdict(list), random.Random(0).choice

    def ask(name: str, path: str, body: dict | None = None, **query) -> httpx.Response:
        start = time.perf_counter()
        answer = client.request("POST" if body else "GET", path, params=query, json=body).raise_for_status()
        times[name].append(time.perf_counter() - start)
        return answer

    claims = [claim["id"] for claim in client.get("/api/claims").json() if claim["total"]]
    for _ in range(ROUNDS):
        for queue, mode in (("sample", "sample"), ("stances", "priority")):
            item = ask("next item", "/api/queue", {"queue": queue, "reviewer": "benchmark"}).json()["item"]
            label = {"post_id": item["post_id"], "claim_id": item["claim_id"], "review_mode": mode}
            ask("save", "/api/labels", label | {"reviewer": "benchmark", "stance": choice(["comment", "support"])})
        post = posts.row(choice(range(len(posts))), named=True)
        ask("findings", "/")
        ask("claim", "/claim", id=choice(claims))
        ask("search", "/posts", q=post["text"][:2])
        ask("filter", "/posts", claim_id=choice(claims), stance="deny")
        ask("thread", "/post", id=post["id"])
        ask("review", "/review")
        ask("progress", "/api/progress")
        ask("reviewers", "/reviewers")
        time.sleep(PAUSE_SECONDS)
    return times


def _processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    {"rerun": rerun, "latency": latency}[sys.argv[3]](Path(sys.argv[1]), Path(sys.argv[2]))
