"""The output folder. A run replaces an earlier run's files, and only those, and only once it has all its own."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from rumorscope.analysis.results import Effectiveness
from rumorscope.errors import RumorscopeError
from rumorscope.files import MANIFEST, replacing
from rumorscope.report.page import render
from rumorscope.report.paper import paper_tables
from rumorscope.report.scopes import scopes
from rumorscope.sources.output import check_output, write_table

DRAFTS = ".rumorscope-drafts"
REPORT = "report.html"


class ResultFolder:
    def __init__(self, path: str | Path, tables: Iterable[str]) -> None:
        """Refuse a folder that cannot take the results now, before the long work."""
        self.path = Path(path)
        check_output(self.path / "effectiveness.csv")
        ours, place = self._ours(), self.path.resolve()
        self._refuse_to_destroy([REPORT, *(f"{name}.csv" for name in tables)], ours)
        self.files = {place / name for name in ours}
        """What an earlier run wrote here."""

    def write(self, result: Effectiveness, title: str) -> None:
        drafts = self.path / DRAFTS
        shutil.rmtree(drafts, ignore_errors=True)
        try:
            _fill(drafts, result, title)
            self._move_in(drafts)
        except OSError as error:
            raise RumorscopeError(
                f"The report cannot be written to {self.path} ({error.strerror}). "
                "Free some space, close any of its files that are open, and run this again."
            ) from error
        finally:
            shutil.rmtree(drafts, ignore_errors=True)

    def _move_in(self, drafts: Path) -> None:
        new = {path.relative_to(drafts).as_posix(): _digest(path) for path in drafts.rglob("*") if path.is_file()}
        old = self._ours()
        self._refuse_to_destroy(new, old)
        # Until the last file has moved, either version of a file is ours.
        self._record([*old.items(), *new.items()])
        for name in sorted(new, key=lambda name: name == REPORT):
            (self.path / name).parent.mkdir(exist_ok=True)
            (drafts / name).replace(self.path / name)
        for name in old.keys() - new.keys():
            (self.path / name).unlink()
        self._record(new.items())

    def _ours(self) -> dict[str, str]:
        """The files that an earlier run wrote and nobody has changed since."""
        manifest = self.path / MANIFEST
        recorded = json.loads(manifest.read_bytes()) if manifest.exists() else []
        inside = [(name, digest) for name, digest in recorded if ".." not in name and not Path(name).anchor]
        return {
            name: digest
            for name, digest in inside
            if (self.path / name).is_file() and _digest(self.path / name) == digest
        }

    def _refuse_to_destroy(self, names: Iterable[str], ours: dict[str, str]) -> None:
        if taken := [name for name in names if (self.path / name).exists() and name not in ours]:
            raise RumorscopeError(
                f"{self.path / taken[0]} would be overwritten, and it is not as an earlier run left it. "
                "Move or rename it, or choose another output folder."
            )

    def _record(self, files: Iterable[tuple[str, str]]) -> None:
        with replacing(self.path / MANIFEST) as draft:
            draft.write_text(json.dumps(sorted(files)))


def _fill(folder: Path, result: Effectiveness, title: str) -> None:
    for name, table in result.tables.items():
        write_table(table, folder / f"{name}.csv")
    parts = scopes(result)
    charts = {f"charts/{scope.key}-{name}.svg": chart for scope in parts for name, chart in scope.charts.items()}
    pages = {REPORT: render(result, parts, title)}
    if "articles" in result.tables:
        from rumorscope.report import articles

        pages["articles.html"] = articles.render(result.tables["articles"])
    for name, text in (pages | paper_tables(result) | charts).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
