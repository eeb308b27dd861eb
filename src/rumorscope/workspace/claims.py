"""The workspace's claims: those of every catalogue given, those made in the app, and people's edits of both."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.excerpts import excerpt
from rumorscope.schema import CLAIMS
from rumorscope.text import terms
from rumorscope.warning.narratives import PREFIX
from rumorscope.workspace.database import Connection

APP = "the review app"
LEAST_SHARED = 1 / 3


def catalogue(db: Connection, *, removed: bool = False) -> pl.DataFrame:
    """The claims as they stand, or those that were `removed` in the app."""
    rows = db.execute("SELECT fields, edits FROM claims WHERE listed ORDER BY rowid")
    claims = (json.loads(fields) | json.loads(edits) for fields, edits in rows)
    return pl.DataFrame([claim for claim in claims if claim.get("removed", False) == removed], CLAIMS)


def add(db: Connection, claims: pl.DataFrame, source: str | None) -> list[str]:
    """Claims join the others, or update those with their ids. A `source` given again first gives up its earlier ones.

    An edit made in the app holds until the catalogue itself changes that field. Returns a sentence for each such case.
    """
    db.execute("UPDATE claims SET listed = 0 WHERE source = ? AND source != ?", [source, APP])
    stored = db.execute("SELECT id, fields, edits FROM claims")
    earlier = {claim: (json.loads(fields), json.loads(edits)) for claim, fields, edits in stored}
    rows = []
    said: list[str] = []
    for claim in claims.iter_rows(named=True):
        fields, edits = earlier.get(claim["id"], (claim, {}))
        if fields["claim"] != claim["claim"]:
            _refuse_another_claim(db, claim, [fields["claim"], edits.get("claim", "")])
        kept = {field: value for field, value in edits.items() if fields.get(field) == claim.get(field)}
        said += _overruled(claim, {field: edits[field] for field in edits.keys() - kept})
        rows.append((claim["id"], source, json.dumps(claim), json.dumps(kept)))
    db.executemany("REPLACE INTO claims VALUES (?, ?, 1, ?, ?)", rows)
    return said


def make(db: Connection, claim: pl.DataFrame) -> str:
    """Add a claim from the app, and return its id: a hash of its wording."""
    wording, claim_id = claim["claim"][0], claim["id"][0]
    if wording in catalogue(db)["claim"]:
        raise RumorscopeError("There is already a claim with exactly this wording.")
    if db.execute("SELECT 1 FROM claims WHERE id = ? AND listed", [claim_id]).fetchone():
        raise RumorscopeError("A claim that was reworded or removed began with this wording. Edit that one instead.")
    add(db, claim, APP)
    return claim_id


def edit(db: Connection, claim_id: str, **changes: Any) -> None:
    """Set `claim`, `verdict` or `removed`."""
    found = db.execute("SELECT fields, edits FROM claims WHERE id = ? AND listed", [claim_id]).fetchone()
    if not found:
        raise RumorscopeError(f"There is no claim with the id {claim_id}.")
    fields, edits = map(json.loads, found)
    edits = {field: value for field, value in (edits | changes).items() if value != fields.get(field, False)}
    db.execute("UPDATE claims SET edits = ? WHERE id = ?", [json.dumps(edits), claim_id])
    if claim_id.startswith(PREFIX) and catalogue(db).is_empty():
        raise RumorscopeError("While there is no other claim, the leading narratives stand in. Make a claim first.")


def adopt(db: Connection, analysed: pl.DataFrame, claim_id: str | None = None) -> None:
    """Without a catalogue the leading narratives stand in for claims. The first claim that a person makes ends that,
    so those with labels, and the one with this id, become claims for good.
    """
    if catalogue(db).is_empty():
        labelled = [claim for (claim,) in db.execute("SELECT DISTINCT claim_id FROM labels WHERE NOT undone")]
        is_kept = pl.col("id").str.starts_with(PREFIX) & pl.col("id").is_in([*labelled, claim_id])
        add(db, analysed.filter(is_kept).select(CLAIMS.names()), APP)


def forget_catalogues(db: Connection) -> None:
    db.execute("UPDATE claims SET listed = 0 WHERE source IS NOT ?", [APP])


def _refuse_another_claim(db: Connection, claim: dict, wordings: list[str]) -> None:
    """Row numbers make poor ids: people's labels must not pass to whichever claim has the number next."""
    new = set(terms(claim["claim"]))
    if any(old and len(old & new) >= LEAST_SHARED * min(len(old), len(new)) for old in map(set, map(terms, wordings))):
        return
    (labels,) = db.execute("SELECT count(*) FROM labels WHERE claim_id = ? AND NOT undone", [claim["id"]]).fetchone()
    if labels:
        raise RumorscopeError(
            f"The claim {claim['id']} was “{excerpt(wordings[0])}” and would become “{excerpt(claim['claim'])}”, "
            f"with the labels that people gave it ({labels:,}). If it is another claim, give it another id. "
            "If it is the same, first reword it in the review app."
        )


def _overruled(claim: dict, edits: dict) -> Iterator[str]:
    for field, value in sorted(edits.items()):
        if value != claim[field]:
            name = "wording" if field == "claim" else field
            yield f"The catalogue has a new {name} for claim {claim['id']}, which replaces the app's “{value}”."
