"""Commands: the whole study."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import announce
from rumorscope.errors import log

app = Typer()


@app.command()
def demo(output: options.Folder = Path("rumorscope-demo")) -> None:
    """Analyse a bundled, invented story in English, Chinese and Arabic."""
    announce(rumorscope.demo(output), output)


@app.command()
@options.reads_posts
def analyze(
    output: options.Folder,
    posts: Annotated[
        list[Path] | None,
        Argument(help="Exports: files or folders, or - for standard input. They join those of earlier runs."),
    ] = None,
    claims: options.Claims = None,
    claim: options.Claim = None,
    authorities: options.Authorities = None,
    articles: Annotated[Path | None, Option(help="Saved articles to score. Nothing is fetched.")] = None,
    labels: Annotated[Path | None, Option(help="People's labels, which override the model's.")] = None,
    sample: Annotated[int | None, Option(help="Write sample.csv: about this many random replies to check.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Forget earlier runs into the folder, but for the labels.")] = False,
    paper: Annotated[bool | None, Option(help="Count original posts only, each with all its descendants.")] = None,
    model: Annotated[str | None, Option(help="The stance model. By default the last run's, or fast.")] = None,
    ray: options.Ray = None,
    title: options.Title = None,
    **reading: Any,
) -> None:
    """From an export and known claims to a report on which debunks worked."""
    result = rumorscope.analyze(
        *posts or [],
        claims=claims,
        claim=claim,
        authorities=authorities,
        articles=articles,
        labels=labels,
        output=output,
        fresh=fresh,
        paper=paper,
        sample=sample,
        model=model,
        ray=ray,
        title=title,
        **reading,
    )
    if result.changes:
        log.info("\nSince the last run:\n- %s", "\n- ".join(result.changes))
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
