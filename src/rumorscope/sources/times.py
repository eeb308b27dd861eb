"""Times in any common spelling, as UTC."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import polars as pl

from rumorscope.errors import RumorscopeError
from rumorscope.schema import TIME
from rumorscope.sources import cells, vocabulary
from rumorscope.sources.notes import Notes
from rumorscope.sources.table import Table

DateOrder = Literal["dmy", "mdy"]

_CLOCK = (
    r"T?(?<before>上午|下午)? ?(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?<fraction>\.\d+)?)?"
    r"(?: ?(?<half>[AaPp])\.?[Mm]\b\.?)?(?: ?(?<zone>(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|Z\b|[A-Z]{2,4}T\b|UTC|MSK))?"
)
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?)(?::?(\d\d))?")
_YEAR_LAST = r"(?:^|\s)(?<first>\d\d?)[-/.] ?(?<second>\d\d?)[-/.] ?(?:\d\d|\d{4})(?:\b|T)"
_LOCAL = pl.Datetime("us")
_SPREADSHEET_DAYS_TO_1970 = 25_569


@dataclass(frozen=True)
class Clock:
    """How to read what a time leaves unsaid."""

    timezone: str | None = None
    date_order: DateOrder | None = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy"):
            raise RumorscopeError(f'--date-order is dmy or mdy, not "{self.date_order}".')
        if self.timezone and _offset(self.timezone) is None and not _is_zone(self.timezone):
            raise RumorscopeError(
                f'--timezone "{self.timezone}" is not known. '
                "Give a name such as Asia/Shanghai, or an offset such as +08:00."
            )


def _is_zone(name: str) -> bool:
    try:
        pl.Series(dtype=_LOCAL).dt.replace_time_zone(name)
    except pl.exceptions.PolarsError:
        return False
    return True


def read_times(table: Table, columns: list[pl.Series], clock: Clock, notes: Notes) -> list[pl.Series]:
    """Text columns as times. One column's dates may settle the order of day and month for another's."""
    parsed = [_iso(text) for text in columns]
    rests = [times["local"].is_null() & ~cells.is_missing(text) for times, text in zip(parsed, columns, strict=True)]
    order = _date_order(table, [text.set(~rest, None) for text, rest in zip(columns, rests, strict=True)], clock)
    return [
        _utc(table, *column, Clock(clock.timezone, order), notes) for column in zip(columns, parsed, rests, strict=True)
    ]


def _utc(table: Table, text: pl.Series, parsed: pl.DataFrame, rest: pl.Series, clock: Clock, notes: Notes) -> pl.Series:
    if rest.any():
        others = _spelled(table.filter(rest), text.filter(rest), clock)
        parsed = parsed.with_columns(parsed[name].scatter(rest.arg_true(), others[name]) for name in parsed.columns)
    local, offset = parsed["local"], parsed["offset"]
    table.note(notes, "{n} [time was|times were] not understood and left empty.", rest & local.is_null(), text)
    if rest.any():
        clockless = rest & local.is_not_null() & ~text.str.contains(r"[:：]|\d{8}T?\d{6}")
        table.note(notes, "{n} [time is only a date|times are only dates], read as midnight.", clockless, text)
    if clock.timezone is None:
        sentence = "{n} [time has|times have] no zone and [was|were] read as UTC. If that is wrong, give --timezone."
        table.note(notes, sentence, local.is_not_null() & offset.is_null(), text)
    zoned = _in_zone(pl.col("local"), clock.timezone or "UTC")
    return parsed.select(pl.coalesce(_shifted(pl.col("local"), pl.col("offset")), zoned).alias(text.name)).to_series()


def _shifted(local: pl.Expr, minutes: pl.Expr | int) -> pl.Expr:
    return (local - pl.duration(minutes=minutes)).cast(TIME)


def _in_zone(local: pl.Expr, zone: str) -> pl.Expr:
    if (minutes := _offset(zone)) is not None:
        return _shifted(local, minutes)
    hour = pl.duration(hours=1)
    placed = [
        time.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null") for time in (local, local - hour)
    ]
    # A time in the hour that the clocks skipped is read as if they had not changed yet.
    return pl.coalesce(placed[0], placed[1] + hour).dt.convert_time_zone("UTC")


def _offset(zone: str) -> int | None:
    if written := _OFFSET.fullmatch(zone):
        return int(f"{written[1]}1") * (int(written[2]) * 60 + int(written[3] or 0))
    hours = vocabulary.load("times")["zones"].get(zone)
    return None if hours is None else round(hours * 60)


def _iso(text: pl.Series) -> pl.DataFrame:
    """The quick way for ISO 8601 and numbers: the time as written, and its offset in minutes where it has one."""
    value = pl.col("text")
    iso = pl.when(value.str.contains(r"^\d{4}-")).then(value.str.replace("T", " ", literal=True))
    number = value.cast(pl.Float64, strict=False)
    scales = ((10**6, 1), (10**3, 10**3), (1, 10**6), (10**-3, 10**9))
    epoch = pl.coalesce(pl.when(number.is_between(1e8 * per, 5e9 * per)).then(number * us) for us, per in scales)
    serial = pl.when(number.is_between(30_000, 80_000)).then(((number - _SPREADSHEET_DAYS_TO_1970) * 86_400).round())
    utc = pl.coalesce(
        iso.str.to_datetime("%F %T%.f%#z", time_unit="us", strict=False, cache=False).dt.replace_time_zone(None),
        epoch.round().cast(pl.Int64).cast(_LOCAL),
    )
    naive = pl.coalesce(
        iso.str.to_datetime("%F %T%.f", time_unit="us", strict=False, cache=False),
        (serial.cast(pl.Int64) * 10**6).cast(_LOCAL),
    )
    return (
        pl.LazyFrame({"text": text})
        .select(utc=utc, naive=naive)
        .select(
            local=pl.coalesce("utc", "naive"), offset=pl.when(pl.col("utc").is_not_null()).then(pl.lit(0, pl.Int64))
        )
        .collect()
    )


def _spelled(table: Table, text: pl.Series, clock: Clock) -> pl.DataFrame:
    """The clock is read by pattern. What remains is a day, and days are few enough to read one by one."""
    plain = text.str.normalize("NFKC").str.replace(r"^(\d{8})T?(\d\d)(\d\d)(\d\d)(Z?)$", "$1 $2:$3:$4$5")
    parts = plain.str.extract_groups(_CLOCK).struct.unnest()
    days = plain.str.replace(_CLOCK, " ").str.strip_chars()
    offset = cells.translated(parts["zone"], _offset, pl.Int64)
    if clock.timezone is None:
        unclear = parts["zone"].is_not_null() & offset.is_null()
        table.refuse(unclear, text, "names a zone that is unknown or has several meanings. Give it with --timezone.")
    hour, minute, second = (
        pl.col(name).cast(pl.Int64, strict=False).fill_null(0) for name in ("hour", "minute", "second")
    )
    half = pl.coalesce("half", "before").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * half.is_in(["p", "下午"]))
    fraction = (pl.col("fraction").cast(pl.Float64, strict=False).fill_null(0) * 1e6).round().cast(pl.Int64)
    since_midnight = pl.duration(hours=hour, minutes=minute, seconds=second, microseconds=fraction)
    day = cells.translated(days, lambda day: _day(day, clock.date_order), pl.Date).cast(_LOCAL)
    local = pl.when(hour < 25, minute < 60, second < 61).then(pl.col("day") + since_midnight)
    return parts.with_columns(day=day, offset=offset).select(local=local, offset="offset")


def _date_order(table: Table, columns: list[pl.Series], clock: Clock) -> DateOrder:
    halves = [
        text.str.normalize("NFKC").str.extract_groups(_YEAR_LAST).struct.unnest().cast(pl.Int8, strict=False)
        for text in columns
    ]
    day_first = [(first > 12) & (second <= 12) for first, second in halves]
    month_first = [(second > 12) & (first <= 12) for first, second in halves]
    votes = [sum(int(rows.sum()) for rows in evidence) for evidence in (day_first, month_first)]
    order = clock.date_order or ("dmy" if votes[0] >= votes[1] else "mdy")
    for text, (first, second), misfit in zip(
        columns, halves, month_first if order == "dmy" else day_first, strict=True
    ):
        if clock.date_order:
            table.refuse(misfit, text, f"does not fit --date-order {order}. Leave the option out, or mend the date.")
        elif any(votes):
            table.refuse(misfit, text, "has day and month in another order than other rows. Write all as 2024-01-31.")
        else:
            problem = "could have the day or the month first. Give --date-order dmy or --date-order mdy."
            table.refuse((first != second) & (first <= 12), text, problem)
    return order


def _day(text: str, order: DateOrder | None) -> date | None:
    months = vocabulary.meanings("times", "months")
    numbers = re.findall(r"\d+", text)
    # The last, since "mar" is also a Tuesday.
    named = [months[word] for word in re.findall(r"[^\W\d_]+", text.casefold()) if word in months][-1:]
    match numbers:
        case [year, day] if named and len(year) == 4:
            month = named[0]
        case [day, year] if named:
            month = named[0]
        case [year, month, day] if len(year) == 4:
            pass
        case [day, month, year] if re.search(r"\d\d?[-/.] ?\d\d?[-/.]", text):
            day, month = (day, month) if order == "dmy" else (month, day)
        case [digits] if len(digits) == 8:
            year, month, day = digits[:4], digits[4:6], digits[6:]
        case _:
            return None
    try:
        return datetime.strptime(f"{year} {month} {day}", "%y %m %d" if len(year) == 2 else "%Y %m %d").date()
    except ValueError:
        return None
