"""What to put before a reviewer next, and who has which item."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import polars as pl

from rumorscope.app.view import View
from rumorscope.schema import REPLY_STANCES
from rumorscope.workspace.database import Connection
from rumorscope.workspace.labels import ITEM, without

Queue = Literal["sample", "matches", "stances", "methods", "second"]
Item = tuple[str, str]

MODES = {"sample": "sample", "matches": "priority", "stances": "priority", "methods": "priority", "second": "second"}
HELD_SECONDS = 30 * 60
CONTEXT_POSTS = 3
_DONE = {
    "sample": "stance IS NOT NULL AND (review_mode = 'sample' OR sampling_probability IS NOT NULL)",
    "matches": "TRUE",
    "stances": "stance IS NOT NULL",
    "methods": "(method IS NOT NULL OR stance != 'deny')",
    "second": "reviewer = :reviewer",
}


@dataclass(frozen=True)
class Hold:
    item: Item
    is_blind: bool
    until: float


class Queues:
    """A reviewer holds one item at a time, so that no two label the same one by accident."""

    def __init__(self) -> None:
        self._holds: dict[str, Hold] = {}
        self._skipped: dict[str, set[Item]] = defaultdict(set)
        self._lock = threading.Lock()

    @property
    def hidden(self) -> set[str]:
        """The posts whose readings and labels nobody is shown just now."""
        return {hold.item[0] for hold in list(self._holds.values()) if hold.is_blind and hold.until > time.monotonic()}

    def next(
        self, db: Connection, view: View, queue: Queue, reviewer: str, *, skip: Item | None, again: Item | None
    ) -> dict:
        """The first item that is free, or the one to have `again` after an undo."""
        waiting = without(_candidates(db, view, queue), _labelled(db, _DONE[queue], reviewer))
        with self._lock:
            self._skipped[reviewer] |= {skip} if skip else set()
            self._holds.pop(reviewer, None)
            taken = {hold.item for hold in self._holds.values() if hold.until > time.monotonic()}
            taken |= self._skipped[reviewer]
            free = (item for item in waiting.head(len(taken) + 1).iter_rows() if item not in taken)
            is_known = again and again[0] in view.threads.texts and again[1] in view.wordings
            if item := again if is_known else next(free, None):
                self._holds[reviewer] = Hold(item, MODES[queue] != "priority", time.monotonic() + HELD_SECONDS)
            shows_guess = item is not None and item[0] not in self.hidden
        return {"review_mode": MODES[queue], "left": len(waiting), "item": item and _shown(view, item, shows_guess)}

    def release(self, reviewer: str, post: str) -> None:
        with self._lock:
            if reviewer in self._holds and self._holds[reviewer].item[0] == post:
                del self._holds[reviewer]


def _candidates(db: Connection, view: View, queue: Queue) -> pl.DataFrame:
    if queue == "sample":
        return view.sample
    if queue == "second":
        return _of_others(db, view)
    # A label for a post's second claim would make that its first, and move the whole thread there.
    rows, score, role = view.rows.lazy().filter("is_best"), pl.col("score"), pl.col("role")
    if queue == "matches":
        rows, doubt = rows.filter(score.is_not_null()), pl.when(role == "borderline").then(score).otherwise(1 - score)
    elif queue == "stances":
        rows = rows.filter(role != "repost", pl.col("text") != "", labelled_by="model")
        doubt = 1 - pl.max_horizontal(f"p_{stance}" for stance in REPLY_STANCES)
    else:
        rows, doubt = rows.filter("is_unit", pl.col("method").is_not_null()), pl.lit(1)
    # A doubt counts for as many posts as hang on it.
    weighed = rows.select(*ITEM, weight=doubt * (1 + pl.col("below")))
    return weighed.sort("weight", descending=True, maintain_order=True).select(ITEM).collect()


def _of_others(db: Connection, view: View) -> pl.DataFrame:
    """Every labelled item, in an order that has nothing to do with its label."""
    labelled = _labelled(db, "stance IS NOT NULL").join(view.rows.select(ITEM), "post_id", suffix="_read")
    items = labelled.select("post_id", pl.coalesce("claim_id", "claim_id_read")).unique()
    return items.filter(pl.col("claim_id").is_in(list(view.wordings))).sort(pl.col("post_id").hash(), "claim_id")


def _labelled(db: Connection, condition: str, reviewer: str = "") -> pl.DataFrame:
    rows = db.execute(f"SELECT post_id, claim_id FROM labels WHERE NOT undone AND {condition}", {"reviewer": reviewer})
    return pl.DataFrame(rows.fetchall(), dict.fromkeys(ITEM, pl.String), orient="row")


def _shown(view: View, item: Item, shows_guess: bool) -> dict:
    """Without the guess, an item holds nothing that the model made of it or of the posts above it."""
    (post, claim), texts = item, view.threads.texts
    above, read = view.threads.above(post), view.reading(post, claim) or {}
    nearest = above if len(above) <= CONTEXT_POSTS else [*above[: CONTEXT_POSTS - 1], above[-1]]
    shown = {
        "post_id": post,
        "claim_id": claim,
        "claim": view.wordings[claim],
        "above": [texts[each] for each in reversed(nearest)],
        "left_out_above": len(above) - len(nearest),
        "text": texts[post],
        "author": read.get("author"),
        "inherits_claim": view.opener(post, claim) is not None,
    }
    if shows_guess and read:
        guess = {name: read[name] for name in ("stance", "method", "labelled_by", "score", "why", "below")}
        shown["guess"] = guess | {
            "probability": read[f"p_{read['stance']}"],
            "borderline": read["role"] == "borderline",
        }
    return shown
