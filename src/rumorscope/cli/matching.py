"""Commands: known claims, and what the authorities said of them."""

from typing import Annotated, Any

from typer import Option, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver

app = Typer()


@app.command()
@options.reads_posts
def match(
    posts: options.Posts,
    claims: options.Claims = None,
    claim: options.Claim = None,
    top: Annotated[int | None, Option(help="Give this many claims for every post, however unlikely.")] = None,
    method: Annotated[str, Option(help="hybrid, tfidf, bm25, embedding or bertscore.")] = "hybrid",
    model: options.Model = "fast",
    ray: options.Ray = None,
    output: options.Table = None,
    **reading: Any,
) -> None:
    """Find the known claims that posts are about."""
    deliver(
        lambda: rumorscope.match(
            *posts, claims=claims, claim=claim, top=top, method=method, model=model, ray=ray, **reading
        ),
        output,
        [*posts, claims],
    )


@app.command()
@options.reads_posts
def verify(
    posts: options.Posts,
    claims: options.Claims = None,
    claim: options.Claim = None,
    authorities: options.Authorities = None,
    model: options.Model = "fast",
    ray: options.Ray = None,
    output: options.Table = None,
    **reading: Any,
) -> None:
    """Check whether the authorities confirmed or denied each claim."""
    deliver(
        lambda: rumorscope.verify(
            *posts, claims=claims, claim=claim, authorities=authorities, model=model, ray=ray, **reading
        ),
        output,
        [*posts, claims, authorities],
    )
