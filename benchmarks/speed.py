"""Speed, on an otherwise idle machine. `match` needs sentence-transformers, which it runs beside.

python benchmarks/speed.py DATA match|catalogue|effectiveness
"""

import html
import json
import os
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
from rumorscope.models.memory import remembering
from rumorscope.models.stance import stance_model
from rumorscope.schema import METHODS, NO_METHOD, REPLY_STANCES
from rumorscope.sources.claims import read_claims

STREAM = 4000
STUDY_REPLIES = 100_000
LARGEST_CATALOGUE = 250_000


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


class StandIns:
    """Random sentence vectors for the claims, whose real ones would take an hour."""

    def __init__(self, claims: list[str]) -> None:
        self.claims, self.random = set(claims), np.random.default_rng(0)

    def recall(self, _: str, inputs: list[str]) -> dict[str, np.ndarray]:
        return {text: self.random.standard_normal(384, np.float32) for text in inputs if text in self.claims}

    def keep(self, *_) -> None:
        pass


def catalogue(data: Path, scratch: Path) -> None:
    """ma-twitter's tweets as claims, and CheckThat!'s tweets as posts. Times everything but encoding the claims."""
    os.environ["RUMORSCOPE_CACHE"] = str(scratch)
    files = sorted(data.glob("ma-twitter/Data/TwitterData/tweets/*.json"))
    tweets = dict.fromkeys(text for path in files for _, text in json.loads(path.read_bytes()).values() if text)
    claims = read_claims(pl.DataFrame({"claim": list(tweets)}).with_row_index("id")).head(LARGEST_CATALOGUE)
    posts, matcher = checkthat(data, "en", dev=True)[0], Matcher(claims, stance_model())
    with remembering(StandIns(claims["claim"].to_list())):
        timed("indexing", len(claims), lambda: [matcher.match(posts.head(1), top) for top in (1, None)])
    timed("match", len(posts), lambda: matcher.match(posts))
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"match": match, "catalogue": catalogue, "effectiveness": effectiveness}[sys.argv[2]](
            Path(sys.argv[1]), Path(scratch)
        )
