"""Taking a run's inputs into the workspace: all of them, or none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from rumorscope.analysis.overrides import settle
from rumorscope.errors import RumorscopeError, log
from rumorscope.sources.labels import deciding
from rumorscope.sources.posts import Posts
from rumorscope.workspace import adaptation, claims, exports, labels
from rumorscope.workspace.database import Connection, Workspace, packed, remember, setting, shelve, shelved
from rumorscope.workspace.exports import Export

DEFAULTS = {"model": "fast", "paper": False, "title": None, "heading": "", "demo": False}


@dataclass(frozen=True)
class Given:
    exports: Sequence[Export] = ()
    claims: pl.DataFrame | None = None
    catalogue: str | None = None
    """The file that the claims came from."""
    reviews: pl.DataFrame | None = None
    authorities: pl.DataFrame | None = None
    articles: pl.DataFrame | None = None
    notes: dict[tuple[str, str | None], tuple[str, ...]] = field(default_factory=dict)
    """What reading skipped or assumed in the claims, the authorities and the articles, by that name and the file."""
    options: dict[str, Any] = field(default_factory=dict)
    """Those of `DEFAULTS` that were given. The others stay as the last run had them."""
    fresh: bool = False


def options(db: Connection) -> dict[str, Any]:
    return DEFAULTS | setting(db, "options", {})


def title(db: Connection) -> str:
    """The one that was given, or else the heading made from the latest files' names."""
    return options(db)["title"] or options(db)["heading"]


def notes(db: Connection) -> list[str]:
    return [f"In the {name}: {sentence}" for name, _, sentences in setting(db, "skipped", ()) for sentence in sentences]


def take_in(workspace: Workspace, given: Given) -> tuple[Posts, list[str]]:
    """All posts so far, and sentences on anything that the new inputs overruled."""
    with workspace.reading() as db:
        earlier = [] if given.fresh else exports.held(db)
        if given.options.get("demo") and earlier and not options(db)["demo"]:
            raise RumorscopeError(
                f"{workspace.folder} holds your own posts, and the demo would mix invented ones in. "
                "Choose another folder."
            )
    if not (merged := exports.merged(earlier, given.exports)):
        raise RumorscopeError("No posts were given. Name a file or a folder, or - for standard input.")
    posts = exports.assembled(merged)
    with workspace.changing() as db:
        if given.fresh:
            _forget(db)
        exports.store(db, merged, given.exports)
        said = [] if given.claims is None else claims.add(db, given.claims, given.catalogue)
        labels.follow_posts(db, posts.table)
        if given.reviews is not None:
            add_labels(db, given.reviews, posts.table)
        _add_tables(db, given)
        _add_notes(db, given)
        remember(db, options=options(db) | given.options)
    for note in posts.notes:
        log.warning("%s", note)
    return posts, said


def add_labels(db: Connection, reviews: pl.DataFrame, posts: pl.DataFrame) -> labels.Imported:
    known = pl.concat([claims.catalogue(db), claims.catalogue(db, removed=True)])
    settle(deciding(reviews), known["id"])  # Refuses a label for a claim that does not exist.
    return labels.add(db, reviews, posts)


def _add_tables(db: Connection, given: Given) -> None:
    tables = shelved(db, "inputs")
    if given.authorities is not None:
        tables["authorities"] = given.authorities
    if given.articles is not None:
        both = pl.concat([tables.get("articles", given.articles.clear()), given.articles], how="diagonal_relaxed")
        tables["articles"] = both.unique("id", keep="last", maintain_order=True)
    shelve(db, "inputs", {name: packed(table) for name, table in tables.items()})


def _add_notes(db: Connection, given: Given) -> None:
    """A file given again replaces its earlier notes, and so does any list of authorities."""
    earlier = {
        (name, file): sentences
        for name, file, sentences in setting(db, "skipped", ())
        if name != "authorities" or given.authorities is None
    }
    remember(db, skipped=[(*source, sentences) for source, sentences in (earlier | given.notes).items()])


def _forget(db: Connection) -> None:
    """All but people's work and the networks' outputs."""
    claims.forget_catalogues(db)
    adaptation.keep(db, {}, None)
    for shelf in ("inputs", "baseline"):
        shelve(db, shelf, {})
    db.execute("DELETE FROM narrowing")
    remember(db, options={}, skipped=[])
