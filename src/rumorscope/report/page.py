"""report.html: one file that needs no network."""

import polars as pl

from rumorscope.analysis.results import Analysis, Effectiveness
from rumorscope.debunking.resampling import MIN_POSTS
from rumorscope.report import evidence, wording
from rumorscope.report.findings import best_method, findings
from rumorscope.report.scopes import Scope
from rumorscope.report.templating import TEMPLATES
from rumorscope.schema import REPLY_STANCES

CLAIM_PAGES = 40
CLAIM_ROWS = 500

TEMPLATES.globals |= {"STANCES": REPLY_STANCES, "MIN_POSTS": MIN_POSTS, "METHOD_NAMES": wording.METHOD_NAMES}


def render(result: Effectiveness, scopes: list[Scope], title: str) -> str:
    overall, *claims = scopes
    listed = claims[:CLAIM_ROWS]
    posts = evidence.evidence(result, claims)
    times = (result.posts if isinstance(result, Analysis) else result.replies)["time"]
    categories = result.advice.filter(pl.col("claim").is_null(), pl.col("category").is_not_null())
    shares = result.method_shares.filter(pl.col("claim").is_null())
    return TEMPLATES.get_template("report.html").render(
        title=title,
        is_analysis=isinstance(result, Analysis),
        period=(times.min(), times.max()),
        findings=findings(result),
        notes=result.notes,
        changes=result.changes if isinstance(result, Analysis) else (),
        labels=set(result.effectiveness.filter(pl.col("replies") > 0)["labels"]),
        overall=overall,
        claims=listed,
        claim_count=len(claims),
        pages=claims[:CLAIM_PAGES],
        unstudied=[scope.number for scope in claims if scope.unconfirmed or scope.about.get("verdict") == "true"],
        stories=_stories(result, claims[:CLAIM_PAGES]),
        unseen=result.claims.filter(total=0)["claim"].to_list() if isinstance(result, Analysis) else [],
        borderline=posts.filter(role="borderline").height,
        categories=[
            (row["category"], shares.filter(category=row["category"]).to_dicts(), best_method(row))
            for row in categories.head(CLAIM_PAGES).to_dicts()
        ],
        category_count=len(categories),
        said=_said(result),
        articles=_articles(result),
        leading=evidence.leading(posts) if isinstance(result, Analysis) else {},
        packed=evidence.packed(posts),
        tables=sorted(result.tables),
    )


def _stories(result: Effectiveness, pages: list[Scope]) -> list[dict]:
    """The narratives, each with its page where it stands in for a claim."""
    keys = {scope.about.get("id"): scope.key for scope in pages}
    return [
        story | {"page": keys.get(story["id"])} for story in result.tables.get("narratives", pl.DataFrame()).to_dicts()
    ]


def _said(result: Effectiveness) -> dict | None:
    """What the authorities said, where any were listed."""
    tables = result.tables
    if "verdicts" not in tables:
        return None
    answered = (
        tables["verdicts"]
        .filter(pl.col("verdict") != "no_evidence")
        .sort("conflict", descending=True, maintain_order=True)
    )
    by_claim = tables["evidence"].partition_by("claim_id", as_dict=True)
    return {
        "answered": answered.head(CLAIM_ROWS).to_dicts(),
        "unanswered": tables["unanswered"].head(CLAIM_ROWS).to_dicts(),
        "roster": tables["authorities"].head(CLAIM_ROWS).to_dicts(),
        "absent": tables["authorities"].filter(posts=0)["name"].to_list(),
        "cut_at": CLAIM_ROWS * (max(map(len, (answered, tables["unanswered"], tables["authorities"]))) > CLAIM_ROWS),
        "evidence": {claim: posts for (claim,), posts in by_claim.items()},
    }


def _articles(result: Effectiveness) -> list[dict]:
    """The most linked articles, each with its place in articles.html and a few of the posts that link to it."""
    tables = result.tables
    if "articles" not in tables:
        return []
    posts = tables["article_links"].join(tables["posts"], left_on="post_id", right_on="id", maintain_order="left")
    posts = posts.sort(pl.col("kind") == "repost", maintain_order=True)
    posts = posts.unique(["article_id", "text"], keep="first", maintain_order=True)
    linking = posts.group_by(id="article_id").agg(posts=pl.struct("text", "stance", "author").head(evidence.LEADING))
    articles = tables["articles"].drop("text").with_row_index("place", 1).join(linking, "id", how="left")
    return articles.sort("linking_posts", "place", descending=[True, False]).head(CLAIM_PAGES).to_dicts()
