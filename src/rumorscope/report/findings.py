"""The findings, in plain sentences."""

from dataclasses import dataclass

import polars as pl

from rumorscope.analysis.results import Analysis, Effectiveness
from rumorscope.debunking.resampling import MIN_POSTS
from rumorscope.excerpts import quoted
from rumorscope.report.wording import counted, duration, method_name, moment, number, percent
from rumorscope.schema import NO_METHOD
from rumorscope.warning.narratives import is_unconfirmed


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str = ""


UNCONFIRMED = Finding(
    "Nobody has confirmed this story as a rumour.",
    "It was found in the posts and may be ordinary news, so it gets no DEI and no advice. To measure its debunks, copy "
    "its row of claims.csv into a file of your own, give it a verdict, and pass that file as --claims.",
)


def findings(result: Effectiveness) -> list[Finding]:
    """Those for all claims together."""
    if not isinstance(result, Analysis):
        return _overall(result)
    judged = result.claims.filter(~is_unconfirmed())
    if judged.is_empty():
        return [_without_verdicts(result), *_narratives(result), *_authorities(result)]
    overall = _overall(result) if result.stances["claim_id"].is_in(judged["id"].implode()).any() else []
    return [_matched(result), *overall, *_authorities(result), *_narratives(result)]


def _without_verdicts(result: Analysis) -> Finding:
    if result.claims.is_empty():
        return Finding(
            f"None of the {counted(len(result.posts), 'post')} plainly asserts a story.",
            "If you know which rumour they are about, give it with --claim.",
        )
    top = result.claims.sort("total", descending=True, maintain_order=True).row(0, named=True)
    return Finding(
        f"{counted(len(result.claims), 'leading story', 'leading stories')}, found in the posts and unverified.",
        f"The most discussed is {quoted(top['claim'])} Posts that repeat it: {top['posts_support']:,}; that dispute "
        f"it: {top['posts_deny']:,}. Most leading stories are ordinary news, so none gets a DEI or advice until you "
        "give it a verdict in a catalogue.",
    )


def _narratives(result: Analysis) -> list[Finding]:
    if result.narratives is None or not result.narratives["alert"].any():
        return []
    alerts = result.narratives.filter("alert")
    top = alerts.row(0, named=True)
    return [
        Finding(
            f"{counted(len(alerts), 'unmatched story', 'unmatched stories')} may be worth checking.",
            f"The most urgent is {quoted(top['text'])} Its rumour probability is {percent(top['rumor_probability'])}: "
            f"{top['reasons']}. Some may be known claims, in words or a language that matching missed.",
        )
    ]


def _authorities(result: Analysis) -> list[Finding]:
    if result.verdicts is None or result.unanswered is None:
        return []
    said = result.verdicts.filter(pl.col("verdict") != "no_evidence")
    headline = f"The listed authorities seem to have answered {counted(len(said), 'claim')}."
    sentences = [
        ", ".join(f"{count:,} {verdict}" for verdict, count in sorted(said["verdict"].value_counts().rows())) + "."
    ] * bool(len(said))
    if conflicts := said["conflict"].sum():
        sentences.append(f"On {counted(int(conflicts), 'claim')} they seem to contradict your catalogue.")
    if len(result.unanswered):
        sentences.append(
            f"No answer was found to {counted(len(result.unanswered), 'spreading claim')}; "
            f"the most urgent is {quoted(result.unanswered['claim'][0], 160)}"
        )
    return [Finding(headline, " ".join(sentences))]


def _overall(result: Effectiveness) -> list[Finding]:
    overall = pl.col("claim").is_null()
    advice = result.advice.filter(overall, pl.col("category").is_null())
    rows = result.effectiveness.filter(overall).to_dicts()
    if not rows:
        return [Finding("There is nothing to debunk.", "Every claim that these posts are about is true.")]
    return about_debunks(result.all_debunks.filter(overall).to_dicts(), rows, advice.to_dicts())


def about_debunks(together: list[dict], by_method: list[dict], advice: list[dict]) -> list[Finding]:
    """From one scope's rows of all_debunks, effectiveness and advice."""
    if not together:
        return [
            Finding("No debunk was found.", "None of these posts denies the claim, so there is no effect to measure.")
        ]
    others = next((row for row in by_method if row["method"] == NO_METHOD), None)
    reception = _reception(together[0], others)
    return [reception, best_method(advice[0])] if together[0]["replies"] else [reception]


def _matched(result: Analysis) -> Finding:
    read = result.stances.filter("in_export")
    found = result.claims.filter(pl.col("total") > 0).sort(
        "posts_support", "total", descending=True, maintain_order=True
    )
    if found.is_empty():
        return Finding(
            f"None of the {counted(len(result.posts), 'post')} matches a claim.",
            "Word each claim as one sentence that asserts the rumour. `rumorscope match --top 1` "
            "shows the nearest posts.",
        )
    claims = "the claim" if len(result.claims) == 1 else f"{len(found):,} of the {len(result.claims):,} claims"
    roles = dict(read.unique("post_id")["role"].value_counts().rows())
    kinds = [counted(roles.get("post", 0), "standalone post"), counted(roles.get("reply", 0), "reply", "replies")]
    detail = f"They are {kinds[0]}, {kinds[1]} and {counted(roles.get('repost', 0), 'repost')}."
    rumours = found.filter(pl.col("verdict") != "true", pl.col("posts_support") > 0)
    if len(found) > 1 and len(rumours):
        top = rumours.row(0, named=True)
        detail += (
            f" The most repeated of those not known to be true is {quoted(top['claim'], 160)} ({top['verdict']}): "
            f"{counted(top['posts_support'], 'post')} for it and {top['posts_deny']:,} against."
        )
    return Finding(
        f"{read['post_id'].n_unique():,} of the {len(result.posts):,} posts and replies concern {claims}.", detail
    )


