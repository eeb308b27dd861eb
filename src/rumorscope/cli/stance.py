"""Commands: the stance model, in use and in training."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver
from rumorscope.errors import log

app = Typer()


@app.command()
def stance(
    pairs: Annotated[Path, Argument(help="A table with claim and text columns, and perhaps context.")],
    model: options.Model = "fast",
    ray: options.Ray = None,
    output: options.Table = None,
) -> None:
    """Tell whether each text supports, denies or questions its claim."""
    deliver(lambda: rumorscope.stance(pairs, model=model, ray=ray), output, [pairs])


@app.command()
def train(
    labelled: Annotated[list[Path], Argument(help="Tables with claim, text and stance columns.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the model.")],
    start: Annotated[str | None, Option(help="Go on from this model: fast, accurate, or a folder.")] = None,
    base: Annotated[list[str] | None, Option(help="Or begin with this encoder: a Hub name or a folder.")] = None,
    adapt_to: Annotated[Path | None, Option(help="An export whose language the base learns first.")] = None,
    teacher: Annotated[str | None, Option(help="The model that labels rows with no stance.")] = None,
    epochs: Annotated[list[int] | None, Option(help="The most passes over the data; 3 by default.")] = None,
    learning_rate: Annotated[list[float] | None, Option(help="The peak learning rate; 1e-4 by default.")] = None,
    batch_size: Annotated[list[int] | None, Option(help="Pairs a step; 32 by default.")] = None,
    seed: Annotated[int, Option(help="Sets the development split and the order of examples.")] = 0,
) -> None:
    """Train a stance and method model on labelled pairs. Repeat a base or a setting to compare several.

    To fit a warning model on labelled events, see train-warning.
    """
    grid = {"base": base, "epochs": epochs, "learning_rate": learning_rate, "batch_size": batch_size}
    given: dict = {name: values for name, values in grid.items() if values}
    rumorscope.train(*labelled, output=output, start=start, adapt_to=adapt_to, teacher=teacher, seed=seed, **given)
    log.info("Use the model with --model %s", output)
