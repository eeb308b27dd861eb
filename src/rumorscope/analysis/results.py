"""What `effectiveness` and `analyze` return."""

from dataclasses import dataclass, fields

import polars as pl

from rumorscope.debunking.study import Study


@dataclass(frozen=True, repr=False)
class Effectiveness(Study):
    """The study, with the replies that it counted."""

    replies: pl.DataFrame
    timeline: pl.DataFrame
    notes: tuple[str, ...]
    """What was skipped or assumed, and what the input cannot show."""

    @classmethod
    def table_names(cls) -> list[str]:
        """The tables that every run has."""
        return [field.name for field in fields(cls) if field.type is pl.DataFrame]

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        """Every table, by the name of its CSV file."""
        return {name: value for name, value in vars(self).items() if isinstance(value, pl.DataFrame)}

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}: {len(table):,} rows" for name, table in self.tables.items())
        return f"{type(self).__name__}({sizes})"


@dataclass(frozen=True, repr=False)
class Analysis(Effectiveness):
    """The study, with everything that led from the export to it."""

    posts: pl.DataFrame
    claims: pl.DataFrame
    matches: pl.DataFrame
    stances: pl.DataFrame
    first_debunk: pl.DataFrame
    cascades: pl.DataFrame
    reach: pl.DataFrame
    verdicts: pl.DataFrame | None = None
    """What the authorities said. This and the next three are there where authorities were listed."""
    evidence: pl.DataFrame | None = None
    authorities: pl.DataFrame | None = None
    unanswered: pl.DataFrame | None = None
    articles: pl.DataFrame | None = None
    """Scored articles, where any were given. The next table has the posts that link to them."""
    article_links: pl.DataFrame | None = None
    narratives: pl.DataFrame | None = None
    """Stories that match no known claim, as `warn` ranks them. The next table has their posts."""
    narrative_posts: pl.DataFrame | None = None
    changes: tuple[str, ...] = ()
    """What is new since the last run into the same folder."""
    sample: pl.DataFrame | None = None
    """Replies to check, where `sample=` asked for them."""
