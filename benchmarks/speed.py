"""Matching on an otherwise idle machine: what its first pass saves and loses, and a very large catalogue.

python benchmarks/speed.py DATA match|catalogue
"""

import html
import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from matching import checkthat

from rumorscope.matching.matcher import SURE, Matcher
from rumorscope.models.memory import remembering
from rumorscope.models.stance import stance_model
from rumorscope.sources.claims import read_claims

STREAM = 4000
LARGEST_CATALOGUE = 250_000


def timed(name: str, count: int, work):
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    print(f"{name}: {count:,} in {seconds:.1f} s, {count / seconds:,.0f} a second")
    return result


def match(data: Path, _: Path) -> None:
    """CheckThat!'s 10,375 claims and 197 development tweets, among real tweets of PHEME's breaking-news threads."""
    matching, claims, gold = checkthat(data, "en", dev=True)
    paths = pl.Series(sorted(map(str, data.glob("pheme5/*/*/*/*/*/*.json")))).sample(STREAM - len(matching), seed=0)
    texts = [*matching["text"], *(html.unescape(json.loads(Path(path).read_bytes())["text"]) for path in paths)]
    posts, sure = pl.DataFrame({"id": [*matching["id"], *paths], "text": texts}), []
    for exhaustive in (False, True):
        matcher = Matcher(read_claims(claims), stance_model())
        matcher.match(pl.DataFrame({"id": ["0"], "text": [claims["claim"][0]]}))  # Loads the indexes.
        found = timed(f"match, exhaustive={exhaustive}", STREAM, lambda: matcher.match(posts, exhaustive=exhaustive))  # noqa: B023
        sure.append(set(found.filter(pl.col("score") >= SURE).select("post_id", "claim_id").rows()))
    print(f"kept {len(sure[0] & sure[1])} of the {len(sure[1])} matches that exhaustive scoring finds")
    right = sure[0] & set(gold.select("post_id", "claim_id").rows())
    print(f"{len(right)} of the {len(sure[0])} sure matches are among the {len(gold)} known ones")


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
        {"match": match, "catalogue": catalogue}[sys.argv[2]](Path(sys.argv[1]), Path(scratch))
