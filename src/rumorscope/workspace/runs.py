"""The analysis of all that a workspace holds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import polars as pl

from rumorscope.analysis.overrides import settle
from rumorscope.analysis.pipeline import analysis_of
from rumorscope.analysis.results import Analysis
from rumorscope.authorities.speakers import Speakers, speakers, warn_of_absent
from rumorscope.debunking.sample import IN_ORDER, with_chances
from rumorscope.errors import RumorscopeError
from rumorscope.models.memory import remembering
from rumorscope.models.stance import StanceModel, stance_model
from rumorscope.schema import REPLY_STANCES
from rumorscope.sources.posts import Posts
from rumorscope.workspace import adaptation, changes, claims, exports, intake, labels, results
from rumorscope.workspace.database import Connection, Workspace, packed, remember, setting, shelve, shelved
from rumorscope.workspace.outputs import Outputs

UNUSED_CHECKS = "Randomly checked replies that correct no interval yet"


@dataclass(frozen=True)
class Run:
    result: Analysis
    embedded: pl.DataFrame
    revision: int
    model: StanceModel
    """As it was before `adapt`."""
    options: dict
    labels: pl.DataFrame
    speakers: Speakers | None


def analyze(
    workspace: Workspace, given: intake.Given, sample_size: int | None, write: Callable[[Analysis, str], None] | None
) -> Analysis:
    """Take in what is new, analyse everything, and `write` the report with its title."""
    models = cache(stance_model)
    if "model" in given.options:
        models(given.options["model"])  # One that cannot be loaded must not become the workspace's.
    with workspace.alone():
        posts, said = intake.take_in(workspace, given)
        run = _run(workspace, lambda db: models(intake.options(db)["model"]), posts, sample_size)
        if run.speakers:
            warn_of_absent(run.speakers)
        with workspace.reading() as db:
            result = _with_changes(db, run, said)
            articles, title = shelved(db, "inputs", "articles").get("articles"), intake.title(db)
        if articles is not None:
            from rumorscope.analysis.articles import with_articles

            result = with_articles(result, articles)
        if write:
            write(result, title)
            results.keep(workspace, result, run.embedded, run.revision)
            tables = {name: packed(table) for name, table in changes.baseline(result).items()}
            with workspace.writing() as db:
                shelve(db, "baseline", tables)
                remember(db, reported=_way_of(run))
    return result


def recount(workspace: Workspace) -> Run:
    """Bring the kept result up to date with people's work. The report's files, and what it said was new, stay."""
    run = _run(workspace, loaded_model)
    with workspace.reading() as db:
        earlier = shelved(db, "result", "articles", "article_links")
        result = replace(run.result, changes=tuple(setting(db, "changes", ())), **earlier)  # type: ignore[arg-type]
    results.keep(workspace, result, run.embedded, run.revision)
    return run


def adapt(workspace: Workspace) -> pl.DataFrame:
    with workspace.alone():
        run = recount(workspace)
        with remembering(Outputs(workspace)):
            learnt = adaptation.adaptation(_examples(run), run.model)
        with workspace.changing() as db:
            adaptation.keep(db, learnt.layers, run.model)
    return learnt.table


def loaded_model(db: Connection) -> StanceModel:
    """The workspace's model before `adapt`. It stays loaded until a run reports with other weights."""
    return _loaded(intake.options(db)["model"], setting(db, "reported", {}).get("model"))


@lru_cache(maxsize=1)
def _loaded(model: str, _weights: str | None) -> StanceModel:
    return stance_model(model)


def with_probabilities(standing: pl.DataFrame, result: Analysis) -> pl.DataFrame:
    """The labels, each with the sampling probability that it has among this result's replies."""
    probability = pl.col("sampling_probability")
    used = labels.usable(standing)
    settled = settle(used, used["claim_id"].drop_nulls().unique()).table.drop_nulls("stance")
    replies = with_chances(result.replies.join(settled.group_by(id="post_id").agg(probability.max()), "id", how="left"))
    drawn = replies.drop_nulls("sampling_probability")
    chance = pl.col("post_id").replace_strict(drawn["id"], drawn["sampling_probability"], default=None)
    # A given probability that no figure uses, such as a standalone post's, is still the reviewer's to keep.
    unused = pl.when(~pl.col("post_id").is_in(replies["id"].implode()), probability > IN_ORDER).then(probability)
    return standing.with_columns(
        sampling_probability=pl.when(probability >= IN_ORDER).then(pl.coalesce(chance, unused))
    )


