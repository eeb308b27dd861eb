"""Results against known answers."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rumorscope.api import inputs
from rumorscope.errors import RumorscopeError, log

if TYPE_CHECKING:
    import polars as pl

    from rumorscope.evaluation.results import Checklist, Evaluation
    from rumorscope.sources import Source


def evaluate(
    table: Source,
    *,
    gold: Source | None = None,
    model: str | Path | None = None,
    train: Source | None = None,
    allow_overlap: bool = False,
    strict: bool = False,
) -> Evaluation:
    """Measure a stance model, by default `fast`, on a table of labelled pairs. Or, with `gold`, measure matches.

    Claims that are also in `train`, in the same or nearly the same words, are refused without `allow_overlap`.
    Stances that the labels do not tell apart are scored as one class, unless `strict`.
    With `gold`, a table of each post's right claims (post_id, claim_id), `table` is the output of `match`.
    """
    from rumorscope.evaluation.results import Evaluation

    if gold is None:
        return _evaluate_stance(table, model or "fast", train, allow_overlap, strict)
    if model is not None or train is not None or allow_overlap or strict:
        raise RumorscopeError("--gold measures matches, and the other options a stance model. Give one or the other.")
    return Evaluation(_evaluate_matches(table, gold))


def checklist(
    claims: Source | None = None,
    *,
    claim: str | Sequence[str] | None = None,
    pairs: Source | None = None,
    model: str | Path = "fast",
    language: Literal["en", "zh", "ar"] | None = None,
    sample: int = 200,
) -> Checklist:
    """Put behavioural tests to a stance model, on at most `sample` claims in English, Chinese or Arabic.

    Invariance and directional tests edit the labelled `pairs`, at most `sample` of each class, or else generated ones.
    """
    from rumorscope.evaluation.checklist import run_checklist
    from rumorscope.evaluation.edits import LANGUAGES
    from rumorscope.models.baselines import stance_reader

    if language not in (None, *LANGUAGES):
        raise RumorscopeError(f"There are no tests in {language}. Give one of {', '.join(LANGUAGES)}.")
    if sample < 1:
        raise RumorscopeError("--sample must be 1 or more.")
    catalogue, labelled = inputs.claims(claims, claim), None if pairs is None else _labelled(pairs)
    return run_checklist(catalogue, labelled, stance_reader(model), language, sample)


def kappa(table: Source, first: str, second: str) -> pl.DataFrame:
    """Cohen's kappa between two columns of labels, with its 95% interval. Case is ignored."""
    from rumorscope.debunking.agreement import cohens_kappa
    from rumorscope.sources.table import read_columns

    columns = read_columns(table, first, second)
    return cohens_kappa(columns[first].str.to_lowercase(), columns[second].str.to_lowercase())


def _evaluate_matches(matches: Source, gold: Source) -> pl.DataFrame:
    import polars as pl

    from rumorscope.evaluation.ranking import ranking_measures
    from rumorscope.sources.table import read_columns

    names = {"post_id": "query", "claim_id": "answer"}
    ranked = read_columns(matches, *names, "rank").rename(names).with_columns(pl.col("rank").cast(float, strict=False))
    if ranked["rank"].has_nulls() or (ranked["rank"] < 1).any():
        raise RumorscopeError("Every match needs a rank of 1 or more. Give the output of `rumorscope match --top 10`.")
    return ranking_measures(ranked, read_columns(gold, *names).rename(names))


def _evaluate_stance(
    table: Source, model: str | Path, train: Source | None, allow_overlap: bool, strict: bool
) -> Evaluation:
    from rumorscope.evaluation.splits import held_out
    from rumorscope.evaluation.stance import evaluate_stance
    from rumorscope.models.baselines import stance_reader
    from rumorscope.sources.inputs import Unrecognised

    try:
        pairs = _labelled(table).with_row_index("row", 1)
    except Unrecognised as error:
        raise RumorscopeError(f"{error} To measure matches instead of stance, give --gold.") from error
    pairs = held_out(pairs, None if train is None else _labelled(train), allow_overlap=allow_overlap)
    reader = stance_reader(model)
    if cut := reader.cut_claims(pairs["claim"].to_list()):
        log.warning("Claims of which the model reads only the beginning: %d.", cut)
    return evaluate_stance(pairs, reader.read(pairs.select("claim", "text", "context").rows()), strict=strict)


def _labelled(source: Source) -> pl.DataFrame:
    from rumorscope.sources.pairs import read_labelled_pairs

    if (pairs := read_labelled_pairs(source)).is_empty():
        raise RumorscopeError("The table of labelled pairs has no rows. Write a claim, a text and a stance in each.")
    return pairs
