"""Stances, methods and contexts as people write them, turned into the schema's words."""

import re
from collections.abc import Callable

import polars as pl

from rumorscope.schema import CONTEXTS, DETAILED_METHODS, METHOD_PARTS, METHODS, NO_METHOD, STANCES
from rumorscope.sources import cells, vocabulary
from rumorscope.sources.table import Table


def stances(table: Table, column: pl.Series, *, several: bool = False) -> pl.Series:
    """With `several`, a cell may name alternatives, as in `query|comment`."""

    def stance(cell: str) -> str | None:
        named = _named(cell, "stances")
        is_valid = None not in named and (several or len(named) == 1)
        return "|".join(name for name in STANCES if name in named) if is_valid else None

    return _coded(table, column, stance, f"is not a stance. Use one of {', '.join(STANCES)}.")


def methods(table: Table, column: pl.Series) -> pl.Series:
    """`none`, a method, or the parts of a combination in the schema's order."""

    def method(cell: str) -> str | None:
        named = _named(cell, "methods")
        if named in ({NO_METHOD}, {"combination"}):
            return named.pop()
        joined = "+".join(part for part in METHOD_PARTS if part in named)
        return joined if named <= set(METHOD_PARTS) and joined in DETAILED_METHODS else None

    problem = (
        f"is not a method. Use one of {', '.join((NO_METHOD, *METHODS))}, "
        "or join two or three of refutation, person and organization with +."
    )
    return _coded(table, column.replace("[]", None), method, problem)


def contexts(table: Table, column: pl.Series) -> pl.Series:
    words = vocabulary.meanings("words", "contexts")
    problem = f"is not a context. Use one of {', '.join(CONTEXTS)}."
    return _coded(table, column, lambda cell: words.get(vocabulary.key(cell)), problem).fill_null(CONTEXTS[0])


def _named(cell: str, section: str) -> set[str | None]:
    words = vocabulary.meanings("words", section)
    return {words.get(vocabulary.key(part)) for part in re.split(r"[+|,;&]", cell)}


def _coded(table: Table, column: pl.Series, code: Callable[[str], str | None], problem: str) -> pl.Series:
    coded = cells.translated(column, code)
    if coded.null_count() > column.null_count():
        table.refuse(coded.is_null() & ~cells.is_missing(column), column, problem)
    return coded
