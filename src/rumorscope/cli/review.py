"""Commands: reviewing a workspace, and learning from the review."""

from typer import Typer

app = Typer()
