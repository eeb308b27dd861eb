"""Pairs of a claim and a text: to be given a stance, or already labelled with one."""

from functools import partial

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.schema import NO_METHOD
from rumorscope.sources import Source, cells, coding, vocabulary
from rumorscope.sources.table import Table, read_tables

_PAIRS = vocabulary.load("columns")["pairs"]
_LABELS = vocabulary.load("columns")["labelled_pairs"]


def read_pairs(source: Source) -> pl.DataFrame:
    """Every row and column of the input, in order, with claim, text and context checked."""
    return pl.concat(read_tables(source, _PAIRS, _with_other_columns), how="diagonal_relaxed")


def read_labelled_pairs(*sources: Source, unlabelled: bool = False) -> pl.DataFrame:
    """claim, text, context, stance (alternatives joined by `|`), method, split and natural.

    A row with no stance is refused, unless `unlabelled`.
    """
    if not sources:
        raise RumorscopeError("No labelled pairs were given. Name a file with claim, text and stance columns.")
    read = partial(_labelled, unlabelled=unlabelled)
    return pl.concat(frame for source in sources for frame in read_tables(source, _PAIRS | _LABELS, read))


def _pairs(table: Table) -> pl.DataFrame:
    pairs = table.select(_PAIRS, required=["claim", "text"])
    table.refuse(pairs["claim"].is_null(), None, "has no claim. Give each text the claim to compare it with.")
    return pairs.with_columns(
        cells.composed(pl.col("claim", "text").fill_null("")), context=coding.contexts(table, pairs["context"])
    )


def _with_other_columns(table: Table) -> pl.DataFrame:
    names = {found: field for field, aliases in _PAIRS.items() if (found := table.find(field, *aliases))}
    return table.frame.select(table.frame[name] for name in table.columns).rename(names).with_columns(_pairs(table))


def _labelled(table: Table, *, unlabelled: bool) -> pl.DataFrame:
    pairs, labels = _pairs(table), table.select(_LABELS, required=[] if unlabelled else ["stance"])
    foreign = vocabulary.meanings("schemes", "stances")
    named = cells.translated(labels["stance"], lambda cell: foreign.get(vocabulary.key(cell), cell))
    stance = coding.stances(table, named, several=True)
    table.refuse(stance.is_null() & (not unlabelled), None, "has no stance. Label it or remove it.")
    natural = cells.flags(labels["natural"])
    table.refuse(natural.is_null() & labels["natural"].is_not_null(), labels["natural"], "is neither true nor false.")
    return pairs.with_columns(
        stance=stance,
        method=coding.methods(table, labels["method"]).replace(NO_METHOD, None),
        split=labels["split"],
        natural=natural.fill_null(False),
    )
