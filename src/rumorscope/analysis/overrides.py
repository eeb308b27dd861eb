"""People's labels, settled into one per post and claim."""

from dataclasses import dataclass

import polars as pl

from rumorscope.debunking.threads import Labels
from rumorscope.errors import RumorscopeError
from rumorscope.sources.labels import stated
from rumorscope.warning.narratives import PREFIX

KEY = ["post_id", "claim_id"]


@dataclass(frozen=True)
class Overrides:
    table: pl.DataFrame
    """post_id, claim_id, stance, method and sampling_probability."""
    notes: list[str]

    @property
    def labels(self) -> Labels:
        """A reply in a claim's thread that is off the subject is a comment."""
        rows = self.table.select(*KEY, pl.col("stance").replace("unrelated", "comment"), "method").iter_rows()
        return {(post, claim): (stance, method) for post, claim, stance, method in rows}

    @property
    def insisted(self) -> dict[str, list[str]]:
        """The claims that people said each post is about."""
        related = self.table.drop_nulls("claim_id").filter(pl.col("stance").ne_missing("unrelated"))
        return dict(related.group_by("post_id").agg("claim_id").iter_rows())

    def standing(self, matches: pl.DataFrame) -> pl.DataFrame:
        """The matches that nobody has rejected."""
        rejected = self.table.filter(stance="unrelated")
        matches = matches.join(rejected, KEY, how="anti", maintain_order="left")
        return matches.join(rejected.filter(pl.col("claim_id").is_null()), "post_id", how="anti", maintain_order="left")

    def applied_to(self, matches: pl.DataFrame) -> dict[str, list[str]]:
        """Each post's claims, best first. A label confirms a claim that the model listed; any other replaces them."""
        insisted = self.insisted
        matched: dict[str, list[str]] = {}
        for post, claim, review in self.standing(matches).sort("rank").select(*KEY, "review").iter_rows():
            if not review or claim in insisted.get(post, ()):
                matched.setdefault(post, []).append(claim)
        return matched | {
            post: claims for post, claims in insisted.items() if not set(claims) <= set(matched.get(post, ()))
        }


def settle(labels: pl.DataFrame, claim_ids: pl.Series) -> Overrides:
    """Where reviewers differ the majority holds, and a tie leaves the model's label standing."""
    is_unknown = ~pl.col("claim_id").is_in(claim_ids.implode()).fill_null(True)
    # Narratives lead and fade as posts arrive, so a label for one that is no claim now is no mistake.
    is_waiting = is_unknown & pl.col("claim_id").str.starts_with(PREFIX)
    waiting, labels = labels.filter(is_waiting), labels.filter(~is_waiting)
    if len(unknown := labels.filter(is_unknown)):
        raise RumorscopeError(
            f"The label of post {unknown['post_id'][0]} names the claim {unknown['claim_id'][0]}, which is not among "
            f"the claims. Use an id from claims.csv, or leave claim_id empty."
        )
    labels = stated(labels)
    if len(claim_ids) == 1:
        labels = labels.with_columns(pl.col("claim_id").fill_null(claim_ids[0]))
    votes = labels.group_by(KEY).agg(pl.col("stance", "method").drop_nulls().mode(), pl.max("sampling_probability"))
    tied = votes.filter(pl.col("stance").list.len() > 1)
    table = votes.join(tied, KEY, how="anti", nulls_equal=True).with_columns(
        pl.col("stance").list.first(), pl.when(pl.col("method").list.len() == 1).then(pl.col("method").list.first())
    )
    ties = votes.filter(pl.any_horizontal(pl.col("stance", "method").list.len() > 1))["post_id"].sort()
    notes = (
        [f"Labels not used because reviewers are evenly split: {len(ties):,}, such as post {ties[0]}."]
        if len(ties)
        else []
    )
    if len(waiting):
        notes.append(f"Labels not used because their narrative is not among the claims now: {len(waiting):,}.")
    return Overrides(table.sort(KEY), notes)
