"""How labels and numbers are written for readers."""

from datetime import datetime

METHOD_NAMES = {
    "denial": "bare denial",
    "further_checking": "further checking",
    "refutation": "refutation",
    "person": "person's response",
    "organization": "organization's response",
    "combination": "combination",
    "any": "all debunks",
    "none": "not a debunk",
}


def method_name(method: str) -> str:
    return METHOD_NAMES.get(method, method.replace("+", " + "))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def number(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:z,.{digits}f}".replace("-", "−")


def percent(share: float | None) -> str:
    """Rounding never turns some into none, or most into all."""
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def sureness(probability: float) -> str:
    """A model is never said to be certain."""
    return percent(min(probability, 0.99))


def p_value(p: float | None) -> str:
    return "–" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def moment(time: datetime | None) -> str:
    return "" if time is None else f"{time.day} {time:%b %Y, %H:%M}"


def duration(hours: float) -> str:
    if hours < 1.5:
        return counted(round(hours * 60), "minute")
    return counted(round(hours), "hour") if hours < 48 else counted(round(hours / 24), "day")
