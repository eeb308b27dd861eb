"""Arguments and options that several commands share."""

from collections.abc import Callable
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Option

_READING = "Reading the input"

Posts = Annotated[list[Path], Argument(help="Exports: files or folders, or - for standard input.")]
Claims = Annotated[Path | None, Option(help="A catalogue of claims: a table, a list, or ClaimReview.")]
Claim = Annotated[list[str] | None, Option(help="A claim in one sentence, instead of a catalogue. May be repeated.")]
Authorities = Annotated[Path | None, Option(help="The accounts whose word counts: a table with an author column.")]
Rated = Annotated[Path | None, Option(help="Fit on your own articles instead: a table with text and rating columns.")]
Model = Annotated[str, Option(help="The stance model: fast, accurate, cascade, or a folder that `train` wrote.")]
Ray = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run the per-post stages on this Ray cluster: its head's HOST:PORT, or auto."),
]
Title = Annotated[str | None, Option(help="The report's title.")]
Folder = Annotated[Path, Option("--output", "-o", help="The folder for the report and its tables.")]
Table = Annotated[
    Path | None,
    Option("--output", "-o", help="Write to this .csv, .jsonl, .parquet or .xlsx file, instead of printing."),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="FIELD=NAME",
        help="Which column holds a field, as in text=Message.",
        rich_help_panel=_READING,
    ),
]
Timezone = Annotated[
    str | None, Option(help="The zone of times that name none, such as Asia/Shanghai.", rich_help_panel=_READING)
]
DateOrder = Annotated[
    Literal["dmy", "mdy"] | None,
    Option(help="Whether 01/02/2024 has the day or the month first.", rich_help_panel=_READING),
]


def by_field(columns: list[str] | None) -> dict[str, str]:
    if wrong := [column for column in columns or [] if "=" not in column]:
        raise BadParameter(f"write it as FIELD=NAME, for example text={wrong[0]}", param_hint="--column")
    return dict(column.split("=", 1) for column in columns or [])


def reads_posts(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading posts. Its `**reading` gets them as the public functions take them."""

    def read(*, columns: Columns = None, timezone: Timezone = None, date_order: DateOrder = None, **own: Any) -> None:
        command(**own, columns=by_field(columns), timezone=timezone, date_order=date_order)

    named = [it for each in (command, read) for it in signature(each).parameters.values() if it.kind != it.VAR_KEYWORD]
    read.__signature__ = Signature(named)  # type: ignore[attr-defined]
    read.__name__, read.__doc__ = command.__name__, command.__doc__
    return read
