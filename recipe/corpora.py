"""The public corpora as labelled pairs. Each function takes the folder that holds them in their upstream layout."""

import csv
import html
import json
from collections.abc import Iterator
from pathlib import Path

import polars as pl

# A label that is coarser than ours lists the stances that it allows.
NLI = {"entailment": "support", "contradiction": "deny", "neutral": "comment|unrelated"}


def _json(path: Path):
    return json.loads(path.read_bytes())


def _pairs(table: pl.DataFrame, claim: str, text: str, label: pl.Expr, stances: dict[str, str]) -> pl.DataFrame:
    return table.select(claim=claim, text=text, stance=label.replace_strict(stances), context=pl.lit("post"))


def nli(data: Path) -> pl.DataFrame:
    paths = [data / "nli-new-protocols/data" / part / "train.tsv" for part in ("base", "edit_premise", "edit_other")]
    tables = [pl.read_csv(path, separator="\t", quote_char=None, truncate_ragged_lines=True) for path in paths]
    tables.append(pl.read_csv(data / "nli-counterfactual/NLI/all_combined/train.tsv", separator="\t"))
    tables = [table.filter(pl.col("gold_label").is_in(list(NLI))) for table in tables]
    return pl.concat(
        _pairs(table, "sentence2", "sentence1", pl.col("gold_label"), NLI) for table in tables
    ).drop_nulls()


def ans(data: Path, split: str) -> pl.DataFrame:
    stances = {"agree": "support", "disagree": "deny", "other": "comment|unrelated"}
    return _pairs(pl.read_csv(data / f"ans/data/stance/{split}.csv"), "s2", "s1", pl.col("stance"), stances)


def emergent(data: Path) -> pl.DataFrame:
    table = pl.read_csv(data / "emergent/emergent/url-versions-2015-06-14-clean-train.csv")
    stances = {"for": "support", "against": "deny", "observing": "support|query|comment"}
    return _pairs(table, "claimHeadline", "articleHeadline", pl.col("articleHeadlineStance"), stances)


def arabicfc(data: Path) -> pl.DataFrame:
    """The lines that decide an article's stance, and the opening lines of unrelated articles."""
    rows = []
    for path in sorted(data.glob("arabicfc/raw_data/*/dataset/*.json")):
        item = _json(path)
        for article, label, rationale in zip(item["article"], item["stance"], item["rationale"], strict=True):
            lines = article.split("\n")
            if label == "unrelated":
                rows.append((item["claim"], lines[0], label))
            elif label in ("agree", "disagree") and rationale:
                rows.append((item["claim"], " ".join(lines[n] for n in json.loads(rationale) if n < len(lines)), label))
    table = pl.DataFrame(rows, ["claim", "text", "label"], orient="row")
    table = table.filter(pl.col("text").str.len_chars().is_between(30, 500))
    return _pairs(
        table, "claim", "text", pl.col("label"), {"agree": "support", "disagree": "deny", "unrelated": "unrelated"}
    )


def austr(data: Path) -> pl.DataFrame:
    """For measuring only."""
    with (data / "austr/ECIR2023/data/AuSTR_ECIR2023.tsv").open(encoding="utf-8", newline="") as file:
        return pl.DataFrame(csv.DictReader(file, delimiter="\t")).select(
            claim="rumor_text", text="evidence_text", stance="stance"
        )


def arabicfc_item(data: Path, name: str) -> dict:
    return _json(next(data.glob(f"arabicfc/raw_data/*/dataset/{name}.json")))


def rumoureval(data: Path, split: str) -> pl.DataFrame:
    """Every post of a split, with its thread's first post as the claim. `split` is train, dev or test."""
    root = data / "rumoureval2019/data"
    folder = root / ("rumoureval-2019-test-data" if split == "test" else "rumoureval-2019-training-data")
    labels = _json(root / "final-eval-key.json" if split == "test" else folder / f"{split}-key.json")["subtaskaenglish"]
    return pl.DataFrame(
        {
            "corpus": "rumoureval",
            "event": source.parents[2].name,
            "thread": source.stem,
            "id": path.stem,
            "claim": claim,
            "text": _rumoureval_text(path),
            "context": "post" if path == source else "reply_to_rumor",
            "stance": labels[path.stem],
            "source_stance": labels[source.stem],
        }
        for source in sorted(folder.rglob("source-tweet/*.json"))
        if source.stem in labels
        for claim in [_rumoureval_text(source)]
        for path in [source, *sorted(source.parents[1].glob("replies/*.json"))]
        if path.stem in labels
    )


def _rumoureval_text(path: Path) -> str:
    post = _json(path)
    reddit = post.get("data", {})
    text = post.get("text") or reddit.get("body") or reddit.get("children", [{}])[0]
    return html.unescape(text if isinstance(text, str) else text.get("data", {}).get("title", ""))


def texts(data: Path, corpus: str, thread: str) -> Iterator[tuple[str, str]]:
    """The id and text of each post in one thread or event of CED, ma-twitter or PHEME; or each line of ArabicFC."""
    if corpus == "ced":
        folder = data / "ced/CED_Dataset"
        yield thread, _json(folder / f"original-microblog/{thread}.json")["text"]
        for path in folder.glob(f"*-repost/{thread}.json"):
            yield from ((repost["mid"], repost["text"]) for repost in _json(path))
    elif corpus == "ma-twitter":
        tweets = _json(data / f"ma-twitter/Data/TwitterData/tweets/{thread}.json")
        yield from ((tweet, text) for tweet, (_, text) in tweets.items())
    elif corpus == "arabicfc":
        for place, article in enumerate(arabicfc_item(data, thread)["article"]):
            yield from ((f"{thread}-{place}-{number}", line) for number, line in enumerate(article.split("\n")))
    else:
        for path in data.glob(f"pheme5/pheme-rnr-dataset/*/*/{thread}/*/*.json"):
            yield path.stem, html.unescape(_json(path)["text"])
