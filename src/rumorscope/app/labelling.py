"""The API for reviewers: queues, labels, agreement, and what the labels have done for the intervals."""

from dataclasses import asdict

import polars as pl
from fastapi import APIRouter, Response

from rumorscope.app import reviewers
from rumorscope.app.requests import App, Content, Label, Page, Turn, Undo
from rumorscope.app.view import PAGE, NotFound
from rumorscope.errors import RumorscopeError
from rumorscope.schema import LABELS, NO_METHOD
from rumorscope.sources.inputs import File
from rumorscope.sources.labels import read_reviews
from rumorscope.sources.output import to_csv
from rumorscope.workspace import claims, intake, labels, runs

router = APIRouter(prefix="/api")
INTERVAL = ("method", "replies", "checked_replies", "labels", "di", "di_low", "di_high", "dei", "dei_low", "dei_high")


@router.post("/queue")
def queue(live: App, turn: Turn) -> dict:
    """A reviewer's next item. In sample and second it has no guess, and until it is labelled no page shows one."""
    with live.workspace.reading() as db:
        return live.queues.next(db, live.view, turn.queue, turn.reviewer, skip=turn.skip, again=turn.again)


@router.post("/labels")
def label(live: App, label: Label) -> dict:
    """Save a label. It is on the disk by the time this answers."""
    view, post, claim, debunks = live.view, label.post_id, label.claim_id, label.method not in (None, NO_METHOD)
    if post not in view.threads.texts:
        raise NotFound(f"There is no post with the id {post}.")
    if debunks and label.stance not in (None, "deny"):
        raise RumorscopeError("Only a post that denies the claim has a method. Leave out the method, or the stance.")
    stance = "deny" if debunks else label.stance
    if stance is None and (claim is None or label.review_mode == "sample"):
        raise RumorscopeError("This label needs a stance.")
    known = {"opening": view.threads.texts[post][: labels.OPENING], "opener": claim and view.opener(post, claim)}
    with live.workspace.changing() as db:
        if not (claim is None or claim in view.wordings or claim in claims.catalogue(db)["id"]):
            raise NotFound(f"There is no claim with the id {claim}.")
        saved = labels.record(db, label.model_dump() | known | {"stance": stance})
    live.queues.release(label.reviewer, post)
    return {"id": saved}


@router.post("/labels/undo")
def undo(live: App, undo: Undo) -> dict:
    """Take back a label. Whatever its reviewer said of the item before holds again."""
    with live.workspace.changing() as db:
        undone = labels.undo(db, undo.reviewer, undo.id)
    if not undone:
        raise NotFound(f"{undo.reviewer} has no label to undo.")
    return {name: undone[name] for name in ("id", "post_id", "claim_id", "stance", "method", "review_mode")}


@router.get("/labels.csv", response_class=Response)
def export_labels(live: App) -> Response:
    """Every reviewer's labels, as the CSV that analyze takes with --labels."""
    view = live.view
    with live.workspace.reading() as db:
        standing = labels.standing(labels.log(db), view.result.posts, claims.catalogue(db)["id"])
    mode = pl.when(pl.col("set_aside").is_null()).then("review_mode").otherwise(pl.lit("set_aside"))
    rows = (
        runs.with_probabilities(standing, view.result)
        .join(view.rows.select(*labels.ITEM, "context"), labels.ITEM, how="left")
        .join(view.threads.table.select("post_id", "text"), "post_id", how="left")
        .join(view.result.claims.select("claim", claim_id="id"), "claim_id", how="left")
        .sort("id")
        .select(*LABELS, mode, "time", "claim", "context", "text")
    )
    headers = {"Content-Disposition": 'attachment; filename="labels.csv"'}
    return Response("\ufeff" + to_csv(rows), media_type="text/csv", headers=headers)


@router.post("/labels.csv", openapi_extra={"requestBody": {"required": True, "content": {"text/csv": {}}}})
def import_labels(live: App, content: Content) -> dict:
    """Add the labels of a CSV file, sent as the body: all of them, or none if one is wrong."""
    view, reviews = live.view, read_reviews(File("The file", content))
    with live.workspace.changing() as db:
        imported = intake.add_labels(db, reviews, view.result.posts)
    return asdict(imported) | {"unknown_posts": sum(post not in view.threads.texts for post in reviews["post_id"])}


@router.get("/progress")
def progress(live: App) -> dict:
    """The intervals for all claims together, and how the one for all debunks has narrowed as the sample grew."""
    view = live.view
    together, by_method = view.overall.rows["all_debunks"], view.overall.rows["effectiveness"]
    checked = together[0]["checked_replies"] if together else -1
    return {
        "intervals": [{name: row[name] for name in INTERVAL} for row in together + by_method if row["replies"]],
        "narrowing": view.narrowing.filter(pl.col("checked") <= checked).to_dicts(),
        "notes": [note for note in view.result.notes if note.startswith(runs.UNUSED_CHECKS)],
    }


@router.get("/reviewers")
def agreement(live: App, page: Page = 1) -> dict:
    """The reviewers, the kappa of each two, and 50 a page of the disagreements that are left to settle."""
    with live.workspace.reading() as db:
        given = labels.current(labels.log(db))
    view, texts = live.view, live.view.threads.texts
    disputed = reviewers.disagreements(given).remove(pl.col("post_id").is_in(list(live.queues.hidden)))
    listed = disputed.slice(PAGE * (page - 1), PAGE).to_dicts()
    for item in listed:
        item["claim"], item["text"] = view.wordings.get(item["claim_id"]), texts.get(item["post_id"])
        item["replying_to"] = texts.get(view.threads.parents.get(item["post_id"], ""))
    return {
        "reviewers": reviewers.reviewers(given),
        "kappas": reviewers.kappas(given),
        "total": len(disputed),
        "disagreements": listed,
    }
