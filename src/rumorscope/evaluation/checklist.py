"""Behavioural tests (Ribeiro et al. 2020), as COVIDLies puts them to a stance model."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from rumorscope.errors import RumorscopeError, log
from rumorscope.evaluation.classes import NO_STANCE
from rumorscope.evaluation.edits import LANGUAGES, edit, load
from rumorscope.evaluation.intervals import rate
from rumorscope.evaluation.results import Checklist
from rumorscope.models.baselines import Reader
from rumorscope.models.languages import languages
from rumorscope.schema import STANCES
from rumorscope.text import own_words

MINIMUM = "minimum functionality"
THREE_WAY = {stance: "no stance" if stance in NO_STANCE else stance for stance in STANCES}
GENERATED = {"support": "passed on", "deny": "debunked", "no stance": "off topic"}
# Some rules take time that grows with the square of a text's length.
MAX_LENGTH = 2000
_QUESTION = re.compile(r"[?？؟]\W*$")
_CASES = ("test", "expected", "claim", "text", "context", "original_claim", "original_text")
_TESTS = dict.fromkeys(("kind", "capability", "test"), str) | dict.fromkeys(("rate", "low", "high"), float)


class Start(NamedTuple):
    """A pair before its edit."""

    claim: str
    text: str
    context: str
    stance: str
    language: str | None


def run_checklist(
    claims: pl.DataFrame, pairs: pl.DataFrame | None, model: Reader, language: str | None, sample: int
) -> Checklist:
    """Minimum functionality starts from the claims. The other tests start from the pairs that the model gets right."""
    claims = claims.select("claim").unique(maintain_order=True)
    bare = _starts(
        claims.with_columns(text="claim", context=pl.lit("post"), stance=pl.lit("support")), language, sample
    )
    labelled = list(_generated(bare)) if pairs is None else _starts(_three_way(pairs), language, sample)
    if cut := model.cut_claims([start.claim for start in bare + labelled]):
        log.warning("Claims of which the model reads only the beginning: %d.", cut)
    read = _stances(model, [start[:3] for start in labelled])
    misread = {start for start, stance in zip(labelled, read, strict=True) if stance != start.stance}
    tests, rows, left_out = load("tests")["tests"], [], {}
    for name, test in tests.items():
        starts = bare if test["kind"] == MINIMUM else [s for s in labelled if test.get("start", s.stance) == s.stance]
        edited = [(start, pair) for start in starts if (pair := _edited(start, test))]
        tried = [(start, pair) for start, pair in edited if test["kind"] == MINIMUM or start not in misread]
        rows += [(name, test.get("expect", s.stance), *pair, s.context, s.claim, s.text) for s, pair in tried]
        left_out[name] = len(starts) - len(edited), len(edited) - len(tried)
    cases = pl.DataFrame(rows, dict.fromkeys(_CASES, pl.String), orient="row")
    expected, predicted = pl.col("expected"), pl.col("predicted")
    cases = cases.with_columns(predicted=_stances(model, cases.select("claim", "text", "context").rows())).with_columns(
        passed=pl.when(expected == "not support").then(predicted != "support").otherwise(predicted == expected)
    )
    summary = [
        (test["kind"], test["capability"], name, *rate(part["passed"], part["original_claim"]), *counts)
        for name, test in tests.items()
        for part in [cases.filter(test=name)]
        for counts in [(part["passed"].sum(), len(part), *left_out[name])]
    ]
    columns = _TESTS | dict.fromkeys(("passed", "n", "skipped", "misread"), int)
    return Checklist(pl.DataFrame(summary, columns, orient="row"), cases.filter(~pl.col("passed")), cases)


def _stances(model: Reader, pairs: list[tuple[str, str, str]]) -> pl.Series:
    return pl.Series(list(THREE_WAY.values())).gather(model.read(pairs).stances.argmax(axis=1))


def _three_way(pairs: pl.DataFrame) -> pl.DataFrame:
    classes = pairs["stance"].str.split("|").list.eval(pl.element().replace(THREE_WAY)).list.unique()
    if (unclear := classes.list.len() > 1).all():
        raise RumorscopeError("No pair is labelled plainly as support, deny or no stance. Give some that are.")
    if unclear.any():
        log.warning("Pairs left out, since their label is not one of support, deny and no stance: %d.", unclear.sum())
    return pairs.with_columns(stance=classes.list.first()).filter(~unclear)


def _starts(pairs: pl.DataFrame, language: str | None, sample: int) -> list[Start]:
    """A pair that no edit is sound for has no language."""
    pairs = pairs.with_columns(language=pl.lit(language) if language else _languages(pairs))
    is_statement = pl.Series([not _QUESTION.search(claim) for claim in pairs["claim"].str.slice(-20)])
    is_short = pl.max_horizontal(pl.col("claim", "text").str.len_chars()) <= MAX_LENGTH
    pairs = pairs.with_columns(pl.when(pl.col("language").is_in(LANGUAGES), is_statement, is_short).then("language"))
    if not pairs["language"].count():
        raise RumorscopeError(
            f"Nothing here is a statement of at most {MAX_LENGTH:,} characters that is plainly in English, Chinese or "
            "Arabic. If the claims are too short to tell, give --language en, zh or ar."
        )
    drawn = pairs.filter(pl.int_range(pl.len()).shuffle(0).over("stance") < sample)
    if len(drawn) < len(pairs):
        log.warning("Testing a random %d of %d claims or pairs. Raise --sample for more.", len(drawn), len(pairs))
    if unfit := drawn["language"].null_count():
        log.warning("Skipped in every test, as questions, too long or in another language: %d.", unfit)
    return [Start(*row) for row in drawn.select(Start._fields).rows()]


def _languages(pairs: pl.DataFrame) -> pl.Series:
    """The claim's language, unless the text is in another. A short claim is English by one word, or by the rest."""
    claim, text = languages(pairs["claim"]), languages(pairs["text"])
    is_english = pairs["claim"].str.contains(rf"(?i)\b(?:{'|'.join(load('en')['lists']['telling'].split())})\b")
    if ((claim == "en") | is_english).sum() > (claim == "other").sum():
        is_english = pairs["claim"].str.contains("[a-z]")
    claim = pl.select(pl.coalesce(claim, pl.when(is_english).then(pl.lit("en")))).to_series()
    return pl.select(pl.when(text.fill_null(claim) == claim).then(claim)).to_series()


def _generated(bare: list[Start]) -> Iterator[Start]:
    for start in bare:
        for stance, name in GENERATED.items():
            if start.language and (text := edit(start.language, name).apply(start.text, start.claim)):
                yield start._replace(text=text, stance=stance)


def _edited(start: Start, test: dict[str, str]) -> tuple[str, str] | None:
    """The edited claim and text. A reply leans on its parent's words, so only a post's claim can be changed."""
    side = test.get("side", "text")
    if start.language is None or (start.context != "post" and side != "text"):
        return None
    # What a writer only passes on is not read, so an edit there, or after it, would test nothing.
    change, text = edit(start.language, test["edit"]), own_words(start.text)
    claim = change.apply(start.claim, start.claim) if side in ("claim", "both") else start.claim
    edited = (
        text if side == "claim" else (change.follow if side in ("both", "shared") else change.apply)(text, start.claim)
    )
    return (claim, edited) if claim and text and edited else None
