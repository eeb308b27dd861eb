"""The pages. They are built from the report's own parts."""

from typing import Annotated, Any
from urllib.parse import urlencode

import polars as pl
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, PackageLoader

from rumorscope.app import browsing, labelling
from rumorscope.app.narrowing import narrowing
from rumorscope.app.queues import Queue
from rumorscope.app.requests import App, Message, Page
from rumorscope.app.view import PAGE, ROLES, NotFound, Search, View
from rumorscope.debunking.misreading import MIN_CHECKS
from rumorscope.report.evidence import LEADING, SURE_TO_LEAD
from rumorscope.report.page import CLAIM_PAGES, TEMPLATES
from rumorscope.schema import COMBINATIONS, DETAILED_METHODS, METHODS, VERDICTS

LISTED_CLAIMS = 300

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)
_PAGES = TEMPLATES.overlay(loader=ChoiceLoader([PackageLoader(__package__), PackageLoader("rumorscope.report")]))
_SHARED = {
    **{"PAGE": PAGE, "ROLES": ROLES, "VERDICTS": VERDICTS, "DETAILED_METHODS": DETAILED_METHODS},
    "link": lambda path, **query: f"{path}?{urlencode(query)}",
}


def render(template: str, request: Request, **values: Any) -> str:
    live = request.app.state.live
    shared = _SHARED | {"edition": request.state.edition, "view": live.view, "request": request}
    return _PAGES.get_template(template).render(shared | values)


@router.get("/")
def findings(request: Request, live: App) -> str:
    tables = live.view.result.tables
    stories = tables.get("narratives", pl.DataFrame()).to_dicts()
    articles = tables["articles"].sort("linking_posts", descending=True).head(PAGE) if "articles" in tables else None
    return render("findings.html", request, stories=stories, articles=articles, shown=CLAIM_PAGES)


@router.get("/claims")
def claims(request: Request, live: App, q: str = "", page: Page = 1) -> str:
    found = browsing.all_claims(live).filter(pl.col("claim").str.to_lowercase().str.contains(q.lower(), literal=True))
    listed = found.slice(PAGE * (page - 1), PAGE).to_dicts()
    return render("claims.html", request, claims=listed, total=len(found), q=q, page=page)


@router.get("/claim")
def claim(request: Request, live: App, id: str) -> str:
    if (found := browsing.all_claims(live).filter(id=id)).is_empty():
        raise NotFound(f"There is no claim with the id {id}.")
    view, hidden = live.view, live.queues.hidden
    evidence = view.figures(hidden).get("evidence")
    leading = {stance: _leading(view, id, stance, hidden) for stance in ("support", "deny")}
    return render(
        "claim.html",
        request,
        claim=found.row(0, named=True),
        scope=view.scope(id, hidden),
        evidence=None if evidence is None else evidence.filter(claim_id=id),
        leading=leading,
    )


@router.get("/posts")
def posts(request: Request, live: App, asked: Annotated[Search, Query()]) -> str:
    choices = {"claims": _choices(live.view, asked.claim_id), "methods": ("any", *METHODS, *COMBINATIONS, "none")}
    return render("posts.html", request, asked=asked, **choices, **browsing.posts(live, asked))


@router.get("/post")
def post(request: Request, live: App, id: str, page: Page = 1) -> str:
    thread = browsing.post(live, id, page)
    choices = _choices(live.view, *(reading["claim_id"] for reading in thread["readings"]))
    return render("post.html", request, page=page, claims=choices, **thread)


@router.get("/review")
def review(request: Request, live: App, queue: Queue = "sample") -> str:
    progress = labelling.progress(live)
    chart = narrowing(progress["narrowing"])
    return render("review.html", request, queue=queue, chart=chart, least=MIN_CHECKS, **progress)


@router.get("/reviewers")
def reviewers(request: Request, live: App, page: Page = 1) -> str:
    return render("reviewers.html", request, page=page, **labelling.agreement(live, page))


@router.get("/check")
def check(request: Request) -> str:
    return render("check.html", request)


@router.post("/check")
def checked(request: Request, live: App, message: Message) -> str:
    return render("checked.html", request, as_table=pl.DataFrame, **browsing.check(live, message))


@router.get("/docs")
def docs(request: Request) -> str:
    return render("docs.html", request, api=request.app.openapi())


@router.get("/app.css")
def style() -> Response:
    return Response(_PAGES.get_template("app.css").render(), media_type="text/css")


def _leading(view: View, claim: str, stance: str, hidden: set[str]) -> list[dict]:
    """Of the most answered, the surer first, as in the report."""
    posts = view.search(Search.model_validate({"claim_id": claim, "role": "post", "stance": stance}), hidden)["posts"]
    return sorted(posts, key=lambda post: post["confidence"] < SURE_TO_LEAD)[:LEADING]


def _choices(view: View, *first: str) -> dict[str, str]:
    """The wordings of these and of the most discussed claims, by their ids."""
    ids = dict.fromkeys([*first, *(scope.about["id"] for scope in view.scopes), *view.wordings])
    return {claim: view.wordings[claim] for claim in list(ids)[:LISTED_CLAIMS] if claim in view.wordings}
