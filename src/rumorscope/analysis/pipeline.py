"""From an export and a catalogue to the study: match, read the threads, count."""

from dataclasses import replace

import polars as pl

from rumorscope.analysis import caveats
from rumorscope.analysis.overrides import Overrides, settle
from rumorscope.analysis.results import Analysis, Effectiveness
from rumorscope.analysis.verification import authority_tables
from rumorscope.analysis.warning import REPORTED, as_claims, conversations, with_context, with_members
from rumorscope.authorities.speakers import Speakers
from rumorscope.debunking import reach, timing
from rumorscope.debunking.forest import Forest, forest
from rumorscope.debunking.misreading import ErrorRates
from rumorscope.debunking.sample import sample
from rumorscope.debunking.study import study
from rumorscope.debunking.threads import ThreadReader
from rumorscope.errors import log
from rumorscope.matching.matcher import Matcher
from rumorscope.models.stance import StanceModel
from rumorscope.schema import NO_METHOD, REPLY_STANCES
from rumorscope.sources.posts import Posts
from rumorscope.warning.model import warning_model
from rumorscope.warning.narratives import is_unconfirmed
from rumorscope.warning.ranking import Warnings, Watch

STANCE_COLUMNS = [
    *("post_id", "claim_id", "claim", "role", "stance", "method", "counted_under", "counted_method", "context"),
    *(f"p_{stance}" for stance in REPLY_STANCES),
    *("confidence", "labelled_by", "time", "author", "text"),
]
MATCHES = {
    **dict.fromkeys(("post_id", "claim_id"), pl.String()),
    **{"rank": pl.Int64(), "score": pl.Float64(), "stance": pl.String(), "review": pl.Boolean(), "why": pl.String()},
}


def effectiveness_of(replies: pl.DataFrame, notes: tuple[str, ...]) -> Effectiveness:
    return Effectiveness(**vars(study(replies)), replies=replies, timeline=timing.timeline(replies), notes=notes)


def analysis_of(
    posts: Posts,
    claims: pl.DataFrame | None,
    labels: pl.DataFrame,
    speakers: Speakers | None,
    model: StanceModel,
    *,
    paper: bool,
    sample_size: int | None,
) -> Analysis:
    """With no `claims`, the leading narratives stand in for them."""
    everything = with_context(posts)
    as_read = trees = forest(everything)
    watch = Watch(warning_model(), model, posts.table.select(pl.max("time")).item(), REPORTED)
    found = None
    if claims is None:
        found = watch.narratives(conversations(everything, trees))
        claims = as_claims(found.table)
    overrides, distinct = settle(labels, claims["id"]), claims.unique("claim", keep="first", maintain_order=True)
    matcher = Matcher(distinct, model) if len(claims) else None
    if speakers:
        as_read = replace(trees, texts=trees.texts | dict(speakers.introduced.select("id", "text").iter_rows()))
    heads, matches = _match(as_read, matcher, overrides, found) if matcher else ({}, pl.DataFrame(schema=MATCHES))
    found = found or watch.narratives(
        conversations(everything, trees, {*heads, *overrides.standing(matches)["post_id"]})
    )
    log.info("%d posts match a claim. Reading their threads.", len(heads))
    wordings, first_hand = dict(claims.select("id", "claim").iter_rows()), speakers.first_hand if speakers else set()
    threads = ThreadReader(as_read, wordings, overrides.labels, first_hand, model).read(heads)
    read = _described(_with_confidence(threads, matches, overrides), trees, everything, claims, overrides, paper=paper)
    # Most stories that nobody has judged are ordinary news, whose denial is no debunk.
    judged = read.join(
        claims.filter(~is_unconfirmed()), left_on="claim_id", right_on="id", how="semi", maintain_order="left"
    )
    replies, counted = _replies(judged), read.filter("in_export")
    studied = vars(study(replies, ErrorRates.from_confusion(model.card.confusion)))
    ids = distinct.select("claim", claim_id="id")
    studied["effectiveness"] = studied["effectiveness"].join(ids, "claim", how="left", maintain_order="left")
    cascades, rumour_replies = reach.cascades(judged), replies.filter(~pl.col("claim_is_true"))
    return Analysis(
        **studied,
        replies=rumour_replies.select("claim", "post_id", "method", "stance", "category", "time", "id", "text"),
        timeline=timing.timeline(counted),
        notes=(
            *posts.notes,
            *overrides.notes,
            *caveats.of_claims(claims, model),
            *caveats.of_export(posts.table, read),
            *caveats.of_labels(overrides.table, matches, read),
            *found.notes,
        ),
        posts=posts.table,
        claims=_with_counts(claims, counted),
        matches=_with_outcome(matches, overrides, trees, read),
        stances=read.filter(pl.col("in_export") | pl.col("is_unit"))
        .select(*STANCE_COLUMNS, "in_export")
        .sort("claim_id", "time", "post_id"),
        first_debunk=timing.around_first_debunk(judged.filter("in_export")),
        cascades=cascades,
        reach=reach.reach(cascades),
        narratives=found.table,
        narrative_posts=found.members,
        changes=(),
        sample=_to_check(sample(rumour_replies, sample_size), trees) if sample_size else None,
        **(
            authority_tables(speakers, counted, overrides.table, claims, matcher, model) if speakers and matcher else {}
        ),
    )


