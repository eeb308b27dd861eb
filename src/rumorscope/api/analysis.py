"""The whole study."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rumorscope.api import inputs
from rumorscope.errors import RumorscopeError

if TYPE_CHECKING:
    from rumorscope.analysis.results import Analysis, Effectiveness
    from rumorscope.sources import Source

DEMO = Path(__file__).parents[1] / "data" / "demo"


def demo(output: str | Path | None = "rumorscope-demo") -> Analysis:
    """Analyse the bundled story, in which every post, person and place is invented."""
    title = "Demo: the Marenport flood, an invented story"
    return analyze(
        DEMO / "posts.csv",
        claims=DEMO / "claims.csv",
        authorities=DEMO / "authorities.csv",
        articles=DEMO / "articles",
        output=output,
        title=title,
    )


def analyze(
    *posts: Source,
    claims: Source | None = None,
    claim: str | Sequence[str] | None = None,
    authorities: Source | None = None,
    articles: Source | None = None,
    labels: Source | None = None,
    output: str | Path | None = None,
    paper: bool = False,
    sample: int | None = None,
    model: str | Path = "fast",
    title: str | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: inputs.DateOrder | None = None,
) -> Analysis:
    """From exports and known claims to how well each debunk worked. `output` is a folder for the report and tables.

    `labels` are people's labels, `sample` draws about that many replies for them to check,
    and `paper` counts as Wang, Chao and Yu (2021) did: original posts only, each with all its descendants.
    """
    import polars as pl

    from rumorscope.analysis.pipeline import analysis_of
    from rumorscope.analysis.results import Analysis
    from rumorscope.models.stance import stance_model
    from rumorscope.report.folder import ResultFolder
    from rumorscope.schema import LABELS
    from rumorscope.sources.labels import read_labels

    if sample is not None and sample < 1:
        raise RumorscopeError(f"sample must be 1 or more, not {sample}.")
    folder = ResultFolder(output, Analysis.table_names() + ["sample"] * bool(sample)) if output else None
    catalogue, export = inputs.claims(claims, claim), inputs.posts(posts, columns, timezone, date_order)
    given = pl.DataFrame(schema=LABELS) if labels is None else read_labels(labels)
    saved = None if articles is None else inputs.articles([articles], fetch=False)
    speakers = inputs.speakers(authorities, export.table, catalogue)
    result = analysis_of(export, catalogue, given, speakers, stance_model(model), paper=paper, sample_size=sample)
    if saved is not None:
        from rumorscope.analysis.articles import with_articles

        result = with_articles(result, saved)
    if folder:
        folder.write(result, title or inputs.title(posts))
    return result


def effectiveness(
    replies: Source,
    *,
    output: str | Path | None = None,
    title: str | None = None,
    timezone: str | None = None,
    date_order: inputs.DateOrder | None = None,
) -> Effectiveness:
    """The debunking study of replies that people labelled. `output` is a folder for the report and tables."""
    from rumorscope.analysis.pipeline import effectiveness_of
    from rumorscope.analysis.results import Effectiveness
    from rumorscope.report.folder import ResultFolder
    from rumorscope.sources.labels import read_replies

    folder = ResultFolder(output, Effectiveness.table_names()) if output else None
    result = effectiveness_of(read_replies(replies, timezone=timezone, date_order=date_order))
    if folder:
        folder.write(result, title or inputs.title([replies]))
    return result
