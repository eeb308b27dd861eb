"""Commands: exports and catalogues as the other commands read them."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

import rumorscope
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver

app = Typer()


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
