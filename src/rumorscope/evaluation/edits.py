"""Edits to a sentence whose effect on its meaning is known. The rules are in data/, a file per language."""

import re
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

LANGUAGES = ("en", "zh", "ar")
_LIST = re.compile(r"\{([a-z_]+)\}")
_CLOSING = " .。!！"


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("rumorscope.evaluation") / "data" / f"{name}.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Rule:
    """Replaces what `find` matches between its surroundings: by `put`, or by its entry in `swap`."""

    pattern: re.Pattern
    find: re.Pattern
    put: str
    swap: dict[str, str]

    def replacement(self, old: str) -> str:
        if self.swap:  # A number is swapped by its first digit.
            return self.swap.get(old) or self.swap[old[0]] + old[1:]
        return self.find.sub(self.put, old, count=1)


@dataclass(frozen=True)
class Edit:
    """Each method gives None where the edit cannot be made soundly."""

    unless: list[re.Pattern]
    rules: list[Rule]
    templates: list[str]

    def apply(self, text: str, claim: str) -> str | None:
        if self.templates:
            template = self.templates[zlib.crc32(claim.encode()) % len(self.templates)]
            return template.format(text=text, claim=claim.rstrip(_CLOSING))
        if not (change := self._change(text)):
            return None
        (start, end), new = change
        return text[:start] + new + text[end:]

    def follow(self, text: str, claim: str) -> str | None:
        """Make in the text the change that `apply` makes in the claim, if it names that thing once and no others."""
        if not (change := self._change(claim)):
            return None
        old, new = claim[slice(*change[0])], change[1]
        named = {match["it"]: match.span("it") for match, _ in self._matches(text)}
        is_plain = named.keys() <= {match["it"] for match, _ in self._matches(claim)}
        if not is_plain or old not in named or any(side.lower().count(old.lower()) > 1 for side in (text, claim)):
            return None
        return None if new in text else text[: named[old][0]] + new + text[named[old][1] :]

    def _matches(self, text: str) -> Iterator[tuple[re.Match, Rule]]:
        return ((match, rule) for rule in self.rules for match in rule.pattern.finditer(text))

    def _change(self, text: str) -> tuple[tuple[int, int], str] | None:
        if any(pattern.search(text) for pattern in self.unless):
            return None
        for match, rule in self._matches(text):
            new = rule.replacement(match["it"])
            if new != match["it"] and not (rule.swap and new in text.replace(match["it"], " ")):
                return match.span("it"), new
        return None


@cache
def edit(language: str, name: str) -> Edit:
    entry = (load("common")["edits"] | load(language)["edits"])[name]
    return Edit(
        [re.compile(_expanded(pattern, language), re.IGNORECASE) for pattern in entry.get("unless", [])],
        [_rule(language, **rule) for rule in entry.get("rules", [])],
        entry.get("templates", []),
    )


def _rule(language: str, before: str = "", find: str = "", after: str = "", put: str = "", swap: str = "") -> Rule:
    table = _swaps(language)[swap] if swap else {}
    before, find, after = (_expanded(part, language) for part in (before, find or f"{{{swap}}}", after))
    pattern = re.compile(f"(?i:{before})(?P<it>{find})(?=(?i:{after}))")
    return Rule(pattern, re.compile(f"^(?:{find})$"), put, table)


@cache
def _swaps(language: str) -> dict[str, dict[str, str]]:
    """In a list, each word is swapped for the next."""
    return {
        name: words if isinstance(words, dict) else dict(zip(words, [*words[1:], words[0]], strict=True))
        for name, words in (load("common")["swaps"] | load(language)["swaps"]).items()
    }


def _expanded(pattern: str, language: str) -> str:
    """`{name}` stands for any entry of that list, or any word of that swap."""
    lists = load("common")["lists"] | load(language)["lists"]

    def alternatives(name: re.Match) -> str:
        if name[1] in lists:
            return f"(?:{_expanded('|'.join(lists[name[1]].split()), language)})"
        return f"(?:{'|'.join(map(re.escape, sorted(_swaps(language)[name[1]], key=len, reverse=True)))})"

    return _LIST.sub(alternatives, pattern)
