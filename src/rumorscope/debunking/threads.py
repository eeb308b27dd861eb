"""Reading down the reply trees: each post's claim, its stance, and the debunk that it answers."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rumorscope.debunking.forest import Forest
from rumorscope.models.stance import StanceModel
from rumorscope.schema import DETAILED_METHODS, NO_METHOD, REPLY_STANCES, only_accepts

CONTEXT_UNDER = {"support": "reply_to_rumor", "deny": "reply_to_debunk"}
COLUMNS = {
    **dict.fromkeys(("post_id", "claim_id", "role", "context", "parent", "head", "under"), pl.String()),
    **dict.fromkeys(("stance", "method", "model_stance"), pl.String()),
    **dict.fromkeys(("stance_guessed", "method_guessed"), pl.Boolean()),
}
# When the subject of a claim denies it, that is their own response, whatever the words.
RESPONSES = np.array(["person" in method or "organization" in method for method in DETAILED_METHODS])

Labels = Mapping[tuple[str, str | None], tuple[str | None, str | None]]
"""A person's stance and method, by post and claim. With no claim, a label holds for whichever the post is about."""


@dataclass(slots=True)
class Node:
    post_id: str
    claim_id: str
    role: str
    """post: it stands by itself or quotes; reply; or repost."""
    context: str = "post"
    parent: str | None = None
    head: str | None = None
    """The post that the conversation starts with."""
    under: str | None = None
    """For a reply, its nearest debunking ancestor, or else its head."""
    stance: str = "comment"
    method: str | None = None
    """Set for a debunk, and only for one."""
    model_stance: str | None = None
    probabilities: list[float] = field(default_factory=list)
    stance_guessed: bool = False
    method_guessed: bool = False
    original: "Node | None" = None


@dataclass(frozen=True)
class ThreadReader:
    forest: Forest
    claims: Mapping[str, str]
    """Each claim's wording, by its id."""
    labels: Labels
    first_hand: Set[tuple[str, str]]
    """(post, claim) where the claim's subject wrote the post."""
    model: StanceModel

    def read(self, heads: Mapping[str, list[str]]) -> pl.DataFrame:
        """A row per post and claim, parents first. `heads` gives the claims of matched posts, best first.

        Those below a head inherit its best claim only, so that each reply counts once.
        """
        level = [Node(post, claim, "post", head=post) for post, matched in heads.items() for claim in matched]
        nodes: list[Node] = []
        while level:
            self._read_level(level)
            nodes += level
            level = [
                _child(child, self.forest.kinds[child], node)
                for node in level
                if node.post_id not in heads or node.claim_id == heads[node.post_id][0]
                for child in self.forest.children.get(node.post_id, ())
                if child not in heads
            ]
        table = pl.DataFrame({name: [getattr(node, name) for node in nodes] for name in COLUMNS}, COLUMNS)
        chances = np.array([node.probabilities for node in nodes]).reshape(-1, len(REPLY_STANCES))
        return table.with_columns(
            pl.Series(f"p_{stance}", chances[:, n]).round(6) for n, stance in enumerate(REPLY_STANCES)
        )

    def _read_level(self, level: list[Node]) -> None:
        written = [node for node in level if not node.original]
        reading = self.model.read([(self.claims[n.claim_id], self.forest.texts[n.post_id], n.context) for n in written])
        for node, stances, methods in zip(written, reading.related.tolist(), reading.methods, strict=True):
            stance, method = self._label(node)
            node.probabilities, node.model_stance = stances, REPLY_STANCES[stances.index(max(stances))]
            node.stance, node.stance_guessed = stance or node.model_stance, not stance
            if node.stance == "deny" and method != NO_METHOD:
                possible = RESPONSES if (node.post_id, node.claim_id) in self.first_hand else 1
                method, guessed = method or DETAILED_METHODS[(methods * possible).argmax()], not method
                if not (node.role == "reply" and only_accepts(node.context, method)):
                    node.method, node.method_guessed = method, guessed
        for node in level:
            if original := node.original:
                stance = self._label(node)[0]
                node.probabilities, node.stance = original.probabilities, stance or original.stance
                node.stance_guessed = original.stance_guessed and not stance

    def _label(self, node: Node) -> tuple[str | None, str | None]:
        return self.labels.get((node.post_id, node.claim_id)) or self.labels.get((node.post_id, None)) or (None, None)


def _child(post: str, kind: str, parent: Node) -> Node:
    answered = parent.original or parent  # Whoever answers a repost answers the original.
    child = Node(post, parent.claim_id, "reply", parent=parent.post_id, head=parent.head)
    if kind == "repost":
        child.role, child.original, child.context = "repost", answered, answered.context
        return child
    # Under a question or a comment, the talk is still about whatever was last asserted or denied.
    inherited = "reply_to_rumor" if answered.context == "post" else answered.context
    child.context = CONTEXT_UNDER.get(answered.stance, inherited)
    if kind == "quote":
        child.role, child.head = "post", post
    else:
        child.under = answered.post_id if answered.method else answered.under or answered.post_id
    return child
