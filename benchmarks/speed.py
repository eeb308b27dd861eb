"""Speed, on an otherwise idle machine. `match` needs sentence-transformers, which it runs beside.

python benchmarks/speed.py DATA match|effectiveness|analyze
"""

import html
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from matching import checkthat

from rumorscope.matching.matcher import SURE, Matcher
from rumorscope.models.base import MINILM
from rumorscope.models.stance import stance_model
from rumorscope.schema import METHODS, NO_METHOD, REPLY_STANCES
from rumorscope.sources.claims import read_claims

STREAM = 4000
STUDY_REPLIES = 100_000


def timed(name: str, count: int, work):
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    print(f"{name}: {count:,} in {seconds:.1f} s, {count / seconds:,.0f} a second")
    return result


def command(name: str, count: int, *arguments) -> None:
    with tempfile.TemporaryDirectory() as folder:
        timed(
            name,
            count,
            lambda: subprocess.run([sys.executable, "-m", "rumorscope", *arguments, "-o", folder], check=True),
        )
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
        print(f"  report {Path(folder, 'report.html').stat().st_size / 1e6:.1f} MB, peak memory {peak:.1f} GB")


def match(data: Path, _: Path) -> None:
    """CheckThat!'s 10,375 claims and 197 development tweets, among real tweets of PHEME's breaking-news threads."""
    from sentence_transformers import SentenceTransformer

    matching, claims, gold = checkthat(data, "en", dev=True)
    paths = pl.Series(sorted(map(str, data.glob("pheme5/*/*/*/*/*/*.json")))).sample(STREAM - len(matching), seed=0)
    texts = [*matching["text"], *(html.unescape(json.loads(Path(path).read_bytes())["text"]) for path in paths)]
    posts, peer = (
        pl.DataFrame({"id": [*matching["id"], *paths], "text": texts}),
        SentenceTransformer(MINILM, device="cpu"),
    )
    timed("sentence-transformers, encoding only", STREAM, lambda: peer.encode(texts))
    sure = []
    for exhaustive in (False, True):
        matcher = Matcher(read_claims(claims), stance_model())
        matcher.match(pl.DataFrame({"id": ["0"], "text": [claims["claim"][0]]}))  # Loads the indexes.
        found = timed(f"match, exhaustive={exhaustive}", STREAM, lambda: matcher.match(posts, exhaustive=exhaustive))  # noqa: B023
        sure.append(set(found.filter(pl.col("score") >= SURE).select("post_id", "claim_id").rows()))
    print(f"kept {len(sure[0] & sure[1])} of the {len(sure[1])} matches that exhaustive scoring finds")
    right = sure[0] & set(gold.select("post_id", "claim_id").rows())
    print(f"{len(right)} of the {len(sure[0])} sure matches are among the {len(gold)} known ones")


def effectiveness(_: Path, scratch: Path) -> None:
    """Invented labels: 20 claims, and 50 replies a post on average."""
    random = np.random.default_rng(0)
    for size in (STUDY_REPLIES, 10 * STUDY_REPLIES):
        weights = random.lognormal(0, 1.5, size // 50)
        post = random.choice(len(weights), size, p=weights / weights.sum())
        columns = {
            "claim": post % 20,
            "post_id": post,
            "method": random.choice([*METHODS, NO_METHOD], len(weights))[post],
            "stance": random.choice(REPLY_STANCES, size, p=[0.03, 0.4, 0.07, 0.5]),
        }
        pl.DataFrame(columns).write_csv(scratch / "replies.csv")
        command("effectiveness", size, "effectiveness", scratch / "replies.csv")


def analyze(data: Path, scratch: Path) -> None:
    """CED's rumours that have a worded claim, with their commented reposts as replies."""
    labels = pl.read_csv(Path(__file__).parents[1] / "recipe/labels/ced.csv").filter(pl.col("context") != "post")
    rows, claims = [], set()
    for thread, claim in labels.unique("thread", keep="first", maintain_order=True).select("thread", "claim").rows():
        source, reposts = (
            json.loads(next(data.glob(f"ced/CED_Dataset/{folder}/{thread}.json")).read_bytes())
            for folder in ("original-microblog", "*-repost")
        )
        rows += [
            (thread, None, source["text"]),
            *((r["mid"], r["parent"] or thread, r["text"]) for r in reposts if r["text"]),
        ]
        claims.add(claim)
        if len(rows) >= STUDY_REPLIES:
            break
    pl.DataFrame(rows, ["id", "parent_id", "text"], orient="row").write_csv(scratch / "posts.csv")
    pl.DataFrame({"claim": sorted(claims)}).write_csv(scratch / "claims.csv")
    command(
        f"analyze, {len(claims)} claims",
        len(rows),
        "analyze",
        scratch / "posts.csv",
        "--claims",
        scratch / "claims.csv",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"match": match, "effectiveness": effectiveness, "analyze": analyze}[sys.argv[2]](
            Path(sys.argv[1]), Path(scratch)
        )
