"""Distil the encoder into a vector per token, so that a text's vector is a mere sum. No labels are used.

python recipe/static.py DATA
"""

import json
import sys
from pathlib import Path

import corpora
import numpy as np
import polars as pl
from labelled import labelled
from safetensors.numpy import save_file
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from rumorscope.models.base import base_model
from rumorscope.models.encoder import Encoder, unit
from rumorscope.models.network import Network
from rumorscope.models.pairs import Tokens
from rumorscope.models.static import TABLE, TO_ENCODER, StaticEncoder, token_counts
from rumorscope.text import for_model

TOKENS = 60_000
WIDTH = 160
TEXT_TOKENS = 40
SHARED_PENALTY, OWN_PENALTY, MAPPING_PENALTY = 1.0, 0.3, 0.1
SCRIPTS = (r"\p{Han}", r"\p{Arabic}", r"\p{Latin}", r"\p{Cyrillic}")


def texts(data: Path) -> list[str]:
    """Of training stories only, in the three languages."""
    pairs, ans = labelled(data).filter(split="train"), corpora.ans(data, "train")
    lines = [
        line
        for path in sorted(data.glob("arabicfc/raw_data/*/dataset/*.json"))
        for article in json.loads(path.read_bytes())["article"]
        for line in article.split("\n")[:4]
    ]
    parts = [
        (pairs["claim"], 3000),
        (pairs.filter(context="post")["text"], 12_000),
        (pairs.filter(pl.col("context") != "post")["text"], 5000),
        (ans["text"], 2500),
        (pl.Series(lines), 4000),
        (corpora.nli(data)["claim"], 5000),
        (corpora.emergent(data)["text"], 1000),
    ]
    cleaned = [for_model(text) for part, count in parts for text in part.unique().sort().shuffle(seed=0).head(count)]
    encodings = base_model().tokenizer.encode_batch(cleaned, add_special_tokens=False)
    return [text[: one.offsets[:TEXT_TOKENS][-1][1]] for text, one in zip(cleaned, encodings, strict=True) if one.ids]


def vocabulary() -> pl.DataFrame:
    pieces = json.loads((base_model().folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    script = pl.coalesce(pl.when(pl.col("piece").str.contains(name)).then(n) for n, name in enumerate(SCRIPTS, 1))
    return pl.DataFrame(pieces, ["piece", "commonness"], orient="row").with_columns(script=script.fill_null(0))


def chosen(counts: csr_array) -> np.ndarray:
    """The tokens of the texts, and then the commonest of all languages, with Chinese and Arabic favoured."""
    pieces = vocabulary()
    favoured = pieces["piece"].str.contains("^▁?(?:[\u4e00-\u9fff]+|[\u0621-\u064a]+)$").to_numpy()
    merit = pieces["commonness"].to_numpy() + 100 * (counts.sum(axis=0) > 0) + 1.5 * favoured
    return np.sort(np.argsort(-merit, kind="stable")[:TOKENS])


def alone(tokens: np.ndarray) -> np.ndarray:
    """What the encoder makes of each token by itself."""
    base = base_model()
    inputs = [Tokens(np.array([base.frame[0], token, base.frame[1]]), np.zeros(3, int)) for token in tokens]
    return Network(base, base.weights).pool(inputs)


def distilled(tokens: np.ndarray, own: np.ndarray, counts: csr_array, wanted: np.ndarray) -> np.ndarray:
    """A shared map of the tokens' `own` vectors, and a correction per token, so that each sum is near its text's."""
    pieces, own, wanted = vocabulary()[tokens], own.copy(), wanted - wanted.mean(axis=0)
    for script in range(len(SCRIPTS) + 1):  # By itself, a token says more of its script than of its meaning.
        rows = pieces["script"].to_numpy() == script
        own[rows] -= own[rows].mean(axis=0)
    rarity = (-pieces["commonness"].to_numpy() - 7).clip(0.3) ** 0.5
    own = (own * rarity[:, None] / np.linalg.norm(own, axis=1).mean()).astype(np.float32)
    _, spread, axes = np.linalg.svd(wanted, full_matrices=False)
    wanted = unit(wanted @ axes[:WIDTH].T / spread[:WIDTH] ** 0.5)
    shares = csr_array(counts / np.linalg.norm(counts @ own, axis=1, keepdims=True).clip(1))
    table = own @ Ridge(SHARED_PENALTY, fit_intercept=False).fit(shares @ own, wanted).coef_.T
    corrections = Ridge(OWN_PENALTY, fit_intercept=False, solver="lsqr", max_iter=25)
    return (table + corrections.fit(shares, wanted - shares @ table).coef_.T).astype(np.float32)


def save(tokens: np.ndarray, table: np.ndarray) -> None:
    scales = np.abs(table).max(axis=1) / 127
    vectors = np.rint(table / scales[:, None]).astype(np.int8)
    save_file({"tokens": tokens.astype(np.int32), "vectors": vectors, "scales": scales}, TABLE)


def save_mapping(examples: list[str], wanted: np.ndarray) -> None:
    fit = Ridge(MAPPING_PENALTY).fit(StaticEncoder().encode(examples), wanted)
    save_file({"weight": np.ascontiguousarray(fit.coef_.T), "bias": fit.intercept_}, TO_ENCODER)


if __name__ == "__main__":
    examples = texts(Path(sys.argv[1]))
    counts = token_counts(examples)
    tokens, vectors = chosen(counts), Encoder().encode(examples)
    save(tokens, distilled(tokens, alone(tokens), counts[:, tokens], vectors))
    save_mapping(examples, vectors)
