"""The results so far: a line of JSON for each cell, written as soon as it is known."""

import json
import subprocess
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from rumorscope.files import cache_folder

SMALL = 100


class Cell(NamedTuple):
    feature: str
    interface: str
    export: str
    size: int


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path, self._tried = path, set()
        self.failed: list[Cell] = []

    def rows(self, *, cold: bool = False) -> dict[Cell, dict]:
        """Each cell's latest result: with all that it needed in the product's cache or, if `cold`, without."""
        lines = self._path.read_text().splitlines() if self._path.exists() else []
        rows = (row for row in map(json.loads, lines) if bool(row["built"]) == cold)
        return {Cell(*map(row.get, Cell._fields)): row for row in rows}

    def take(self, cell: Cell, measure: Callable[[], dict], *, again: bool = False) -> None:
        """A run that adds to the cache is cold. A small one is then repeated, warm. A failure stops no other cell."""
        is_done = cell in self.rows() or (cell.size > SMALL and cell in self.rows(cold=True))
        if cell in self._tried or (is_done and not again):
            return
        self._tried.add(cell)
        try:
            if self._record(cell, measure)["built"] and cell.size <= SMALL:
                self._record(cell, measure)
        except Exception as error:
            self.failed.append(cell)
            said = error.stderr[-2000:] if isinstance(error, subprocess.CalledProcessError) else ""
            print(f"{_named(cell)} failed: {error!r}\n{said}", file=sys.stderr)

    def _record(self, cell: Cell, measure: Callable[[], dict]) -> dict:
        print(f"{_named(cell)}: ", end="", file=sys.stderr, flush=True)
        before, figures = set(cache_folder().glob("*")), measure()
        built = sorted({_kind(path) for path in set(cache_folder().glob("*")) - before})
        row = cell._asdict() | figures | {"built": built, "at": f"{datetime.now(UTC):%FT%TZ}"}
        with self._path.open("a") as file:
            file.write(json.dumps(row) + "\n")
        print(f"{row['seconds']:.1f} s, {row['megabytes']:,} MB{', cold' * bool(built)}", file=sys.stderr)
        return row


def _named(cell: Cell) -> str:
    return f"{cell.feature}, {cell.interface}, {cell.export}, {cell.size:,}"


def _kind(path: Path) -> str:
    return path.name.split("-")[0]
