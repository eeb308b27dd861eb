"""How right a finished run is, from its stances.csv."""

from pathlib import Path

import numpy as np
import polars as pl

from rumorscope.evaluation.intervals import mean

CLASSES = ("support", "deny", "comment", "unrelated")
SIDES = ("analyze", "stack")


def coverage(posts: pl.DataFrame, folder: Path) -> dict:
    """The shares that were given a claim: of the posts from the catalogue's stories, and of all others."""
    given, is_relevant = pl.col("id").is_in(_answers(folder)["id"].implode()), pl.col("claim").is_not_null()
    return posts.select(
        distinct=pl.n_unique("text"), found=given.filter(is_relevant).mean(), stray=given.filter(~is_relevant).mean()
    ).row(0, named=True)


def accuracy(labelled: pl.DataFrame, folders: dict[str, Path]) -> list[dict]:
    """A row per test set. Inference has no class for questions, so they count as comments on both sides."""
    posts = labelled.drop_nulls("set").with_columns(pl.col("stance").replace("query", "comment"))
    posts = posts.with_columns(true_claim=pl.when(pl.col("stance") != "unrelated").then("claim"))
    sets = {name: part for (name,), part in posts.group_by("set", maintain_order=True)} | {"All": posts}
    rows = []
    for name, part in sets.items():
        judged = {side: _judged(part, _answers(folders[side])) for side in SIDES}
        gain = judged["analyze"]["right"].cast(pl.Int8) - judged["stack"]["right"].cast(pl.Int8)
        measures = {side: _measures(table) for side, table in judged.items()}
        rows.append({"set": name, "posts": len(part), "gain": mean(gain.to_numpy(), part["claim"])} | measures)
    return rows


def _answers(folder: Path) -> pl.DataFrame:
    """A post that was given several claims answers with the surest."""
    read = pl.read_csv(folder / "stances.csv", infer_schema=False)
    read = read.sort(pl.col("confidence").cast(pl.Float64), "claim", descending=True).unique("post_id", keep="first")
    return read.select(id="post_id", said_claim="claim", said=pl.col("stance").replace("query", "comment"))


def _judged(posts: pl.DataFrame, answers: pl.DataFrame) -> pl.DataFrame:
    """An unrelated post is right if it has no claim."""
    table = posts.join(answers, "id", how="left", maintain_order="left").with_columns(
        pl.col("said").fill_null("unrelated")
    )
    right_claim = _plain("said_claim").eq_missing(_plain("true_claim"))
    return table.with_columns(right_claim=right_claim, right=right_claim & (pl.col("said") == pl.col("stance")))


def _plain(column: str) -> pl.Expr:
    """Reading and writing a claim may change its spaces, and put a quote before what looks like a formula."""
    return pl.col(column).str.replace_all(r"\W", "")


def _measures(judged: pl.DataFrame) -> dict:
    scores = [
        2 * judged.filter(stance=name)["right"].sum() / (true + (judged["said"] == name).sum())
        for name in CLASSES
        if (true := (judged["stance"] == name).sum())
    ]
    return {"claim": judged["right_claim"].mean(), "both": judged["right"].mean(), "macro_f1": float(np.mean(scores))}