def _run(
    workspace: Workspace,
    model_of: Callable[[Connection], StanceModel],
    posts: Posts | None = None,
    sample_size: int | None = None,
) -> Run:
    with workspace.reading() as db:
        if not (revision := setting(db, "revision")):
            raise RumorscopeError(f"{workspace.folder} holds no posts yet. Run `rumorscope analyze` into it.")
        posts, options = posts or exports.assembled(exports.held(db)), intake.options(db)
        catalogue, authorities = claims.catalogue(db), shelved(db, "inputs", "authorities").get("authorities")
        standing = labels.standing(labels.log(db), posts.table, catalogue["id"])
        unadapted = model_of(db)
        model, notes = adaptation.adapted(db, unadapted)
        notes += intake.notes(db)
    found = None if authorities is None else speakers(posts.table, authorities, catalogue)
    with remembering(Outputs(workspace)) if workspace.folder else nullcontext():
        result = analysis_of(
            *(posts, catalogue if len(catalogue) else None, labels.usable(standing), found, model),
            paper=options["paper"],
            sample_size=sample_size,
        )
    notes += [*labels.notes(standing), *_sample_notes(standing, result)]
    if options["demo"] and result.posts["platform"].ne_missing("demo").any():
        notes.append("The demo's invented posts are counted with yours. Leave them out with --fresh.")
    return Run(
        replace(result, notes=(*result.notes, *notes)), posts.embedded, revision, unadapted, options, standing, found
    )


def _sample_notes(standing: pl.DataFrame, result: Analysis) -> Iterator[str]:
    sampled = labels.usable(standing).filter(sampling_probability=IN_ORDER)["post_id"].unique()
    sampled = sampled.filter(sampled.is_in(result.replies["id"].implode()))
    used = with_probabilities(standing, result).drop_nulls("sampling_probability")["post_id"]
    if waiting := (~sampled.is_in(used.implode())).sum():
        yield (
            f"{UNUSED_CHECKS}: {waiting:,} of {len(sampled):,}. Reviewers are tied on them, or too many replies before "
            "them in the sample are new or skipped. Settle the ties, and go on with the sample in the review app."
        )


def _with_changes(db: Connection, run: Run, said: Sequence[str]) -> Analysis:
    if not (before := shelved(db, "baseline")):
        return replace(run.result, changes=tuple(said))
    ways = {
        "model": "The model is not the last run's, so counts can differ without any new post.",
        "paper": "The way of counting is not the last run's (--paper).",
    }
    other_ways = [sentence for way, sentence in ways.items() if _way_of(run)[way] != setting(db, "reported")[way]]
    return replace(run.result, changes=(*changes.changes(before, run.result), *other_ways, *said))


def _way_of(run: Run) -> dict:
    return {"model": run.model.name, "paper": run.options["paper"]}


def _examples(run: Run) -> pl.DataFrame:
    """What people said of texts that were put before them. Corrections that they sought out show only errors."""
    used = run.labels.filter(pl.col("set_aside").is_null(), pl.col("review_mode").ne_missing("correction"))
    is_random = pl.col("sampling_probability").is_not_null().any()
    items = used.filter(pl.col("stance").is_in(REPLY_STANCES)).group_by("post_id").agg(random=is_random)
    read = run.result.stances.filter(pl.col("role") != "repost", pl.col("text") != "", labelled_by="person")
    if run.speakers:
        # The model meets these under their author's name, and so in another fold than their labels would be in.
        renamed = run.speakers.introduced.join(run.speakers.posts, ["id", "text"], how="anti")
        read = read.join(renamed, left_on="post_id", right_on="id", how="anti")
    return read.join(items, "post_id").select("claim", "text", "context", "stance", "random")
