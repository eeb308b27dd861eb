"""One pasted message: the claims that it is about, its stance, and what the authorities said."""

import threading

import polars as pl

from rumorscope.matching.matcher import Matcher
from rumorscope.schema import CLAIMS, DETAILED_METHODS, REPLY_STANCES
from rumorscope.workspace import adaptation, runs
from rumorscope.workspace.database import Workspace


class Checker:
    """Loads the model when it is first asked, and indexes the claims again only when they or the model change."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._matcher: tuple[str, pl.DataFrame, Matcher] | None = None

    def check(self, text: str, tables: dict[str, pl.DataFrame]) -> list[dict]:
        """`tables` are an analysis's."""
        claims = tables["claims"].select(CLAIMS.names()).unique("claim", keep="first", maintain_order=True)
        if claims.is_empty():
            return []
        with self._lock:
            with self._workspace.reading() as db:
                model = adaptation.adapted(db, runs.loaded_model(db))[0]
            if not (self._matcher and self._matcher[0] == model.name and self._matcher[1].equals(claims)):
                self._matcher = model.name, claims, Matcher(claims, model)
            matches = self._matcher[2].match(pl.DataFrame({"id": ["message"], "text": [text]}))
            matches = matches.join(claims, left_on="claim_id", right_on="id", maintain_order="left")
            reading = model.read([(claim, text, "post") for claim in matches["claim"]])
        found = matches.select("claim_id", "claim", "verdict", "url", "score", "why", borderline="review").to_dicts()
        for match, stances, methods in zip(found, reading.related, reading.methods, strict=True):
            match["stance"], match["probability"] = REPLY_STANCES[stances.argmax()], round(float(stances.max()), 4)
            match["method"] = DETAILED_METHODS[methods.argmax()] if match["stance"] == "deny" else None
            match["authorities"] = _said(tables, match["claim_id"]) if "verdicts" in tables else None
        return found


def _said(tables: dict[str, pl.DataFrame], claim: str) -> dict:
    verdict = tables["verdicts"].filter(claim_id=claim).select("verdict", "catalogue_verdict", "conflict", "note")
    return verdict.row(0, named=True) | {"evidence": tables["evidence"].filter(claim_id=claim).to_dicts()}
