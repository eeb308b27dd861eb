"""Which tool wrote a table, and which of its columns hold each field of a post."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from rumorscope.schema import POSTS
from rumorscope.sources import cells, vocabulary
from rumorscope.sources.grids import SURPLUS
from rumorscope.sources.table import Table, known_names
from rumorscope.sources.vocabulary import key

# data/layouts.toml explains the fields that are not in the schema.
FIELDS = (*POSTS, "title", "excerpt", "chat", "bid", "repost_of", "quote_of", "is_reply", "is_repost", "is_quote")


@dataclass(frozen=True)
class Layout:
    name: str
    columns: dict[str, list[str]]
    recognise: list[str] = field(default_factory=list)
    embedded: dict[str, list[str]] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    tail: list[str] = field(default_factory=list)
    timezone: str | None = None
    repair: str | None = None


PLAIN = Layout("plain table", vocabulary.load("layouts")["plain"])
TOOLS = [Layout(**layout) for layout in vocabulary.load("layouts")["tool"]]
KNOWN = known_names(PLAIN.columns, *(tool.columns | tool.embedded for tool in TOOLS))


def layout_of(table: Table) -> Layout:
    return next((tool for tool in TOOLS if all(map(table.find, tool.recognise))), PLAIN)


def with_tail_named(table: Table, layout: Layout) -> Table:
    """Name the cells beyond the header, where a tool is known to append longer rows to an older file."""
    surplus = [name for name in table.frame.columns if name.startswith(SURPLUS)]
    if not layout.tail or not surplus or table.find(*layout.tail):
        return table
    if cells.flags(table.text(surplus[0])).count() < table.overflowing().sum():
        return table
    frame = table.frame.rename({f"{SURPLUS}{n}": name for n, name in enumerate(layout.tail, 1)}, strict=False)
    return Table(table.name, frame.drop(surplus, strict=False), table.unit)


def fields_of(table: Table, layout: Layout, chosen: Mapping[str, str]) -> pl.DataFrame:
    """`FIELDS` as text. The columns that the user chose come before the layout's."""
    found = {name: [column] for name, wanted in chosen.items() if (column := table.find(wanted))}
    taken = {column for (column,) in found.values()}
    for name, aliases in layout.columns.items():
        if name in found:
            continue
        if layout is not PLAIN:
            found[name] = _present(table, aliases)
        else:
            # Names in a table of unknown origin are guesses: one column a field, and one field a column.
            found[name] = [column for column in _present(table, [name, *aliases]) if column not in taken][:1]
            taken.update(found[name])
    if layout is PLAIN and not found["text"]:
        _refuse_without_text(table, chosen.get("text", "text"), taken)
    if not found["text"] and not found.get("title"):
        _refuse_without_text(table, layout.columns["text"][0], taken)
    # A table of comments that each name a post.
    is_comments = layout is PLAIN and found["thread_id"] and [key(column) for column in found["id"]] == ["commentid"]
    fields = _selected(table, found, {"kind": "reply"} if is_comments else layout.constants)
    if layout is PLAIN and (day := table.find("date")) and day not in taken:
        # A spreadsheet's Date and Time columns are two halves of one time.
        clock = pl.col("time").str.extract(r"^(?:1899-12-3\d )?(\d\d?:\d\d.*)")
        joined = pl.concat_str(pl.lit(table.text(day).str.strip_suffix(" 00:00:00")), clock, separator=" ")
        fields = fields.with_columns(time=pl.coalesce(joined, "time", pl.lit(table.text(day))))
    return fields


def embedded_fields_of(table: Table, layout: Layout) -> pl.DataFrame:
    """`FIELDS` of the original that each row carries along."""
    return _selected(table, {name: _present(table, names) for name, names in layout.embedded.items()}, layout.constants)


def _present(table: Table, aliases: list[str]) -> list[str]:
    return [column for alias in aliases if (column := table.find(alias))]


def _selected(table: Table, found: Mapping[str, list[str]], constants: Mapping[str, str]) -> pl.DataFrame:
    def first_filled(name: str) -> pl.Expr:
        options = [pl.lit(table.text(column)) for column in found.get(name, [])]
        return pl.coalesce(*options, pl.lit(constants.get(name), pl.String)).alias(name)

    return table.frame.with_columns(map(first_filled, FIELDS)).select(FIELDS)


def _refuse_without_text(table: Table, wanted: str, taken: set[str]) -> None:
    candidates = [name for name in table.columns if name not in taken and table.frame[name].dtype == pl.String]

    def wordiness(name: str) -> tuple[bool, int]:
        words = cells.trimmed(table.frame[name].head(200)).str.count_matches(r"\s|\p{Han}").sum()
        return key(wanted) in key(name), int(words)

    example = (
        f', for example --column "text={max(candidates, key=wordiness)}"' if candidates else " with --column text=NAME"
    )
    table.require(wanted, remedy=f"If it holds posts, name the column with their text{example}.")
