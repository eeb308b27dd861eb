"""A (claim, text, context) pair as the stance network reads it, in training and in use."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rumorscope.models.base import BaseModel
from rumorscope.schema import CONTEXTS
from rumorscope.text import for_model

CLAIM_TOKENS = 96
SHORT_TOKENS = 48
WINDOW_TOKENS = 192
WINDOW_STRIDE = 128
SENTENCE_ENDS = set(".!?。！？؟")
MARKS = len(CONTEXTS) * 4


@dataclass(frozen=True)
class Tokens:
    """Token ids, each with a mark: 4 × context + 2 × (is in the claim's part) + (occurs in both parts)."""

    ids: np.ndarray
    marks: np.ndarray


Piece = tuple[int, str]


def split(base: BaseModel, texts: Sequence[str]) -> list[list[Piece]]:
    """Each text's tokens, as the id and the spelling by which two texts are seen to share one."""
    distinct = list(dict.fromkeys(texts))
    encodings = base.tokenizer.encode_batch([for_model(text) for text in distinct], add_special_tokens=False)
    pieces = {
        text: list(zip(encoding.ids, [token.lstrip("▁#").casefold() for token in encoding.tokens], strict=True))
        for text, encoding in zip(distinct, encodings, strict=True)
    }
    return [pieces[text] for text in texts]


def windows(base: BaseModel, claim: list[Piece], text: list[Piece], context: str) -> list[Tokens]:
    """One input for a short text. For a long one, overlapping inputs that cover it, and its most relevant part."""
    last = max(len(text) - WINDOW_TOKENS, 0)
    parts = [text[start : start + WINDOW_TOKENS] for start in [*range(0, last, WINDOW_STRIDE), last]]
    if len(text) > SHORT_TOKENS:
        parts += _relevant_part(claim, text)
    return [_join(base, claim[:CLAIM_TOKENS], part, context) for part in parts]


def _relevant_part(claim: list[Piece], text: list[Piece]) -> list[list[Piece]]:
    """The sentence that repeats most of the claim, and the next. Among many others, the model overlooks them."""
    words = {word for _, word in claim if word.isalnum()}
    cuts = sorted({0, len(text), *(place for place, (_, word) in enumerate(text, 1) if word in SENTENCE_ENDS)})
    shared = [len(words & {word for _, word in text[start:end]}) for start, end in pairwise(cuts)]
    best = shared.index(max(shared))
    part = text[cuts[best] : cuts[min(best + 2, len(cuts) - 1)]][:WINDOW_TOKENS]
    return [part] if 2 * shared[best] >= len(words) and 3 * len(part) <= 2 * len(text) else []


def _join(base: BaseModel, claim: list[Piece], text: list[Piece], context: str) -> Tokens:
    opening, closing = base.frame
    shared = {word for _, word in claim if word.isalnum()} & {word for _, word in text}
    ids = [opening, *(token for token, _ in text), closing, *(token for token, _ in claim), closing]
    marks = [0, *(word in shared for _, word in text), 0, *(2 + (word in shared) for _, word in claim), 2]
    return Tokens(np.array(ids), np.array(marks) + 4 * CONTEXTS.index(context))
