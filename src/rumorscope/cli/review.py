"""Commands: reviewing a workspace, and learning from the review."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from rumorscope.api import review
from rumorscope.cli import options
from rumorscope.cli.delivery import deliver
from rumorscope.errors import log

app = Typer()

Results = Annotated[Path, Argument(help="A folder that `analyze` or `demo` wrote.")]


@app.command()
def serve(
    folder: Results,
    host: Annotated[str, Option(help="The address to listen on. Any but loopback needs the token.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on, or 0 for any free one.")] = 8765,
    token: Annotated[str | None, Option(envvar="RUMORSCOPE_TOKEN", help="A secret that every visitor needs.")] = None,
    allow_host: Annotated[list[str] | None, Option(help="Another name by which visitors reach this machine.")] = None,
    browser: Annotated[bool, Option(help="Open the app in a browser.")] = True,
) -> None:
    """Open the review app: check the model, and watch the findings sharpen."""
    review.serve(folder, host=host, port=port, token=token, allow_host=allow_host or (), browser=browser)


@app.command()
def adapt(
    folder: Results,
    forget: Annotated[bool, Option("--forget", help="Drop what was learnt. The labels stay.")] = False,
    output: options.Table = None,
) -> None:
    """Learn from the reviewed labels, and keep the result if it is better."""
    if forget:
        review.adapt(folder, forget=True)
    else:
        deliver(lambda: review.adapt(folder), output, [])
    log.info("The review app follows by itself. To bring the report up to date, run: rumorscope analyze -o %s", folder)
