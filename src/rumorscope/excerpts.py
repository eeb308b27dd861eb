"""Users' text, cut to fit a page or a message."""

import re

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def excerpt(text: str, length: int = 60) -> str:
    """On one line, and without the control characters that would act on a terminal."""
    return shortened(_BREAKS.sub(" ", text).strip(), length)


def quoted(text: str, length: int = 140) -> str:
    """Set apart, so that right-to-left text does not reorder the sentence around it."""
    return f"“\u2068{excerpt(text, length)}\u2069”"
