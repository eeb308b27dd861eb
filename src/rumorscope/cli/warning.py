"""Commands: early warning."""

from typer import Typer

app = Typer()
