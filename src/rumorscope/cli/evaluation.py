"""Commands: results against known answers."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option, Typer

import rumorscope
from rumorscope.api import evaluation
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver
from rumorscope.errors import log

app = Typer()

_MODEL = "The stance model: a shipped one, a folder that `train` wrote, or a baseline (two-stage, nli, nli:NAME)."
Tables = Annotated[
    Path | None,
    Option("--output", "-o", help="Write the figures to this table file, and the other tables beside it."),
]


@app.command()
def evaluate(
    table: Annotated[
        Path, Argument(help="Pairs with claim, text and stance columns, or the output of `match --top K`.")
    ],
    model: Annotated[str | None, Option(help=_MODEL, show_default="fast")] = None,
    train: Annotated[
        Path | None, Option(help="The pairs that the model learnt from. Shared claims are refused.")
    ] = None,
    allow_overlap: Annotated[bool, Option("--allow-overlap", help="Measure even on claims seen in training.")] = False,
    strict: Annotated[bool, Option("--strict", help="Keep all five stances apart, whatever the labels.")] = False,
    gold: Annotated[Path | None, Option(help="Measure matches against these post_id and claim_id columns.")] = None,
    output: Tables = None,
) -> None:
    """Measure a stance model against labels, or matches against known answers."""
    work = partial(
        rumorscope.evaluate, table, gold=gold, model=model, train=train, allow_overlap=allow_overlap, strict=strict
    )
    if gold:
        deliver(lambda: work().measures, output, [table, gold])
    else:
        _deliver_all(work, "measures", output, [table, train])


@app.command()
def checklist(
    catalogue: Annotated[Path | None, Argument(help="A catalogue of claims in English, Chinese or Arabic.")] = None,
    claims: options.Claims = None,
    claim: options.Claim = None,
    pairs: Annotated[Path | None, Option(help="Labelled pairs to edit, instead of generated ones.")] = None,
    model: Annotated[str, Option(help=_MODEL)] = "fast",
    language: Annotated[Literal["en", "zh", "ar"] | None, Option(help="The claims' language, if not guessed.")] = None,
    sample: Annotated[int, Option(help="The most claims to test, and the most pairs of each class.")] = 200,
    output: Tables = None,
) -> None:
    """Test how a stance model behaves when claims are negated, reworded or changed."""
    if catalogue and claims:
        raise BadParameter("the catalogue is given twice", param_hint="--claims")
    claims = catalogue or claims
    work = partial(
        evaluation.checklist, claims, claim=claim, pairs=pairs, model=model, language=language, sample=sample
    )
    _deliver_all(work, "tests", output, [claims, pairs])


@app.command()
def kappa(
    table: Annotated[Path, Argument(help="A table with two columns of labels.")],
    first: Annotated[str, Argument(help="The name of one column.")],
    second: Annotated[str, Argument(help="The name of the other.")],
    output: options.Table = None,
) -> None:
    """Measure how well two columns of labels agree (Cohen's kappa)."""
    deliver(lambda: rumorscope.kappa(table, first, second), output, [table])


def _deliver_all(work: Callable[[], object], main: str, output: Path | None, inputs: Sequence[Path | None]) -> None:
    """Print a result's summary. Or write its `main` table to `output`, and the others beside it."""
    result = cache(work)
    if output is None:
        sys.stdout.buffer.write(f"{result()}\n".encode())
        return
    deliver(lambda: getattr(result(), main), output, inputs)
    paths = {name: output.with_suffix(f".{name}{output.suffix}") for name in vars(result()) if name != main}
    for name, path in paths.items():
        deliver(partial(getattr, result(), name), path, inputs)
    log.info("%s\n\nWrote %s, and beside it %s.", result(), output, ", ".join(path.name for path in paths.values()))
