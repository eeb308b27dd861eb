"""Paths, folders, archives and standard input, as the files that they hold."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import chardet

from rumorscope.errors import RumorscopeError
from rumorscope.files import MANIFEST
from rumorscope.sources.notes import Notes

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_UNPACKED_BYTES = 2 * 2**30
MAX_ARCHIVE_DEPTH = 3
STANDARD_INPUT = "standard input"
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonld", ".js")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".gz", ".zst", ".zip", *JSON_SUFFIXES, *WORKBOOK_SUFFIXES)
_PIECE = 2**20
# Reddit's dumps are packed with a 2 GiB window.
_LONG_WINDOW = {int(zstd.DecompressionParameter.window_log_max): 31}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile, zstd.ZstdError)


class Unrecognised(RumorscopeError):
    """A file holds something other than what was asked for. In a folder or a workbook, it is passed over."""


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz").removesuffix(".zst")).suffix

    def as_utf8(self, notes: Notes) -> "File":
        encoding = chardet.detect(self.data, max_bytes=len(self.data) + 1, prefer_superset=True)["encoding"] or "utf-8"
        # In pieces, since one emoji makes Python give every character of a text four bytes.
        text, content = io.TextIOWrapper(io.BytesIO(self.data), encoding, "replace", newline=""), io.BytesIO()
        while piece := text.read(_PIECE):
            content.write(piece.encode())
        data = content.getvalue()
        if not (data.isascii() or encoding.lower().startswith("utf")):
            sentence = "{n} [file is|files are] not valid UTF-8. If letters look wrong, save [it|them] as UTF-8."
            notes.add(sentence, [f"{self.name}, read as {encoding}"])
        notes.add("{n} [character|characters] could not be read.", [self.name], data.count("\ufffd".encode()))
        return self if data == self.data else File(self.name, data)


def files_in(source: str | Path, notes: Notes) -> Iterator[File]:
    if str(source) == "-":
        yield from _unpacked(File(STANDARD_INPUT, sys.stdin.buffer.read()), notes)
        return
    path = Path(source).expanduser()
    try:
        for member in files_under(path, notes) if path.is_dir() else [path]:
            if member == path or _holds_table(member.relative_to(path), notes):
                yield from _unpacked(File(str(member), member.read_bytes()), notes)
    except FileNotFoundError:
        raise RumorscopeError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise RumorscopeError(f"{error.filename} cannot be read: {error.strerror}. Check the path.") from None


def files_under(folder: Path, notes: Notes) -> list[Path]:
    """In order, but for hidden files and the folders of earlier results."""
    found = sorted(folder.rglob("*"))
    results = {path.parent for path in found if path.name == MANIFEST} - {folder}
    notes.add("{n} [folder|folders] of earlier results [was|were] skipped.", sorted(map(str, results)))
    visible = (path for path in found if path.is_file() and not _is_hidden(path.relative_to(folder)))
    return [path for path in visible if results.isdisjoint(path.parents)]


def _is_hidden(member: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in member.parts)


def _holds_table(member: PurePath, notes: Notes) -> bool:
    if member.suffix.lower() not in _SUFFIXES:
        notes.add("{n} [file|files] of a type that holds no table [was|were] skipped.", [str(member)])
    return member.suffix.lower() in _SUFFIXES


def _unpacked(file: File, notes: Notes, depth: int = 0) -> Iterator[File]:
    if depth > MAX_ARCHIVE_DEPTH:
        raise RumorscopeError(f"{file.name} is packed more than {MAX_ARCHIVE_DEPTH} archives deep. Unpack it first.")
    packed = io.BytesIO(file.data)
    try:
        if file.data.startswith(b"\x1f\x8b"):
            yield from _unpacked(_inflated(file.name, gzip.GzipFile(fileobj=packed)), notes, depth + 1)
        elif file.data.startswith(b"\x28\xb5\x2f\xfd"):
            yield from _unpacked(_inflated(file.name, zstd.ZstdFile(packed, options=_LONG_WINDOW)), notes, depth + 1)
        elif file.data.startswith(b"PK\x03\x04"):
            yield from _unzipped(file, zipfile.ZipFile(packed), notes, depth)
        else:
            yield file
    except _DAMAGE as error:
        raise RumorscopeError(f"{file.name} cannot be unpacked ({error}). Download or export it again.") from None


def _unzipped(file: File, archive: zipfile.ZipFile, notes: Notes, depth: int) -> Iterator[File]:
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        _check_size(file.name, sum(member.file_size for member in archive.infolist()))
        yield file
        return
    members = (name for name in sorted(archive.namelist()) if not (name.endswith("/") or _is_hidden(PurePath(name))))
    names = [name for name in members if _holds_table(PurePath(name), notes)]
    _check_size(file.name, sum(archive.getinfo(name).file_size for name in names))
    for name in names:
        yield from _unpacked(File(f"{file.name}/{name}", archive.read(name)), notes, depth + 1)


def _inflated(name: str, stream: io.BufferedIOBase) -> File:
    content = io.BytesIO()
    while chunk := stream.read(_PIECE):
        content.write(chunk)
        _check_size(name, content.tell())
    return File(name, content.getvalue())


def _check_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise RumorscopeError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES / 2**30:g} GiB. "
            "Unpack it yourself and keep the part that you need."
        )
