"""Reviewing a workspace, and learning from the review."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


def serve(
    folder: str | Path,
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    token: str | None = None,
    allow_host: Sequence[str] = (),
    browser: bool = True,
) -> None:
    """Run the review app on a folder that `analyze` wrote, until interrupted.

    On any `host` but this machine's loopback it needs a `token`, and makes one if none is given.
    """
    from rumorscope.app.access import Access
    from rumorscope.app.server import run
    from rumorscope.workspace.database import Workspace

    access = Access.of(host, token, allow_host)
    with Workspace(folder) as workspace:
        run(workspace, access, host, port, browser=browser)


def adapt(folder: str | Path, *, forget: bool = False) -> pl.DataFrame:
    """Learn from the labels in a folder that `analyze` wrote, and keep what reads unseen labels better.

    Returns a row per context, with cross-validated figures before and after. `forget` drops what was learnt instead.
    """
    import polars as pl

    from rumorscope.workspace import adaptation, runs
    from rumorscope.workspace.database import Workspace

    with Workspace(folder) as workspace:
        if not forget:
            return runs.adapt(workspace)
        with workspace.changing() as db:
            adaptation.keep(db, {}, None)
        return pl.DataFrame(schema=adaptation.TABLE)
