import csv
import io
import json
import zipfile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from rumorscope.errors import RumorscopeError
from rumorscope.sources.claims import claims_from_texts, read_claims
from rumorscope.sources.output import check_output, to_csv, write_table
from rumorscope.sources.posts import read_posts
from rumorscope.sources.table import read_columns

SUFFIXES = [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"]
TEXTS = [
    "=1+1",
    "@ana no",
    "-3",
    "+a",
    "'=a",
    "'-3",
    "'tis",
    "{=A1}",
    "假的//@小明:水有毒",
    'كذب، "لا"\n\tنعم',
    "RT @a: b",
    "007",
    "",
]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_our_output_reads_back_unchanged(tmp_path, suffix):
    ids = [str(1234567890123456789 + n) for n in range(len(TEXTS))]
    columns = {"id": ids, "text": TEXTS, "parent_id": [None, "gone", *ids[:-2]], "likes": -3, "author_verified": True}
    posts = read_posts(pl.DataFrame(columns).with_columns(time=pl.lit("2031-05-12T12:00:00.123456Z"))).table
    claims = claims_from_texts(TEXTS[:-1])
    write_table(posts, tmp_path / f"posts{suffix}")
    write_table(claims, tmp_path / f"claims{suffix}")
    assert_frame_equal(read_posts(tmp_path / f"posts{suffix}").table, posts)
    assert_frame_equal(read_claims(tmp_path / f"claims{suffix}"), claims)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_lists_survive(tmp_path, suffix):
    write_table(pl.DataFrame({"id": [1, 2], "evidence": [["a, b", "水"], []]}), tmp_path / f"a{suffix}")
    assert list(map(json.loads, read_columns(tmp_path / f"a{suffix}", "evidence")["evidence"])) == [["a, b", "水"], []]


def test_no_cell_is_a_formula(tmp_path):
    frame = pl.DataFrame({"=name": ["=1+1", "-3", "-3+A1", "{=A1}"], "dei": -0.5})
    rows = list(csv.reader(io.StringIO(to_csv(frame))))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "-3", "'-3+A1", "{=A1}"]
    assert rows[1][1] == "-0.5"
    write_table(frame, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == to_csv(frame).encode("utf-8-sig")
    write_table(frame, tmp_path / "a.xlsx")
    assert b"<f" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("frame", [pl.DataFrame({"text": ["😀" * 20_000]}), pl.select(n=pl.int_range(2**20))])
def test_what_excel_cannot_hold_is_refused_and_the_old_file_kept(save, frame):
    path = save("earlier", "a.xlsx")
    with pytest.raises(RumorscopeError, match=r"Write \.csv"):
        write_table(frame, path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


def test_check_output(save, tmp_path):
    check_output(tmp_path / "new" / "a.CSV")
    (tmp_path / "folder.csv").mkdir()
    for path, message in [
        ("a.doc", "which format"),
        (save("") / "a.csv", "not a folder"),
        ("folder.csv", "is a folder"),
    ]:
        with pytest.raises(RumorscopeError, match=message):
            check_output(tmp_path / path)
