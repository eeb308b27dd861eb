"""The whole study."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorscope.api import inputs
from rumorscope.errors import RumorscopeError

if TYPE_CHECKING:
    from rumorscope.analysis.results import Analysis, Effectiveness
    from rumorscope.sources import Source
    from rumorscope.sources.times import Clock

DEMO = Path(__file__).parents[1] / "data" / "demo"


def demo(output: str | Path | None = "rumorscope-demo") -> Analysis:
    """Analyse the bundled story, in which every post, person and place is invented."""
    from rumorscope.sources.times import Clock

    others = {name: DEMO / f"{name}.csv" for name in ("claims", "authorities")} | {"articles": DEMO / "articles"}
    options = {"title": "Demo: the Marenport flood, an invented story", "demo": True}
    return _analyze([DEMO / "posts.csv"], {}, Clock(None, None), others, options, output)


def analyze(
    *posts: Source,
    claims: Source | None = None,
    claim: str | Sequence[str] | None = None,
    authorities: Source | None = None,
    articles: Source | None = None,
    labels: Source | None = None,
    output: str | Path | None = None,
    fresh: bool = False,
    paper: bool | None = None,
    sample: int | None = None,
    model: str | Path | None = None,
    ray: str | None = None,
    title: str | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: inputs.DateOrder | None = None,
) -> Analysis:
    """From exports and known claims to how well each debunk worked. `output` is a folder for the report and tables.

    That folder remembers: a later run adds to its posts, claims and labels, and keeps the options that it is not given.
    `fresh` first forgets all but people's work. Without any claims, the leading narratives stand in for them.

    `labels` are people's labels, `sample` draws about that many replies for them to check,
    and `paper` counts as Wang, Chao and Yu (2021) did: original posts only, each with all its descendants.
    `ray` is the address of a Ray cluster for the per-post stages.
    """
    from rumorscope.cluster.connection import on_cluster
    from rumorscope.models.weights import locate
    from rumorscope.sources.times import Clock

    if sample is not None and sample < 1:
        raise RumorscopeError(f"sample must be 1 or more, not {sample}.")
    if model is not None:
        # A later run may start in another folder.
        model = str(Path(model).resolve() if locate(model) == Path(model) else model)
    others = {"claims": claims, "claim": claim, "authorities": authorities, "articles": articles, "labels": labels}
    options = {"paper": paper, "model": model, "title": title}
    clock = Clock(timezone, date_order)
    with on_cluster(ray):
        return _analyze(posts, columns or {}, clock, others, options, output, sample, fresh=fresh)


def _analyze(
    posts: Sequence[Source],
    columns: Mapping[str, str],
    clock: Clock,
    others: Mapping[str, Any],
    options: Mapping[str, Any],
    output: str | Path | None,
    sample: int | None = None,
    *,
    fresh: bool = False,
) -> Analysis:
    from rumorscope.analysis.results import Analysis
    from rumorscope.report.folder import ResultFolder
    from rumorscope.sources.labels import read_authorities, read_reviews
    from rumorscope.sources.notes import Notes
    from rumorscope.workspace import runs
    from rumorscope.workspace.database import Workspace
    from rumorscope.workspace.exports import read_exports
    from rumorscope.workspace.intake import Given

    folder = ResultFolder(output, Analysis.table_names() + ["sample"] * bool(sample)) if output else None
    others, options = ({name: it for name, it in given.items() if it is not None} for given in (others, options))
    claims, claim = others.get("claims"), others.get("claim")
    notes = {name: Notes() for name in ("claims", "authorities", "articles") if name in others}
    given = Given(
        claims=inputs.claims(claims, claim, notes.get("claims")) if claims is not None or claim else None,
        catalogue=_file(claims),
        exports=read_exports(posts, columns, clock, folder.files if folder else set()),
        reviews=read_reviews(others["labels"]) if "labels" in others else None,
        authorities=read_authorities(others["authorities"], notes["authorities"]) if "authorities" in others else None,
        articles=inputs.articles([others["articles"]], fetch=False, notes=notes["articles"])
        if "articles" in others
        else None,
        notes={(name, _file(others[name])): taken.sentences() for name, taken in notes.items()},
        options=options | ({"heading": inputs.title(posts)} if posts else {}),
        fresh=fresh,
    )
    with Workspace(output or None, create=bool(given.exports)) as workspace:
        return runs.analyze(workspace, given, sample, folder.write if folder else None)


def _file(source: Source | None) -> str | None:
    return str(Path(source).resolve()) if isinstance(source, str | Path) and source != "-" else None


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
    from rumorscope.sources.notes import Notes

    folder = ResultFolder(output, Effectiveness.table_names()) if output else None
    notes = Notes()
    table = read_replies(replies, timezone=timezone, date_order=date_order, notes=notes)
    result = effectiveness_of(table, notes.sentences())
    if folder:
        folder.write(result, title or inputs.title([replies]))
    return result
