"""Commands: results against known answers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver

app = Typer()


@app.command()
def evaluate(
    matches: Annotated[Path, Argument(help="The output of `match --top K`.")],
    gold: Annotated[Path, Option(help="The right answers: a table with post_id and claim_id columns.")],
    output: options.Table = None,
) -> None:
    """Measure matches against known answers: H@k, MRR and MAP."""
    deliver(lambda: rumorscope.evaluate(matches, gold=gold), output, [matches, gold])


@app.command()
def kappa(
    table: Annotated[Path, Argument(help="A table with two columns of labels.")],
    first: Annotated[str, Argument(help="The name of one column.")],
    second: Annotated[str, Argument(help="The name of the other.")],
    output: options.Table = None,
) -> None:
    """Measure how well two columns of labels agree (Cohen's kappa)."""
    deliver(lambda: rumorscope.kappa(table, first, second), output, [table])
