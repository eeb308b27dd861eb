"""Commands: the whole study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import announce

app = Typer()


@app.command()
def demo(output: options.Folder = Path("rumorscope-demo")) -> None:
    """Analyse a bundled, invented story in English, Chinese and Arabic."""
    announce(rumorscope.demo(output), output)


@app.command()
def analyze(
    posts: options.Posts,
    output: options.Folder,
    claims: options.Claims = None,
    claim: options.Claim = None,
    authorities: options.Authorities = None,
    articles: Annotated[Path | None, Option(help="Saved articles to score. Nothing is fetched.")] = None,
    labels: Annotated[Path | None, Option(help="People's labels, which override the model's.")] = None,
    sample: Annotated[int | None, Option(help="Write sample.csv: about this many random replies to check.")] = None,
    paper: Annotated[bool, Option("--paper", help="Count original posts only, each with all its descendants.")] = False,
    model: options.Model = "fast",
    title: options.Title = None,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    date_order: options.DateOrder = None,
) -> None:
    """From an export and known claims to a report on which debunks worked."""
    result = rumorscope.analyze(
        *posts,
        claims=claims,
        claim=claim,
        authorities=authorities,
        articles=articles,
        labels=labels,
        output=output,
        paper=paper,
        sample=sample,
        model=model,
        title=title,
        columns=options.by_field(columns),
        timezone=timezone,
        date_order=date_order,
    )
    announce(result, output)


@app.command()
def effectiveness(
    replies: Annotated[Path, Argument(help="A table with claim, post_id, method and stance columns.")],
    output: options.Folder,
    title: options.Title = None,
    timezone: options.Timezone = None,
    date_order: options.DateOrder = None,
) -> None:
    """Run the debunking study on replies that you labelled yourself."""
    result = rumorscope.effectiveness(replies, output=output, title=title, timezone=timezone, date_order=date_order)
    announce(result, output)
