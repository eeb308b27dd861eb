"""The public functions. Each imports what it needs when it is called, so that starting up stays quick."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rumorscope.errors import RumorscopeError, log

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.analysis.results import Analysis, Effectiveness
    from rumorscope.authorities.speakers import Speakers
    from rumorscope.sources import Source
    from rumorscope.sources.posts import Posts

DateOrder = Literal["dmy", "mdy"]
DEMO = Path(__file__).parent / "data" / "demo"


def read(
    *posts: Source,
    claims: Source | None = None,
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: DateOrder | None = None,
) -> pl.DataFrame:
    """Exports as one table of posts or, given `claims`, a catalogue as the table of claims."""
    if claims is None:
        return _posts(posts, columns, timezone, date_order).table
    if posts:
        raise RumorscopeError("Give either posts or claims to read, not both.")
    return _claims(claims, None)


def match(
    *posts: Source,
    claims: Source | None = None,
    claim: str | Sequence[str] | None = None,
    top: int | None = None,
    method: str = "hybrid",
    model: str | Path = "fast",
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: DateOrder | None = None,
) -> pl.DataFrame:
    """The known claims that each post is about. With `top`, that many for every post, however unlikely."""
    from rumorscope.matching.matcher import Matcher
    from rumorscope.models.stance import stance_model

    if top is not None and top < 1:
        raise RumorscopeError(f"top must be 1 or more, not {top}.")
    catalogue, table = _claims(claims, claim), _posts(posts, columns, timezone, date_order).table
    return Matcher(catalogue, stance_model(model), method).match(table, top)


def stance(pairs: Source, *, model: str | Path = "fast") -> pl.DataFrame:
    """The rows of `pairs`, each with its text's stance toward its claim, and the method where it debunks."""
    from rumorscope.models.stance import stance_model
    from rumorscope.models.table import with_stances
    from rumorscope.sources.pairs import read_pairs

    return with_stances(read_pairs(pairs), stance_model(model))


def verify(
    *posts: Source,
    claims: Source | None = None,
    claim: str | Sequence[str] | None = None,
    authorities: Source | None = None,
    model: str | Path = "fast",
    columns: Mapping[str, str] | None = None,
    timezone: str | None = None,
    date_order: DateOrder | None = None,
) -> pl.DataFrame:
    """Whether the listed authorities confirmed or denied each claim, and in which posts. Without a list, candidates."""
    from rumorscope.analysis.verification import verification_of
    from rumorscope.models.stance import stance_model

    catalogue, table = _claims(claims, claim), _posts(posts, columns, timezone, date_order).table
    return verification_of(table, catalogue, _speakers(authorities, table, catalogue), stance_model(model))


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
    date_order: DateOrder | None = None,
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
    catalogue, export = _claims(claims, claim), _posts(posts, columns, timezone, date_order)
    given = pl.DataFrame(schema=LABELS) if labels is None else read_labels(labels)
    saved = None if articles is None else _articles([articles], fetch=False)
    speakers = _speakers(authorities, export.table, catalogue)
    result = analysis_of(export, catalogue, given, speakers, stance_model(model), paper=paper, sample_size=sample)
    if saved is not None:
        from rumorscope.analysis.articles import with_articles

        result = with_articles(result, saved)
    if folder:
        folder.write(result, title or _title(posts))
    return result


def effectiveness(
    replies: Source,
    *,
    output: str | Path | None = None,
    title: str | None = None,
    timezone: str | None = None,
    date_order: DateOrder | None = None,
) -> Effectiveness:
    """The debunking study of replies that people labelled. `output` is a folder for the report and tables."""
    from rumorscope.analysis.pipeline import effectiveness_of
    from rumorscope.analysis.results import Effectiveness
    from rumorscope.report.folder import ResultFolder
    from rumorscope.sources.labels import read_replies

    folder = ResultFolder(output, Effectiveness.table_names()) if output else None
    result = effectiveness_of(read_replies(replies, timezone=timezone, date_order=date_order))
    if folder:
        folder.write(result, title or _title([replies]))
    return result


def credibility(*articles: Source, method: str = "regression", rated: Source | None = None) -> pl.DataFrame:
    """How well each article is reported, from 1 to 5, which is not whether it is true. An address is fetched."""
    from rumorscope.articles.scoring import score_articles

    known = None if rated is None else _articles([rated], fetch=False)
    return score_articles(_articles(articles, fetch=True), method=method, rated=known)


