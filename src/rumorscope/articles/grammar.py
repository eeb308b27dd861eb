"""Grammar mistakes, as the offline checker Harper finds them."""

import re
import threading

from harper import Linter

from rumorscope.articles.cues import DATA, Span

_LINES = (DATA / "grammar.txt").read_text("utf-8").splitlines()
RULES = frozenset(rule for line in _LINES if not line.startswith("#") for rule in line.split())
# Harper's time grows with the square of a run of dashes, so such runs become one word of the same length.
_RUN = re.compile(r"\S{200,}|\W{200,}")
# A linter cannot be shared between threads.
_thread = threading.local()


def mistakes_in(text: str) -> list[Span]:
    if not hasattr(_thread, "linter"):
        _thread.linter = Linter()
        _thread.linter.set_lint_config({rule: rule in RULES for rule in _thread.linter.get_default_lint_config()})
    lints = _thread.linter.lint(_RUN.sub(lambda run: "x" * len(run[0]), text), language="plaintext")
    return [Span(lint.span.start, lint.span.end, "grammar", lint.message) for lint in lints]
