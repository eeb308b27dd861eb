import base64
import gzip
import json
from xml.etree import ElementTree

import polars as pl
import pytest

import rumorscope
from rumorscope import RumorscopeError
from rumorscope.report import evidence, folder, page
from rumorscope.report.paper import latex, markdown


def replies(*claims):
    rows = [(claim, "p", "Ref", stance) for claim in claims for stance in "DDSCQ"]
    return pl.DataFrame(rows, ["claim", "post_id", "method", "stance"], orient="row")


def contents(path):
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_the_demo_writes_a_csv_per_table_and_well_formed_charts(demo, demo_folder):
    assert {path.stem for path in demo_folder.glob("*.csv")} == set(demo.tables)
    columns = "claim,method,posts,support,deny,query,comment,di,ri,dei,dei_low,dei_high,note"
    assert (demo_folder / "effectiveness.csv").read_text("utf-8-sig").startswith(columns)
    charts = [ElementTree.parse(path).getroot().tag for path in demo_folder.glob("charts/*.svg")]
    assert len(charts) > 10
    assert set(charts) == {"{http://www.w3.org/2000/svg}svg"}


def test_the_replies_table_gives_the_same_counts_when_fed_back(demo, demo_folder):
    columns = ["claim", "method", "posts", "support", "deny", "query", "comment", "dei"]
    again = rumorscope.effectiveness(demo_folder / "replies.csv").effectiveness.select(columns)
    assert set(again.rows()) <= set(demo.effectiveness.select(columns).rows())


def test_a_list_that_is_cut_says_so_and_hides_no_absent_authority(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "CLAIM_ROWS", 2)
    monkeypatch.setattr(page, "CLAIM_PAGES", 2)
    folder.ResultFolder(tmp_path, []).write(demo, "")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert all(words in report for words in ("ends at 2 rows", "first 2 of 3 categories", "no post by Halvern Dam"))


def test_a_rerun_leaves_no_stale_file_and_keeps_the_users_own(tmp_path):
    rumorscope.effectiveness(replies("a", "b"), output=tmp_path / "twice")
    for name in ("twice", "once"):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "notes.txt").write_text("mine")
        rumorscope.effectiveness(replies("a"), output=tmp_path / name)
    assert contents(tmp_path / "twice") == contents(tmp_path / "once")
    assert (tmp_path / "twice/notes.txt").exists()


def test_a_file_that_is_not_ours_is_never_overwritten(tmp_path):
    replies("a").write_csv(tmp_path / "replies.csv")
    before = contents(tmp_path)
    with pytest.raises(RumorscopeError, match=r"replies\.csv would be overwritten"):
        rumorscope.effectiveness(tmp_path / "replies.csv", output=tmp_path)
    assert contents(tmp_path) == before


def test_an_interrupted_run_leaves_the_earlier_result_whole(tmp_path, monkeypatch):
    rumorscope.effectiveness(replies("a"), output=tmp_path)
    before = contents(tmp_path)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(folder, "render", interrupt)
    with pytest.raises(KeyboardInterrupt):
        rumorscope.effectiveness(replies("b"), output=tmp_path)
    assert contents(tmp_path) == before


def test_results_inside_an_input_folder_are_not_read_as_posts(tmp_path):
    pl.DataFrame({"id": ["1"], "text": ["The moon is hollow!"]}).write_csv(tmp_path / "export.csv")
    rumorscope.analyze(tmp_path, claim="The moon is hollow.", output=tmp_path / "results")
    assert rumorscope.read(tmp_path)["id"].to_list() == ["1"]


def test_too_many_posts_are_thinned_from_the_commonest_kind(monkeypatch):
    monkeypatch.setattr(evidence, "MOST_BYTES", 20_000)
    posts = pl.select(
        id=pl.int_range(5000).hash().cast(pl.String), stance=pl.int_range(5000) < 20, reach=0
    ).with_columns(time=pl.datetime(2031, 1, 1), scope=1, role=pl.lit("reply"), method=None, under=None)
    packed = evidence.packed(posts)
    held = json.loads(gzip.decompress(base64.b64decode(packed.data)))
    assert len(packed.data) <= 20_000
    assert (sum(held["stance"]), len(held["id"]), packed.total) == (20, packed.held, 5000)


def test_users_text_stays_text_in_papers():
    table = pl.DataFrame({"claim": ["50% | \\input{x} <b>\nnext"], "p": [0.0002], "dei": [None]})
    assert markdown(table).splitlines()[2] == r"| 50% \| \\input{x} \<b\> next | \<0.001 |  |"
    assert r"50\% \textbar{} \textbackslash{}input\{x\} \textless{}b\textgreater{} next &" in latex(table)


def test_what_reading_the_replies_assumed_is_in_the_result_and_the_report(tmp_path):
    result = rumorscope.effectiveness(replies("a").with_columns(time=pl.lit("2031-05-12 09:00")), output=tmp_path)
    assert [note.split(".")[0] for note in result.notes] == ["5 times have no zone and were read as UTC"]
    assert "5 times have no zone" in (tmp_path / "report.html").read_text("utf-8")
