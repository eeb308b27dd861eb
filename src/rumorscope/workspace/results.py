"""The latest analysis, kept so that the review app opens at once."""

from importlib.metadata import version

import polars as pl

from rumorscope.analysis.results import Analysis
from rumorscope.workspace.database import Connection, Workspace, packed, remember, setting, shelve, shelved

VERSION = version("rumorscope")
NARROWING = pl.Schema(
    {"checked": pl.Int64(), **dict.fromkeys(("di", "di_low", "di_high"), pl.Float64()), "labels": pl.String()}
)


def keep(workspace: Workspace, result: Analysis, embedded: pl.DataFrame, revision: int) -> None:
    """`revision` is that of the inputs that it was made from. A result never replaces one made from later inputs."""
    tables = {name: packed(table) for name, table in result.tables.items() if name != "sample"}
    overall = result.all_debunks.filter(pl.col("claim").is_null(), pl.col("di").is_not_null())
    point = overall.rename({"checked_replies": "checked"}).select(NARROWING.names())
    with workspace.writing(durable=False) as db:
        if revision < counted(db):
            return
        shelve(db, "result", tables)
        shelve(db, "context", {"embedded": packed(embedded)})
        remember(db, counted=[VERSION, revision], edition=setting(db, "edition", 0) + 1)
        remember(db, notes=result.notes, changes=result.changes)
        db.executemany("REPLACE INTO narrowing VALUES (?, ?, ?, ?, ?)", point.iter_rows())


def counted(db: Connection) -> int:
    """The revision that the kept result was made from, or -1 where there is none that this version made."""
    made_by, revision = setting(db, "counted", [None, -1])
    return revision if made_by == VERSION else -1


def embedded(db: Connection) -> pl.DataFrame:
    """The posts that the exports only carry along."""
    return shelved(db, "context")["embedded"]


def latest(db: Connection) -> Analysis:
    notes, changes = tuple(setting(db, "notes")), tuple(setting(db, "changes"))
    return Analysis(**shelved(db, "result"), notes=notes, changes=changes)


def narrowing(db: Connection) -> pl.DataFrame:
    return pl.DataFrame(db.execute("SELECT * FROM narrowing ORDER BY checked").fetchall(), NARROWING, orient="row")
