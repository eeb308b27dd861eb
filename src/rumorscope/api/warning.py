"""Early warning, in use and in training."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rumorscope.api import inputs
from rumorscope.errors import RumorscopeError, log

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.sources import Source

TOP = 10_000


def warn(
    *posts: Source,
    at: datetime | str | None = None,
    by: Literal["narrative", "thread"] = "narrative",
    claims: Source | None = None,
    claim: str | Sequence[str] | None = None,
    top: int = TOP,
    base_rate: float | None = None,
    warning_model: str | Path | None = None,
    model: str | Path = "fast",
    ray: str | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: inputs.DateOrder | None = None,
) -> pl.DataFrame:
    """The `top` leading stories, ranked by rumour probability and growth, from what was known `at` that time.

    Posts about known `claims` are left out. `base_rate` is the share of stories that you expect to be rumours,
    and `warning_model` a folder that `train_warning` wrote.
    """
    from rumorscope.analysis.warning import known_at, moment, warnings_of
    from rumorscope.cluster.connection import on_cluster
    from rumorscope.models.stance import stance_model
    from rumorscope.warning.model import warning_model as load
    from rumorscope.warning.ranking import Watch

    if by not in ("narrative", "thread"):
        raise RumorscopeError(f'by is narrative or thread, not "{by}".')
    if top < 1:
        raise RumorscopeError(f"top must be 1 or more, not {top}.")
    if base_rate is not None and not 0 < base_rate < 1:
        raise RumorscopeError(f"The base rate is a share above 0 and below 1, such as 0.05, not {base_rate}.")
    now, fitted = None if at is None else moment(at, timezone, date_order), load(warning_model)
    with on_cluster(ray):
        catalogue = inputs.claims(claims, claim) if claims is not None or claim else None
        export = inputs.posts(posts, columns, timezone, date_order)
        export = export if now is None else known_at(export, now)
        watch = Watch(fitted, stance_model(model), now or export.table["time"].max(), top, base_rate)  # type: ignore[arg-type]
        found = warnings_of(export, catalogue, watch, by_thread=by == "thread")
    for note in found.notes:
        log.warning("%s", note)
    return found.table


def train_warning(
    *posts: Source,
    events: Source,
    output: str | Path,
    method: str = "crowd",
    domains: Source | None = None,
    votes: bool = False,
    model: str | Path = "fast",
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: inputs.DateOrder | None = None,
) -> Path:
    """Fit a warning model on labelled `events`, and write a folder that `warning_model` takes.

    The methods `paper` and `paper-svm` are those of Nguyen, Li and Niederee (2017). They alone take `domains`,
    a table of sites' reputations, and `votes`, which makes CreditScore a share of posts instead of a mean probability.
    """
    import polars as pl

    from rumorscope.models.stance import stance_model
    from rumorscope.sources.output import check_output
    from rumorscope.warning.events import labelled_stories, read_domains, read_events
    from rumorscope.warning.model import check_method
    from rumorscope.warning.paper.features import NO_DOMAINS
    from rumorscope.warning.training import train

    check_method(method)
    if method == "crowd" and (votes or domains is not None):
        raise RumorscopeError("Domains and votes belong to the paper's method. Add --method paper, or leave them out.")
    check_output(Path(output) / "probe.csv")
    labels, sites = read_events(events), NO_DOMAINS if domains is None else read_domains(domains)
    export = inputs.posts(posts, columns, timezone, date_order)
    stories = labelled_stories(pl.concat([export.table, export.embedded]), labels)
    train(stories, stance_model(model), method, sites, votes=votes).save(Path(output))
    return Path(output)
