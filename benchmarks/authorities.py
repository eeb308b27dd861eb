"""`verify` on AuRED: each rumour against its own authorities' timelines.

python benchmarks/authorities.py DATA
"""

import json
import logging
import sys
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import confusion_matrix, f1_score

import rumorscope
from rumorscope.evaluation.ranking import ranking_measures
from rumorscope.retrieval.lexical import Bm25

VERDICTS = {"SUPPORTS": "confirmed", "REFUTES": "denied", "NOT ENOUGH INFO": "no_evidence"}


def main(data: Path) -> None:
    logging.getLogger("rumorscope").setLevel(logging.ERROR)
    ranked, gold, truth, plain, strict = {"verify": [], "BM25": []}, [], [], [], []
    for line in (data / "aured/data/AuRED_star.json").read_bytes().splitlines():
        rumour = json.loads(line)
        posts = pl.DataFrame(rumour["timeline"], ["author", "id", "text"], orient="row").unique(
            "id", maintain_order=True
        )
        posts = posts.with_columns(pl.col("author").str.strip_chars("/ ").str.split("/").list.last())
        row = rumorscope.verify(posts, claim=rumour["rumor"], authorities=posts.select("author")).row(0, named=True)
        by_bm25 = posts["id"].gather(np.argsort(-Bm25(posts["text"].to_list()).scores([rumour["rumor"]])[0])[:5])
        for name, ids in (("verify", row["evidence"]), ("BM25", by_bm25)):
            ranked[name] += [(rumour["id"], post, rank) for rank, post in enumerate(ids, 1)]
        evidence = {post for _, post, _ in rumour["evidence"]}
        gold += [(rumour["id"], post) for post in evidence]
        truth.append(VERDICTS[rumour["label"]])
        plain.append(row["verdict"])
        # Strictly, a right verdict with none of the right evidence is wrong.
        unfounded = row["verdict"] == truth[-1] != "no_evidence" and not evidence & set(row["evidence"])
        strict.append("no_evidence" if unfounded else row["verdict"])
    for name, rows in ranked.items():
        tables = (
            pl.DataFrame(rows, ["query", "answer", "rank"], orient="row"),
            pl.DataFrame(gold, ["query", "answer"], orient="row"),
        )
        print(name, ranking_measures(*tables).filter(pl.col("measure").is_in(["MAP", "R@5"])).rows())
    labels = list(VERDICTS.values())
    print(
        "macro-F1, plain and strict",
        [round(f1_score(truth, said, labels=labels, average="macro"), 3) for said in (plain, strict)],
    )
    print(
        "opposite",
        sum({one, other} == {"confirmed", "denied"} for one, other in zip(truth, plain, strict=True)),
        "of",
        len(truth),
    )
    print([*labels, "conflicting"], confusion_matrix(truth, plain, labels=[*labels, "conflicting"]).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
