"""What people have already judged: labelled replies, labels for posts, and the list of authorities."""

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.schema import LABELS, NO_METHOD
from rumorscope.sources import Source, cells, coding, ids, vocabulary
from rumorscope.sources.inputs import File, Unrecognised
from rumorscope.sources.lists import as_table_or_list
from rumorscope.sources.notes import Notes
from rumorscope.sources.table import Table, as_table, known_names, read_parts, read_tables
from rumorscope.sources.times import Clock, DateOrder, read_times

REVIEW_MODES = ("sample", "priority", "second", "correction", "settled", "set_aside")
_REPLIES = vocabulary.load("columns")["replies"]
_LABELS = vocabulary.load("columns")["labels"] | {"review_mode": []}
_AUTHORITIES = vocabulary.load("columns")["authorities"]
_PROFILE_ADDRESS = r"^(?:https?://)?(?:www\.)?(?:x\.com|twitter\.com|t\.me|bsky\.app/profile)/([\w.-]+)/?(?:\?.*)?$"


def read_replies(
    source: Source, *, timezone: str | None = None, date_order: DateOrder | None = None, notes: Notes | None = None
) -> pl.DataFrame:
    """claim, post_id, method, stance, category and time, with id and text where the input has them.

    A row with no stance stands for a post that has no replies. What is logged is also kept in `notes`.
    """
    clock, notes = Clock(timezone, date_order), notes or Notes()
    frames = read_tables(source, _REPLIES, lambda table: _replies(table, clock, notes), notes)
    replies = pl.concat(frames, how="diagonal")
    if len(frames) > 1:
        _check_methods(Table(str(source), replies), across_files=True)
    if "id" in replies and replies["id"].n_unique() < replies.height:
        repeated = replies.select(pl.col("id").is_not_null() & ~pl.struct(pl.all()).is_first_distinct()).to_series()
        notes.add("{n} repeated [reply was|replies were] dropped.", replies["id"].filter(repeated))
        replies = replies.filter(~repeated)
    notes.log()
    return replies


def read_reviews(source: "Source | File") -> pl.DataFrame:
    """Every row of a table of labels, with the `review_mode` that the review app's export gives it."""
    if isinstance(source, File):
        if not source.data.strip():
            raise RumorscopeError(f"{source.name} is empty. Export it again.")
        table = as_table(source.as_utf8(Notes()), known_names(_LABELS), Notes())
        table.refuse_overflow()
        return _labels(table)
    return pl.concat(read_tables(source, _LABELS, _labels))


