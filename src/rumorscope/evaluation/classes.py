"""The classes that a labelled table tells apart, which may be fewer than our five stances."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from rumorscope.schema import STANCES

NO_STANCE = STANCES[2:]


def classes_of(labels: Iterable[str], stances: Sequence[str] = STANCES) -> list[str]:
    """Stances that no label tells apart are one class, such as `comment|unrelated`.

    A scheme that lacks one of the ways of taking no stance files such texts under comment, or else under unrelated.
    """
    allowed = [label.split("|") for label in set(labels)]
    uses = {stance: tuple(stance in label for label in allowed) for stance in STANCES}
    rest = next((uses[stance] for stance in ("comment", "unrelated") if any(uses[stance])), None)
    classes: dict[tuple, list[str]] = defaultdict(list)
    for stance in STANCES:
        if any(uses[stance]):
            classes[uses[stance]].append(stance)
        elif stance in stances:
            classes[rest if rest and stance in NO_STANCE else (stance,)].append(stance)
    return ["|".join(members) for members in classes.values()]


def members(labels: Iterable[str]) -> np.ndarray:
    """Which of `STANCES` each label or class allows."""
    return np.array([[stance in label.split("|") for stance in STANCES] for label in labels], bool)