def _match(
    trees: Forest, matcher: Matcher, overrides: Overrides, narratives: Warnings | None
) -> tuple[dict[str, list[str]], pl.DataFrame]:
    """First the posts that open a tree, then those that inherit no claim from them and may state one themselves."""

    def match(ids: list[str]) -> pl.DataFrame:
        ids = [post for post in ids if trees.kinds[post] != "repost"]
        return matcher.match(pl.DataFrame({"id": pl.Series(ids, dtype=pl.String), "text": trees.texts.of(ids)}))

    matches, roots = match(trees.roots), set(trees.roots)
    if narratives:
        matches = with_members(matches, narratives.members, trees, matcher)
    without = trees.heads(overrides.applied_to(matches), overrides.insisted)[1]
    matches = pl.concat([matches, match([post for post in without if post not in roots])])
    return trees.heads(overrides.applied_to(matches), overrides.insisted)[0], matches


def _with_confidence(threads: pl.DataFrame, matches: pl.DataFrame, overrides: Overrides) -> pl.DataFrame:
    """The probability that a text has its stance and, where it was matched by itself, that it is about the claim."""
    scores = matches.join(overrides.table, ["post_id", "claim_id"], how="anti").select("post_id", "claim_id", "score")
    matched = pl.when(pl.col("parent").is_null()).then("score").fill_null(1)
    likeliest = pl.max_horizontal(f"p_{stance}" for stance in REPLY_STANCES)
    return threads.join(scores, ["post_id", "claim_id"], how="left", maintain_order="left").with_columns(
        confidence=pl.when("stance_guessed").then(likeliest * matched).otherwise(1.0).round(4)
    )


