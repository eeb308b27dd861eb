"""Commands: the credibility of articles."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver

app = Typer()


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
