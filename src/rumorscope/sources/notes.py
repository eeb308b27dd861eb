"""What reading skipped, merged or assumed, counted across files and put into sentences."""

import re
from collections.abc import Sequence

import polars as pl

from rumorscope.errors import log

EXAMPLES = 3
_FORMS = re.compile(r"\[([^|\]]*)\|([^\]]*)\]")


class Notes:
    def __init__(self) -> None:
        self._found: dict[str, tuple[int, list[str]]] = {}

    def add(self, sentence: str, cases: Sequence[str] | pl.Series, count: int | None = None) -> None:
        """Count cases under a sentence, in which `{n}` is their number and `[is|are]` agrees with it."""
        if count := len(cases) if count is None else count:
            total, examples = self._found.get(sentence, (0, []))
            self._found[sentence] = total + count, list(dict.fromkeys([*examples, *cases[:EXAMPLES]]))[:EXAMPLES]

    def say(self, sentence: str) -> None:
        self.add(sentence, [], count=1)

    def sentences(self) -> tuple[str, ...]:
        return tuple(_worded(sentence, *found) for sentence, found in self._found.items())

    def log(self) -> None:
        for sentence in self.sentences():
            log.warning(sentence)


def _worded(sentence: str, count: int, examples: list[str]) -> str:
    sentence = _FORMS.sub(r"\1" if count == 1 else r"\2", sentence).replace("{n}", f"{count:,}")
    if not examples:
        return sentence
    return f"{sentence} {'For example' if count > 1 else 'See'}: {'; '.join(e.rstrip('.') for e in examples)}."
