"""Commands: early warning."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option, Typer

from rumorscope.api import warning as api
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver
from rumorscope.errors import log

if TYPE_CHECKING:
    import polars as pl

app = Typer()


def _page(stories: "pl.DataFrame") -> str:
    from rumorscope.report.warnings import render

    return render(stories)


@app.command()
@options.reads_posts
def warn(
    posts: options.Posts,
    at: Annotated[str | None, Option(help="Use only what was known at this time, such as 2024-01-31T09:00Z.")] = None,
    by: Annotated[Literal["narrative", "thread"], Option(help="What counts as one story.")] = "narrative",
    claims: Annotated[Path | None, Option(help="Leave out the posts about these known claims.")] = None,
    claim: options.Claim = None,
    top: Annotated[int, Option(help="Score this many of the largest and fastest stories.")] = api.TOP,
    base_rate: Annotated[float | None, Option(help="The share of stories that you expect to be rumours.")] = None,
    warning_model: Annotated[Path | None, Option(help="A folder that `train-warning` wrote.")] = None,
    model: options.Model = "fast",
    ray: options.Ray = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write a .html page, or a .csv, .jsonl, .parquet or .xlsx file.")
    ] = None,
    **reading: Any,
) -> None:
    """Rank new stories by how likely they are to be rumours, and by their growth."""
    deliver(
        lambda: api.warn(
            *posts,
            at=at,
            by=by,
            claims=claims,
            claim=claim,
            top=top,
            base_rate=base_rate,
            warning_model=warning_model,
            model=model,
            ray=ray,
            **reading,
        ),
        output,
        [*posts, claims],
        _page,
    )


@app.command()
@options.reads_posts
def train_warning(
    posts: options.Posts,
    events: Annotated[Path, Option(help="A table with post_id and rumor (1 or 0) columns, and perhaps event.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    method: Annotated[str, Option(help="crowd, paper or paper-svm.")] = "crowd",
    domains: Annotated[Path | None, Option(help="For the paper's method: domain, news, trust and rank.")] = None,
    votes: Annotated[bool, Option("--votes", help="For the paper's method: CreditScore counts posts' votes.")] = False,
    model: options.Model = "fast",
    **reading: Any,
) -> None:
    """Fit an early-warning model on your own labelled events."""
    api.train_warning(
        *posts, events=events, output=output, method=method, domains=domains, votes=votes, model=model, **reading
    )
    log.info("Use the model with: rumorscope warn --warning-model %s", output)