def stated(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels that say something, with the stance deny where only a method was given.

    A sampled row that nobody has reached yet says nothing, whereas a bare post and claim confirm a match.
    """
    confirms_match = pl.col("claim_id").is_not_null() & pl.col("sampling_probability").is_null()
    filled = labels.filter(pl.any_horizontal(pl.col("stance", "method").is_not_null(), confirms_match))
    return filled.with_columns(pl.col("stance").fill_null(pl.when(pl.col("method") != NO_METHOD).then(pl.lit("deny"))))


def deciding(reviews: pl.DataFrame) -> pl.DataFrame:
    """The labels that count. One that settles a disagreement stands for all the others of its post and claim."""
    mode, probability = pl.col("review_mode"), pl.col("sampling_probability")
    settles, item = mode.eq_missing("settled"), ["post_id", "claim_id"]
    return (
        reviews.filter(mode.ne_missing("set_aside"))
        .with_columns(pl.when(settles).then(probability.max().over(item)).otherwise(probability))
        .filter(settles | ~settles.any().over(item))
        .select(LABELS.names())
    )


def read_authorities(source: Source, notes: Notes | None = None) -> pl.DataFrame:
    """author, without an @, and name."""
    notes = notes or Notes()
    frames = read_parts(source, known_names(_AUTHORITIES), notes, lambda part: _authorities(part, notes))
    notes.log()
    return pl.concat(frames).unique("author", keep="first", maintain_order=True)


def _replies(table: Table, clock: Clock, notes: Notes) -> pl.DataFrame:
    replies = table.select(_REPLIES, required=["claim", "post_id", "method", "stance"])
    if replies.is_empty():
        raise Unrecognised(f"{table.name} holds no replies. Write one in each row, under the header.")
    for field in ("claim", "post_id"):
        table.refuse(replies[field].is_null(), None, f"has no {field}. Fill it in on every row.")
    method = coding.methods(table, replies["method"])
    table.refuse(method.is_null(), None, "has no method. Write none for a post that does not debunk.")
    stance = coding.stances(table, replies["stance"])
    sentence = "{n} [reply is|replies are] labelled unrelated, and [counts as a comment|count as comments]."
    table.note(notes, sentence, stance.eq_missing("unrelated"))
    replies = replies.with_columns(
        claim=cells.composed(pl.col("claim")),
        post_id=_post_ids(table, replies["post_id"]),
        method=method,
        stance=stance.replace("unrelated", "comment"),
        time=read_times(table, [replies["time"]], clock, notes)[0],
    ).drop(field for field in ("id", "text") if not table.find(field, *_REPLIES[field]))
    _check_methods(Table(table.name, table.frame.with_columns(replies), table.unit))
    return replies


def _check_methods(table: Table, *, across_files: bool = False) -> None:
    first = table.frame.select(pl.col("method").first().over("claim", "post_id")).to_series()
    if (differs := first != table.frame["method"]).any():
        index = differs.arg_true()[0]
        raise RumorscopeError(
            f"{table.name if across_files else table.places(differs)[0]}: post {table.frame['post_id'][index]} has the "
            f"method {table.frame['method'][index]}, and {first[index]} in an earlier row for the same claim. "
            "Give each post one method; a combination is written as refutation+person."
        )


def _post_ids(table: Table, column: pl.Series) -> pl.Series:
    tidy = ids.tidied(column)
    problem = "was rounded by a spreadsheet and no longer names one post. Import the id column as text."
    table.refuse(ids.is_coarse(tidy), column, problem)
    return tidy


def _labels(table: Table) -> pl.DataFrame:
    labels = table.select(_LABELS, required=["post_id"])
    table.refuse(labels["post_id"].is_null(), None, "has no post_id. Fill it in or remove the row.")
    written = labels["sampling_probability"]
    probability = cells.translated(written, _probability, pl.Float64)
    problem = "is not a probability above 0 and at most 1. Write it as 0.12 or 12%, or leave it blank."
    table.refuse(probability.is_null() & ~cells.is_missing(written), written, problem)
    return labels.with_columns(
        post_id=_post_ids(table, labels["post_id"]),
        claim_id=ids.tidied(labels["claim_id"]),
        stance=coding.stances(table, labels["stance"]),
        method=coding.methods(table, labels["method"]),
        sampling_probability=probability,
        review_mode=_review_modes(table, labels["review_mode"]),
    )


def _review_modes(table: Table, modes: pl.Series) -> pl.Series:
    problem = f"is not a review mode. Use one of {', '.join(REVIEW_MODES)}, or leave it blank."
    table.refuse(~modes.is_in(REVIEW_MODES).fill_null(True), modes, problem)
    return modes


def _probability(text: str) -> float | None:
    try:
        number = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if 0 < number <= 1 else None


def _authorities(part: File | Table, notes: Notes) -> pl.DataFrame:
    table = as_table_or_list(part, "author", _AUTHORITIES, notes)
    authorities = table.select(_AUTHORITIES, required=["author"])
    blank = authorities["author"].is_null()
    if blank.all():
        raise Unrecognised(f"{table.name} names no authorities. Write one account a line.")
    table.note(notes, "{n} [row has|rows have] no author and [was|were] skipped.", blank)
    return authorities.filter(~blank).with_columns(
        cells.composed(pl.col("author")).str.replace(_PROFILE_ADDRESS, "$1").str.strip_prefix("@")
    )
