"""The usual do-it-yourself stack: sentence-transformers and a threshold to match, zero-shot mDeBERTa for stance.

python benchmarks/wide_stack.py tune LABELLED.csv CLAIMS.csv FOLDER    keeps the claims' vectors and the best threshold
python benchmarks/wide_stack.py run POSTS.csv CLAIMS.csv FOLDER        writes stances.csv and seconds.json there

It runs in float32 on all cores, reads equal texts once, drops links, and sorts its batches by length. Replies take the
claim of their thread's first post.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from rumorscope.models.base import MDEBERTA, MINILM, PINNED

BATCH, TOKENS = 16, 256
STANCES = {"entailment": "support", "contradiction": "deny", "neutral": "comment"}
WITHOUT_LINKS = pl.col("text").fill_null("").str.replace_all(r"https?://\S+|pic\.twitter\.com/\S+|\bURL\b", "")


class Stack:
    def __init__(self, claims: Path, folder: Path) -> None:
        self.encoder = SentenceTransformer(MINILM, device="cpu", **_pinned(MINILM))
        self.claims = pl.read_csv(claims, infer_schema=False)["claim"]
        if not (kept := folder / "claims.npy").exists():
            np.save(kept, self.encoded(self.claims))
        self.vectors = np.load(kept)

    def encoded(self, texts: pl.Series) -> np.ndarray:
        return self.encoder.encode(texts.to_list(), normalize_embeddings=True)

    def nearest(self, texts: pl.Series) -> pl.DataFrame:
        """Each distinct text's nearest claim."""
        texts = texts.unique(maintain_order=True)
        cosines = self.encoded(texts).reshape(-1, self.vectors.shape[1]) @ self.vectors.T
        return pl.DataFrame(
            {"text": texts, "claim": self.claims[cosines.argmax(axis=1)], "cosine": cosines.max(axis=1)}
        )

    def matched(self, posts: pl.DataFrame, threshold: float) -> pl.DataFrame:
        return posts.join(self.nearest(posts["text"]).filter(pl.col("cosine") >= threshold).drop("cosine"), "text")


class Reader:
    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(MDEBERTA, **_pinned(MDEBERTA))
        self.network = AutoModelForSequenceClassification.from_pretrained(
            MDEBERTA, dtype="float32", **_pinned(MDEBERTA)
        )

    @torch.inference_mode()
    def stances(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Each distinct text and claim, with its stance."""
        rows = [(*pair, self.tokenizer(*pair, truncation=True, max_length=TOKENS)) for pair in pairs.unique().rows()]
        rows.sort(key=lambda row: len(row[2].input_ids))
        found = []
        for start in range(0, len(rows), BATCH):
            texts, claims, tokens = zip(*rows[start : start + BATCH], strict=True)
            best = self.network(**self.tokenizer.pad(list(tokens), return_tensors="pt")).logits.argmax(axis=1).tolist()
            found += zip(texts, claims, (STANCES[self.network.config.id2label[label]] for label in best), strict=True)
        return pl.DataFrame(found, dict.fromkeys(("text", "claim", "stance"), pl.String), orient="row")


def tune(labelled: Path, claims: Path, folder: Path) -> None:
    """The threshold with the best F1, when the labelled posts' claims are added to the catalogue."""
    stack, posts = Stack(claims, folder), pl.read_csv(labelled, infer_schema_length=None).with_columns(WITHOUT_LINKS)
    own = posts["claim"].drop_nulls().unique().sort()
    stack.claims, stack.vectors = pl.concat([stack.claims, own]), np.vstack([stack.vectors, stack.encoded(own)])
    found = posts.join(stack.nearest(posts["text"]), "text", suffix="_found").sort("cosine", descending=True)
    right = (pl.col("is_about") & pl.col("claim").eq_missing(pl.col("claim_found"))).cum_sum()
    f1 = 2 * right / (pl.int_range(1, pl.len() + 1) + pl.col("is_about").sum())
    (folder / "threshold").write_text(f"{found.select(pl.col('cosine').get(f1.arg_max())).item():.3f}")


def run(export: Path, claims: Path, folder: Path) -> None:
    stack, reader, threshold = Stack(claims, folder), Reader(), float((folder / "threshold").read_text())
    # The first call of each network is slow, and belongs to the start-up.
    reader.stances(stack.nearest(pl.Series(["start"])).select("text", "claim"))
    start = time.perf_counter()
    posts = pl.read_csv(export, infer_schema=False).select("id", "thread_id", WITHOUT_LINKS)
    first = stack.matched(posts.filter(id=pl.col("thread_id")), threshold)
    rest = posts.filter(pl.col("id") != pl.col("thread_id"))
    inheriting = rest.join(first.select("thread_id", "claim"), "thread_id")
    about = pl.concat([first, inheriting, stack.matched(rest.join(first, "thread_id", how="anti"), threshold)])
    matched = time.perf_counter()
    read = about.join(reader.stances(about.select("text", "claim")), ["text", "claim"])
    read.select("claim", "stance", post_id="id", confidence=1.0).write_csv(folder / "stances.csv")
    seconds = {"matching_seconds": matched - start, "stance_seconds": time.perf_counter() - matched}
    (folder / "seconds.json").write_text(json.dumps(seconds))


def _pinned(model: str) -> dict:
    return {"revision": PINNED[model].revision, "local_files_only": True}


if __name__ == "__main__":
    {"tune": tune, "run": run}[sys.argv[1]](*map(Path, sys.argv[2:]))
