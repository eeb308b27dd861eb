"""Commands: known claims, and what the authorities said of them."""

from typing import Annotated

from typer import Option, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver

app = Typer()


@app.command()
def match(
    posts: options.Posts,
    claims: options.Claims = None,
    claim: options.Claim = None,
    top: Annotated[int | None, Option(help="Give this many claims for every post, however unlikely.")] = None,
    method: Annotated[str, Option(help="hybrid, tfidf, bm25, embedding or bertscore.")] = "hybrid",
    model: options.Model = "fast",
    output: options.Table = None,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    date_order: options.DateOrder = None,
) -> None:
    """Find the known claims that posts are about."""
    deliver(
        lambda: rumorscope.match(
            *posts,
            claims=claims,
            claim=claim,
            top=top,
            method=method,
            model=model,
            columns=options.by_field(columns),
            timezone=timezone,
            date_order=date_order,
        ),
        output,
        [*posts, claims],
    )


@app.command()
def verify(
    posts: options.Posts,
    claims: options.Claims = None,
    claim: options.Claim = None,
    authorities: options.Authorities = None,
    model: options.Model = "fast",
    output: options.Table = None,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    date_order: options.DateOrder = None,
) -> None:
    """Check whether the authorities confirmed or denied each claim."""
    deliver(
        lambda: rumorscope.verify(
            *posts,
            claims=claims,
            claim=claim,
            authorities=authorities,
            model=model,
            columns=options.by_field(columns),
            timezone=timezone,
            date_order=date_order,
        ),
        output,
        [*posts, claims, authorities],
    )