def sensitivity(*, method: str = "static", rated: Source | None = None) -> pl.DataFrame:
    """How the error of the paper's credibility model moves with its parameters."""
    from rumorscope.articles.sensitivity import sensitivity

    return sensitivity(method=method, rated=None if rated is None else _articles([rated], fetch=False))


def kappa(table: Source, first: str, second: str) -> pl.DataFrame:
    """Cohen's kappa between two columns of labels, with its 95% interval. Case is ignored."""
    from rumorscope.debunking.agreement import cohens_kappa
    from rumorscope.sources.table import read_columns

    columns = read_columns(table, first, second)
    return cohens_kappa(columns[first].str.to_lowercase(), columns[second].str.to_lowercase())


def evaluate(matches: Source, *, gold: Source) -> pl.DataFrame:
    """H@k, MRR and MAP of `match`'s output, given a table of each post's right claims (post_id, claim_id)."""
    import polars as pl

    from rumorscope.evaluation.ranking import ranking_measures
    from rumorscope.sources.table import read_columns

    names = {"post_id": "query", "claim_id": "answer"}
    ranked = read_columns(matches, *names, "rank").rename(names).with_columns(pl.col("rank").cast(float, strict=False))
    if ranked["rank"].has_nulls() or (ranked["rank"] < 1).any():
        raise RumorscopeError("Every match needs a rank of 1 or more. Give the output of `rumorscope match --top 10`.")
    return ranking_measures(ranked, read_columns(gold, *names).rename(names))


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


def train(
    *labelled: Source,
    output: str | Path,
    start: str | Path | None = None,
    base: str | None = None,
    epochs: int = 3,
    learning_rate: float = 1e-4,
    seed: int = 0,
) -> Path:
    """Train a stance and method model on labelled pairs, and write a folder that `model` takes.

    Training begins from a pretrained `base`, or from `start`: "fast" or an earlier model's folder.
    An interrupted run resumes when it is called again with the same data and settings.
    """
    from importlib.util import find_spec

    if not (find_spec("torch") and find_spec("transformers")):
        raise RumorscopeError('Training needs PyTorch. In the project\'s folder, run: pip install ".[train]"')
    from rumorscope.sources.pairs import read_labelled_pairs
    from rumorscope.training.loop import Settings
    from rumorscope.training.run import train_model

    return train_model(read_labelled_pairs(*labelled), Path(output), start, base, Settings(epochs, learning_rate, seed))


def _posts(
    sources: Sequence[Source], columns: Mapping[str, str] | None, timezone: str | None, date_order: DateOrder | None
) -> Posts:
    from rumorscope.sources.posts import read_posts

    posts = read_posts(*sources, columns=columns, timezone=timezone, date_order=date_order)
    for note in posts.notes:
        log.warning("%s", note)
    return posts


def _claims(claims: Source | None, claim: str | Sequence[str] | None) -> pl.DataFrame:
    from rumorscope.sources.claims import claims_from_texts, read_claims

    if (claims is None) == (not claim):
        raise RumorscopeError("Give the claims to look for: either --claims FILE or --claim TEXT.")
    if claims is not None:
        return read_claims(claims)
    return claims_from_texts([claim] if isinstance(claim, str) else claim or [])


def _articles(sources: Sequence[Source], *, fetch: bool) -> pl.DataFrame:
    from rumorscope.sources.articles import read_articles

    return read_articles(*sources, fetch=fetch)


def _speakers(authorities: Source | None, posts: pl.DataFrame, claims: pl.DataFrame) -> Speakers | None:
    from rumorscope.authorities.speakers import speakers
    from rumorscope.sources.labels import read_authorities

    if authorities is None:
        return None
    found = speakers(posts, read_authorities(authorities), claims)
    if len(absent := found.roster.filter(posts=0)["authority"]):
        log.warning("Authorities with no post in the export: %d, such as %s.", len(absent), ", ".join(absent[:3]))
    return found


def _title(sources: Sequence[Source]) -> str:
    names = [Path(source).name for source in sources if isinstance(source, str | Path) and source != "-"]
    return "Debunking report" + (f": {', '.join(names[:3])}{', …' * (len(names) > 3)}" if names else "")
