"""The SQLite file. Each transaction has its own connection, so that threads and processes can share a workspace."""

import io
import json
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import polars as pl

from rumorscope.errors import RumorscopeError

FILE = "workspace.sqlite"
LOCK = ".rumorscope-lock"
FORMAT = 1
APPLICATION = int.from_bytes(b"rmsc")
PATIENCE_SECONDS = 60
_FULL = "Free some space and try again. What was saved before is safe."
_REMEDIES = {
    sqlite3.SQLITE_FULL: f"cannot be written: the disk is full. {_FULL}",
    sqlite3.SQLITE_IOERR: f"cannot be written: the disk is full or failing. {_FULL}",
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that, and try again.",
    sqlite3.SQLITE_READONLY: "is read-only. Make the folder writable, or copy it.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that its folder is there, is writable and has space.",
    sqlite3.SQLITE_NOTADB: "is not a rumorscope workspace. Move it, or choose another folder.",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a backup, or choose another folder.",
    sqlite3.SQLITE_TOOBIG: "cannot hold a table of over 1 GB. Split the export between several folders.",
}

Connection = sqlite3.Connection


class StorageError(RumorscopeError):
    """The workspace could not be read or written."""


class Busy(RumorscopeError):
    """Another run has the workspace."""


class Workspace:
    """Without a folder it lives in memory, and is gone when closed."""

    def __init__(self, folder: str | Path | None, *, create: bool = False) -> None:
        self.folder = None if folder is None else Path(folder).absolute()
        if self.folder is None:
            self._address = f"file:{uuid.uuid4().hex}?mode=memory&cache=shared"
        elif create or (self.folder / FILE).is_file():
            self.folder.mkdir(parents=True, exist_ok=True)
            self._address = (self.folder / FILE).as_uri()
        else:
            raise RumorscopeError(
                f"{folder} holds no workspace. Make one with `rumorscope analyze POSTS -o {folder}`, "
                "or try `rumorscope demo`."
            )
        with self._explained():
            # While one connection stays open, the others need not rebuild the log's index each time.
            self._anchor = self._connect(create=create)
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._anchor.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view, whatever others write meanwhile."""
        with self._explained(), closing(self._connect()) as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[Connection]:
        """All or nothing. What is not `durable` outlives the process, but perhaps not a power cut."""
        with self._explained(), closing(self._connect()) as db:
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """A write that, if it changes anything, puts the stored result out of date."""
        with self.writing() as db:
            yield db
            if db.total_changes:
                remember(db, revision=setting(db, "revision", 0) + 1)

    @contextmanager
    def alone(self, patience: float = 2) -> Iterator[None]:
        """Keep other runs out. The system frees this lock however its holder ends."""
        path = self.folder / LOCK if self.folder else ":memory:"
        with self._explained(), closing(sqlite3.connect(path, timeout=patience)) as lock:
            try:
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise Busy(f"Another run is at work in {self.folder}. Wait until it ends.") from None
            yield

    @property
    def is_busy(self) -> bool:
        with suppress(Busy), self.alone(patience=0):
            return False
        return True

    def _connect(self, *, create: bool = False) -> Connection:
        address = self._address + ("?mode=rw" if self.folder and not create else "")
        return sqlite3.connect(
            address, timeout=PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )

    def _prepare(self) -> None:
        marks = "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        application, version, tables = self._anchor.execute(marks).fetchone()
        if not (application or tables):
            self._anchor.execute("PRAGMA journal_mode = WAL")
            schema = (files(__package__) / "schema.sql").read_text("utf-8")
            stamps = f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {FORMAT};"
            self._anchor.executescript(f"BEGIN IMMEDIATE; {schema} {stamps} COMMIT;")
        elif application != APPLICATION:
            raise StorageError(f"{self._name} {_REMEDIES[sqlite3.SQLITE_NOTADB]}")
        elif version > FORMAT:
            raise StorageError(
                f"{self._name} comes from a newer rumorscope: it has format {version}, and this one reads up to "
                f"{FORMAT}. Upgrade rumorscope to use it. Nothing was changed."
            )

    @property
    def _name(self) -> str:
        return str(self.folder / FILE) if self.folder else "The workspace"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if remedy := _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
                raise StorageError(f"{self._name} {remedy}") from error
            raise


def setting(db: Connection, name: str, default: Any = None) -> Any:
    found = db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
    return json.loads(found[0]) if found else default


def remember(db: Connection, **settings: Any) -> None:
    db.executemany("REPLACE INTO settings VALUES (?, ?)", [(name, json.dumps(it)) for name, it in settings.items()])


def packed(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


def unpacked(content: bytes) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(content))


def shelved(db: Connection, shelf: str, *names: str) -> dict[str, pl.DataFrame]:
    """A shelf's tables, or those of them with these names."""
    only = f"AND name IN ({','.join('?' * len(names))})" if names else ""
    rows = db.execute(f"SELECT name, parquet FROM tables WHERE shelf = ? {only}", [shelf, *names])
    return {name: unpacked(content) for name, content in rows}


def shelve(db: Connection, shelf: str, tables: dict[str, bytes]) -> None:
    """Put `packed` tables in the place of all that the shelf held. Those that did not change are not written again."""
    held = dict(db.execute("SELECT name, parquet FROM tables WHERE shelf = ?", [shelf]))
    db.executemany("DELETE FROM tables WHERE shelf = ? AND name = ?", [(shelf, name) for name in held.keys() - tables])
    changed = [(shelf, name, content) for name, content in tables.items() if held.get(name) != content]
    db.executemany("REPLACE INTO tables VALUES (?, ?, ?)", changed)
