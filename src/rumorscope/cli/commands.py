"""The commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import announce, deliver
from rumorscope.errors import log

app = Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("rumorscope"))
        raise Exit


@app.callback()
def _about(version: Annotated[bool, Option("--version", callback=_version, help="Print the version.")] = False) -> None:
    """Find known claims in social media exports, read stance, and measure which debunks worked."""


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
def read(
    posts: Annotated[list[Path] | None, Argument(help="Exports: files or folders, or - for standard input.")] = None,
    claims: options.Claims = None,
    output: options.Table = None,
    columns: options.Columns = None,
    timezone: options.Timezone = None,
    date_order: options.DateOrder = None,
) -> None:
    """Show exports, or a catalogue of claims, as the other commands read them."""
    fields, sources = options.by_field(columns), posts or []
    deliver(
        lambda: rumorscope.read(*sources, claims=claims, columns=fields, timezone=timezone, date_order=date_order),
        output,
        [*sources, claims],
    )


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
def stance(
    pairs: Annotated[Path, Argument(help="A table with claim and text columns, and perhaps context.")],
    model: options.Model = "fast",
    output: options.Table = None,
) -> None:
    """Tell whether each text supports, denies or questions its claim."""
    deliver(lambda: rumorscope.stance(pairs, model=model), output, [pairs])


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


@app.command()
def credibility(
    articles: Annotated[list[str], Argument(help="Text, Markdown or HTML files, folders, tables, or web addresses.")],
    method: Annotated[
        str, Option(help="regression, published, static, static-square, dynamic, dynamic-square or kmeans.")
    ] = "regression",
    rated: options.Rated = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A table, or .html for the highlighted text.")] = None,
) -> None:
    """Score how well articles are reported, which is not whether they are true."""
    from rumorscope.report.articles import render

    deliver(lambda: rumorscope.credibility(*articles, method=method, rated=rated), output, [*articles, rated], render)


@app.command()
def sensitivity(
    method: Annotated[str, Option(help="One of the paper's methods.")] = "static",
    rated: options.Rated = None,
    output: options.Table = None,
) -> None:
    """Vary the parameters of the paper's credibility model."""
    deliver(lambda: rumorscope.sensitivity(method=method, rated=rated), output, [rated])


@app.command()
def kappa(
    table: Annotated[Path, Argument(help="A table with two columns of labels.")],
    first: Annotated[str, Argument(help="The name of one column.")],
    second: Annotated[str, Argument(help="The name of the other.")],
    output: options.Table = None,
) -> None:
    """Measure how well two columns of labels agree (Cohen's kappa)."""
    deliver(lambda: rumorscope.kappa(table, first, second), output, [table])


@app.command()
def evaluate(
    matches: Annotated[Path, Argument(help="The output of `match --top K`.")],
    gold: Annotated[Path, Option(help="The right answers: a table with post_id and claim_id columns.")],
    output: options.Table = None,
) -> None:
    """Measure matches against known answers: H@k, MRR and MAP."""
    deliver(lambda: rumorscope.evaluate(matches, gold=gold), output, [matches, gold])


@app.command()
def train(
    labelled: Annotated[list[Path], Argument(help="Tables with claim, text and stance columns.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    start: Annotated[str | None, Option(help="Go on from this model: fast, or a folder.")] = None,
    base: Annotated[str | None, Option(help="Or begin with this BERT encoder: a Hub name or a folder.")] = None,
    epochs: Annotated[int, Option(help="The most passes over the data.")] = 3,
    learning_rate: Annotated[float, Option(help="The peak learning rate.")] = 1e-4,
    seed: Annotated[int, Option(help="Sets the development split and the order of examples.")] = 0,
) -> None:
    """Train a stance and method model on labelled pairs."""
    rumorscope.train(
        *labelled, output=output, start=start, base=base, epochs=epochs, learning_rate=learning_rate, seed=seed
    )
    log.info("Use the model with --model %s", output)
