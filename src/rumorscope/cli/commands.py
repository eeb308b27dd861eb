"""The commands, gathered."""

from typing import Annotated

from typer import Exit, Option, Typer

from rumorscope.cli import analysis, articles, evaluation, matching, reading, review, stance, warning

app = Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for group in (analysis, review, reading, matching, stance, warning, articles, evaluation):
    app.add_typer(group.app)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("rumorscope"))
        raise Exit


@app.callback()
def _about(version: Annotated[bool, Option("--version", callback=_version, help="Print the version.")] = False) -> None:
    """Find known claims in social media exports, read stance, and measure which debunks worked."""
