"""What an export cannot show, and what was left out of the counts, in sentences."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from rumorscope.debunking.agreement import cohens_kappa
from rumorscope.models.languages import OTHER, languages
from rumorscope.models.pairs import CLAIM_TOKENS
from rumorscope.models.stance import StanceModel

SHORT_COLLECTION = timedelta(hours=24)
MANY_ORPHANS = 0.2
FEW_COLLECTED = 0.8


def of_claims(claims: pl.DataFrame, model: StanceModel) -> Iterator[str]:
    if repeated := len(claims) - claims["claim"].n_unique():
        yield f"Claims worded exactly like an earlier one, which gets their posts: {repeated:,}."
    if cut := model.cut_claims(claims["claim"].to_list()):
        yield (
            f"Claims of which the model reads only the first {CLAIM_TOKENS} word pieces: {cut:,}. "
            "Word each as one sentence."
        )


def of_export(posts: pl.DataFrame, read: pl.DataFrame) -> Iterator[str]:
    counted = read.filter("in_export").unique("post_id")
    if counted.is_empty():
        return
    yield from _collection(posts, read.filter("is_unit").unique("post_id"))
    if undated := counted["time"].null_count():
        yield f"Posts without a time, and so missing from everything shown over time: {undated:,} of {len(counted):,}."
    span = posts.select(pl.max("time") - pl.min("time")).item()
    if span is not None and span < SHORT_COLLECTION:
        yield (
            f"The export covers {span / timedelta(hours=1):.1f} hours, too short to show whether a "
            "claim is growing or fading."
        )
    written = counted.filter(pl.col("role") != "repost")
    if wordless := len(written.filter(text="")):
        yield f"Replies with no words (a picture, or deleted), counted as comments: {wordless:,}."
    if unmeasured := (languages(written["text"]) == OTHER).sum():
        yield (
            f"Texts that seem to be in a language that the model was not measured on: {unmeasured:,} "
            f"of {len(written):,}. "
            "It was measured on English, Chinese and Arabic; elsewhere it may err more than the intervals allow for."
        )
    if outside := len(counted.filter(pl.col("role") == "reply", pl.col("counted_under").is_null())):
        yield f"Replies that are not under an original post, which the paper's way of counting leaves out: {outside:,}."


def _collection(posts: pl.DataFrame, units: pl.DataFrame) -> Iterator[str]:
    replies = posts.filter(kind="reply")
    if replies.is_empty():
        return
    reported, collected = (
        units.drop_nulls("replies_reported").select(pl.sum("replies_reported", "replies_collected")).row(0)
    )
    if not reported:
        yield (
            "The export does not say how many replies each post had, so missing ones cannot be seen. "
            "A keyword search holds only the replies that use the keyword, and those are not typical."
        )
    elif collected < FEW_COLLECTED * reported:
        yield (
            f"The export holds {collected:,} of the {reported:,} replies that the platform reported "
            f"({collected / reported:.0%}). "
            "The rest may differ: platforms show popular replies first, and accounts can hide or approve replies."
        )
    else:
        yield f"The export holds {collected:,} direct replies to the counted posts; the platform reported {reported:,}."
    orphans = len(replies.join(posts, left_on="parent_id", right_on="id", how="anti"))
    if orphans > MANY_ORPHANS * len(replies):
        yield (
            f"{orphans / len(replies):.0%} of the replies answer posts that are not in the export, as "
            "in a keyword search. "
            "Such a search holds only some replies, so the shares here may not be those of whole conversations."
        )


def of_labels(labels: pl.DataFrame, matches: pl.DataFrame, read: pl.DataFrame) -> Iterator[str]:
    waiting = (
        matches.filter("review").join(read, ["post_id", "claim_id"], how="anti").join(labels, "post_id", how="anti")
    )
    if len(waiting):
        yield (
            "Borderline matches, left out of every count with their replies until a person confirms "
            f"them: {len(waiting):,}."
        )
    unused = labels.filter(pl.col("stance").ne_missing("unrelated")).join(read, "post_id", how="anti")["post_id"]
    if len(unused):
        yield (
            "Labels not used, because their post is not in the export or has no claim: "
            f"{len(unused):,}, such as {unused[0]}."
        )
    checked = read.drop_nulls(["sampling_probability", "model_stance"])
    agreement = cohens_kappa(checked["stance"], checked["model_stance"]).row(0, named=True)
    if agreement["kappa"] is not None:
        yield (
            "On the {n:,} randomly checked texts the model agreed with people {agreement:.0%} of the time "
            "(Cohen's kappa {kappa:.2f}, 95% interval {kappa_low:.2f} to {kappa_high:.2f}).".format(**agreement)
        )
