"""The column aliases and word lists in data/, and the spelling under which names are compared."""

import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("rumorscope.sources") / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def key(name: str) -> str:
    """One spelling for `Parent ID`, `parent_id` and `parentId`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


@cache
def meanings(name: str, section: str) -> dict[str, str]:
    """Each spelling in a section of `meaning = [spellings]`, with its meaning."""
    return {key(word): meaning for meaning, words in load(name)[section].items() for word in (meaning, *words)}
