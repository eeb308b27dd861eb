import gzip
import io
import sys
import zipfile

import pandas as pd
import polars as pl
import pytest

from rumorscope.errors import RumorscopeError
from rumorscope.sources import cells, flattening, inputs
from rumorscope.sources.notes import Notes
from rumorscope.sources.posts import read_posts
from rumorscope.sources.table import MAX_TEXT_LENGTH, read_columns

ROWS = [("1", '自来水有毒, 请大家不要喝 "真的"'), ("2", "自来水公司已经辟谣了\n水质没有问题")]
HEADER = "id,text\n"
BODY = '1,"自来水有毒, 请大家不要喝 ""真的"""\n2,"自来水公司已经辟谣了\n水质没有问题"\n'
CLEAN = HEADER + BODY


def separated_by(mark):
    return CLEAN.replace("id,", f"id{mark}").replace(',"', f'{mark}"')


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return packed.getvalue()


SPELLINGS = {
    "semicolons": separated_by(";"),
    "tabs": separated_by("\t"),
    "spaces after commas": separated_by(", "),
    "sep line": "sep=;\n" + separated_by(";"),
    "header case": " ID ,Text\n" + BODY,
    "title": "Posts about water\n\nExported by,Ana\n" + CLEAN,
    "empty rows": HEADER + "\n,\n" + BODY + "  \n,\n",
    "repeated header": HEADER + BODY.replace("\n2,", "\n\ufeffid,text\n2,"),
    "changed header": HEADER + BODY.split("\n2,")[0] + '\ntext,id\n"自来水公司已经辟谣了\n水质没有问题",2\n',
    "code fence": f"```csv\n{CLEAN}```\n",
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": separated_by("\t").encode("utf-16"),
    "gb18030": CLEAN.encode("gb18030"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zstandard": inputs.zstd.compress(CLEAN.encode()),
    "zip": zipped(posts_csv=CLEAN, picture_png="x"),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_spellings_of_a_table_read_alike(save, content):
    assert read_columns(save(content), "id", "text").rows() == ROWS


@pytest.mark.parametrize("text", ["Nuë Fîlô-Liçbälé", "咐蝶敝辟" * 9, "Mofe 👨‍💻 ✅", "a\x1b[0m é"])
def test_odd_text_in_utf8_is_not_taken_for_another_encoding(save, text):
    assert read_columns(save(f"id,text\n1,{text}\n"), "text").item() == text


def test_json_in_its_several_shapes(save):
    records = [{"id": int(number), "text": text} for number, text in ROWS]
    shapes = [save(records, "a.jsonl"), save(records, "b.json"), save({"count": 2, "items": records}, "c.json")]
    assert [read_columns(path, "id", "text").rows() for path in shapes] == [ROWS] * 3


@pytest.mark.parametrize("last", [{"id": 7}, {"id": "x"}, {"id": 1.5}, {"id": 7, "user": {"name": "ana"}}])
def test_long_json_lines_keep_long_ids_and_late_columns(save, monkeypatch, last):
    monkeypatch.setattr(flattening, "_BATCH", 2)
    records = [{"id": 1234567890123456789, "text": "a\u2028b"}] * 4 + [last | {"late": "yes"}]
    table = read_columns(save(records, "a.jsonl"), "id", "text", "late")
    assert table.row(0) == ("1234567890123456789", "a\u2028b", None)
    assert table.row(4) == (str(last["id"]), None, "yes")


def test_any_column_name_is_harmless(save):
    for path in (save("^a$,*,text,text\n1,2,a,b\n"), save('{"*": 1, "\\ud83d": 2, "text": "a"}', "a.json")):
        assert read_columns(path, "text").item() == "a"


def test_half_an_emoji_is_replaced(save):
    assert read_columns(save('{"text": "cut \\ud83d"}', "a.json"), "text").item() == "cut \ufffd"


def test_workbook_with_a_title_and_another_sheet(tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "An export")
        sheet = book.add_worksheet("Posts")
        for number, row in enumerate([["Water"], [], ["id", "text"], [4512244036461552, "poison"]]):
            sheet.write_row(number, 0, row)
    posts = read_posts(tmp_path / "a.xlsx")
    assert posts.table.select("id", "text").rows() == [("4512244036461552", "poison")]
    assert any("sheet About" in note for note in posts.notes)


def test_frames_and_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    columns = {"id": [1, 2], "text": [text for _, text in ROWS]}
    for source in ("-", pl.DataFrame(columns), pd.DataFrame(columns), pd.DataFrame(columns).set_index("id")):
        assert read_columns(source, "id", "text").rows() == ROWS


def test_pandas_times_floats_and_mixed_columns():
    frame = pd.DataFrame(
        {
            "id": [1, "b"],
            "text": ["a", None],
            "parent_id": [None, 1.0],
            "time": pd.to_datetime(["2031-05-12 08:00+02:00", None]),
        }
    )
    table = read_posts(frame).table
    assert table.select("id", "parent_id", pl.col("time").dt.hour()).rows() == [("1", None, 6), ("b", "1", None)]


def test_tab_separated_text_may_hold_bare_quotes(save):
    assert read_columns(save('id\ttext\n1\t"Fake" he said\n2\t"no\n'), "text")["text"].to_list() == [
        '"Fake" he said',
        '"no',
    ]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "a.csv is empty"),
        ("id,txt\n1,a\n", "a.csv", 'no "text" column. It has: id, txt. Rename "txt"'),
        ("id,text\n1,a\n\n2,b, c\n", "a.csv", "a.csv, row 4 has more cells"),
        ('id,text\n1,"a\n2,b\n', "a.csv", "line 3 or above: a cell opens with a quotation mark"),
        ('[{"text": "a"},\n{"text": ', "a.json", "not valid JSON .*line 2"),
        ("[" * 100_000, "a.json", "nested too deeply"),
        ("<!DOCTYPE html><html>", "messages.html", "Export the data as JSON"),
        ("text\n" + "a" * (MAX_TEXT_LENGTH + 1), "a.csv", "row 2.*longer than 1,000,000"),
        (gzip.compress(CLEAN.encode())[:-9], "a.csv.gz", "cannot be unpacked"),
        (gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"text\na")))), "a.gz", "archives deep"),
        (b"PAR1 cut", "a.parquet", "not a whole Parquet"),
        (b"text", "a.xlsx", "not a workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_named_with_the_cause(save, content, name, message):
    with pytest.raises(RumorscopeError, match=message):
        read_columns(save(content, name), "text")


def test_absent_file_and_empty_folder(tmp_path):
    with pytest.raises(RumorscopeError, match="does not exist"):
        read_columns(tmp_path / "a.csv", "text")
    with pytest.raises(RumorscopeError, match="holds no table"):
        read_columns(tmp_path, "text")


@pytest.mark.parametrize("pack", [gzip.compress, inputs.zstd.compress, lambda data: zipped(a_csv=data)])
def test_unpacked_size_is_limited(save, monkeypatch, pack):
    monkeypatch.setattr(inputs, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(RumorscopeError, match="unpacks to more than"):
        read_columns(save(pack(b"text\n" + b"a\n" * 1000)), "text")


def test_a_file_and_a_column_are_the_same_when_taken_in_pieces(monkeypatch):
    monkeypatch.setattr(inputs, "_PIECE", 3)
    monkeypatch.setattr(cells, "_SLICE", 2)
    assert inputs.File("a.csv", CLEAN.encode("utf-16")).as_utf8(Notes()).data == CLEAN.encode()
    column = pl.Series(["a", "b", None, None, "a"])
    assert cells.translated(column, str.upper).to_list() == ["A", "B", None, None, "A"]
