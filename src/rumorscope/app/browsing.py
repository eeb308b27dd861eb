"""The API for the findings, the posts and the claims. The pages show what these functions return."""

from dataclasses import asdict
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Query

from rumorscope.app.live import Live
from rumorscope.app.requests import App, ClaimEdit, Message, NewClaim, Page
from rumorscope.app.view import NotFound, Search
from rumorscope.errors import RumorscopeError
from rumorscope.sources.claims import claims_from_texts
from rumorscope.text import for_search
from rumorscope.workspace import claims, labels

router = APIRouter(prefix="/api")


@router.get("/status")
def status(live: App) -> dict:
    """Whether the findings are behind the labels and claims. The edition grows with each recount."""
    return live.status


@router.get("/findings")
def findings(live: App) -> dict:
    """The findings in sentences, with the names of the tables behind them."""
    view = live.view
    return {
        "title": view.title,
        "findings": [asdict(finding) for finding in view.findings],
        "changes": view.result.changes,
        "notes": view.result.notes,
        "tables": sorted(view.figures(())),
    }


@router.get("/table")
def table(live: App, name: str) -> list[dict]:
    """One of the report's tables of figures, such as effectiveness or narratives."""
    if name not in (tables := live.view.figures(live.queues.hidden)):
        raise NotFound(f"There is no table {name}. Choose one of {', '.join(sorted(tables))}.")
    return tables[name].to_dicts()


@router.get("/posts")
def posts(live: App, asked: Annotated[Search, Query()]) -> dict:
    """Posts by words and filters, 50 a page, the most answered first. A post appears once for each of its claims."""
    return live.view.search(asked, live.queues.hidden)


@router.get("/post")
def post(live: App, id: str, page: Page = 1) -> dict:
    """A post in its thread, with people's labels."""
    hidden = live.queues.hidden
    thread = live.view.thread(id, hidden, page)
    with live.workspace.reading() as db:
        given = labels.current(labels.log(db, id))
    given = given.select("id", "claim_id", "stance", "method", "reviewer", "review_mode", "imported")
    return thread | {"labels": [] if id in hidden else given.to_dicts()}


@router.get("/claims")
def list_claims(live: App) -> list[dict]:
    """The claims as they stand, with the total of their posts at the last count, the most discussed first."""
    return all_claims(live).to_dicts()


@router.post("/claims")
def add_claim(live: App, new: NewClaim) -> dict:
    """Make a claim, or turn a narrative into one. Every post is then matched against it."""
    result, wording = live.view.result, new.claim
    if new.narrative_id and not wording:
        stories = result.tables.get("narratives", pl.DataFrame()).iter_rows(named=True)
        wording = next((story["claim"] for story in stories if story["id"] == new.narrative_id), None)
    if not wording:
        raise RumorscopeError("Give the claim as one sentence, or the narrative_id of a narrative that asserts one.")
    claim = claims_from_texts([wording]).with_columns(verdict=pl.lit(new.verdict))
    with live.workspace.changing() as db:
        claims.adopt(db, result.claims)
        return {"id": claims.make(db, claim)}


@router.patch("/claims")
def edit_claim(live: App, edit: ClaimEdit) -> dict:
    """Change a claim's wording or verdict, or remove it. Its labels stay with it."""
    with live.workspace.changing() as db:
        claims.adopt(db, live.view.result.claims, edit.id)
        claims.edit(db, edit.id, **edit.model_dump(exclude={"id"}, exclude_none=True))
    return {"id": edit.id}


@router.post("/check")
def check(live: App, message: Message) -> dict:
    """The claims that a message is about, its stance on each, and what the authorities said. Nothing is stored."""
    view, hidden = live.view, live.queues.hidden
    if for_search(message.text) in {for_search(view.threads.texts.get(post, "")) for post in hidden} - {""}:
        raise RumorscopeError("A reviewer has this text in a blind queue. Try again once it is labelled.")
    return {"matches": live.checker.check(message.text, view.figures(hidden))}


def all_claims(live: Live) -> pl.DataFrame:
    counted = live.view.result.claims
    with live.workspace.reading() as db:
        listed, removed = claims.catalogue(db), claims.catalogue(db, removed=True)
    if listed.is_empty():
        listed = counted.join(removed, "id", how="anti").select(listed.columns)
    both = pl.concat([listed.with_columns(removed=False), removed.with_columns(removed=True)])
    totals = both.join(counted.select("id", "total"), "id", how="left", maintain_order="left")
    return totals.sort("removed", "total", descending=[False, True], nulls_last=True, maintain_order=True)
