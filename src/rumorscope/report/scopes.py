"""The results cut into what one part of the report shows: all claims together, or one claim."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from markupsafe import Markup

from rumorscope.analysis.results import Analysis, Effectiveness
from rumorscope.report import charts
from rumorscope.report.findings import UNCONFIRMED, Finding, about_debunks, about_time
from rumorscope.warning.narratives import is_unconfirmed

SHOWN = (
    *("effectiveness", "all_debunks", "combinations", "method_shares", "chi_square", "kruskal_wallis", "dunn"),
    *("advice", "timeline", "first_debunk", "reach", "claims", "verdicts"),
)


@dataclass(frozen=True)
class Scope:
    number: int
    """0 for all claims together; the claims follow from the most discussed, with the true ones last."""
    claim: str | None
    rows: dict[str, list[dict]]
    """The rows of each table that are about this scope."""

    @property
    def key(self) -> str:
        return f"claim-{self.number}" if self.number else "all"

    @property
    def about(self) -> dict:
        return next(iter(self.rows["claims"]), {})

    @property
    def unconfirmed(self) -> bool:
        return self.about.get("unconfirmed", False)

    @property
    def findings(self) -> list[Finding]:
        if self.unconfirmed:
            return [UNCONFIRMED]
        if self.about.get("verdict") == "true":
            return [Finding("This claim is true.", "Its stances are counted, but there is no debunking to measure.")]
        found = about_debunks(self.rows["all_debunks"], self.rows["effectiveness"], self.rows["advice"])
        return found + [finding for row in self.rows["first_debunk"] for finding in about_time(row)]

    @cached_property
    def charts(self) -> dict[str, Markup]:
        subject, drawn = self.claim or "all claims", {}
        if periods := self.rows["timeline"]:
            first = next((row["first_debunk"] for row in self.rows["first_debunk"]), None)
            is_true = self.about.get("verdict") == "true"
            drawn["volume"] = charts.volume(
                periods, None if is_true else first, f"Volume over time by stance: {subject}"
            )
        if answered := [row for row in self.rows["effectiveness"] if row["replies"]]:
            drawn["stances"] = charts.stances(answered, f"Stances of replies by method: {subject}")
        if defined := [row for row in answered if row["dei"] is not None]:
            drawn["dei"] = charts.dei(defined, f"DEI with 95% intervals: {subject}")
        if shares := self.rows["method_shares"]:
            drawn["methods"] = charts.methods(shares, f"Shares of debunking methods: {subject}")
        if combined := [row for row in self.rows["combinations"] if row["replies"]]:
            drawn["combinations"] = charts.combinations(combined, f"Combinations of methods: {subject}")
        return drawn


def scopes(result: Effectiveness) -> list[Scope]:
    texts = result.stances if isinstance(result, Analysis) else result.replies
    true = result.claims.filter(verdict="true")["claim"].to_list() if isinstance(result, Analysis) else []
    sizes = texts.group_by("claim").len()
    claims = sizes.sort(pl.col("claim").is_in(true), "len", "claim", descending=[False, True, False])["claim"]
    rows: dict[str | None, dict[str, list[dict]]] = defaultdict(lambda: {name: [] for name in SHOWN})
    for name in result.tables.keys() & set(SHOWN):
        table = result.tables[name]
        if name in ("advice", "method_shares"):
            table = table.filter(pl.col("claim").is_not_null() | pl.col("category").is_null())
        if name in ("claims", "verdicts"):  # A catalogue can be far longer than what the posts are about.
            table = table.filter(pl.col("claim").is_in(claims.implode()))
        if name == "claims":
            table = table.with_columns(unconfirmed=is_unconfirmed())
        for row in table.iter_rows(named=True):
            rows[row["claim"]][name].append(row)
    return [Scope(number, claim, rows[claim]) for number, claim in enumerate([None, *claims])]