def _described(
    threads: pl.DataFrame,
    trees: Forest,
    posts: pl.DataFrame,
    claims: pl.DataFrame,
    overrides: Overrides,
    *,
    paper: bool,
) -> pl.DataFrame:
    """The threads with their posts' and claims' columns, and with what each reply is counted under."""
    about_posts = posts.select("time", "author", "in_export", post_id="id", replies_reported="replies")
    about_claims = claims.select("claim", "category", claim_id="id", claim_is_true=pl.col("verdict") == "true")
    chances = overrides.table.drop_nulls("stance").group_by("post_id").agg(pl.max("sampling_probability"))
    read = (
        threads.join(about_posts, "post_id", how="left", maintain_order="left")
        .join(about_claims, "claim_id", maintain_order="left")
        .join(chances, "post_id", how="left", maintain_order="left")
        .with_columns(
            pl.col("in_export").fill_null(False),
            text=trees.texts.of(threads["post_id"]),
            is_original=trees.kinds.of(threads["head"]) == "post",
            labelled_by=pl.when("stance_guessed").then(pl.lit("model")).otherwise(pl.lit("person")),
        )
    )
    is_reply, in_scope = (pl.col("role") == "reply") & pl.col("in_export"), pl.col("is_original") | (not paper)
    read = read.with_columns(counted_under=pl.when(is_reply & in_scope).then("head" if paper else "under"))
    # A debunk that is itself a reply enters the study as a post once somebody has answered it.
    is_answered = pl.col("post_id").is_in(pl.col("counted_under").implode()).over("claim_id")
    read = read.with_columns(is_unit=((pl.col("role") == "post") & pl.col("in_export") & in_scope) | is_answered)
    units = read.filter("is_unit").select(
        "claim_id", counted_under="post_id", counted_method=pl.col("method").fill_null(NO_METHOD)
    )
    direct = read.filter(is_reply).group_by("claim_id", post_id="parent").agg(replies_collected=pl.len())
    return (
        read.join(units, ["claim_id", "counted_under"], how="left", maintain_order="left")
        .join(direct, ["claim_id", "post_id"], how="left", maintain_order="left")
        .with_columns(
            pl.max("replies_collected").over("post_id").fill_null(0),
            is_debunk=pl.col("is_unit") & pl.col("method").is_not_null(),
        )
    )


def _replies(read: pl.DataFrame) -> pl.DataFrame:
    """The study's input: a row per counted reply, and one for each post that has none."""
    units = read.filter("is_unit").select(
        *("claim_id", "claim", "category", "claim_is_true", "post_id", pl.col("method").fill_null(NO_METHOD)),
        *("method_guessed", "replies_collected", "replies_reported"),
    )
    replies = read.select(
        *("claim_id", "stance", "stance_guessed", "model_stance", "sampling_probability", "time", "text"),
        id="post_id",
        post_id="counted_under",
        answers="parent",
    )
    return units.join(replies, ["claim_id", "post_id"], how="left").sort("claim", "post_id", "time", "id")


def _with_counts(claims: pl.DataFrame, counted: pl.DataFrame) -> pl.DataFrame:
    role, stance = pl.col("role"), pl.col("stance")
    counts = counted.group_by(id="claim_id").agg(
        *(((role == "post") & (stance == name)).sum().alias(f"posts_{name}") for name in REPLY_STANCES),
        replies=(role == "reply").sum(),
        reposts=(role == "repost").sum(),
        total=pl.len(),
    )
    return claims.join(counts, "id", how="left", maintain_order="left").with_columns(
        pl.col(counts.columns[1:]).fill_null(0)
    )


def _with_outcome(matches: pl.DataFrame, overrides: Overrides, trees: Forest, read: pl.DataFrame) -> pl.DataFrame:
    counted = read.select("post_id", "claim_id", counted=True)
    waiting = overrides.standing(matches).select("post_id", "claim_id", "review")
    return (
        matches.with_columns(review=False)
        .update(waiting, on=["post_id", "claim_id"])
        .with_columns(text=trees.texts.of(matches["post_id"]))
        .join(counted, ["post_id", "claim_id"], how="left")
        .select(pl.exclude("counted", "text"), pl.col("counted").fill_null(False), "text")
        .sort("claim_id", "score", "post_id", descending=[False, True, False])
    )


def _to_check(drawn: pl.DataFrame, trees: Forest) -> pl.DataFrame:
    """In the form that `labels` takes. The model's guess is left out, so that it cannot lead the reviewer."""
    return drawn.select(
        pl.col("id").alias("post_id"),
        "claim_id",
        "claim",
        trees.texts.of(drawn["answers"]).alias("replying_to"),
        "text",
        stance=pl.when(~pl.col("stance_guessed")).then("stance"),
        reviewer=pl.lit(None, pl.String),
        sampling_probability="chance",
    )