def _reception(debunks: dict, others: dict | None) -> Finding:
    posts = counted(debunks["posts"], "debunk")
    if not debunks["replies"]:
        return Finding("Whether the debunks worked cannot be measured.", f"The input holds {posts}, with no replies.")
    replies = f"{posts.capitalize()} drew {counted(debunks['replies'], 'reply', 'replies')}"
    if debunks["di"] is None:
        return Finding("Whether the debunks worked cannot be measured.", f"{replies}, and none takes a side.")
    detail = (
        f"{replies}: {debunks['deny']:,} deny the claim, {debunks['support']:,} support it, {debunks['query']:,} "
        f"question it and {debunks['comment']:,} take no position. Of those that take a side, "
        f"{_denying(debunks)} deny it."
    )
    if others and others["di"] is not None:
        sides = others["deny"] + others["support"]
        detail += f" Under posts that do not debunk, {sides:,} take a side, and {_denying(others)} deny it."
    if debunks["interval_over"] == "replies":
        detail += f" With under {MIN_POSTS} answered debunks, this describes only these, not debunks in general."
    most = f"most replies that take a side {'reject' if debunks['di'] > 0 else 'still support'} the claim"
    if debunks["di_low"] * debunks["di_high"] > 0:
        return Finding(f"Under the debunks, {most}.", detail)
    if debunks["labels"] == "model" and (debunks["dei_counted_low"] or 0) * (debunks["dei_counted_high"] or 0) > 0:
        doubt = " The doubt comes from the model, which misses many replies that reject a debunk: check a sample."
        return Finding(f"Under the debunks, {most}, by the model's unchecked reading.", detail + doubt)
    return Finding("The replies do not show whether the debunks were believed.", detail)


def _denying(row: dict) -> str:
    share, low, high = (percent((1 + row[name]) / 2) for name in ("di", "di_low", "di_high"))
    return f"{share} ({'corrected by checked labels; ' * (row['labels'] == 'corrected')}95% interval {low} to {high})"


def best_method(advice: dict) -> Finding:
    if advice["leader"] is None:
        return Finding("No method can be named the best.", advice["note"])
    leader, rival = method_name(advice["leader"]), method_name(advice["rival"])
    lead, low, high = (number(advice[f"difference{end}"]) for end in ("", "_low", "_high"))
    compared = ", ".join(map(method_name, advice["methods_compared"].split(", ")))
    within = "Here " if advice["claim"] else f"Within {counted(advice['claims_compared'], 'claim')}, "
    ahead, behind = (
        f"DI {number(advice[f'{side}_di'])}, {percent(advice[f'{side}_query_share'])} queries, "
        f"{advice[f'{side}_replies']:,} replies"
        for side in ("leader", "rival")
    )
    detail = (
        f"{within}{leader} ({ahead}) leads {rival} ({behind}) by {lead} in DEI, with an interval of {low} to {high}. "
        f"Enough posts to compare: {compared}."
    )
    if advice["winner"]:
        if not advice["provisional"]:
            return Finding(f"{leader.capitalize()} did best.", detail)
        replies = f", and about {advice['more_labels']:,} of their replies at random," if advice["more_labels"] else ""
        detail += f" This rests on the model's labels: check the debunks' methods{replies} before you rely on it."
        return Finding(f"{leader.capitalize()} did best, provisionally.", detail)
    if advice["more_labels"]:
        detail += (
            f" Checking about {advice['more_labels']:,} more of these two methods' replies at random "
            "would decide it, if this lead holds."
        )
    elif advice["difference_low"] <= 0:
        detail += " Deciding it needs more debunking posts."
    return Finding("No method can be named the best.", f"{advice['note']} {detail}")


def about_time(row: dict) -> list[Finding]:
    """From a claim's row of first_debunk."""
    if row["first_debunk"] is None:
        return []
    when = f"It is dated {moment(row['first_debunk'])} UTC: {quoted(row['first_debunk_text'])}"
    first = "first debunk" if row["first_debunk_labelled_by"] == "person" else "first post read as a debunk"
    if row["delay_hours"] is None:
        return [Finding(f"No post that spreads the claim was found before the {first}.", when)]
    if row["posts_before"] and row["posts_after"]:
        before, after = (
            f"{row[f'support_{side}']:,} of {row[f'posts_{side}']:,} "
            f"({percent(row[f'share_{side}'])}, {percent(row[f'share_{side}_low'])} to "
            f"{percent(row[f'share_{side}_high'])})"
            for side in ("before", "after")
        )
        when += (
            f" Before it, {before} posts and reposts support the claim; after it, {after}. This is an observation, not "
            "the debunk's effect: rumours fade by themselves, and the debunks are among the later posts."
        )
    return [Finding(f"The {first} came {duration(row['delay_hours'])} after the first that spreads the claim.", when)]
